"""The .map files of the MovingAI path-finding benchmarks."""

import re
from os import PathLike

from peaslab.common import InputError
from peaslab.common.files import read_text
from peaslab.environments.builtin.layouts import Layout, read_layout

_TERRAIN = {
    ".": "ground",
    "G": "ground",
    "S": "swamp",
    "@": "void",
    "O": "void",
    "T": "tree",
    "W": "water",
}
_AS_GRID = str.maketrans("GS@OTW", "..####")


def read_map(path: str | PathLike[str]) -> Layout:
    """The map as a `GridWorld` drawing. Ground and swamp can be crossed; the rest are walls."""
    lines = read_text(path).upper().splitlines()
    words = [line.strip() for line in lines]
    if "MAP" not in words:
        raise InputError("a .map file needs a line that says 'map' above the grid.", file=path)
    top = words.index("MAP") + 1
    header = dict(re.findall(r"^(HEIGHT|WIDTH)\W+(\d{1,9})$", "\n".join(words[:top]), re.MULTILINE))
    if len(header) < 2:
        message = "lines such as 'height 8' and 'width 8' must come before this one."
        raise InputError(message, file=path, line=top)
    height, width = int(header["HEIGHT"]), int(header["WIDTH"])

    # The format has no spaces and states its size, so a short row is damage, not empty ground.
    rows = [(number, row) for number, row in enumerate(words[top:], top + 1) if row]
    for number, row in rows:
        read_layout(row.replace(" ", "␣"), _TERRAIN, path, number)
        if len(row) != width:
            message = f"this row has {len(row)} squares, but the width is {width}."
            raise InputError(message, file=path, line=number, column=min(len(row), width) + 1)
    if len(rows) != height:
        message = f"the grid has {len(rows)} rows, but the height is {height}."
        raise InputError(message, file=path, line=len(lines))
    grid = [row.translate(_AS_GRID) for _, row in rows]
    if not any("." in row for row in grid):
        raise InputError("the map has no square that can be crossed.", file=path)
    return read_layout(grid, {".": "ground", "#": "wall"}, path, top + 1)
