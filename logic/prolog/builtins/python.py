"""kanren's goals, and so Python's functions, called from rules.

The goal gets a search of its own. If it would wait for a variable, the call is put off until that
is bound. Calls that wait for the same variables are run together, as constraints must be.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any

from peaslab.logic.goals.control import Do
from peaslab.logic.goals.goals import PASSIVE, And, GoalLike, as_goal
from peaslab.logic.goals.machine import GoalSearch
from peaslab.logic.goals.query import Inquiry
from peaslab.logic.goals.state import State
from peaslab.logic.prolog.cells import Ref, join, variables
from peaslab.logic.prolog.convert import from_cells, to_cells
from peaslab.logic.prolog.machine import Frame, Machine, call
from peaslab.logic.prolog.procedures import add_builtin
from peaslab.logic.prolog.waiting import Wait, record_debt
from peaslab.logic.relations import primes
from peaslab.logic.terms.terms import Term

Calls = tuple[tuple[Callable[..., GoalLike], Frame], ...]  # what makes each goal, and its arguments


class GoalCall:
    """The code of a predicate whose goal is made by a Python function of its arguments."""

    def __init__(self, make: Callable[..., GoalLike]) -> None:
        self.make = make

    def __call__(self, m: Machine, frame: Frame) -> Frame | None:
        args, k = frame[1:-1], frame[-1]
        hooks = (hook for each in variables(("args", *args)) for hook in each.hooks or ())
        linked = {hook: None for hook in hooks if type(hook) is _PutOff and not hook.done}
        oldest = min(linked, key=lambda each: each.height, default=None) or _PutOff(m)
        calls = (*chain.from_iterable(each.calls for each in linked), (self.make, args))
        for each in linked:
            m.assign(each, "done", True)
        m.assign(oldest, "calls", calls)
        return oldest.run(k)


class _WouldWait(Exception):
    pass


class _PutOff(Wait):
    """Some calls, which become a debt if they have to wait."""

    def __init__(self, m: Machine) -> None:
        super().__init__("true", self._woken, lambda k: self.run(k, patient=False))
        self.m, self.is_debt = m, False
        self.calls: Calls = ()

    def _woken(self) -> bool:
        self.m.schedule(lambda m, frame: self.run(frame[1]))
        return True

    def goals(self) -> list[Any]:
        return []  # it is settled before any answer

    def run(self, k: Frame, patient: bool = True) -> Frame | None:
        m = self.m
        free = variables(("args", *chain.from_iterable(args for _, args in self.calls)))
        answers = _answers(m, self.calls, free, patient and bool(free))
        try:
            first = next(answers, None)
        except _WouldWait:
            m.assign(self, "done", False)
            for variable in free:
                m.watch(variable, self)
            if not self.is_debt:
                self.is_debt = True
                record_debt(m, self)
            return k
        if first is None or not free:
            return first and k
        return _next_answer, ("answer", *free), chain([first], answers), k


def _answers(m: Machine, calls: Calls, free: list[Ref], patient: bool) -> Iterator[Any]:
    """For each answer, the values of the variables and any `dif` goals that are left."""
    names: dict[Ref, Any] = {}
    goals = [as_goal(make(*(from_cells(arg, names) for arg in args))) for make, args in calls]
    wanted = Term("answer", [names[each] for each in free])

    def check(state: State) -> bool:
        if patient and any(wait.goal.rank < PASSIVE for wait in state.waiting.values()):
            raise _WouldWait
        return True

    search, paid = GoalSearch(query := Inquiry(m.budget.max_steps)), -20
    search.start(And((*goals, Do(check))))
    with closing(query.snapshot):
        for state in search.turns():
            m.spend(query.steps - paid)
            paid = query.steps
            if state is not None:
                patient = False
                left = chain(*(wait.goal.remainder(state) for wait in state.waiting.values()))
                differences = [each for each in left if each.name == "dif"]
                yield to_cells(Term("-", (state.resolve(wanted), Term("left", differences))))


def _next_answer(m: Machine, frame: Frame) -> Any:
    _, wanted, answers, k = frame
    if (answer := next(answers, None)) is None:
        return None
    m.push(frame)
    _, values, left = answer
    if not m.unify(wanted, values):
        return None
    return k if left == "left" else (call, join(list(left[1:])), k)


add_builtin("prime", 1, GoalCall(primes.primeo), effects=False)
add_builtin("next_prime", 2, GoalCall(primes.next_primeo), effects=False)
add_builtin("factors", 2, GoalCall(primes.factorso), effects=False)
