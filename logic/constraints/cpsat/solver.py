"""Running CP-SAT: within the budget, with the same answers every time, and open to Ctrl-C."""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from fractions import Fraction
from typing import Any

from ortools.sat.python import cp_model
from unification import Var

from peaslab.logic.constraints.cpsat.builder import Untranslatable
from peaslab.logic.constraints.cpsat.translation import Translation
from peaslab.logic.constraints.effort import Effort
from peaslab.logic.constraints.expressions import AnyOf, expression
from peaslab.logic.constraints.objectives import Record
from peaslab.logic.constraints.problem import CSP

Assignment = dict[Var, Any]
Row = tuple[Any, ...]  # a value for each of the problem's variables

STEPS = 1_000_000  # to each unit of CP-SAT's "deterministic time", which is its count of work
ONE_BY_ONE = 3  # solutions that are found by ruling out the earlier ones, before listing begins
GROWTH = 4


def translate(problem: CSP, effort: Effort, seed: int | None) -> "CpSat | None":
    """The problem, ready for CP-SAT, or None if it cannot be put in CP-SAT's terms."""
    try:
        return CpSat(Translation(problem), effort, seed)
    except Untranslatable:
        return None


class CpSat:
    def __init__(self, translation: Translation, effort: Effort, seed: int | None) -> None:
        self.translation, self.effort, self.seed = translation, effort, seed
        self.model = translation.builder.model
        self.readers = [x.reader() for x in translation.variables.values()]
        self.seen: set[Row] = set()
        self.waiting: Row | None = None  # a solution that has not been given out yet
        self.exhausted = False
        if self.model.validate():  # such as numbers that might overflow
            raise Untranslatable

    def minimise(self, record: Record, steps: float = math.inf) -> None:
        """Put in the record the best solution and the best bound that so many steps allow."""
        translation, builder = self.translation, self.translation.builder
        translation.needs = []
        try:
            cost, scale, error = builder.nearly_whole(translation.number(record.objective.cost))
        except Untranslatable:
            return
        for literal in translation.needs:
            builder.require_any([literal])
        # Without its constant, the cost is one whose bound CP-SAT reports as a whole number.
        self.model.minimize(builder.expression(cost._replace(constant=0)))
        if self.model.validate():
            return

        def note_bound(bound: float) -> None:
            if math.isfinite(bound):
                record.floor = Fraction(round(bound) + cost.constant - error) / scale

        def note_solution(solution: Sequence[int]) -> None:
            for assignment in self._checked([self._row(solution)]):
                record.offer(assignment)

        solver = self._solver(steps)
        # How much linear programming to use. It bounds a long sum, such as a tour's length, very
        # well, and only wastes time on a schedule that is all "this comes before that".
        if len(cost.weights) > 1 or builder.counts:
            solver.parameters.linearization_level = 2
        elif builder.widest <= 2:
            solver.parameters.linearization_level = 0
        solver.best_bound_callback = note_bound
        status = self._run(solver, SolutionListener(note_solution))
        if status == cp_model.INFEASIBLE:
            record.finished = True
        elif status != cp_model.UNKNOWN:
            note_bound(solver.best_objective_bound)
            record.finished = status == cp_model.OPTIMAL and not (error or translation.rounded)

    def rule_out(self, known: Iterable[Assignment]) -> None:
        """Leave out these solutions, which have been found in another way."""
        for assignment in known:
            self._rule_out(tuple(assignment[x] for x in self.translation.variables))

    def can_decide(self, steps: float) -> bool:
        """Whether so many steps are enough to find a solution or to show that there is none."""
        solver = self._solver(steps)
        if self.translation.builder.counts:  # adding up counts shows at once if there are too few
            solver.parameters.linearization_level = 2
        status = self._run(solver)
        if status == cp_model.INFEASIBLE:
            self.exhausted = True
        elif status != cp_model.UNKNOWN:
            self.waiting = self._row(solver.response_proto.solution)
        return bool(status != cp_model.UNKNOWN)

    def solutions(self) -> Iterator[Assignment]:
        """Every solution that has not been ruled out."""
        while not self.exhausted:
            if (row := self.waiting) is not None:
                self.waiting = None
                if row not in self.seen:
                    yield from self._checked([row])
                    self._rule_out(row)
            elif len(self.seen) < ONE_BY_ONE:
                self.can_decide(math.inf)
            else:
                # CP-SAT cannot pause between solutions, so it starts again for each larger batch.
                yield from self._checked(self._batch(GROWTH * len(self.seen)))

    def _batch(self, size: int) -> list[Row]:
        """Up to so many new solutions."""
        rows: list[Row] = []

        def note_solution(solution: Sequence[int]) -> None:
            if (row := self._row(solution)) not in self.seen:
                self.seen.add(row)
                rows.append(row)
                self.effort.counts.assignments += len(row)
                if len(rows) >= size or self.effort.steps_left < 0:
                    listener.stop_search()

        solver, listener = self._solver(), SolutionListener(note_solution)
        solver.parameters.enumerate_all_solutions = True
        status = self._run(solver, listener)
        self.exhausted = status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
        return rows

    def _rule_out(self, row: Row) -> None:
        if row not in self.seen and len(self.seen) < ONE_BY_ONE:
            pairs = zip(self.translation.variables, row, strict=True)
            self.translation.post(AnyOf(expression(x) != value for x, value in pairs))
        self.seen.add(row)

    def _row(self, solution: Sequence[int]) -> Row:
        values = list(solution)
        return tuple([read(values) for read in self.readers])

    def _checked(self, rows: Iterable[Row]) -> Iterator[Assignment]:
        """The rows as assignments, less any that only rounding let through."""
        for row in rows:
            assignment = dict(zip(self.translation.variables, row, strict=True))
            if all(rule.holds(assignment) for rule in self.translation.rounded):
                yield assignment

    def _solver(self, steps: float = math.inf) -> Any:
        self.effort.check_budget()
        solver = cp_model.CpSolver()
        settings = solver.parameters
        settings.num_workers = 1  # several would race, and the winner would vary
        settings.catch_sigint_signal = False
        settings.absolute_gap_limit = 0
        settings.max_deterministic_time = min(steps, self.effort.steps_left + 1) / STEPS
        settings.max_time_in_seconds = self.effort.seconds_left
        if self.seed is not None:
            settings.random_seed = self.seed % 2**31
            settings.permute_variable_randomly = True
        return solver

    def _run(self, solver: Any, listener: "SolutionListener | None" = None) -> Any:
        """Solve in another thread, so that this one can show progress and hear Ctrl-C."""
        with ThreadPoolExecutor(1) as pool:
            work = pool.submit(solver.solve, self.model, listener)
            try:
                while not wait([work], timeout=0.1).done:
                    self.effort.show_progress("with CP-SAT")
            finally:
                while not work.done():  # a request that comes before the search starts is lost
                    solver.stop_search()
                    wait([work], timeout=0.05)
        status = work.result()
        self.effort.counts.cpsat_steps += math.ceil(solver.deterministic_time * STEPS) + 1
        return status


class SolutionListener(cp_model.CpSolverSolutionCallback):
    """Calls a function with each solution that CP-SAT finds."""

    def __init__(self, hear: Any) -> None:
        super().__init__()
        self.hear = hear

    def on_solution_callback(self) -> None:
        self.hear(self.response_proto.solution)
