"""Sets of whole numbers, as the ends of their runs: 1..3 with 7 and 9..sup is (1, 3, 7, 7, 9, SUP).

So `d[0]` is the least value and `d[-1]` the greatest, they are equal when one value is left, and
the empty set is ().
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

Ends = tuple[Any, ...]


class Infinity(float):
    """Unlike `math.inf`, it can be added to a number of any size, and zero times it is zero."""

    def __neg__(self) -> Any:
        return INF if self > 0 else SUP

    def __abs__(self) -> Any:
        return SUP

    def __add__(self, other: Any) -> Any:
        return self

    def __rsub__(self, other: Any) -> Any:
        return -self

    def __mul__(self, other: Any) -> Any:
        return self if other > 0 else -self if other else 0

    def __rfloordiv__(self, other: Any) -> Any:
        return -1 if other * self < 0 else 0

    def __pow__(self, exponent: Any, _: None = None) -> Any:
        return self if exponent % 2 else SUP

    __radd__ = __sub__ = __add__
    __rmul__ = __floordiv__ = __mul__


INF: Any = Infinity("-inf")
SUP: Any = Infinity("inf")
EVERYTHING: Ends = (INF, SUP)


def runs(d: Ends) -> Iterator[tuple[Any, Any]]:
    return zip(d[::2], d[1::2])  # noqa: B905 (strict is slow)


def from_runs(pairs: Iterable[tuple[Any, Any]]) -> Ends:
    """The union of runs, which may overlap or be empty.

    >>> from_runs([(5, 9), (1, 2), (3, 3), (8, 7)])
    (1, 3, 5, 9)
    """
    ends: list[Any] = []
    for low, high in sorted(pairs):
        if low > high:
            continue
        if not ends or low > ends[-1] + 1:
            ends += low, high
        elif high > ends[-1]:
            ends[-1] = high
    return tuple(ends)


def from_values(numbers: Iterable[int]) -> Ends:
    return from_runs([(number, number) for number in numbers])


def values(d: Ends) -> Iterator[int]:
    return chain.from_iterable([range(low, high + 1) for low, high in runs(d)])


def is_finite(d: Ends) -> bool:
    return d[0] is not INF and d[-1] is not SUP


def size(d: Ends) -> Any:
    return sum(d[1::2]) - sum(d[::2]) + len(d) // 2 if is_finite(d) else SUP


def contains(d: Ends, value: int) -> bool:
    i = bisect_right(d, value)
    return i & 1 == 1 or d[i - 1] == value


def without(d: Ends, value: int) -> Ends:
    i = bisect_right(d, value)
    if i & 1:
        if d[i - 1] == value:  # the start of a run
            return d[: i - 1] + (value + 1,) + d[i:]  # noqa: RUF005 (unpacking is slower)
        return d[:i] + (value - 1, value + 1) + d[i:]  # noqa: RUF005
    if d[i - 1] != value:
        return d
    if d[i - 2] == value:  # a run of one
        return d[: i - 2] + d[i:]
    return d[: i - 1] + (value - 1,) + d[i:]  # noqa: RUF005


@lru_cache(maxsize=1 << 12)  # a search meets the same few domains again and again
def narrowed(d: Ends, taken: tuple[int, ...], offset: int) -> Ends | None:
    """A set without each of `taken` plus `offset`, or None if it has none of them."""
    new = d
    for value in taken:
        if not (new := without(new, value + offset)):
            break
    return None if new is d else new


def between(d: Ends, low: Any, high: Any) -> Ends:
    """The part of a set from low to high."""
    if len(d) == 2:
        low, high = d[0] if d[0] > low else low, d[1] if d[1] < high else high
        return (low, high) if low <= high else ()
    if low > high:
        return ()
    i, j = bisect_left(d, low), bisect_right(d, high)
    part = (low,) + d[i:j] if i & 1 else d[i:j]  # noqa: RUF005
    return part + (high,) if j & 1 else part  # noqa: RUF005


def intersection(a: Ends, b: Ends) -> Ends:
    if len(b) == 2:
        return between(a, *b)
    if len(a) == 2:
        return between(b, *a)
    return tuple([end for low, high in runs(b) for end in between(a, low, high)])


def union(*sets: Ends) -> Ends:
    return from_runs([run for d in sets for run in runs(d)])


def complement(d: Ends) -> Ends:
    gaps = runs((INF, *d, SUP))
    return from_runs([(a + 1, b - 1) for a, b in gaps if a is not b])


def shifted(d: Ends, offset: int) -> Ends:
    return (d[0] + offset, d[1] + offset) if len(d) == 2 else tuple([end + offset for end in d])


def negated(d: Ends, offset: int = 0) -> Ends:
    """offset - x, for each x in the set."""
    return tuple([offset - end for end in reversed(d)])


def ceiling(a: Any, b: Any) -> Any:
    """a / b, rounded up."""
    return -(-a // b)
