"""Constraints on the gap between two variables, which shifts of their masks enforce.

Schedules and puzzles about neighbours are mostly made of these, so they are recognised as written.
"""

from peaslab.logic.constraints.expressions import (
    Comparison,
    Constraint,
    Operation,
    Sum,
    Unknown,
    is_whole,
)
from peaslab.logic.constraints.problem import FEW_VALUES
from peaslab.logic.constraints.tuned.propagators import Masks, Propagator


class Gap(Propagator):
    """The distance is counted in bits, and is not negative."""

    def __init__(self, x: int, y: int, distance: int) -> None:
        self.scope, self.distance = (x, y), distance


class Shift(Gap):
    """x == y + distance."""

    def narrow(self, masks: Masks) -> Masks | None:
        y = masks[0] >> self.distance & masks[1]
        return (y << self.distance, y) if y else None


class Before(Gap):
    """x + distance <= y."""

    def narrow(self, masks: Masks) -> Masks | None:
        (x, y), distance = masks, self.distance
        y &= -(x & -x) << distance
        return (x & (1 << y.bit_length() - distance) - 1, y) if y else None


class Apart(Gap):
    """abs(x - y) == distance."""

    def narrow(self, masks: Masks) -> Masks | None:
        (x, y), distance = masks, self.distance
        x &= y << distance | y >> distance
        return (x, y & (x << distance | x >> distance)) if x else None


def as_gap(rule: Constraint) -> tuple[type[Gap], Unknown, Unknown, int] | None:
    """The propagator and its arguments, if the rule is like `x + 2 <= y` or `abs(x - y) == 1`."""
    if type(rule) is not Comparison or rule.symbol == "!=":
        return None
    (x, y), symbol, n = rule.parts, rule.symbol, 0
    kind: type[Gap]
    if type(x) is Sum and x.weights == (1,):
        n, x = x.constant, x.parts[0]
    if type(x) is Operation and x.symbol == "abs" and symbol == "==" and not n and is_whole(y):
        gap = x.parts[0]
        if type(gap) is not Sum or gap.weights != (1, -1) or gap.constant:
            return None
        kind, n, (x, y) = Apart, y.value({}), gap.parts
    elif symbol == "==":
        kind, x, y, n = (Shift, y, x, n) if n >= 0 else (Shift, x, y, -n)
    elif "<" in symbol:
        kind, n = Before, n + (symbol == "<")
    else:
        kind, x, y, n = Before, y, x, (symbol == ">") - n
    if type(x) is Unknown and type(y) is Unknown and x is not y and 0 <= n <= FEW_VALUES:
        return kind, x, y, n
    return None
