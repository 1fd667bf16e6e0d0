"""Where the parts of a picture go. A grid's cells and a graph's nodes are both unit squares."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from peaslab.common.text import printable
from peaslab.environments.core.pictures import Cells, Network, Picture
from peaslab.views.drawing.theme import Mark

MAX_LABELS = 60  # a graph with more nodes is drawn without their names
MAX_ARRANGED = 400  # a larger graph without positions is laid out on a spiral


@dataclass(frozen=True)
class Board(Cells):
    """Cells with heavy lines around boxes."""

    box: tuple[int, int] | None = None  # rows and columns
    chequered: bool = False


def mark_rows(picture: Picture) -> Sequence[Sequence[Any]]:
    """The picture's rows, of glyphs or of marks. A graph's nodes are one row."""
    special = picture.meanings
    if isinstance(picture, Network):
        nodes = picture.nodes.items()
        return [tuple((glyph, special[at]) if at in special else glyph for at, glyph in nodes)]
    rows: list[Any] = list(picture.rows)
    for r in {r for r, _ in special if 0 <= r < len(rows)}:
        rows[r] = [(g, special[r, c]) if (r, c) in special else g for c, g in enumerate(rows[r])]
    return rows or [()]


def as_mark(cell: Any, legend: Mapping[str, str]) -> Mark:
    glyph, meaning = cell if isinstance(cell, tuple) else (cell, legend.get(cell, ""))
    return printable(glyph), printable(meaning)


def outline(picture: Picture) -> tuple[Any, ...]:
    """Equal for two pictures that have the same layout."""
    if isinstance(picture, Network):
        positions = [(node, _point(point)) for node, point in (picture.positions or {}).items()]
        return list(picture.nodes), list(picture.edges), positions, picture.directed
    width = max(map(len, picture.rows), default=0)
    rules = (picture.box, picture.chequered) if isinstance(picture, Board) else (None, False)
    labels = tuple(picture.row_labels), tuple(picture.column_labels), picture.naming
    return max(width, 1), max(len(picture.rows), 1), *rules, *labels


def numbers_of(picture: Picture, places: Iterable[Any], width: int) -> list[int]:
    """The number of each cell or node, or -1 for a place that is not in the picture."""
    if isinstance(picture, Network):
        index = {node: i for i, node in enumerate(picture.nodes)}
        return [index.get(place, -1) for place in places]
    return [-1 if place is None else int(place[0] * width + place[1]) for place in places]


def _point(position: Any) -> tuple[float, float] | None:
    """The (x, y) of a position, if it has them. Graph files give text, such as "27,18!"."""
    if isinstance(position, str):
        position = re.findall(r"[^\s,;!\"'()\[\]]+", position)
    try:
        x, y = float(position[0]), float(position[1])
    except (TypeError, ValueError, LookupError):
        return None
    return (x, y) if math.isfinite(x + y) else None


def layout(picture: Picture) -> dict[str, Any]:
    """The size in cells and, for a graph, each node's top left corner, the edges and the words."""
    if isinstance(picture, Cells):
        width, height, box, chequered, rows, columns, naming = outline(picture)
        return {
            "width": width,
            "height": height,
            "box": box,
            "chequered": chequered,
            "rows": [printable(label)[:24] for label in rows[:height]],
            "columns": [printable(label)[:24] for label in columns[:width]],
            "naming": printable(naming),
        }
    from peaslab.views.drawing.labels import edge_labels, node_labels

    index = {node: i for i, node in enumerate(picture.nodes)}
    edges = [(index[a], index[b], *c) for a, b, *c in picture.edges if a in index and b in index]
    ends = [(a, b) for a, b, *_ in edges]
    given = [_point((picture.positions or {}).get(node)) for node in index]
    points = [point for point in given if point]
    if len(points) < len(index):
        points = arrange(len(index), ends)
    xs, ys = zip(*points or [(0.0, 0.0)], strict=True)
    span, named = max(max(xs) - min(xs), max(ys) - min(ys)) or 1, len(index) <= MAX_LABELS
    scale = (4 if named else 2) * math.sqrt(len(index)) / span
    centres = [(x * scale, -y * scale) for x, y in points]
    lengths = edge_labels(centres, edges) if named else []
    names = [printable(node)[:24] for node in index] if named else []
    labels = node_labels(centres, edges, names, lengths) if named else []

    spots = [(x, y, 0.7) for x, y in centres] + [(w.x, w.y, w.reach + 0.3) for w in labels]
    spots = spots or [(0, 0, 0.7)]
    left, top = min(x - reach for x, _, reach in spots), min(y for _, y, _ in spots) - 0.7

    def moved(x: float, y: float, *rest: Any) -> tuple[Any, ...]:
        return round(x - left, 2), round(y - top, 2), *rest

    return {
        "width": max(x + reach for x, _, reach in spots) - left,
        "height": max(y for _, y, _ in spots) + 0.7 - top,
        "places": [moved(x - 0.5, y - 0.5) for x, y in centres],
        "edges": ends,
        "heads": [
            _head(*(moved(*centres[end]) for end in pair)) for pair in ends * picture.directed
        ],
        "names": [moved(*label) for label in labels],
        "lengths": [moved(*label) for label in lengths],
    }


def _head(tail: Sequence[float], tip: Sequence[float]) -> list[tuple[float, float]]:
    """The corners of an arrowhead that touches the node at `tip`."""
    way = complex(tip[0] - tail[0], tip[1] - tail[1])
    corners = [complex(*tip) - way / (abs(way) or 1) * z for z in (0.5, 0.9 + 0.16j, 0.9 - 0.16j)]
    return [(round(z.real, 2), round(z.imag, 2)) for z in corners]


def arrange(count: int, edges: Sequence[tuple[int, int]]) -> list[tuple[float, float]]:
    """Positions that keep neighbours close. They are the same every time."""
    if count > MAX_ARRANGED or not edges:
        turn = math.pi * (3 - math.sqrt(5))  # the golden angle spreads points evenly
        return [(i**0.5 * math.cos(i * turn), i**0.5 * math.sin(i * turn)) for i in range(count)]
    import networkx as nx
    import numpy as np

    graph = nx.empty_graph(count)
    graph.add_edges_from(edges)
    # Parts that nothing joins would be pushed out of sight, so they are tied together.
    nx.add_path(graph, [min(part) for part in nx.connected_components(graph)])
    # Springs that start from a circle often settle with a twist, and from the spectrum seldom do.
    nudges = np.random.default_rng(0).normal(0, 0.02, (count, 2))
    first = {node: point + nudges[node] for node, point in nx.spectral_layout(graph).items()}
    points = np.array(list(nx.kamada_kawai_layout(graph, pos=first).values()))
    points -= points.mean(axis=0)
    points = points @ np.linalg.svd(points, full_matrices=False).Vh.T  # the long way across
    points *= np.where(points[0] > 0, (-1, 1), (1, -1))  # the first node towards the top left
    return [(x, y) for x, y in points.tolist()]
