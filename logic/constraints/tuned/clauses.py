"""The hand-over to PySAT: what is left of a network after propagation, as clauses.

There is one literal for each value that a variable can still take. A SAT solver learns a new
clause from every dead end, which pays off on just the problems where plain search thrashes.
"""

import math
from collections.abc import Generator, Sequence
from itertools import accumulate
from typing import Any

from peaslab.logic.constraints.effort import Effort
from peaslab.logic.constraints.tuned.masks import bits
from peaslab.logic.constraints.tuned.network import Group, Network
from peaslab.logic.constraints.tuned.propagators import (
    Avoid,
    Linear,
    Masks,
    Permutation,
    Propagator,
    Reified,
    Rows,
)

MAX_SIZE = 5_000_000  # literals; a larger translation is not made


class Clauses:
    """A translation whose size is estimated at once, and which is written when first needed."""

    def __init__(self, network: Network, domains: Sequence[int]) -> None:
        self.network, self.domains = network, list(domains)
        self.counts = [mask.bit_count() for mask in domains]
        self.solver: Any = None
        self.conflicts = 0
        self.blocked: set[tuple[int, ...]] = set()
        sizes = [self._size(rule) for rule, _ in network.propagators]
        plain = sum(self.counts[x] for group in network.groups for x in group.members)
        self.size = sum(self.counts) + plain + sum(sizes)
        self.feasible = self.size <= MAX_SIZE
        # Clauses reason badly about long sums, so there PySAT gets a smaller share of the time.
        self.conflicts_per_dead_end = 4 if sum(sizes) > 20 * (self.size - sum(sizes)) else 80

    def due(self, steps: int) -> bool:
        """Whether a search this long has cost as much as writing the clauses would."""
        return self.feasible and steps >= self.size

    def solutions(
        self, dead_ends: int, found: set[tuple[int, ...]], effort: Effort
    ) -> Generator[tuple[int, ...], None, bool]:
        """Yield the solutions not yet found. True if that is all, False if its turn is over."""
        if self.solver is None:
            self._write()
        effort.note("sat")
        for solution in sorted(found - self.blocked):
            self._block(solution)
        counts = effort.counts
        stop = counts.sat_conflicts + dead_ends * self.conflicts_per_dead_end
        while counts.sat_conflicts < stop:
            effort.check_budget()
            affordable = (effort.max_steps - counts.steps) // 10 + 1
            self.solver.conf_budget(min(stop - counts.sat_conflicts, affordable, 1_000_000))
            verdict = self.solver.solve_limited()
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

    def _size(self, rule: Propagator) -> int:
        counts = [self.counts[x] for x in rule.scope]
        if isinstance(rule, Permutation):
            return 0
        if isinstance(rule, Reified):
            return self._size(rule.claim) + self._size(rule.denial)
        if isinstance(rule, Rows):
            return 3 * len(rule.rows) * len(counts)
        if not isinstance(rule, Linear) or len(counts) <= 2:
            return 3 * math.prod(counts)
        lows, highs = rule.spans(self._masks(rule))
        size, totals, spread = 0, 1, 1
        window = min(rule.high - sum(lows), sum(highs) - rule.low) + 1
        for count, low, high in zip(counts, lows, highs, strict=True):
            size += 4 * totals * count
            spread += high - low
            totals = min(totals * count, spread, spread if isinstance(rule, Avoid) else window)
        return max(size, 0)

    def _masks(self, rule: Propagator) -> Masks:
        return tuple([self.domains[x] for x in rule.scope])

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
        self.top = len(self.meanings)
        for group in self.network.groups:
            self._write_group(group)
        for rule, _ in self.network.propagators:
            if isinstance(rule, Reified):
                flag = self.literals[rule.scope[0]]
                for bit, part in ((rule.one, rule.claim), (rule.zero, rule.denial)):
                    if literal := flag.get(bit.bit_length() - 1):
                        self._write_rule(part, literal)
            elif not isinstance(rule, Permutation):
                self._write_rule(rule, 1)

    def _at_most_one(self, literals: list[int], at_least_one: bool) -> None:
        if len(literals) == 2:
            self.add([-literals[0], -literals[1]])
        elif len(literals) > 2:
            self.solver.add_atmost(literals, 1)
        if at_least_one:
            self.add(literals)

    def _write_group(self, group: Group) -> None:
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

    def _write_rule(self, rule: Propagator, condition: int) -> None:
        """Clauses that enforce a rule whenever the condition, a literal, is true."""
        if isinstance(rule, Rows):
            self._write_rows(rule)
        elif isinstance(rule, Linear) and len(rule.scope) > 2:
            self._write_sum(rule, condition)
        else:
            order = sorted(range(len(rule.scope)), key=lambda i: self.counts[rule.scope[i]])
            self._write_cases(rule, self._masks(rule), order, [-condition])
            if len(order) == 2:  # both ways round, so that unit propagation is arc consistency
                self._write_cases(rule, self._masks(rule), order[::-1], [-condition])

    def _write_cases(
        self, rule: Propagator, masks: Masks, order: list[int], unless: list[int]
    ) -> None:
        """For each way to fix all the variables but the last, the values that the last may take."""
        cases = [(masks, unless, 0)]
        while cases:
            masks, unless, depth = cases.pop()
            narrowed = rule.narrow(masks)
            if narrowed is None:
                self.add(unless)
                continue
            i = order[depth]
            literals, allowed = self.literals[rule.scope[i]], []
            for bit in bits(narrowed[i]):
                case = (*masks[:i], 1 << bit, *masks[i + 1 :])
                if depth < len(order) - 1:
                    cases.append((case, [*unless, -literals[bit]], depth + 1))
                elif rule.narrow(case) is None:
                    continue
                allowed.append(literals[bit])
            if len(allowed) < len(literals):
                self.add(unless + allowed)

    def _write_rows(self, rule: Rows) -> None:
        """A literal for each row, which implies its values. Each value needs a row that uses it."""
        columns = [self.literals[x] for x in rule.scope]
        users: dict[int, list[int]] = {lit: [] for column in columns for lit in column.values()}
        for row in rule.rows:
            values = [column.get(bit, 0) for column, bit in zip(columns, row, strict=True)]
            if all(values):
                self.top += 1
                for literal in values:
                    self.add([-self.top, literal])
                    users[literal].append(self.top)
        for literal, rows in users.items():
            self.add([-literal, *rows])

    def _write_sum(self, rule: Linear, condition: int) -> None:
        """A literal for each running total: with the next term's value, it implies the next."""
        lows, highs = rule.spans(self._masks(rule))
        least_to_come = list(accumulate(reversed(lows), initial=0))[-2::-1]
        most_to_come = list(accumulate(reversed(highs), initial=0))[-2::-1]
        numbers, wanted = self.network.universe.numbers, not isinstance(rule, Avoid)
        totals = {0: condition}
        for i, (x, weight) in enumerate(zip(rule.scope, rule.weights, strict=True)):
            following: dict[int, int] = {}
            for total, reached in totals.items():
                allowed = []
                for bit, literal in self.literals[x].items():
                    new = total + weight * numbers[bit]
                    least, most = new + least_to_come[i], new + most_to_come[i]
                    inside = rule.low <= least and most <= rule.high
                    if not inside and least <= rule.high and rule.low <= most:  # still undecided
                        if new not in following:
                            following[new] = self.top = self.top + 1
                        self.add([-reached, -literal, following[new]])
                    elif inside != wanted:
                        continue
                    allowed.append(literal)
                if len(allowed) < len(self.literals[x]):
                    self.add([-reached, *allowed])
            totals = following
