"""PySAT under a budget: one model, every model, or the few clauses that leave none."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any

from peaslab.common import BudgetError, InputError, brief
from peaslab.common.libraries import require
from peaslab.logic.propositional.clauses import Clause, guarded
from peaslab.logic.propositional.interrupts import interruptible

MAX_CONFLICTS = 1_000_000  # for each question; a conflict is a dead end that the solver learns from
MAX_MODELS = 100_000

# MiniSat starts soonest and answers a run of easy questions best. CaDiCaL is best at hard ones.
QUICK, STRONG = "Minisat22", "Cadical195"


class Sat:
    """An incremental solver: clauses can be added between questions, and what it learns is kept."""

    def __init__(self, max_conflicts: int = MAX_CONFLICTS, engine: str = QUICK) -> None:
        solvers = require("pysat.solvers")
        # PySAT takes 0 to mean no limit, and some of its solvers keep the limit in 32 bits.
        if not (isinstance(max_conflicts, int | Integral) and 0 < max_conflicts < 2**31):
            raise InputError(f"max_conflicts is {brief(max_conflicts)}; use 1 to {2**31 - 1:,}.")
        self._engine, self.max_conflicts = getattr(solvers, engine), int(max_conflicts)
        self.solver, self._ruined = self._engine(), False
        self._added: list[Sequence[int]] = []  # for a new solver, since Ctrl-C ruins this one

    def add(self, clauses: Iterable[Sequence[int]]) -> None:
        clauses = list(clauses)
        self._added += clauses
        if not self._ruined:
            add_clause = self.solver.add_clause
            for clause in clauses:
                add_clause(clause)

    def solve(self, assumptions: Sequence[int] = ()) -> bool:
        """Whether the clauses can all hold, along with these literals."""
        if self._ruined:
            self.solver, self._ruined = self._engine(bootstrap_with=self._added), False
        self.solver.conf_budget(self.max_conflicts)
        try:
            answer: bool | None = interruptible(self.solver.solve_limited, assumptions)
        except BaseException:
            self._ruined = True
            raise
        if answer is None:
            raise BudgetError("The SAT solver", self.max_conflicts, "conflicts", "max_conflicts")
        return answer

    def models(self, variables: Sequence[int], max_models: int = MAX_MODELS) -> Iterator[Clause]:
        """Each way to set the variables, as literals. This uses the solver up."""
        found = 0
        while self.solve():
            if (found := found + 1) > max_models:
                raise BudgetError("Listing the models", max_models, "models", "max_models")
            true = set(self.solver.get_model())
            model = tuple(variable if variable in true else -variable for variable in variables)
            yield model
            self.add([[-literal for literal in model]])

    def conflict(self, groups: Sequence[Sequence[Clause]], top: int) -> list[int] | None:
        """The places of some groups of clauses that cannot all hold, though any fewer can.

        None if they can all hold. No variable is above `top`. This uses the solver up.
        """
        switches, given = range(top + 1, top + 1 + len(groups)), self._added[:]
        for clauses, switch in zip(groups, switches, strict=True):
            self.add(guarded(clauses, switch))
        if self.solve(list(switches)):
            return None
        suspects, needed = dict.fromkeys(sorted(self.solver.get_core() or ())), {0}
        rotation = _Rotation({0: given} | {each: groups[each - top - 1] for each in suspects})
        while suspects:
            switch, _ = suspects.popitem()
            if self.solve(list(suspects)):
                model = set(self.solver.get_model())
                self.add([each] for each in rotation.needed(switch, model, suspects, needed))
            else:  # the solver says which of the rest it used, which often drops many at once
                suspects = dict.fromkeys(sorted(self.solver.get_core() or ()))
                self.add([[-switch]])
        return sorted(switch - top - 1 for switch in needed - {0})


class _Rotation:
    """Model rotation: one model can show that many groups of clauses are needed in a conflict."""

    def __init__(self, groups: dict[int, Any]) -> None:
        self.groups = groups  # by their switches, and at 0 the clauses that always hold
        self.uses = defaultdict(list)
        for switch, clauses in groups.items():
            for clause in clauses:
                for literal in clause:
                    self.uses[literal].append((switch, clause))

    def needed(
        self, first: int, model: set[int], suspects: dict[int, None], needed: set[int]
    ) -> Iterator[int]:
        """The group that a model breaks, and each suspect that flipping variables breaks instead.

        Each goes from `suspects` to `needed`.
        """
        needed.add(first)
        yield first
        flips: list[tuple[int, int | None]] = [
            (each, first) for each in self._repairs(first, model)
        ]
        while flips:
            literal, repaired = flips.pop()
            model ^= {literal, -literal}
            if repaired is None:  # that was a flip back
                continue
            flips.append((-literal, None))
            failed = {switch for switch, clause in self.uses[-literal] if model.isdisjoint(clause)}
            failed = {switch for switch in failed if switch in suspects or switch in needed}
            if len(failed) == 1 and (broken := failed.pop()) in suspects:  # noqa: SIM102
                if not self._repairs(repaired, model):
                    del suspects[broken]
                    needed.add(broken)
                    yield broken
                    flips += [(each, broken) for each in self._repairs(broken, model)]

    def _repairs(self, switch: int, model: set[int]) -> Clause:
        """The literals of a group's first clause that is false."""
        return next(filter(model.isdisjoint, self.groups[switch]), ())
