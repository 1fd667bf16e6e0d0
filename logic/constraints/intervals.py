"""Interval arithmetic: the least and the most that an expression can be, without trying values."""

from collections.abc import Mapping

from unification import Var

from peaslab.logic.constraints.expressions import (
    MAX_POWER_BITS,
    AllOf,
    AnyOf,
    Comparison,
    Constraint,
    Expression,
    Not,
    Operation,
    Sum,
    is_variable,
    is_whole,
)
from peaslab.logic.constraints.vocabulary import Clue

Interval = tuple[int, int]
Box = Mapping[Var, Interval]  # lists only the variables whose values are all whole numbers

FALSE, TRUE, EITHER = (0, 0), (1, 1), (0, 1)


def bounds(term: Expression, box: Box) -> Interval | None:
    """An interval that holds every value of the term, or None unless each is a whole number."""
    if is_variable(term):
        return box.get(term.variables[0])
    if is_whole(term):
        return term.value({}), term.value({})
    parts = [found for part in term.parts if (found := bounds(part, box)) is not None]
    if len(parts) < len(term.parts):
        return EITHER if isinstance(term, Constraint) else None
    lows, highs = [low for low, _ in parts], [high for _, high in parts]
    match term:
        case Sum():
            least = most = term.constant
            for weight, (low, high) in zip(term.weights, parts, strict=True):
                least += weight * (low if weight > 0 else high)
                most += weight * (high if weight > 0 else low)
            return least, most
        case Operation(symbol="min") | AllOf() | Clue():
            return min(lows, default=1), min(highs, default=1)
        case Operation(symbol="max") | AnyOf():
            return max(lows, default=0), max(highs, default=0)
        case Operation(symbol="abs"):
            return _size(*parts[0])
        case Operation():
            return _arithmetic(term.symbol, *parts[0], *parts[1])
        case Comparison():
            return _compare(term.symbol, lows[0] - highs[1], highs[0] - lows[1])
        case Not():
            return 1 - highs[0], 1 - lows[0]
    return EITHER if isinstance(term, Constraint) else None


def _size(low: int, high: int) -> Interval:
    return max(low, -high, 0), max(-low, high)


def _arithmetic(symbol: str, a: int, b: int, c: int, d: int) -> Interval | None:
    """[a, b] symbol [c, d]. Where an operation is monotone, its extremes are at the corners."""
    if symbol == "*":
        corners = [a * c, a * d, b * c, b * d]
    elif symbol == "**" and c >= 0 and max(-a, b).bit_length() * d <= MAX_POWER_BITS:
        if c == d:
            corners = [end**c for end in ((a, b) if c % 2 else _size(a, b))]
        else:
            most = max(-a, b, 1) ** d
            corners = [a**c if a > 0 else 0 if a == 0 else -most, most]
    elif symbol not in ("//", "%") or c <= 0 <= d:
        return None
    elif symbol == "//":
        corners = [a // c, a // d, b // c, b // d]
    elif c == d and a // c == b // c:
        corners = [a % c, b % c]
    else:
        corners = [0, d - 1 if c > 0 else c + 1]
    return min(corners), max(corners)


def _compare(symbol: str, low: int, high: int) -> Interval:
    """Whether left symbol right, given that left - right is between low and high."""
    below, level, above = low < 0, low <= 0 <= high, high > 0
    can_hold, can_fail = {
        "==": (level, below or above),
        "!=": (below or above, level),
        "<": (below, level or above),
        "<=": (below or level, above),
        ">": (above, below or level),
        ">=": (level or above, below),
    }[symbol]
    return int(not can_fail), int(can_hold)
