"""Minimising and maximising: the objective, the best so far, and the plain way to improve on it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, TypeVar

from peaslab.common import BudgetError, InputError
from peaslab.logic.constraints.decimals import in_whole_units
from peaslab.logic.constraints.errors import NO_VALUE, NoDomainError
from peaslab.logic.constraints.expressions import (
    AllOf,
    AnyOf,
    Assignment,
    Constraint,
    Expression,
    Operation,
    expression,
)
from peaslab.logic.constraints.global_constraints import Element
from peaslab.logic.constraints.problem import CSP
from peaslab.logic.constraints.vocabulary import Clue, Pending
from peaslab.logic.goals.goals import Goal, Outcome
from peaslab.logic.goals.state import State

T = TypeVar("T")

MAX_IMPROVEMENTS = 10_000


def minimise(cost: Any) -> "Objective":
    """Keep only the solutions that make the expression `cost` as small as it can be."""
    return Objective(expression(cost), 1)


def maximise(gain: Any) -> "Objective":
    """Keep only the solutions that make the expression `gain` as large as it can be."""
    return Objective(expression(gain), -1)


@dataclass(frozen=True)
class Best(Generic[T]):
    """The best solution that was found, and how good it is.

    `value` is the objective's value for this `solution`, and no solution does better than `bound`,
    which is None if nothing is known. Unless `proved` is true, a better solution may exist.
    """

    solution: T
    value: Any
    bound: Any
    proved: bool

    def __str__(self) -> str:
        if self.proved:
            return f"{self.value}, proved best"
        limit = "" if self.bound is None else f"; none can be better than {self.bound}"
        return f"{self.value}, NOT proved best{limit}"


class UnprovedError(BudgetError):
    """The budget ran out after a solution was found, but before it was proved best. See `best`."""

    def __init__(self, error: BudgetError, best: Best[Any]) -> None:
        self.limit, self.option, self.best = error.limit, error.option, best
        self.args = (f"{error} The best found, which is this error's .best, has the value {best}.",)


class Objective(Goal):
    """`cost` is what solvers minimise: the user's term times `scale`, which may be negative."""

    def __init__(self, term: Expression, sign: int) -> None:
        self.term = term
        self.cost, scale = in_whole_units(term * sign)
        self.scale = sign * scale

    def optimise(self, goals: list[Any], solve: Callable[[Any, Any], Iterator[Any]]) -> list[Any]:
        """For `run`: the goals, and one more that only their best solutions meet.

        `solve(variables, goals)` gives the values of the variables in each solution of the goals.
        """
        plain = [goal for goal in goals if not isinstance(goal, Objective)]
        if _is_a_model(plain, self):
            return [*goals, Preference(self, order=len(plain), final=True)]
        hint = Preference(self, order=len(plain), final=False)
        variables, record = self.cost.variables, Record(self)

        def attempt(*demands: Constraint) -> Assignment | None:
            for values in solve(variables, [*plain, *demands, hint]):
                return dict(zip(variables, values, strict=True))
            return None

        try:
            improve(record, attempt)
        except BudgetError as error:
            raise record.unproved(error) from None
        return [*goals, record.demand(), hint]

    def step(self, state: State) -> Outcome:
        raise InputError(
            "minimise and maximise compare all the answers of a query, so they cannot go inside "
            "another goal; give them to run itself."
        )


class Preference(Constraint):
    """Carries an objective to the solver, among the goals of a query.

    If the query has only constraints, the solver's verdict is `final`. Otherwise another goal may
    refuse its best solution, so that merely comes first.
    """

    def __init__(self, objective: Objective, order: int, final: bool) -> None:
        self.objective, self.order, self.final = objective, order, final
        self.parts = (objective.cost,)

    def value(self, assignment: Assignment) -> bool:
        try:
            self.parts[0].value(assignment)
        except NO_VALUE:
            return False
        return True


class Record:
    """How far the optimising of one objective has come."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.assignment: Assignment | None = None  # the best so far
        self.least: Any = None  # its cost
        self.floor: Any = None  # no solution costs less than this
        self.finished = False

    def offer(self, assignment: Assignment) -> None:
        cost = self.objective.cost.value(assignment)
        if self.assignment is None or cost < self.least:
            self.least, self.assignment = cost, assignment

    def demand(self) -> Constraint:
        """The constraint that only the best solutions meet."""
        return AnyOf(()) if self.assignment is None else self.objective.cost <= self.least

    def best(self) -> Best[Any] | None:
        """The best so far, in the units that the user gave."""
        if self.assignment is None:
            return None
        value = self.objective.term.value(self.assignment)
        if self.finished:
            return Best(dict(self.assignment), value, value, proved=True)
        bound: Any = None if self.floor is None else Fraction(self.floor) / self.objective.scale
        if bound is not None:
            bound = int(bound) if bound.denominator == 1 else float(bound)
        return Best(dict(self.assignment), value, bound, proved=False)

    def status(self) -> str:
        """A few words for the progress bar."""
        if (best := self.best()) is None:
            return ""
        return f"best so far {best.value}" + f", bound {best.bound}" * (best.bound is not None)

    def unproved(self, error: BudgetError) -> BudgetError:
        """The error, with the best so far if there is one."""
        return error if (best := self.best()) is None else UnprovedError(error, best)


def improve(record: Record, attempt: Callable[..., Assignment | None]) -> None:
    """Branch and bound: ask again and again for a solution that is better, until there is none.

    `attempt(*demands)` gives a solution that also meets the demands, or None. Each attempt asks for
    better by a margin, which grows while attempts succeed and shrinks when one fails.
    """
    cost, margin = record.objective.cost, 0
    if record.assignment is None:
        # These hold whenever the cost has a value, so they make sure that it has one.
        if (first := attempt(*(term == term for term in _essentials(cost)))) is None:
            record.finished = True
            return
        record.offer(first)
    for _ in range(MAX_IMPROVEMENTS):
        if record.floor is not None:
            if record.least <= record.floor:
                record.finished = True
                return
            margin = min(margin, (record.least - record.floor) // 2)
        if (better := attempt(cost < record.least - margin)) is not None:
            record.offer(better)
            margin = 2 * margin + 1
        else:
            record.floor, margin = record.least - margin, margin // 4
    raise InputError("The objective seems to improve without end; give it a bound.")


def _essentials(term: Expression) -> Iterator[Expression]:
    """The variables of a term, and any part of it that might have no value."""
    risky = isinstance(term, Operation) and term.symbol in ("/", "//", "%", "**")
    if not term.parts or risky or isinstance(term, Element):
        yield term
    else:
        for part in term.parts:
            yield from _essentials(part)


def _is_a_model(goals: list[Any], objective: Objective) -> bool:
    """Whether the goals are constraints that can all go to the solver at once."""

    def is_ready(goal: Any) -> bool:
        if isinstance(goal, AllOf | Clue):
            return all(map(is_ready, goal.parts))
        return isinstance(goal, Constraint) and not isinstance(goal, Pending)

    if not all(map(is_ready, goals)):
        return False
    try:
        domains = CSP(goal for goal in goals if not isinstance(goal, Preference)).domains
    except NoDomainError:
        return False
    return all(x in domains for x in objective.cost.variables)
