"""Dropping and shortening clauses, in ways that never lose a proof.

P(x) subsumes P(A) | Q, which can go. It cuts ~P(A) | Q down to Q. The equation F(x) = x rewrites
P(F(A)) to P(A).
"""

from collections.abc import Iterator, Sequence

from peaslab.logic.firstorder.clauses import CnfClause, Literal, is_tautology, tidy
from peaslab.logic.firstorder.index import Index
from peaslab.logic.firstorder.ordering import directions, greater
from peaslab.logic.firstorder.terms import (
    Substitution,
    Term,
    TermVariable,
    match,
    replace,
    substitute,
    subterms,
)
from peaslab.logic.firstorder.work import ProofBudget

Rewrite = tuple[CnfClause, Term, Term]  # a clause that is one equation, its old side and its new


class Simplifier:
    """The clauses that have been taken up, indexed so that they can simplify others."""

    def __init__(self, work: ProofBudget) -> None:
        self.work = work
        self.by_largest = Index[CnfClause]()  # each clause under its largest atom
        self.by_atom = Index[CnfClause]()
        self.by_term = Index[CnfClause]()
        self.rewrites = Index[Rewrite]()

    def file(self, clause: CnfClause, present: bool = True) -> None:
        self.by_largest.file(clause.largest_first[0].atom, clause, present)
        for literal in clause.literals:
            self.by_atom.file(literal.atom, clause, present)
        for term in _terms(clause):
            self.by_term.file(term, clause, present)
        for rewrite in _rewrites(clause):
            self.rewrites.file(rewrite[1], rewrite, present)

    def simplify(self, clause: CnfClause) -> CnfClause | None:
        """The clause made as simple as the filed ones can make it, or None if it is not needed."""
        while not is_tautology(clause.literals):
            simpler = self._rewritten(clause) or self._shortened(clause)
            if simpler is clause or simpler is None:
                return simpler
            clause = simpler
        return None

    def outdated_by(self, given: CnfClause) -> Iterator[tuple[CnfClause, CnfClause | None]]:
        """Each filed clause that the given one simplifies, and what is left of it."""
        outdated = set()
        for atom in given.largest_first[0].readings:
            for clause in self.by_atom.more_special(atom):
                if clause not in outdated and (left := self._cut(clause, given)) is not clause:
                    outdated.add(clause)
                    yield clause, left
        for rewrite in _rewrites(given):
            for clause in dict.fromkeys(self.by_term.more_special(rewrite[1])):
                rewritten = (self._rewrite(clause, term, rewrite) for term in _terms(clause))
                if clause not in outdated and (left := next(filter(None, rewritten), None)):
                    outdated.add(clause)
                    yield clause, left

    def _shortened(self, clause: CnfClause) -> CnfClause | None:
        atoms = [atom for literal in clause.literals for atom in literal.readings]
        self.work.spend(2 * len(atoms))
        for other in dict.fromkeys(c for atom in atoms for c in self.by_largest.more_general(atom)):
            if (left := self._cut(clause, other)) is not clause:
                return left
        return clause

    def _cut(self, clause: CnfClause, by: CnfClause) -> CnfClause | None:
        """None if `by` subsumes the clause. If it would but for one sign, that literal goes."""
        self.work.spend(1)
        if len(by.literals) > len(clause.literals) or len(by.signs - clause.signs) > 1:
            return clause
        # Each choice has the literals still to match, those still free, and the one of wrong sign.
        choices: list[tuple[int, Sequence[Literal], Substitution, Literal | None]]
        choices = [(0, clause.literals, {}, None)]
        while choices:
            matched, free, known, opposed = choices.pop()
            if matched == len(by.literals):
                rest = tuple(literal for literal in clause.literals if literal != opposed)
                return opposed and CnfClause(rest, "resolve", [(clause, {}), (by, known)])
            positive, pattern = by.largest_first[matched]
            cost = 1 + by.sizes[by.largest_first[matched]] // 6
            for place, literal in enumerate(free):
                same = literal.positive == positive
                if literal.atom[0] != pattern[0] or (opposed and not same):
                    continue
                for atom in literal.readings:
                    self.work.spend(cost)
                    if (found := match(pattern, atom, known)) is not None:
                        others = (*free[:place], *free[place + 1 :])
                        choices.append((matched + 1, others, found, opposed if same else literal))
        return clause

    def _rewritten(self, clause: CnfClause) -> CnfClause | None:
        for term in _terms(clause) if self.rewrites else ():
            self.work.spend(2)
            for rewrite in self.rewrites.more_general(term):
                if simpler := self._rewrite(clause, term, rewrite):
                    return simpler
        return None

    def _rewrite(self, clause: CnfClause, term: Term, rewrite: Rewrite) -> CnfClause | None:
        equation, old, new = rewrite
        self.work.spend(1)
        if (found := match(old, term, {})) is None:
            return None
        new = substitute(new, found)
        self.work.spend(5)
        if not greater(term, new) or _outranks(clause, term, old, new):
            return None
        after = tidy(Literal(sign, replace(atom, term, new)) for sign, atom in clause.literals)
        if not self.work.fits(atom for _, atom in after):
            return None
        return CnfClause(after, "rewrite", [(clause, {}), (equation, found)])


def _outranks(clause: CnfClause, term: Term, old: Term, new: Term) -> bool:
    """Whether the clause has an equation for the very same term, which may be the better one."""
    return any(
        side == term and not greater(value, new) and match(term, old, {}) is not None
        for literal in clause.literals
        if literal.positive and literal.is_equation
        for _, side, value in literal.readings
    )


def _terms(clause: CnfClause) -> list[Term]:
    inside = subterms(term for _, atom in clause.literals for term in atom[1:])
    return [term for term in dict.fromkeys(reversed(inside)) if type(term) is not TermVariable]


def _rewrites(clause: CnfClause) -> list[Rewrite]:
    first = clause.literals[0]
    if len(clause.literals) > 1 or not (first.positive and first.is_equation):
        return []
    return [(clause, old, new) for old, new in directions(first.atom)]
