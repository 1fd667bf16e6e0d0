"""Which terms and literals count as larger: the Knuth-Bendix order.

A prover may work on only the largest literals of each clause, and use an equation only from its
larger side to its smaller, and still find a proof whenever there is one. That saves most of the
work, and often lets a search for a proof that does not exist come to an end.
"""

from functools import lru_cache

from peaslab.logic.firstorder.clauses import CnfClause, Literal
from peaslab.logic.firstorder.terms import Term, TermVariable, subterms


def greater(left: Term, right: Term) -> bool:
    """Whether the left term is the larger, whatever is put for the variables."""
    if type(left) is TermVariable or left == right:
        return False
    (size, variables), (other_size, other_variables) = _measure(left), _measure(right)
    if size < other_size or any(variables.get(x, 0) < n for x, n in other_variables.items()):
        return False
    if size > other_size:
        return True
    if left[0] != right[0] or len(left) != len(right):
        return _rank(left) > _rank(right)
    return next(greater(a, b) for a, b in zip(left[1:], right[1:], strict=True) if a != b)


@lru_cache(maxsize=10_000)
def _measure(term: Term) -> tuple[int, dict[TermVariable, int]]:
    """The number of symbols in a term, and how often each variable occurs."""
    parts, variables = subterms([term]), dict[TermVariable, int]()
    for part in parts:
        if type(part) is TermVariable:
            variables[part] = variables.get(part, 0) + 1
    return len(parts), variables


def _rank(term: Term) -> tuple[bool, bool, int, str]:
    """Any fixed ranking will do. This one rewrites Skolem constants to the user's own names."""
    name = term[0]
    return not name.startswith("Def"), name.startswith("Sk"), len(term), name


def directions(equation: Term) -> list[tuple[Term, Term]]:
    """An equation's two sides, each way round in which the first may be the larger."""
    _, left, right = equation
    return [(old, new) for old, new in ((left, right), (right, left)) if not greater(new, old)]


def eligible(clause: CnfClause) -> list[Literal]:
    """The literals to work on: the largest ones or, if any of those is negative, only that."""
    largest: list[Literal] = []
    for literal in clause.largest_first:
        if not literal.is_answer and not any(_outweighs(other, literal) for other in largest):
            largest = [other for other in largest if not _outweighs(literal, other)] + [literal]
    return [literal for literal in largest if not literal.positive][:1] or largest


def _outweighs(literal: Literal, other: Literal) -> bool:
    return any(all(greater(side, each) for each in _sides(other)) for side in _sides(literal))


def _sides(literal: Literal) -> tuple[Term, ...]:
    return literal.atom[1:] if literal.is_equation else (literal.atom,)
