"""Drawing a world's picture with matplotlib, one cell to a unit, with y pointing down."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import Rectangle
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import AffineDeltaTransform

from peaslab.common import InputError, brief
from peaslab.common.text import printable
from peaslab.environments.core.pictures import Cells, Network, Picture
from peaslab.views.drawing.scenes import as_mark, layout, mark_rows, numbers_of
from peaslab.views.drawing.theme import SHAPES, Look, Mark, looks, palette

MAX_SIDE = 64  # a longer grid is drawn as plain colour, one pixel a cell


def plot_picture(picture: Picture, *, dark: bool = False, ax: Axes | None = None) -> Axes:
    """Draw a picture, such as `world.picture(state)`. Save it with `.figure.savefig(name)`.

    `dark=True` uses dark colours. `ax` is the matplotlib axes to draw on; by default, new ones.
    """
    if not isinstance(picture, Cells | Network):
        raise InputError(f"{brief(picture)} is not a picture; pass Cells or a Network.")
    places = layout(picture)
    marks = marks_of(picture)
    letters = max((len(line) for glyph, _ in marks for line in glyph.split("\n")), default=0)
    ax = ax or new_axes(places["width"], places["height"], dark, max(0.7, 0.11 * letters))
    paint(ax, picture, places, looks(marks), palette(dark))
    title(ax, picture.caption, dark)
    return ax


def new_axes(width: float, height: float, dark: bool = False, inches: float = 0.7) -> Axes:
    """Axes with room for that many units, each of `inches` if the figure stays a sensible size."""
    import matplotlib.pyplot as plt

    scale = min(inches, 11 / width, 8 / height)
    size = (max(width * scale, 3) + 0.3, max(height * scale, 1) + 0.6)
    return plt.figure(figsize=size, layout="constrained", facecolor=palette(dark)["page"]).gca()


def title(ax: Axes, text: str, dark: bool = False) -> None:
    ax.set_title(
        drawable(printable(text)), color=palette(dark)["ink"], fontsize=11, parse_math=False
    )


def marks_of(picture: Picture) -> list[Mark]:
    cells = dict.fromkeys(cell for row in mark_rows(picture) for cell in dict.fromkeys(row))
    return [as_mark(cell, picture.legend) for cell in cells]


def paint(
    ax: Axes,
    picture: Picture,
    places: Mapping[str, Any],
    styles: Mapping[Mark, Look],
    colours: Mapping[str, str],
) -> None:
    """Draw a picture whose layout and looks are known."""
    width, height, rows = places["width"], places["height"], mark_rows(picture)
    cells = {cell for row in rows for cell in set(row)}
    look = {cell: styles[as_mark(cell, picture.legend)] for cell in cells}
    large = isinstance(picture, Cells) and max(width, height) > MAX_SIDE
    if large:
        _pixels(ax, rows, width, height, look, colours)
    else:
        if isinstance(picture, Network):
            _graph(ax, places, colours)
        else:
            _grid(ax, places, colours)
        corners: dict[Any, list[Any]] = {}
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                corners.setdefault(cell, []).append(corner(places, y * width + x))
        for cell, where in corners.items():
            _mark(ax, look[cell], where, colours, isinstance(picture, Network))

    focus, *path = numbers_of(picture, [picture.focus, *picture.path], width)
    if path:
        way = [corner(places, cell) for cell in path]
        line = LineCollection([np.add(way, 0.5)], colors=colours["blue"], linewidths=4)
        line.set_zorder(3.5 if isinstance(picture, Cells) else 0.5)
        ax.add_collection(line, autolim=False)
    if focus >= 0:
        left, top = corner(places, focus)
        r, c = (0, focus) if isinstance(picture, Network) else divmod(focus, width)
        here = rows[r][c : c + 1] if r < len(rows) else ()
        if large or not any(look[cell].meaning.startswith("agent") for cell in here):
            side = max(width, height) / 30 if large else 1
            box = Rectangle((left + (1 - side) / 2, top + (1 - side) / 2), side, side, zorder=6)
            box.set(fill=False, edgecolor=colours["red"], linewidth=2)
            ax.add_artist(box)
    beside, below = (0, 0) if large else _labels(ax, places, colours)
    ax.set(xlim=(-0.05 - beside, width + 0.05), ylim=(height + below + 0.05, -0.05), aspect="equal")
    ax.set_axis_off()


def corner(places: Mapping[str, Any], cell: int) -> tuple[float, float]:
    """The top left corner of a cell or a node."""
    if "places" in places:
        return places["places"][int(cell)]  # type: ignore[no-any-return]
    return cell % places["width"], cell // places["width"]


def stamp(ax: Axes, paths: Sequence[Path], corners: Any, colour: Any, **options: Any) -> None:
    """Draw the paths in turn at each corner. They are in cells, so they scale with the picture."""
    options = {"edgecolors": "none", "zorder": 3, **options}
    stamps = PathCollection(
        paths,
        offsets=corners,
        offset_transform=ax.transData,
        transform=AffineDeltaTransform(ax.transData),  # type: ignore[arg-type]
        facecolors=colour,
        **options,
    )
    ax.add_collection(stamps, autolim=False)


def polygon(corners: Iterable[tuple[float, float]]) -> Path:
    points = list(corners)
    return Path([*points, points[0]], closed=True)


@lru_cache(maxsize=4096)
def lettering(text: str, height: float, y: float = 0.5, bold: bool = False) -> Path:
    """Text as an outline, centred across a cell. It is never read as mathematics."""
    lines = text.split("\n")
    family = "DejaVu Sans Mono" if len(lines) > 1 else "DejaVu Sans"
    font = font_manager.FontProperties(family=family, weight="bold" if bold else "normal")
    parts = []
    for i, line in enumerate(lines):
        if line.strip():
            path = TextPath((0, 0), drawable(line).replace("$", r"\$"), size=1, prop=font)
            xs = np.asarray(path.vertices)[np.asarray(path.codes) != Path.CLOSEPOLY, 0]
            middle = 0.3 * len(line) if len(lines) > 1 else (xs.min() + xs.max()) / 2
            shifted = (np.asarray(path.vertices) - (middle, 0)) * (height, -height)
            baseline = y + height * (i + 0.86 - len(lines) / 2)
            parts.append(Path(np.add(shifted, (0.5, baseline)), path.codes))
    return Path.make_compound_path(*parts)


def drawable(text: str, instead: str = "?") -> str:
    """Text with a stand-in for each letter that matplotlib's own font lacks, such as an emoji."""
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    return "".join(c if c == "\n" or font.get_char_index(ord(c)) else instead for c in text)


def _mark(ax: Axes, look: Look, where: Any, colours: Mapping[str, str], round_: bool) -> None:
    for (shape, colour, _), (x, y, side) in zip(look.layers, look.boxes, strict=True):
        outlines = [
            polygon((x + u * side, y + v * side) for u, v in part) for part in SHAPES[shape]
        ]
        for path in [Path.circle((0.5, 0.5), 0.48)] if round_ and shape == "fill" else outlines:
            stamp(ax, [path], where, colours[colour])
    if look.text.strip():
        lines = look.text.split("\n")
        x, y, room = look.text_box
        where = np.add(where, (x + room / 2 - 0.5, y + room / 2 - 0.5))
        height = room * min(0.55, 1.2 / max(map(len, lines)), 0.8 / len(lines))
        text = drawable(look.text, look.meaning[:1].upper() or "?")
        path = lettering(text, height, bold=len(lines) == 1)
        stamp(ax, [path], where, colours["faint" if len(lines) > 1 else look.ink], zorder=4)


def _labels(ax: Axes, places: Mapping[str, Any], colours: Mapping[str, str]) -> tuple[float, float]:
    """Write a grid's labels, and say how much room they take on its left and below it."""
    rows, columns = places.get("rows", ()), places.get("columns", ())
    beside = 0.2 + 0.2 * max(map(len, rows)) if rows else 0
    words = [(word, 0.3, (-0.5 - beside / 2, y)) for y, word in enumerate(rows)]
    size = min(0.3, 1.4 / max([1, *map(len, columns)]))
    words += [(word, size, (x, places["height"] - 0.25)) for x, word in enumerate(columns)]
    if words := [word for word in words if word[0].strip()]:
        paths = [lettering(word, height) for word, height, _ in words]
        stamp(ax, paths, [where for *_, where in words], colours["faint"])
    return beside, 0.5 * bool(columns)


def _grid(ax: Axes, places: Mapping[str, Any], colours: Mapping[str, str]) -> None:
    width, height = places["width"], places["height"]
    ax.add_artist(Rectangle((0, 0), width, height, color=colours["floor"], zorder=0))
    if places["chequered"]:
        dark = [(x, y) for x in range(width) for y in range(height) if (x + y) % 2]
        stamp(ax, [polygon(SHAPES["fill"][0])], dark, colours["line"], zorder=1)
    for box, colour, thickness in (((1, 1), "line", 0.8), (places["box"], "ink", 1.8)):
        if box:
            lines = [[(x, 0), (x, height)] for x in range(0, width + 1, box[1])]
            lines += [[(0, y), (width, y)] for y in range(0, height + 1, box[0])]
            rules = LineCollection(lines, colors=colours[colour], linewidths=thickness, zorder=5)
            ax.add_collection(rules, autolim=False)


def _graph(ax: Axes, places: Mapping[str, Any], colours: Mapping[str, str]) -> None:
    corners = np.array(places["places"]).reshape(-1, 2)
    lines = [(corners[a] + 0.5, corners[b] + 0.5) for a, b in places["edges"]]
    roads = LineCollection(lines, colors=colours["faint"], alpha=0.5, zorder=0)
    ax.add_collection(roads, autolim=False)
    if places["heads"]:
        heads = list(map(polygon, places["heads"]))
        stamp(ax, heads, [(0, 0)] * len(heads), colours["faint"], zorder=1)
    disc = Path.circle((0.5, 0.5), 0.5)
    stamp(ax, [disc], corners, colours["floor"], edgecolors=colours["faint"], lw=0.6, zorder=1)
    for kind, height, colour in (("lengths", 0.36, "faint"), ("names", 0.42, "ink")):
        if words := places[kind]:  # with a halo, so that a line does not strike them out
            where = [(x - 0.5, y - 0.5) for x, y, _ in words]
            paths = [lettering(text, height) for *_, text in words]
            stamp(ax, paths, where, colours["page"], edgecolors=colours["page"], lw=3, zorder=2)
            stamp(ax, paths, where, colours[colour], zorder=5)


def _pixels(
    ax: Axes, rows: Any, width: int, height: int, look: Mapping[Any, Look], colours: Any
) -> None:
    number = {cell: i for i, cell in enumerate(look, start=1)}
    shades = ["floor"] + [
        style.layers[-1][1] if style.layers else "faint" if style.text.strip() else "floor"
        for style in look.values()
    ]
    cells = np.zeros((height, width), dtype=int)
    for y, row in enumerate(rows):
        cells[y, : len(row)] = list(map(number.__getitem__, row))
    image = np.array([to_rgb(colours[shade]) for shade in shades])[cells]
    ax.imshow(image, extent=(0, width, height, 0), zorder=0)
