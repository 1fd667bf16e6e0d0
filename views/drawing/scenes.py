"""Where the parts of a picture go. A grid's cells and a graph's nodes are both unit squares."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from peaslab.environments.pictures import Cells, Network, Picture
from peaslab.views.drawing.theme import Mark
from peaslab.views.text import printable

MAX_LABELS = 60  # a graph with more nodes is drawn without their names
MAX_ARRANGED = 400  # a larger graph without positions is laid out on a spiral


@dataclass(frozen=True)
class Board(Cells):
    """Cells with heavy lines around boxes, and with meanings that go by place, not by glyph."""

    box: tuple[int, int] | None = None  # rows and columns
    meanings: Mapping[tuple[int, int], str] = field(default_factory=dict)


def mark_rows(picture: Picture) -> Sequence[Sequence[Any]]:
    """The picture's rows, of glyphs or of marks. A graph's nodes are one row."""
    if isinstance(picture, Network):
        return [tuple(picture.nodes.values())]
    if not isinstance(picture, Board):
        return picture.rows if len(picture.rows) else [()]
    special = picture.meanings
    return [
        [(glyph, special[r, c]) if (r, c) in special else glyph for c, glyph in enumerate(row)]
        for r, row in enumerate(picture.rows)
    ]


def as_mark(cell: Any, legend: Mapping[str, str]) -> Mark:
    glyph, meaning = cell if isinstance(cell, tuple) else (cell, legend.get(cell, ""))
    return printable(glyph), printable(meaning)


def outline(picture: Picture) -> tuple[Any, ...]:
    """Equal for two pictures that have the same layout."""
    if isinstance(picture, Network):
        positions = [(node, *point) for node, point in (picture.positions or {}).items()]
        return list(picture.nodes), list(picture.edges), positions
    width = max(map(len, picture.rows), default=0)
    return max(width, 1), max(len(picture.rows), 1), getattr(picture, "box", None)


def focus_of(picture: Picture, width: int) -> int:
    """The number of the cell or the node in focus, or -1."""
    if isinstance(picture, Network):
        return list(picture.nodes).index(picture.focus) if picture.focus in picture.nodes else -1
    return -1 if picture.focus is None else int(picture.focus[0] * width + picture.focus[1])


def layout(picture: Picture) -> dict[str, Any]:
    """The size in cells and, for a graph, each node's top left corner and name, and the edges."""
    if isinstance(picture, Cells):
        return dict(zip(("width", "height", "box"), outline(picture), strict=True))
    number = {node: i for i, node in enumerate(picture.nodes)}
    edges = [(number[a], number[b]) for a, b, *_ in picture.edges if a in number and b in number]
    known = picture.positions
    if known and all(node in known for node in number):
        points = [(float(known[node][0]), float(known[node][1])) for node in number]
    else:
        points = arrange(len(number), edges)
    xs, ys = zip(*points or [(0.0, 0.0)], strict=True)
    span = max(max(xs) - min(xs), max(ys) - min(ys)) or 1
    scale = (3.6 if len(number) <= MAX_LABELS else 2) * math.sqrt(len(number)) / span
    return {
        "width": (max(xs) - min(xs)) * scale + 3,
        "height": (max(ys) - min(ys)) * scale + 2,
        "places": [
            (round((x - min(xs)) * scale + 1, 2), round((max(ys) - y) * scale + 0.3, 2))
            for x, y in points
        ],
        "names": [printable(node)[:24] for node in number] if len(number) <= MAX_LABELS else [],
        "edges": edges,
    }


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
