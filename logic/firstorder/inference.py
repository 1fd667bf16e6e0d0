"""The rules that make new clauses: resolution and factoring, and three more for equality.

Together, and limited to the literals that `ordering` picks, they are the superposition calculus.
It is complete: from clauses that cannot all hold, it derives the empty clause.
"""

from collections.abc import Iterator

from peaslab.logic.firstorder.clauses import CnfClause, Literal, derived, instances
from peaslab.logic.firstorder.index import Index
from peaslab.logic.firstorder.ordering import directions, eligible, greater
from peaslab.logic.firstorder.terms import (
    EQUALS,
    Substitution,
    Term,
    TermVariable,
    replace,
    substitute,
    subterms,
)
from peaslab.logic.firstorder.work import ProofBudget

Equation = tuple[CnfClause, Literal, Term, Term]  # a clause, its equation, the old side and the new


class Inferences:
    """The clauses that have been taken up, indexed so that a new one finds its partners."""

    def __init__(self, work: ProofBudget) -> None:
        self.work = work
        self.literals = {sign: Index[tuple[CnfClause, Literal]]() for sign in (True, False)}
        self.equations = Index[Equation]()
        self.terms = Index[tuple[CnfClause, Term]]()

    def file(self, clause: CnfClause, present: bool = True) -> None:
        for literal in eligible(clause):
            if not literal.is_equation:
                self.literals[literal.positive].file(literal.atom, (clause, literal), present)
            elif literal.positive:
                for old, new in directions(literal.atom):
                    self.equations.file(old, (clause, literal, old, new), present)
            for term in _replaceable(literal):
                self.terms.file(term, (clause, term), present)

    def consequences(self, given: CnfClause) -> Iterator[CnfClause]:
        """All that follows in one step from the given clause and those that are filed."""
        given = given.renamed({x: x.twin for x in given.variables})
        for literal in eligible(given):
            if not literal.is_equation:
                for partner, other in self.literals[not literal.positive].unifiable(literal.atom):
                    yield from self.resolve(given, literal, partner, other)
                if literal.positive:
                    yield from self.factor(given, literal)
            elif literal.positive:
                for old, new in directions(literal.atom):
                    for partner, term in self.terms.unifiable(old):
                        yield from self.paramodulate((given, literal, old, new), partner, term)
                    yield from self.factor_equation((given, literal, old, new))
            else:
                yield from self.reflect(given, literal)
            for term in _replaceable(literal) if self.equations else ():
                for equation in self.equations.unifiable(term):
                    yield from self.paramodulate(equation, given, term)

    def resolve(
        self, one: CnfClause, mine: Literal, two: CnfClause, theirs: Literal
    ) -> Iterator[CnfClause]:
        """From P | C and ~P | D, infer C | D."""
        if (unifier := self.work.unify(mine.atom, theirs.atom)) is not None:
            rest = _without(two, theirs, unifier) + _without(one, mine, unifier)
            yield from self._made("resolve", rest, unifier, two, one)

    def factor(self, clause: CnfClause, literal: Literal) -> Iterator[CnfClause]:
        """From P(x) | P(A) | C, infer P(A) | C."""
        for other in clause.literals:
            alike = other != literal and other.positive and other.atom[0] == literal.atom[0]
            if alike and (unifier := self.work.unify(literal.atom, other.atom)) is not None:
                yield from self._made(
                    "factor", instances(clause.literals, unifier), unifier, clause
                )

    def paramodulate(
        self, equation: Equation, target: CnfClause, term: Term
    ) -> Iterator[CnfClause]:
        """From s = t | C and P(s) | D, infer P(t) | C | D."""
        source, literal, old, new = equation
        if (unifier := self.work.unify(old, term)) is None:
            return
        old, new = substitute(old, unifier), substitute(new, unifier)
        before = instances(target.literals, unifier)
        if self.work.fits([new, *(atom for _, atom in before)]) and not greater(new, old):
            after = [Literal(positive, replace(atom, old, new)) for positive, atom in before]
            rest = _without(source, literal, unifier)
            yield from self._made("paramodulate", after + rest, unifier, target, source)

    def reflect(self, clause: CnfClause, literal: Literal) -> Iterator[CnfClause]:
        """From x != A | C, infer C with A for x, since everything equals itself."""
        if (unifier := self.work.unify(*literal.atom[1:])) is not None:
            yield from self._made(
                "reflexivity", _without(clause, literal, unifier), unifier, clause
            )

    def factor_equation(self, equation: Equation) -> Iterator[CnfClause]:
        """From s = t | s = u | C, infer t != u | s = u | C."""
        clause, literal, side, value = equation
        for other in clause.literals:
            if other != literal and other.positive and other.is_equation:
                for _, other_side, other_value in other.readings:
                    if (unifier := self.work.unify(side, other_side)) is not None:
                        differ = Literal(False, (EQUALS, value, other_value))
                        rest = [differ, *(each for each in clause.literals if each != literal)]
                        made = instances(rest, unifier)
                        yield from self._made("factor equations", made, unifier, clause)

    def _made(
        self, rule: str, literals: list[Literal], unifier: Substitution, *parents: CnfClause
    ) -> Iterator[CnfClause]:
        self.work.spend(10)
        if self.work.fits(atom for _, atom in literals):
            yield derived(rule, literals, [(parent, unifier) for parent in parents])


def _without(clause: CnfClause, literal: Literal, unifier: Substitution) -> list[Literal]:
    return instances((each for each in clause.literals if each != literal), unifier)


def _replaceable(literal: Literal) -> list[Term]:
    """The terms in a literal that an equation may replace. Variables never need to be."""
    roots = (
        [old for old, _ in directions(literal.atom)] if literal.is_equation else literal.atom[1:]
    )
    return [term for term in dict.fromkeys(subterms(roots)) if type(term) is not TermVariable]
