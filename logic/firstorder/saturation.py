"""The main loop of a resolution prover, known as the given-clause algorithm.

Take one waiting clause, simplify it, and combine it with every clause taken before. Stop at the
empty clause. If nothing is left waiting, the clauses are saturated, and they can all hold.
"""

import heapq
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from peaslab.logic.firstorder.clauses import CnfClause, derived, instances
from peaslab.logic.firstorder.inference import Inferences
from peaslab.logic.firstorder.simplifying import Simplifier
from peaslab.logic.firstorder.work import ProofBudget

OLDEST_EVERY = 6  # small clauses are best, but every clause must get its turn in the end

Trace = Callable[[str], object]


class PassiveClauses:
    """Clauses that have not been taken up: usually the smallest comes out, sometimes the oldest."""

    def __init__(self) -> None:
        self.clauses: dict[int, CnfClause] = {}  # by order of arrival
        self._smallest: list[tuple[int, int]] = []
        self._oldest: deque[int] = deque()
        self._arrivals, self._turns = count(), count(1)

    def add(self, clause: CnfClause) -> None:
        self.clauses[arrival := next(self._arrivals)] = clause
        size = sum(size for literal, size in clause.sizes.items() if not literal.is_answer)
        heapq.heappush(self._smallest, (size * (2 if clause.from_goal else 3), arrival))
        self._oldest.append(arrival)

    def pop(self) -> CnfClause:
        by_age = next(self._turns) % OLDEST_EVERY == 0
        while True:
            arrival = self._oldest.popleft() if by_age else heapq.heappop(self._smallest)[1]
            if arrival in self.clauses:
                return self.clauses.pop(arrival)


class Saturation:
    """A search from some `clauses`. Those in `settled` have already been combined in every way."""

    def __init__(
        self, clauses: Iterable[CnfClause], work: ProofBudget, settled: Iterable[CnfClause] = ()
    ) -> None:
        self.work, self.waiting = work, PassiveClauses()
        self.kept: dict[CnfClause, None] = {}
        self.inferences, self.simplifier = Inferences(work), Simplifier(work)
        for clause in settled:
            self._file(clause)
        for clause in clauses:
            self.waiting.add(clause)

    def refutations(self, trace: Trace | None = None) -> Iterator[CnfClause]:
        """The empty clause, or each clause that is only an answer. It ends at saturation."""
        while self.waiting.clauses:
            given = self.simplifier.simplify(self.waiting.pop())
            if given is None:
                continue
            if trace:
                trace(f"{given}  ({given.rule})")
            if given.is_answer:
                yield given
            if not given.literals:
                return
            outdated = dict(self.simplifier.outdated_by(given))
            for old in outdated:
                self._file(old, present=False)
            self._file(given)
            for simpler in outdated.values():
                self._offer(simpler)
            for clause in self.inferences.consequences(given):
                self._offer(clause)
        self.work.require_complete()

    def _offer(self, clause: CnfClause | None) -> None:
        clause = clause and self._with_one_answer(clause)
        if clause := clause and self.simplifier.simplify(clause):
            self.waiting.add(clause)

    def _with_one_answer(self, clause: CnfClause) -> CnfClause | None:
        """Answer(Jack) | Answer(Curiosity) names nobody, so a clause's answers must be made one."""
        while len(answers := [each.atom for each in clause.literals if each.is_answer]) > 1:
            if (unifier := self.work.unify(answers[0], answers[1])) is None:
                return None
            literals = instances(clause.literals, unifier)
            if not self.work.fits(atom for _, atom in literals):
                return None
            clause = derived("factor", literals, [(clause, unifier)])
        return clause

    def _file(self, clause: CnfClause, present: bool = True) -> None:
        self.inferences.file(clause, present)
        self.simplifier.file(clause, present)
        if present:
            self.kept[clause] = None
        else:
            del self.kept[clause]
