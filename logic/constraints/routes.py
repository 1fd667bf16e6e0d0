"""Which solver gets a problem.

The default strategy keeps small problems and puzzles for our own search, which starts at once.
Schedules, tours and optimising go to CP-SAT, which also takes turns at any problem that proves
hard. If OR-Tools is not installed, or cannot be told the problem, our search does it all.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from unification import Var

from peaslab.common import BudgetError, InputError, brief
from peaslab.logic.constraints.effort import Effort
from peaslab.logic.constraints.errors import NO_VALUE, NoDomainError
from peaslab.logic.constraints.expressions import Constraint
from peaslab.logic.constraints.global_constraints import Global
from peaslab.logic.constraints.intervals import bounds
from peaslab.logic.constraints.objectives import Objective, Record, improve
from peaslab.logic.constraints.problem import CSP
from peaslab.logic.constraints.textbook import Backtracking, MinConflicts
from peaslab.logic.constraints.tuned.network import ConstraintNetwork
from peaslab.logic.constraints.tuned.search import PropagatingSearch
from peaslab.logic.constraints.tuned.symmetry import Symmetry

Assignment = dict[Var, Any]

SMALL = 50_000  # with no more combinations of values than this, importing OR-Tools does not pay


@dataclass
class Route:
    """A way to solve problems, with the effort that it has spent."""

    effort: Effort
    strategy: str = "auto"
    mrv: bool = False
    lcv: bool = False
    backjump: bool = False
    seed: int | None = None
    records: list[Record] = field(default_factory=list)  # one for each objective taken up so far
    optimised: bool = False  # whether CP-SAT did the optimising, and so should do what follows

    def assignments(self, problem: CSP) -> Iterator[Assignment]:
        """Every solution, each once."""
        self.effort.begin(problem.domains, problem.givens)
        if problem.impossible:
            self.effort.note("fail", why="the constraints on single variables cannot be met")
        elif self.strategy == "min-conflicts":
            yield MinConflicts(problem, self.effort, self.seed or 0).solution()
            raise InputError(
                "min-conflicts finds one solution and cannot tell whether there are more; "
                "take the first, or use another strategy."
            )
        elif self.strategy != "auto":
            options = {"mrv": self.mrv, "lcv": self.lcv, "backjump": self.backjump}
            yield from Backtracking(problem, self.strategy, self.effort, **options).solutions()
        elif self._suits_cpsat(problem) and (cpsat := self._cpsat(problem)):
            yield from self._from_cpsat(cpsat)
        else:
            network, symmetry, solutions = self._pinned(problem)
            for solution in solutions:
                yield from map(network.assignment, symmetry.renamings(solution))

    def count(self, problem: CSP) -> int:
        if self.strategy != "auto" or problem.impossible or self._suits_cpsat(problem):
            return sum(1 for _ in self.assignments(problem))
        self.effort.begin(problem.domains, problem.givens)
        _, symmetry, solutions = self._pinned(problem)
        return symmetry.copies * sum(1 for _ in solutions)

    def optimise(self, problem: CSP, objectives: Sequence[Objective]) -> list[Constraint]:
        """Take each objective in turn. Gives the constraints that only the best solutions meet."""
        if self.strategy == "min-conflicts":
            raise InputError("min-conflicts cannot prove a solution best; use another strategy.")
        for x in (x for each in objectives for x in each.cost.variables):
            if x not in problem.domains:
                raise NoDomainError(x)
        demands: list[Constraint] = []
        trace, self.effort.trace = self.effort.trace, None  # only the last search is traced
        try:
            for objective in objectives:
                self.records.append(record := Record(objective))
                self._minimise(problem.narrowed(demands), record)
                demands.append(record.demand())
        except BudgetError as error:
            raise self.leader().unproved(error) from None
        finally:
            self.effort.trace, self.effort.status = trace, str
        return demands

    def leader(self) -> Record:
        """The record of the objective in hand, which has the best solution so far."""
        *earlier, record = self.records
        inherited = earlier[-1].assignment if earlier and record.assignment is None else None
        if inherited is not None:
            with suppress(*NO_VALUE):
                record.offer(inherited)
        return record

    def best_assignments(self, problem: CSP, demands: list[Constraint]) -> Iterator[Assignment]:
        """After `optimise`, every best solution. CP-SAT has one already, which comes first."""
        first = self.records[-1].assignment
        if not self.optimised or first is None:
            yield from self.assignments(problem.narrowed(demands))
            return
        self.effort.begin(problem.domains, problem.givens)
        yield self._shown(first := dict(first))
        problem = problem.narrowed(demands)
        if cpsat := self._cpsat(problem):
            yield from self._from_cpsat(cpsat, [first])
        else:
            yield from (other for other in self.assignments(problem) if other != first)

    def best_first(self, problem: CSP, objective: Objective) -> Iterator[Assignment]:
        """Every solution, led by the best that CP-SAT finds with half of the budget."""
        record = Record(objective)
        covered = all(x in problem.domains for x in objective.cost.variables)
        if covered and _is_large(problem) and (cpsat := self._cpsat(problem)):
            self.optimised = True
            cpsat.minimise(record, self.effort.steps_left // 2)
            if record.assignment is not None:
                yield dict(record.assignment)
            elif record.finished:
                return
        yield from (other for other in self.assignments(problem) if other != record.assignment)

    def _minimise(self, problem: CSP, record: Record) -> None:
        self.effort.status = record.status
        if self.strategy == "auto" and _is_large(problem) and (cpsat := self._cpsat(problem)):
            self.optimised = True
            cpsat.minimise(record)
        if record.finished:
            return
        if record.floor is None and (span := bounds(record.objective.cost, problem.box())):
            record.floor = span[0]
        self.effort.check_budget()
        improve(record, lambda *demands: next(self.assignments(problem.narrowed(demands)), None))

    def _suits_cpsat(self, problem: CSP) -> bool:
        has_global = any(isinstance(rule, Global) for rule, _ in problem.constraints)
        return self.optimised or (has_global and _is_large(problem))

    def _cpsat(self, problem: CSP) -> Any:
        """The problem in CP-SAT's hands, or None if that cannot be."""
        if problem.impossible:
            return None
        try:
            from peaslab.logic.constraints.cpsat.solver import translate
        except ImportError:
            self.effort.advice = "install OR-Tools, which is far faster (pip install ortools)"
            return None
        return translate(problem, self.effort, self.seed)

    def _from_cpsat(self, cpsat: Any, known: Iterable[Assignment] = ()) -> Iterator[Assignment]:
        cpsat.rule_out(known)
        return map(self._shown, cpsat.solutions())

    def _shown(self, assignment: Assignment) -> Assignment:
        self.effort.note("sat", why="CP-SAT")
        self.effort.show_solution(assignment, "CP-SAT")
        return assignment

    def _pinned(self, problem: CSP) -> tuple[ConstraintNetwork, Symmetry, Iterable[Sequence[int]]]:
        network = ConstraintNetwork(problem)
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
        search = PropagatingSearch(network, self.effort, self.seed)
        return network, symmetry, search.solutions(partial(self._cpsat, problem))


def _is_large(problem: CSP) -> bool:
    bits = sum(math.log2(len(values) or 1) for values in problem.domains.values())
    return bits > math.log2(SMALL)
