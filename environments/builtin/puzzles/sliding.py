"""The sliding-tile puzzle: the 8-puzzle, the 15-puzzle and their larger cousins."""

import math
import re
from collections.abc import Iterable, Sequence
from operator import getitem
from typing import Any

from peaslab.common import InputError, brief
from peaslab.environments.builtin.options import furnish
from peaslab.environments.core.contract import Environment
from peaslab.environments.core.pictures import Cells

MAX_SIDE = 20
Board = tuple[int, ...]
_STEPS = {"Up": (-1, 0), "Down": (1, 0), "Left": (0, -1), "Right": (0, 1)}


class SlidingPuzzle(Environment):
    """Numbered tiles slide into the one gap in a square frame, until they are in order.

    A state is the tiles, row by row, with 0 for the gap. An action is the way that the gap moves.

    `start` and `goal` are boards, as digits, separated numbers or rows. By default the goal has the
    tiles in order, and the gap last.

    >>> SlidingPuzzle("123405786").transition((1, 2, 3, 4, 0, 5, 7, 8, 6), "Right")
    (1, 2, 3, 4, 5, 0, 7, 8, 6)
    """

    actions = tuple(_STEPS)
    performance = "-1 for each move."
    sensors = ("tiles",)

    def __init__(self, start: Any = "724506831", goal: Any = None) -> None:
        self.first = board(start)
        size = len(self.first)
        self.target = (*range(1, size), 0) if goal is None else board(goal)
        if len(self.target) != size:
            raise InputError(f"The start has {size} places, but the goal has {len(self.target)}.")
        self.side = side = math.isqrt(size)
        furnish(self, SlidingPuzzle, enough_steps=100 * max(1, side - 2) ** 2)
        places = [divmod(place, side) for place in range(size)]
        self._swaps = [
            {
                action: (row + down) * side + column + right
                for action, (down, right) in _STEPS.items()
                if 0 <= row + down < side and 0 <= column + right < side
            }
            for row, column in places
        ]
        self._legal = [tuple(swaps) for swaps in self._swaps]
        homes = [places[self.target.index(tile)] for tile in range(1, size)]
        # _distance[place][tile]: how far the tile would be from home. The gap does not count.
        self._distance = [[0] + [abs(r - y) + abs(c - x) for y, x in homes] for r, c in places]

    def start(self) -> Board:
        return self.first

    def terminal(self, state: Board) -> bool:
        return self.goal(state)

    def legal(self, state: Board) -> Sequence[str]:
        return self._legal[state.index(0)]

    def transition(self, state: Board, action: str) -> Board:
        tiles, gap = list(state), state.index(0)
        other = self._swaps[gap][action]
        tiles[gap], tiles[other] = tiles[other], 0
        return tuple(tiles)

    def reward(self, state: Board, action: str, next_state: Board) -> int:
        return -1

    def goal(self, state: Board) -> bool:
        return state == self.target

    def heuristic(self, state: Board) -> int:
        """The Manhattan distance of each tile from its home, summed."""
        return sum(map(getitem, self._distance, state))

    def hopeless(self, state: Board) -> bool | str:
        return self._parity(state) != self._parity(self.target) and (
            "its parity is wrong, as it is for half of all boards; swap any two tiles to fix it"
        )

    def all_goals(self) -> Sequence[Board]:
        return [self.target]

    def predecessors(self, state: Board) -> Sequence[Board]:
        return [self.transition(state, action) for action in self.legal(state)]

    def picture(self, state: Board) -> Cells:
        glyphs = [str(tile or ".") for tile in state]
        rows = [glyphs[i : i + self.side] for i in range(0, len(glyphs), self.side)]
        return Cells(rows, dict.fromkeys(glyphs, "tile") | {".": "empty"})

    def _parity(self, state: Board) -> int:
        """A move swaps two places and takes the gap one step, so this sum stays even or odd."""
        inversions = sum(later < tile for i, tile in enumerate(state) for later in state[i + 1 :])
        return (inversions + sum(divmod(state.index(0), self.side))) % 2


def board(given: Any) -> Board:
    """Tiles from digits ("724506831"), from numbers with anything between them, or from rows."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        given = " ".join(
            " ".join(map(str, x)) if isinstance(x, Iterable) else str(x) for x in given
        )
    text = re.sub(r"[_.]", "0", str(given))
    digits = re.findall("[0-9]", text)
    tiles = tuple(map(int, digits if len(digits) <= 9 else re.findall("[0-9]{1,9}", text)))
    side = math.isqrt(len(tiles))
    if not 2 <= side <= MAX_SIDE or sorted(tiles) != list(range(side * side)):
        raise InputError(
            f"{brief(given)} is not a board; give each number from 0 (the gap) to 8, or to 15, "
            f"24 and so on up to a side of {MAX_SIDE}, exactly once."
        )
    return tiles
