"""Tile coding, after section 9.5.4 of Sutton and Barto's textbook.

A *tiling* cuts the percepts' numbers into a grid of tiles. Several tilings, each shifted a little,
put a percept in one tile each. Nearby percepts share most of their tiles, and so what is learned.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Self

from peaslab.agents.learning.approximate.features import NAMED, readings, remembered
from peaslab.common import AgentError, InputError, brief
from peaslab.common.checks import require_counts, require_positive
from peaslab.common.text import listing

TILES = 4  # across the range that a number was seen to have, if no width is given


class TileCoding:
    """A function from a percept to its tiles, for the `features` of a linear learner.

    `widths` has the width of a tile for each number in the percept: a list, in their order, or a
    dict by name. Words, and numbers that are left out, are not tiled: each value is learned apart.
    `tilings` is the number of tilings. The grids have no edges, so no range is needed.

    With `singly`, each word or untiled number is also a feature by itself. What is learned about it
    then carries over to every percept that has it.

    >>> tiles = TileCoding([1.0], tilings=4)
    >>> len(tiles(0.1).keys() & tiles(0.6).keys()), len(tiles(0.1).keys() & tiles(1.1).keys())
    (2, 0)
    """

    __shared__ = True

    def __init__(
        self, widths: Iterable[float] | Mapping[str, float], tilings: int = 8, singly: bool = False
    ) -> None:
        if not isinstance(widths, Iterable):
            raise InputError(f"widths must be a list or a dict of numbers, not {brief(widths)}.")
        self.widths: Any = dict(widths) if isinstance(widths, Mapping) else dict(enumerate(widths))
        for width in self.widths.values():
            require_positive(width=width)
        require_counts(tilings=tilings)
        self.tilings, self.singly = tilings, singly
        self._rows: dict[Any, dict[Any, float]] = {}

    @classmethod
    def fit(cls, percepts: Iterable[Any], singly: bool = False) -> Self:
        """Tiles for the numbers in these percepts, except whole ones that have few values.

        `singly` is as for the class.
        """
        met: dict[str, set[float]] = defaultdict(set)
        for percept in percepts:
            for name, value in readings(percept):
                met[name].add(value)
        widths = {
            name: (max(values) - min(values) or 1.0) / TILES
            for name, values in met.items()
            if len(values) > NAMED or any(value % 1 for value in values)
        }
        return cls(widths, 8 if widths else 1, singly)

    def __call__(self, percept: Any) -> dict[Any, float]:
        if self.widths:  # then the same percept seldom comes twice
            return self._tiles(percept)
        return remembered(self._rows, percept, self._tiles).copy()

    def _tiles(self, percept: Any) -> dict[Any, float]:
        scaled, exact, numbers = [], [], 0
        for name, value in readings(percept):
            width = None if value is True else self.widths.get(name) or self.widths.get(numbers)
            numbers += value is not True
            if width:
                scaled.append(value / width)
            else:
                exact.append((name, value))
        if len(scaled) < len(self.widths):
            names = [name for name, value in readings(percept) if value is not True]
            raise AgentError(
                f"The tiles have widths for {listing(list(self.widths))}, but the numbers in "
                f"{brief(percept, 60)} are {listing(names) or 'none'}; give a width for each."
            )
        rest, tiles = frozenset(exact), {}  # unlike a tuple, it works out its hash only once
        for tiling in range(self.tilings):
            # Shifts of 1, 3, 5, ... units, since equal ones would generalise along the diagonal.
            shift = tiling / self.tilings
            tile = [math.floor(x + shift * (2 * i + 1)) for i, x in enumerate(scaled)]
            tiles[tiling, rest, *tile] = 1.0
        if self.singly and len(exact) + len(scaled) > 1:
            tiles |= dict.fromkeys(exact, 1.0)
        return tiles

    def __reduce__(self) -> tuple[Any, ...]:
        return TileCoding, (self.widths, self.tilings, self.singly)

    def __repr__(self) -> str:
        singly = ", singly=True" if self.singly else ""
        return f"TileCoding({list(self.widths.values())}, {self.tilings}{singly})"
