"""One sum times another equals a third, as in a long multiplication.

`Trial` reaches the same bounds by walking the expression, but takes several times as long.
"""

from collections.abc import Sequence

from peaslab.logic.constraints.expressions import (
    Comparison,
    Constraint,
    Operation,
    Sum,
    as_sum,
    is_variable,
)
from peaslab.logic.constraints.intervals import quotient
from peaslab.logic.constraints.tuned.masks import Universe
from peaslab.logic.constraints.tuned.propagators import Masks, Propagator


def as_product(rule: Constraint) -> list[Sum] | None:
    """a, b and c, if the rule reads `a * b == c` and each is a weighted sum of variables."""
    if isinstance(rule, Comparison) and rule.symbol == "==":
        for side, other in (rule.parts, rule.parts[::-1]):
            if isinstance(side, Sum) and side.weights == (1,) and not side.constant:
                side = side.parts[0]
            if isinstance(side, Operation) and side.symbol == "*":
                sums = [as_sum(term) for term in (*side.parts, other)]
                if all(is_variable(part) for total in sums for part in total.parts):
                    return sums
    return None


class Product(Propagator):
    def __init__(
        self, rule: Constraint, sums: Sequence[Sum], scope: Sequence[int], universe: Universe
    ) -> None:
        self.scope, self.universe = scope, universe
        place = {x: i for i, x in enumerate(rule.variables)}
        self.sums = []  # each is a constant, and the places and weights of its terms
        for total in sums:
            weights: dict[int, int] = {}
            for weight, part in zip(total.weights, total.parts, strict=True):
                i = place[part.variables[0]]
                weights[i] = weights.get(i, 0) + weight
            self.sums.append((total.constant, [*weights.items()]))

    def narrow(self, masks: Masks) -> Masks | None:
        numbers = self.universe.numbers
        lows = [numbers[(mask & -mask).bit_length() - 1] for mask in masks]
        highs = [numbers[mask.bit_length() - 1] for mask in masks]
        spans = []
        for least, terms in self.sums:
            most = least
            for i, weight in terms:
                least += weight * (lows[i] if weight > 0 else highs[i])
                most += weight * (highs[i] if weight > 0 else lows[i])
            spans.append((least, most))
        (a, b), (c, d), (e, f) = spans
        corners = a * c, a * d, b * c, b * d
        limits = quotient(e, f, c, d), quotient(e, f, a, b), (min(corners), max(corners))
        narrowed = list(masks)
        for (_, terms), (least, most), limit in zip(self.sums, spans, limits):  # noqa: B905
            if limit is None or (limit[0] <= least and most <= limit[1]):
                continue
            rise, fall = limit[1] - least, most - limit[0]
            if (room := min(rise, fall)) < 0:
                return None
            for i, weight in terms:
                if (size := abs(weight)) * (highs[i] - lows[i]) > room:
                    up, down = (rise, fall) if weight > 0 else (fall, rise)
                    low, high = highs[i] - down // size, lows[i] + up // size
                    narrowed[i] &= self.universe.between(low, high)
        return tuple(narrowed) if all(narrowed) else None
