"""Puzzles as pictures: a solution, or the values that a solver has left for each variable."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from peaslab.common import InputError, brief
from peaslab.environments.core.pictures import Network, Picture
from peaslab.views.drawing.scenes import Board
from peaslab.views.notes import text

MAX_SIDE = 40  # the variables and values of a table of domains

Domains = Mapping[Any, Sequence[Any]]


def board(solution: Any, *, givens: Any = None, graph: Any = None) -> Picture:
    """The picture of a sudoku's or a magic square's rows, the queens' columns, or a colouring.

    `givens` are the rows of the puzzle as it was set, to shade. A colouring needs its `graph`.

    >>> print(board((1, 3, 0, 2)))
    . Q . .
    . . . Q
    Q . . .
    . . Q .
    """
    if isinstance(solution, Mapping):
        if graph is None:
            return Board([list(map(text, solution)), list(map(text, solution.values()))])
        return _coloured(graph, {node: [colour] for node, colour in solution.items()})
    if hasattr(solution, "header"):
        rows = [[text(item) for item in row] for row in (solution.header, *solution.rows)]
        width = max(len(item) for row in rows for item in row)  # so that all are written one size
        heading = {(0, c): "given" for c in range(len(rows[0]))}
        return Board([[item.center(width) for item in row] for row in rows], meanings=heading)
    if isinstance(solution, Sequence) and solution and not isinstance(solution, str):
        if all(isinstance(column, int) for column in solution):
            return _queens([[column] for column in solution])
        if all(isinstance(row, Sequence) for row in solution):
            cells = [[[value] if value else [] for value in row] for row in solution]
            return _grid(
                cells, givens or (), max(max(value or 0 for value in row) for row in solution)
            )
    raise InputError(
        f"{brief(solution)} is not a board; pass one solution, such as next(queens(8))."
    )


def domains_picture(domains: Domains, first: Domains, about: Any, graph: Any = None) -> Picture:
    """The values left, on a board that suits the variables' names, with the focus on `about`."""
    names = list(domains)
    index = names.index(about) if about in domains else None
    if graph is not None:
        nodes = {str(node): node for node in _as_graph(graph)}
        return _coloured(
            graph, {n: domains.get(name, ()) for name, n in nodes.items()}, nodes.get(about)
        )
    side = math.isqrt(len(names))
    if names == [f"r{r + 1}c{c + 1}" for r in range(side) for c in range(side)]:
        rows = [names[r * side : (r + 1) * side] for r in range(side)]
        cells = [[domains[name] for name in row] for row in rows]
        givens = [[len(first[name]) == 1 for name in row] for row in rows]
        focus = None if index is None else divmod(index, side)
        return _grid(cells, givens, max(max(values, default=0) for values in first.values()), focus)
    if all(re.fullmatch(r"row\d+", name) for name in names):
        left = list(domains.values())
        return _queens(
            left, (index, left[index][0]) if index is not None and len(left[index]) == 1 else None
        )
    values = list(dict.fromkeys(v for each in first.values() for v in each[:MAX_SIDE]))[:MAX_SIDE]
    values.sort(key=lambda value: value if isinstance(value, int) else math.inf)
    table = []
    meanings: dict[tuple[int, int], str] = {}
    for r, (name, remaining) in enumerate(list(domains.items())[:MAX_SIDE]):
        table.append([text(name, 10), *(text(v, 8) if v in remaining else "" for v in values)])
        kind = "chosen" if len(remaining) == 1 else "possible"
        meanings |= {(r, c): kind for c, glyph in enumerate(table[-1]) if c and glyph}
    return Board(
        table, focus=None if index is None or index >= MAX_SIDE else (index, 0), meanings=meanings
    )


def _grid(cells: Any, givens: Any, largest: int, focus: tuple[int, int] | None = None) -> Board:
    """Each cell's one value, or its candidates in small print."""
    side, across = len(cells), math.ceil(math.sqrt(largest))

    def glyph(values: Sequence[int]) -> str:
        if len(values) == 1 or largest > 9:
            return str(values[0]) if len(values) == 1 else ""
        digits = "".join(str(d) if d in values else " " for d in range(1, across**2 + 1))
        return (
            "\n".join(" ".join(digits[i : i + across]) for i in range(0, across**2, across))
            if values
            else ""
        )

    # A sudoku's boxes are as near to square as its side allows. A magic square has none.
    tall = max(n for n in range(1, math.isqrt(side) + 1) if side % n == 0)
    box = (tall, side // tall) if largest <= side and tall > 1 else (side, side)
    shaded = {(r, c): "given" for r, row in enumerate(givens) for c, v in enumerate(row) if v}
    return Board([list(map(glyph, row)) for row in cells], focus=focus, box=box, meanings=shaded)


def _queens(columns: Sequence[Sequence[int]], focus: tuple[int, int] | None = None) -> Board:
    side = len(columns)
    rows = [
        [("Q" if len(left) == 1 else "?") if c in left else "." for c in range(side)]
        for left in columns
    ]
    legend = {"Q": "queen", "?": "candidate", ".": "empty"}
    return Board(rows, legend, focus=focus, box=(side, side), chequered=True)


def _as_graph(graph: Any) -> Any:
    """A networkx graph, from one, from a dictionary of neighbours, or from a list of edges."""
    import networkx as nx

    return graph if isinstance(graph, nx.Graph) else nx.Graph(graph)


def _coloured(graph: Any, left: Domains, focus: Any = None) -> Network:
    """A node with one colour is filled with it. One with several shows their initials."""
    graph = _as_graph(graph)
    colours = sorted({text(colour) for values in left.values() for colour in values})
    initials = {colour: colour[:1].upper() for colour in colours}
    if len(set(initials.values())) < len(colours):
        initials = {colour: colour for colour in colours}
    nodes = {node: "".join(initials[text(c)] for c in left.get(node, ())) for node in graph}
    legend = {glyph: c if c.isalpha() else f"colour {c}" for c, glyph in initials.items()}
    return Network(nodes, list(graph.edges()), legend, focus=focus)
