"""Interval arithmetic: the least and the most that an expression can be, without trying values."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from unification import Var

from peaslab.logic.constraints.arithmetic import MAX_POWER_BITS, OPERATORS
from peaslab.logic.constraints.expressions import (
    AllOf,
    AnyOf,
    Comparison,
    Constraint,
    Expression,
    Not,
    Operation,
    Sum,
    Unknown,
    is_variable,
    is_whole,
)
from peaslab.logic.constraints.global_constraints import Element
from peaslab.logic.constraints.vocabulary import Clue

Interval = tuple[int, int]
Box = Mapping[Var, Interval]  # lists only the variables whose values are all whole numbers
Spans = dict[Expression, list[Interval]]

FALSE, TRUE, EITHER = (0, 0), (1, 1), (0, 1)


def bounds(term: Expression, box: Box, spans: Spans | None = None) -> Interval | None:
    """An interval that holds every value of the term, or None unless each is a whole number.

    The intervals of its parts are left in `spans`, if given, for `squeeze`.
    """
    if type(term) is Unknown:
        return box.get(term)
    if not term.parts and (is_variable(term) or is_whole(term)):
        return box.get(term.variables[0]) if term.variables else (term.value({}),) * 2
    parts: list[Any] = [
        box.get(part) if type(part) is Unknown else bounds(part, box, spans) for part in term.parts
    ]
    if None in parts:
        return EITHER if isinstance(term, Constraint) else None
    if spans is not None:
        spans[term] = parts
    match term:
        case Sum():
            return _total(term, parts)
        case Comparison():
            return _compare(term.symbol, parts[0][0] - parts[1][1], parts[0][1] - parts[1][0])
        case Operation(symbol="min") | AllOf() | Clue():
            return _each_end(min, parts or [TRUE])
        case Operation(symbol="max") | AnyOf():
            return _each_end(max, parts or [FALSE])
        case Operation(symbol="abs"):
            return _size(*parts[0])
        case Operation():
            return _arithmetic(term.symbol, *parts[0], *parts[1])
        case Element():
            return _entries(term, parts)
        case Not():
            return 1 - parts[0][1], 1 - parts[0][0]
    return EITHER if isinstance(term, Constraint) else None


def squeeze(term: Expression, low: int, high: int, box: dict[Var, Interval], spans: Spans) -> bool:
    """Work backwards: narrow the box, given that the term lies between low and high.

    False if it cannot. Where an operation is hard to undo, nothing is learnt from it.
    """
    if low > high:
        return False
    if (parts := spans.get(term)) is None:
        if not is_variable(term):
            return True
        least, most = box[x := term.variables[0]]
        box[x] = least, most = max(least, low), min(most, high)
        return least <= most
    for part, (least, most), (a, b) in zip(term.parts, parts, _undo(term, low, high, parts)):  # noqa: B905
        if (a > least or b < most) and not squeeze(part, max(a, least), min(b, most), box, spans):
            return False
    return True


def can_squeeze(rule: Constraint) -> bool:
    """Whether intervals tell anything. They do not about a predicate, nor about `a % n == k`."""
    match rule:
        case Comparison(parts=(Operation(symbol="%"), other)):
            return bool(other.variables)
    return isinstance(rule, Comparison | AllOf | AnyOf | Not | Clue)


def _undo(term: Expression, low: int, high: int, parts: list[Interval]) -> Sequence[Interval]:
    """Limits on each part of a term that follow from limits on the whole."""
    match term:
        case Sum():
            least, most = _total(term, parts)
            rise, fall, limits = high - least, most - low, []
            for w, (a, b) in zip(term.weights, parts):  # noqa: B905
                up, down = (rise, fall) if w > 0 else (fall, rise)
                limits.append((b - down // abs(w), a + up // abs(w)) if w else (a, b))
            return limits
        case Comparison(symbol=symbol) if low == 1 and symbol != "!=":
            (a, b), (c, d), strict = parts[0], parts[1], len(symbol) == 1
            if symbol == "==":
                return (c, d), (a, b)
            return (
                [(a, d - strict), (a + strict, d)]
                if "<" in symbol
                else [(c + strict, b), (c, b - strict)]
            )
        case Operation(symbol="*"):
            return [quotient(low, high, *parts[1 - i]) or parts[i] for i in (0, 1)]
        case Operation(symbol="abs"):
            return [(low if parts[0][0] > -low else -high, high if parts[0][1] >= low else -low)]
        case Operation(symbol="**") if parts[1] == (2, 2):
            near, far = math.isqrt(low - 1) + 1 if low > 0 else 0, math.isqrt(high)
            return [(near if parts[0][0] > -near else -far, far)]
        case Operation(symbol="max"):
            return [(a, high) for a, _ in parts]
        case Operation(symbol="min"):
            return [(low, b) for _, b in parts]
    return ()


def _total(term: Sum, parts: list[Interval]) -> Interval:
    least = most = term.constant
    for weight, (low, high) in zip(term.weights, parts):  # noqa: B905 (strict is slow)
        if weight < 0:
            low, high = high, low
        least += weight * low
        most += weight * high
    return least, most


def _entries(term: Element, parts: list[Interval]) -> Interval | None:
    """What the entries within the index's reach can be, or None if the index may miss them."""
    low, high = parts[0]
    if high - low >= len(term.keys) or any(i not in term.keys for i in range(low, high + 1)):
        return None
    lows, highs = zip(*(parts[term.keys[i]] for i in range(low, high + 1)), strict=True)
    return min(lows), max(highs)


def _each_end(choose: Callable[[Iterable[int]], int], parts: list[Interval]) -> Interval:
    return choose(low for low, _ in parts), choose(high for _, high in parts)


def quotient(a: int, b: int, c: int, d: int) -> Interval | None:
    """The whole numbers that, times one in [c, d], can give one in [a, b]."""
    if c == 0 < d and not a <= 0 <= b:
        c = 1
    if c <= 0 <= d:
        return None
    return -max(-a // c, -a // d, -b // c, -b // d), max(a // c, a // d, b // c, b // d)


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
    if symbol in ("==", "!="):
        equal = FALSE if low > 0 or high < 0 else TRUE if low == high else EITHER
        return equal if symbol == "==" else (1 - equal[1], 1 - equal[0])
    ends = OPERATORS[symbol](low, 0), OPERATORS[symbol](high, 0)
    return int(all(ends)), int(any(ends))
