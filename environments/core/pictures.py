"""A state as a picture: plain data that prints as text, and that every view draws from.

A legend says what each glyph means. Views colour by the meaning, so a world picks no colours; they
know "agent", "wall", "goal", "danger", "dirt" and "empty", and find colours for other words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Cells:
    """Rows of glyphs, top row first. A row is a string, or a sequence of short strings.

    >>> print(Cells(["*.", ".@"], {"*": "agent", "@": "goal"}, caption="fuel 3"))
    * .
    . @
    fuel 3
    """

    rows: Sequence[Sequence[str]]
    legend: Mapping[str, str] = field(default_factory=dict)
    caption: str = ""
    focus: tuple[int, int] | None = None  # the row and column that this state is "at", if any

    def __str__(self) -> str:
        width = max((len(glyph) for row in self.rows for glyph in row), default=1)
        lines = [" ".join(glyph.ljust(width) for glyph in row).rstrip() for row in self.rows]
        return "\n".join([*lines, self.caption] if self.caption else lines)


@dataclass(frozen=True)
class Network:
    """A graph with a glyph, or "", on each node, and (x, y) positions if the world has them.

    >>> print(Network({"hall": "*", "den": ""}, [("hall", "den")], {"*": "agent"}))
    hall[*]  den
    """

    nodes: Mapping[Any, str]
    edges: Sequence[tuple[Any, ...]]  # (a, b), or (a, b, label) to write a length on it
    legend: Mapping[str, str] = field(default_factory=dict)
    caption: str = ""
    focus: Any = None  # the node that this state is "at", if any
    positions: Mapping[Any, tuple[float, float]] | None = None

    def __str__(self) -> str:
        crowded = len(self.nodes) > 30
        names = [
            f"{node}[{glyph}]" if glyph else str(node)
            for node, glyph in self.nodes.items()
            if glyph or not crowded
        ]
        return "  ".join(names) + (f"\n{self.caption}" if self.caption else "")


Picture = Cells | Network


def picture_of(world: Any, state: Any) -> Picture | None:
    """A world's picture of a state, or None. A world may draw plain text, one character a cell."""
    picture = world.picture(state)
    if picture is None or isinstance(picture, Cells | Network):
        return picture
    return Cells(picture.splitlines() if isinstance(picture, str) else picture)
