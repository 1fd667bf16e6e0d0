"""Answers that hold only under a condition, such as "any x but 1"."""

from typing import Any

from peaslab.logic.goals.state import State
from peaslab.logic.terms.keys import freeze
from peaslab.logic.terms.terms import Term, Variable, resolve, unknowns


class Constrained(Variable):
    """A variable in an answer. It stands for any value that keeps its `differs` pairs unequal."""

    differs: tuple[tuple[Any, Any], ...] = ()

    def __repr__(self) -> str:
        plain = {each: _Named(each) for each in unknowns(self.differs, {})}
        pairs = (f"{a!r} != {b!r}" for a, b in resolve(self.differs, plain))
        return f"~{self.token} {{{', '.join(pairs)}}}" if self.differs else f"~{self.token}"

    __str__ = __repr__


class _Named:
    def __init__(self, variable: Any) -> None:
        self.token = variable.token

    def __repr__(self) -> str:
        return f"~{self.token}"


def constrained(value: Any, state: State) -> tuple[Any, Any]:
    """A resolved answer whose variables show the disequalities left on them, and its key."""
    free = set(state.unknowns(value))
    pairs = {}
    for wait in list(state.waiting.values()) if free else ():
        pair = wait.goal.difference(state)
        # If it needs a variable that is not in the answer, a value for that one can satisfy it.
        if pair and free.issuperset(state.unknowns(pair)):
            pairs[freeze((value, pair))] = pair
    if not pairs:
        return value, freeze(value)
    key = (*freeze((value,)), frozenset(pairs))
    marked = {old: object.__new__(Constrained) for old in state.unknowns(tuple(pairs.values()))}
    for pair in resolve(tuple(pairs.values()), marked):
        unknowns(pair, {})[0].differs += (pair,)
    return resolve(value, marked), key


def conditions(answer: Any) -> list[Term]:
    """The disequalities under which an answer holds, as `dif` goals."""
    variables = unknowns(answer, {})
    return [Term("dif", pair) for each in variables for pair in getattr(each, "differs", ())]
