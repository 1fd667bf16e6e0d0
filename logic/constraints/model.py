"""Models and their solutions: the first, all, a count, the best, or why there are none."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

from unification import Var

from peaslab.common import InputError, brief, suggest
from peaslab.logic.constraints.effort import Counts, Effort, Trace
from peaslab.logic.constraints.expressions import AllOf, Constraint, Expression, constraint
from peaslab.logic.constraints.objectives import Objective
from peaslab.logic.constraints.problem import CSP, NoDomainError
from peaslab.logic.constraints.textbook import Backtracking, MinConflicts
from peaslab.logic.constraints.tuned.network import Network
from peaslab.logic.constraints.tuned.search import Search
from peaslab.logic.constraints.tuned.symmetry import Symmetry
from peaslab.logic.constraints.vocabulary import Clue, flatten

T = TypeVar("T")
Assignment = dict[Var, Any]

STRATEGIES = ("auto", "backtracking", "forward", "arc", "min-conflicts")
MAX_STEPS = 50_000_000
MAX_LOCAL_STEPS = 5_000_000  # min-conflicts spends it all whenever there is no solution


class Model:
    """Constraints, given one by one or in lists, and objectives, the first mattering most.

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
        seed: int | None = None,
        trace: bool = False,
        max_steps: int | None = None,
    ) -> "Solutions[Any]":
        """An iterator over the solutions, each a dict from variable to value.

        A `shape` gives them another form. It is a variable or an expression, or tuples, lists and
        dicts of those, or else a function of the dict. `mrv` makes the textbook strategies take
        the variable with the fewest values next. A `seed` shuffles the order of "auto".
        """
        if strategy not in STRATEGIES:
            raise InputError(
                f"There is no strategy {brief(strategy)}{suggest(strategy, STRATEGIES)}; "
                f"choose from {', '.join(STRATEGIES)}."
            )
        if max_steps is None:
            max_steps = MAX_LOCAL_STEPS if strategy == "min-conflicts" else MAX_STEPS
        route = Route(strategy, mrv, seed, Effort(max_steps, trace))
        snapshot = Model()  # so that later additions do not reach a search that is under way
        snapshot.constraints, snapshot.objectives = self.constraints[:], self.objectives[:]
        return Solutions(snapshot, route, shape)


@dataclass
class Route:
    """A way to solve problems, with the effort that it has spent."""

    strategy: str
    mrv: bool
    seed: int | None
    effort: Effort

    def assignments(self, problem: CSP) -> Iterator[Assignment]:
        self.effort.begin(problem.domains, problem.givens)
        if problem.impossible:
            self.effort.note("fail", why="the constraints on single variables cannot be met")
        elif self.strategy == "auto":
            network, symmetry, solutions = self._pinned(problem)
            for solution in solutions:
                yield from map(network.assignment, symmetry.renamings(solution))
        elif self.strategy == "min-conflicts":
            yield MinConflicts(problem, self.effort, self.seed or 0).solution()
            raise InputError(
                "min-conflicts finds one solution and cannot tell whether there are more; "
                "take the first, or use another strategy."
            )
        else:
            yield from Backtracking(problem, self.strategy, self.mrv, self.effort).solutions()

    def count(self, problem: CSP) -> int:
        if self.strategy != "auto" or problem.impossible:
            return sum(1 for _ in self.assignments(problem))
        self.effort.begin(problem.domains, problem.givens)
        _, symmetry, solutions = self._pinned(problem)
        return symmetry.copies * sum(1 for _ in solutions)

    def _pinned(self, problem: CSP) -> tuple[Network, Symmetry, Iterable[Sequence[int]]]:
        network = Network(problem)
        symmetry = Symmetry(network, self.seed)
        if not symmetry.copies:
            names = brief([network.variables[x] for x in symmetry.clique])
            self.effort.note("fail", why=f"{names} must all differ, but have too few values")
            return network, symmetry, ()
        for x, value in zip(symmetry.clique, symmetry.palette, strict=False):
            lost, network.domains[x] = network.domains[x] ^ value, value
            if self.effort.trace is not None:
                why = "the values are interchangeable, so any one will do"
                self.effort.note("prune", network.variables[x], network.spell(x, lost), why)
        return network, symmetry, Search(network, self.effort, self.seed).solutions()


class Solutions(Generic[T]):
    """An iterator that searches only as far as it is asked. Any method may raise BudgetError."""

    def __init__(self, model: Model, route: Route, shape: Any) -> None:
        self.model, self._route, self._shape = model, route, shape
        self._problem = CSP(model.constraints)
        self._stream: Iterator[Assignment] | None = None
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
        return (self._route if self._stream is None else self._quiet()).count(self._optimal)

    def conflict(self) -> list[Constraint]:
        """Clues that cannot all hold, though any fewer of them can. Empty if there is a solution.

        If some constraints are named with `clue`, the rest are the rules of the game, and are not
        listed unless they conflict by themselves. A variable's first domain is taken as given.
        """
        route = Route("auto", False, None, Effort(self._route.effort.max_steps))
        given = {*self._problem.definitions}
        fixed = [c for c in self.model.constraints if c in given]
        rest = [c for c in self.model.constraints if c not in given]

        def possible(constraints: list[Constraint]) -> bool:
            return any(True for _ in route.assignments(CSP(constraints)))

        if possible(fixed + rest):
            return []
        rules = fixed + [c for c in rest if not isinstance(c, Clue)]
        if possible(rules):
            return _minimal(rules, [c for c in rest if isinstance(c, Clue)], possible)
        if possible(fixed):
            return _minimal(fixed, rules[len(fixed) :], possible)
        return fixed

    def _quiet(self) -> Route:
        """The same route with a fresh budget and no trace."""
        route = self._route
        return Route(route.strategy, route.mrv, route.seed, Effort(route.effort.max_steps))

    @cached_property
    def _optimal(self) -> CSP:
        """The problem, narrowed to its best solutions if it has objectives."""
        if not self.model.objectives:
            return self._problem
        if self._route.strategy == "min-conflicts":
            raise InputError("min-conflicts cannot prove a solution best; use another strategy.")
        route, constraints = self._quiet(), self.model.constraints
        route.effort.counts = self.counts

        def solve(variables: Any, rules: list[Constraint]) -> Iterator[Any]:
            return (_fill(variables, found) for found in route.assignments(CSP(rules)))

        for objective in self.model.objectives:
            constraints = objective.optimise(constraints, solve)
        return CSP(constraints)

    def _has(self, number: int) -> bool:
        try:
            while self._found < number:
                self._search()
        except StopIteration:
            return False
        return True

    def _search(self) -> T:
        if self._error is not None:  # a generator that has raised would go on to say "no more"
            raise self._error
        try:
            self._stream = self._stream or self._route.assignments(self._optimal)
            assignment = next(self._stream)
        except StopIteration:
            self._finished = True
            raise
        except BaseException as error:
            self._error = error
            raise
        solution: T = _fill(dict if self._shape is None else self._shape, assignment)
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


def _minimal(
    kept: list[Constraint], suspects: list[Constraint], possible: Callable[[list[Constraint]], bool]
) -> list[Constraint]:
    """Junker's QuickXplain. `kept` is possible alone, but not together with all the suspects."""
    if len(suspects) == 1:
        return suspects
    left, right = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
    if not possible(kept + left):
        return _minimal(kept, left, possible)
    needed = _minimal(kept + left, right, possible)
    return _minimal(kept + needed, left, possible) + needed if possible(kept + needed) else needed
