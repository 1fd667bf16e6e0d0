"""Models and their solutions: the first, all, a count, the best, or why there are none."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Generic, Self, TypeVar

from unification import Var

from peaslab.common import InputError, brief, suggest
from peaslab.logic.constraints.conflicts import minimal_conflict
from peaslab.logic.constraints.effort import Counts, Effort, Trace
from peaslab.logic.constraints.errors import NoDomainError
from peaslab.logic.constraints.expressions import AllOf, Constraint, Expression, constraint
from peaslab.logic.constraints.objectives import Best, Objective, UnprovedError
from peaslab.logic.constraints.problem import CSP
from peaslab.logic.constraints.routes import Route
from peaslab.logic.constraints.vocabulary import Clue, flatten

T = TypeVar("T")
R = TypeVar("R")
Assignment = dict[Var, Any]

STRATEGIES = ("auto", "backtracking", "forward", "arc", "min-conflicts")
MAX_STEPS = 50_000_000
MAX_LOCAL_STEPS = 5_000_000  # min-conflicts spends it all whenever there is no solution


class Model:
    """A constraint satisfaction problem, which `solve` solves.

    Give the `constraints` one by one or in lists. They can include objectives, from `minimise` and
    `maximise`. If there are several objectives, the first matters most.

    >>> from peaslab.logic.constraints import domain, unknowns
    >>> x, y = unknowns("x y")
    >>> list(Model(domain([x, y], range(10)), x * y == 12, x < y).solve())
    [{x: 2, y: 6}, {x: 3, y: 4}]
    """

    def __init__(self, *constraints: Any) -> None:
        self.constraints: list[Constraint] = []
        self.objectives: list[Objective] = []
        self.add(*constraints)

    def add(self, *constraints: Any) -> Self:
        """Add more constraints or objectives, and return the model."""
        for item in flatten(constraints):
            if isinstance(item, AllOf):
                self.add(item.parts)
            elif isinstance(item, Objective):
                self.objectives.append(item)
            else:
                self.constraints.append(constraint(item))
        return self

    def solve(
        self,
        shape: Any = None,
        *,
        strategy: str = "auto",
        mrv: bool = False,
        lcv: bool = False,
        backjump: bool = False,
        seed: int | None = None,
        trace: bool = False,
        max_steps: int | None = None,
        seconds: float | None = None,
    ) -> "Solutions[Any]":
        """An iterator over the solutions, each a dict from variable to value.

        - `shape`: another form for each solution. It is a variable or an expression, or tuples,
          lists and dicts of those, or else a function of the dict.
        - `strategy`: "auto", "backtracking", "forward", "arc" or "min-conflicts".
        - `mrv`: minimum remaining values. Take next the variable with the fewest values left.
        - `lcv`: least constraining value. Try first the value that rules out the fewest others.
        - `backjump`: conflict-directed backjumping. From a dead end, go straight back to the latest
          variable that helped to cause it.
        - `seed`: shuffles the order of "auto", and chooses the start of "min-conflicts".
        - `trace`: whether to record the steps.
        - `max_steps`: the budget of work.
        - `seconds`: a budget of time from now, which replaces the default budget. Unlike work, time
          does not give the same result in every run.

        Only "backtracking", "forward" and "arc" use `mrv`, `lcv` and `backjump`.
        """
        if strategy not in STRATEGIES:
            raise InputError(
                f"There is no strategy {brief(strategy)}{suggest(strategy, STRATEGIES)}; "
                f"choose from {', '.join(STRATEGIES)}."
            )
        if max_steps is None and seconds is not None:
            max_steps = sys.maxsize
        elif max_steps is None:
            max_steps = MAX_LOCAL_STEPS if strategy == "min-conflicts" else MAX_STEPS
        route = Route(Effort(max_steps, trace, seconds), strategy, mrv, lcv, backjump, seed)
        snapshot = Model()  # so that later additions do not reach a search that is under way
        snapshot.constraints, snapshot.objectives = self.constraints[:], self.objectives[:]
        return Solutions(snapshot, route, shape)


class Solutions(Generic[T]):
    """An iterator that searches only as far as it is asked. Any method may raise BudgetError.

    `Model.solve` makes it. `model` is the model to solve, `route` holds the strategy and the
    budget, and `shape` is the form of each solution, as in `Model.solve`.
    """

    def __init__(self, model: Model, route: Route, shape: Any) -> None:
        self.model, self._route = model, route
        self._shape = dict if shape is None else shape
        self._problem = CSP(model.constraints)
        self._stream: Iterator[Assignment] | None = None
        self._demands: list[Constraint] | None = None if model.objectives else []
        self._opening: list[T] = []  # the first two solutions, which tell whether one is unique
        self._found = self._given = 0
        self._finished = False
        self._error: BaseException | None = None

    @property
    def counts(self) -> Counts:
        """The work done so far."""
        return self._route.effort.counts

    @property
    def trace(self) -> Trace:
        """The steps taken so far."""
        if self._route.effort.trace is None:
            raise InputError("This search kept no trace; solve with trace=True.")
        return self._route.effort.trace

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T:
        solution = self._opening[self._given] if self._given < self._found else self._search()
        self._given += 1
        return solution

    def first(self) -> T | None:
        """The first solution, or None if there is none."""
        return self._opening[0] if self._has(1) else None

    def unique(self) -> bool:
        """Whether there is exactly one solution."""
        return self._has(1) and not self._has(2)

    def count(self) -> int:
        """How many solutions there are in all, whether or not some have been taken."""
        if self._finished:
            return self._found
        problem = self._problem.narrowed(self._optimise())
        route = self._route if self._stream is None else replace(self._route, effort=self._effort())
        try:
            return route.count(problem)
        finally:
            route.effort.hide_progress()

    def best(self) -> Best[T] | None:
        """The best solution with its value, or None if there is no solution.

        If the budget runs out, or the search was stopped with Ctrl-C, this gives the best found so
        far, with `proved` false. With several objectives, the value is that of the last reached.
        """
        if not self.model.objectives:
            raise InputError("This model has no objective; add minimise or maximise.")
        stopped = isinstance(self._error, KeyboardInterrupt) and self._route.leader().best()
        if not stopped:
            with suppress(UnprovedError):
                self._optimise()
        best = self._route.leader().best()
        return best and self._shaped(best)

    def conflict(self) -> list[Constraint]:
        """A minimal set of clues that cannot all hold. It is empty if there is a solution.

        If some constraints are named with `clue`, the rest are the rules of the game, and are not
        listed unless they conflict by themselves. A variable's first domain is taken as given.
        """
        route = Route(self._effort(), seed=0)  # values in the middle of a domain can move both ways
        given = {*self._problem.definitions}
        fixed = [c for c in self.model.constraints if c in given]
        rest = [c for c in self.model.constraints if c not in given]

        def solve(constraints: list[Constraint]) -> Assignment | None:
            try:
                return next(route.assignments(CSP(constraints)), None)
            finally:
                route.effort.hide_progress()

        if solve(fixed + rest) is not None:
            return []
        rules = fixed + [c for c in rest if not isinstance(c, Clue)]
        if solve(rules) is not None:
            return minimal_conflict(rules, [c for c in rest if isinstance(c, Clue)], solve)
        if solve(fixed) is not None:
            return minimal_conflict(fixed, rules[len(fixed) :], solve)
        return fixed

    def _effort(self) -> Effort:
        """A fresh budget of the same size, with no trace."""
        return Effort(self._route.effort.max_steps, seconds=self._route.effort.seconds)

    def _optimise(self) -> list[Constraint]:
        """The constraints that only the best solutions meet. They are worked out once."""
        if self._demands is None:
            self._demands = self._work(self._route.optimise, self._problem, self.model.objectives)
        return self._demands

    def _work(self, job: Callable[..., R], *arguments: Any) -> R:
        """Search. An error is kept, or a generator that has raised would then say "no more"."""
        if self._error is not None:
            raise self._error
        try:
            return job(*arguments)
        except BaseException as error:
            if isinstance(error, UnprovedError):
                error.best = self._shaped(error.best)
            self._error = error
            raise
        finally:
            self._route.effort.hide_progress()

    def _shaped(self, best: Best[Any]) -> Best[T]:
        return replace(best, solution=_fill(self._shape, best.solution))

    def _has(self, number: int) -> bool:
        try:
            while self._found < number:
                self._search()
        except StopIteration:
            return False
        return True

    def _search(self) -> T:
        if self._stream is None and self.model.objectives:
            self._stream = self._route.best_assignments(self._problem, self._optimise())
        self._stream = self._stream or self._route.assignments(self._problem)
        if (assignment := self._work(next, self._stream, None)) is None:
            self._finished = True
            raise StopIteration
        solution: T = _fill(self._shape, assignment)
        self._found += 1
        if self._found <= 2:
            self._opening.append(solution)
        return solution


def _fill(shape: Any, assignment: Assignment) -> Any:
    if isinstance(shape, Expression | Var):
        try:
            return assignment[shape] if isinstance(shape, Var) else shape.value(assignment)
        except KeyError as error:
            raise NoDomainError(error.args[0]) from None
    if isinstance(shape, Mapping):
        return {key: _fill(part, assignment) for key, part in shape.items()}
    if isinstance(shape, list | tuple):
        return tuple([_fill(part, assignment) for part in shape])
    return shape(assignment) if callable(shape) else shape
