"""Linear sums with decimal weights, restated in whole units, which the solver can reason about."""

import math
from collections.abc import Iterator
from fractions import Fraction

from peaslab.logic.constraints.arithmetic import as_typed
from peaslab.logic.constraints.expressions import (
    Comparison,
    Constant,
    Constraint,
    Expression,
    Operation,
    Sum,
)

FINEST = 10**6  # a number with more places than this was computed, not typed, and is left alone
_ONE = Constant(1)


def in_whole_units(term: Expression) -> tuple[Expression, int]:
    """A positive multiple of a term that has only whole weights, if it has decimal ones, and
    what it was multiplied by.

    >>> from peaslab.logic import unknown
    >>> in_whole_units(0.25 * unknown("x") + 1.5)
    (x + 6, 4)
    """
    if not _has_decimals(term):
        return term, 1
    pairs = list(_terms(term, 1))
    scale = math.lcm(*(weight.denominator for weight, _ in pairs))
    if scale > FINEST:
        return term, 1
    varying = [(int(weight * scale), part) for weight, part in pairs if part is not _ONE]
    constant = sum(int(weight * scale) for weight, part in pairs if part is _ONE)
    return Sum(tuple(w for w, _ in varying), tuple(part for _, part in varying), constant), scale


def without_decimals(rule: Constraint) -> Constraint:
    """A constraint that holds just when this one does."""
    if type(rule) is Comparison and any(map(_has_decimals, rule.parts)):
        difference = rule.parts[0] - rule.parts[1]
        bare = all(not part.parts for part in rule.parts)  # x == 0.5 may be about any values
        if not bare and (whole := in_whole_units(difference)[0]) is not difference:
            return Comparison(rule.symbol, whole, 0)
    return rule


def _has_decimals(term: Expression) -> bool:
    if type(term) is Constant:
        return isinstance(term.constant, float | Fraction)
    return isinstance(term, Sum | Operation) and any(map(_has_decimals, term.parts))


def _terms(term: Expression, weight: int | Fraction) -> Iterator[tuple[int | Fraction, Expression]]:
    """The (weight, part) pairs whose sum is `weight * term`."""
    if isinstance(term, Sum):
        yield weight * term.constant, _ONE
        for own, part in zip(term.weights, term.parts, strict=True):
            yield from _terms(part, weight * own)
    elif (number := _number(term)) is not None:
        yield weight * number, _ONE
    elif isinstance(term, Operation) and term.symbol == "*" and (number := _number(term.parts[1])):
        yield from _terms(term.parts[0], weight * number)
    else:
        yield weight, term


def _number(term: Expression) -> int | Fraction | None:
    value = as_typed(term.constant) if isinstance(term, Constant) else None
    return value if isinstance(value, int | Fraction) else None
