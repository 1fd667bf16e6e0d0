"""The hand-over to PySAT, for problems that say only "these differ", such as colouring and sudoku.

There is one literal for each value that a variable can still take. A SAT solver learns a new
clause from every dead end, which pays off on just the problems where plain search thrashes. On
these PySAT is several times as fast as CP-SAT, which gets all other hard problems.
"""

from collections.abc import Generator, Sequence
from importlib.util import find_spec
from typing import Any

from peaslab.logic.constraints.effort import Effort
from peaslab.logic.constraints.tuned.masks import bits
from peaslab.logic.constraints.tuned.network import ConstraintNetwork, DifferentGroup
from peaslab.logic.propositional.interrupts import interruptible

MAX_SIZE = 5_000_000  # literals; a larger translation is not made
CONFLICTS = 80  # in a turn, for each dead end that the search is allowed in its own
SLICE = 20_000  # conflicts between looks at the clock and the progress bar


class Clauses:
    """A translation whose size is known at once, and which is written when first needed."""

    def __init__(self, network: ConstraintNetwork, domains: Sequence[int]) -> None:
        self.network, self.domains = network, list(domains)
        self.counts = [mask.bit_count() for mask in domains]
        self.solver: Any = None
        self.conflicts = 0
        self.blocked: set[tuple[int, ...]] = set()
        in_groups = sum(self.counts[x] for group in network.groups for x in group.members)
        self.size = sum(self.counts) + in_groups
        self.feasible = self.size <= MAX_SIZE and find_spec("pysat") is not None

    def turn(
        self, spent: int, patience: int, found: set[tuple[int, ...]], effort: Effort
    ) -> Generator[tuple[int, ...], None, bool]:
        """Yield the solutions not yet found. True if that is all, False if its turn is over.

        It has no turn until the search has spent as many steps as writing the clauses would take.
        """
        if not self.feasible or spent < self.size:
            return False
        if self.solver is None:
            self._write()
        effort.note("sat", why="PySAT")
        for solution in sorted(found - self.blocked):
            self._block(solution)
        counts = effort.counts
        stop = counts.sat_conflicts + patience * CONFLICTS
        while counts.sat_conflicts < stop:
            effort.check_budget()
            affordable = effort.steps_left // 10 + 1
            self.solver.conf_budget(min(stop - counts.sat_conflicts, affordable, SLICE))
            verdict = interruptible(self.solver.solve_limited)
            counts.sat_conflicts += self._new_conflicts()
            if verdict is False:
                effort.note("fail", why="PySAT proved that no other solution is left")
                return True
            if verdict:
                solution = self._read(self.solver.get_model())
                found.add(solution)
                counts.assignments += len(solution)
                stop -= 200  # listing solutions is slow here, so leave plentiful ones to the search
                self.network.show(solution, "PySAT", effort)
                yield solution
                self._block(solution)
        return False

    def _new_conflicts(self) -> int:
        before, self.conflicts = self.conflicts, self.solver.accum_stats()["conflicts"]
        return int(self.conflicts - before)

    def _read(self, model: list[int]) -> tuple[int, ...]:
        solution = self.domains[: self.network.own]
        for literal in model[: len(self.meanings)]:
            if literal > 0 and (meaning := self.meanings[literal - 1])[0] < len(solution):
                solution[meaning[0]] = 1 << meaning[1]
        return tuple(solution)

    def _block(self, solution: tuple[int, ...]) -> None:
        self.blocked.add(solution)
        chosen = (self.literals[x][mask.bit_length() - 1] for x, mask in enumerate(solution))
        self.add([-literal for literal in chosen])

    def _write(self) -> None:
        from pysat.solvers import Gluecard4  # it takes "at most one of these" as it stands

        self.solver = Gluecard4()
        self.add = self.solver.add_clause
        self.literals: list[dict[int, int]] = []  # for each variable, from bit to literal
        self.meanings = [(len(self.domains), 0)]  # each literal's variable and bit; 1 is just true
        self.add([1])
        for x, mask in enumerate(self.domains):
            if self.counts[x] == 1:
                self.literals.append({mask.bit_length() - 1: 1})
                continue
            positions, first = bits(mask), len(self.meanings) + 1
            self.meanings += [(x, bit) for bit in positions]
            self.literals.append({bit: first + i for i, bit in enumerate(positions)})
            self._at_most_one(list(self.literals[x].values()), at_least_one=True)
        for group in self.network.groups:
            self._write_group(group)

    def _at_most_one(self, literals: list[int], at_least_one: bool) -> None:
        if len(literals) == 2:
            self.add([-literals[0], -literals[1]])
        elif len(literals) > 2:
            self.solver.add_atmost(literals, 1)
        if at_least_one:
            self.add(literals)

    def _write_group(self, group: DifferentGroup) -> None:
        takers: dict[int, list[int]] = {}
        free = 0  # the values of the others are already gone from every domain
        for i, x in enumerate(group.members):
            if self.counts[x] > 1:
                free += 1
                offset = group.offsets[i] if group.offsets else 0
                for bit, literal in self.literals[x].items():
                    takers.setdefault(bit + offset, []).append(literal)
        for literals in takers.values():
            self._at_most_one(literals, at_least_one=len(takers) == free)
