"""A wumpus agent's belief as a map: what it has sensed, and what follows from that.

Asking about every square would slow a run that nobody watches. So a map is worked out when it is
first looked at, by a copy of the agent that is told the same percepts and asked the questions.
"""

import copy
from dataclasses import dataclass
from typing import Any

from peaslab.environments.builtin.hazards.caves import exits
from peaslab.environments.builtin.layouts import Square
from peaslab.environments.core.pictures import Cells, Picture, highlighted

LEGEND = {
    ".": "visited",
    "B": "breeze on visited",
    "S": "stench on visited",
    "BS": "breeze and stench on visited",
    "OK": "safe",
    "P": "pit",
    "W": "wumpus",
    "PW": "pit and wumpus",
    "w": "dead wumpus on safe",
    "~P": "no pit",
    "?": "unknown",
}


class Recollection:
    """What an agent knew after each of the percepts in its `history`."""

    def __init__(self, agent: Any) -> None:
        self.twin, self.history = copy.copy(agent), agent.history
        self.twin._recollection = None  # that of an earlier episode
        self.maps: list[Cells] = []

    def after(self, count: int) -> Cells:
        twin = self.twin
        if not self.maps:
            twin.forget()
            self.glyphs: dict[Square, str] = {}
        for twin.pose, twin._action, percept in self.history[len(self.maps) : count]:
            twin.perceive(percept)
            self.maps.append(self._deduce(twin.pose[0], percept))
        return self.maps[count - 1]

    def _deduce(self, here: Square, percept: Any) -> Cells:
        """Nothing can be proved of a square until one beside it has been visited."""
        glyphs, twin, (width, height) = self.glyphs, self.twin, self.twin.size
        glyphs[here] = "B" * percept.breeze + "S" * percept.stench or "."
        for square in exits(here, twin.size).values():
            glyphs.setdefault(square, "?")
        for square, glyph in glyphs.items():
            if square not in twin.visited and (glyph != "OK" or square in twin.suspects):
                glyphs[square] = self._glyph(square)
        rows = [
            [glyphs.get((x, y), "?") for x in range(1, width + 1)] for y in range(height, 0, -1)
        ]
        return Cells(rows, LEGEND).by_x_and_y()

    def _glyph(self, square: Square) -> str:
        twin = self.twin
        lair = square in twin.suspects and twin.is_proved("Wumpus", square)
        if twin.why_safe(square):
            return "w" if lair else "OK"
        if twin.why_no_pit(square):
            return "W" if lair else "~P"
        return "P" * twin.is_proved("Pit", square) + "W" * (lair and twin.wumpus_alive) or "?"


@dataclass(frozen=True, eq=False)
class CaveMap:
    """The map after `count` percepts. `target` is the square that the agent's reason is about."""

    recollection: Recollection
    count: int
    target: Square | None

    def picture(self) -> Picture:
        cells = self.recollection.after(self.count)
        if self.target is None:
            return cells
        x, y = self.target
        return highlighted(cells, [(len(cells.rows) - y, x - 1)], "target")

    def __str__(self) -> str:
        return str(self.picture())

    __repr__ = __str__
