"""Domains as bit masks.

Every value in a problem gets one bit, the whole numbers first and in order. A domain is then a
Python int, and a whole set operation is one instruction: `a & b` is what two domains share,
`a & -a` is the smallest value, and `a & (a - 1)` is zero when only one value is left.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any


class Universe:
    """The values of all the domains, numbered."""

    def __init__(self, domains: Iterable[Sequence[Any]]) -> None:
        distinct = list({id(values): values for values in domains}.values())
        runs = [values for values in distinct if _is_run(values)]
        loose = [value for values in distinct if not _is_run(values) for value in values]
        whole = {value for value in loose if isinstance(value, int)}
        ends = [*whole, *(run[0] for run in runs), *(run[-1] for run in runs)]
        low, high = min(ends, default=0), max(ends, default=-1)
        # With the gaps filled in, adding a number to a domain is a shift.
        self.dense = high - low < max(256, 4 * (len(whole) + max(map(len, runs), default=0)))
        self.numbers: Sequence[int] = (
            range(low, high + 1) if self.dense else sorted(map(int, whole.union(*runs)))
        )
        if len(self.numbers) < 10_000:
            self.numbers = list(self.numbers)  # quicker to index than a range
        others = [value for value in loose if not isinstance(value, int)]
        self.values: Sequence[Any] = self.numbers
        if others:
            self.values = list(dict.fromkeys([*self.numbers, *others]))

    @cached_property
    def position(self) -> dict[Any, int]:
        return {value: i for i, value in enumerate(self.values)}

    def mask(self, values: Sequence[Any]) -> int:
        if _is_run(values):
            return self.between(values[0], values[-1])
        return from_bits([self.position[value] for value in values])

    def between(self, low: int, high: int) -> int:
        """The whole numbers from low to high, both included."""
        first, last = bisect_left(self.numbers, low), bisect_right(self.numbers, high)
        return (1 << last) - (1 << first) if first < last else 0

    def ends(self, mask: int) -> tuple[int, int]:
        return self.numbers[(mask & -mask).bit_length() - 1], self.numbers[mask.bit_length() - 1]


def bits(mask: int) -> list[int]:
    """The positions of the ones, lowest first.

    >>> bits(0b1010), from_bits([1, 3])
    ([1, 3], 10)
    """
    if mask.bit_count() > 64:  # peeling them off one by one would take quadratic time
        return [i for i, digit in enumerate(reversed(bin(mask))) if digit == "1"]
    found = []
    while mask:
        found.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return found


def from_bits(positions: Sequence[int]) -> int:
    """The mask with a one at each of these distinct positions."""
    if len(positions) <= 64:
        return sum([1 << i for i in positions])
    digits = bytearray(b"0") * (max(positions) + 1)
    for i in positions:
        digits[~i] = ord("1")
    return int(digits, 2)


def can_all_differ(masks: Sequence[int]) -> bool:
    return matching(masks) is not None


def matching(masks: Sequence[int]) -> dict[int, int] | None:
    """Give each mask a bit to itself, if that can be done: a matching, by augmenting paths."""
    holder: dict[int, int] = {}  # for each bit that is taken, the place of the mask that has it
    taken = 0
    for newcomer in range(len(masks)):
        # Each entry is a mask that could move, the bit that it would free, and who wants that bit.
        queue: list[Any] = [(newcomer, None, None)]
        seen = 0
        for entry in queue:  # grows as it goes
            if spare := masks[entry[0]] & ~taken:
                break
            queue += [(holder[bit], bit, entry) for bit in bits(masks[entry[0]] & ~seen)]
            seen |= masks[entry[0]]
        else:
            return None
        taken |= spare & -spare
        bit = (spare & -spare).bit_length() - 1
        while entry is not None:
            mover, freed, entry = entry
            holder[bit], bit = mover, freed
    return holder


def _is_run(values: Sequence[Any]) -> bool:
    return isinstance(values, range) and values.step == 1
