"""Answers that hold only under a condition, such as "any x but 1"."""

from typing import Any

from peaslab.logic.goals.state import State
from peaslab.logic.terms.keys import freeze
from peaslab.logic.terms.terms import Variable, resolve, unknowns


class Constrained(Variable):
    """A variable in an answer. It stands for any value that meets three conditions."""

    kind: str | None = None  # "symbol" or "number", if it must be one
    differs: tuple[tuple[Any, Any], ...] = ()  # pairs of terms that must stay unequal
    absent: tuple[Any, ...] = ()  # terms that it must not contain

    def __repr__(self) -> str:
        plain = {each: _Named(each) for each in unknowns((self.differs, self.absent), {})}
        notes = [self.kind] if self.kind else []
        notes += [f"{a!r} != {b!r}" for a, b in resolve(self.differs, plain)]
        notes += [f"without {part!r}" for part in resolve(self.absent, plain)]
        return f"~{self.token} {{{', '.join(notes)}}}" if notes else f"~{self.token}"

    __str__ = __repr__


class _Named:
    def __init__(self, variable: Any) -> None:
        self.token = variable.token

    def __repr__(self) -> str:
        return f"~{self.token}"


def constrained(value: Any, state: State) -> tuple[Any, Any]:
    """A resolved answer whose variables show the conditions left on them, and its key."""
    free = state.unknowns(value)
    known, left = set(free), {}
    for wait in list(state.waiting.values()) if free else ():
        for condition in wait.goal.remainder(state):
            # If it needs a variable that is not in the answer, a value for that one can satisfy it.
            if known.issuperset(state.unknowns(condition)):
                left[freeze((free, condition))] = condition
    if not left:
        return value, freeze(value)
    key = (*freeze((value,)), frozenset(left))
    marked = {old: object.__new__(Constrained) for old in state.unknowns(tuple(left.values()))}
    for condition in resolve(tuple(left.values()), marked):
        if condition.name == "dif":
            unknowns(condition, {})[0].differs += (condition.args,)
        elif condition.name == "absent":
            condition.args[1].absent += (condition.args[0],)
        else:
            condition.args[0].kind = condition.name
    return resolve(value, marked), key
