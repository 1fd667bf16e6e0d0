"""A state as a picture: plain data that prints as text, and that every view draws from.

A legend says what each glyph means. Views colour by the meaning, so a world picks no colours; they
know "agent", "wall", "goal", "danger", "dirt" and "empty", and find colours for other words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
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

# The least probability of each shade of a heat map, and its meaning. The steps grow, so that a
# belief which is spread thinly over a large map still shows its shape.
HEAT = {
    0.0001: "0.01% to 0.1%",
    0.001: "0.1% to 1%",
    0.01: "1% to 3%",
    0.03: "3% to 10%",
    0.1: "10% to 30%",
    0.3: "30% to 60%",
    0.6: "60% or more",
}


def heat_map(background: Cells, chances: Mapping[tuple[int, int], float]) -> Cells:
    """The `background`, with each (row, column) of `chances` shaded and marked with its percentage.

    >>> print(heat_map(Cells([".#."]), {(0, 0): 0.25, (0, 2): 0.75}))
    25% #   75%
    """
    rows, legend = [list(row) for row in background.rows], dict(background.legend)
    for (row, column), chance in chances.items():
        p = round(chance, 2) if chance >= 0.01 else chance  # so that equal labels get equal shades
        if shades := [meaning for least, meaning in HEAT.items() if p >= least]:
            glyph = f"{p:.0%}" if p >= 0.01 else "<1%" if p >= 0.001 else "·"
            rows[row][column], legend[glyph] = glyph, shades[-1]
    return replace(background, rows=rows, legend=legend)


def picture_of(world: Any, state: Any) -> Picture | None:
    """A world's picture of a state, or None. A world may draw plain text, one character a cell."""
    picture = world.picture(state)
    if picture is None or isinstance(picture, Cells | Network):
        return picture
    return Cells(picture.splitlines() if isinstance(picture, str) else picture)
