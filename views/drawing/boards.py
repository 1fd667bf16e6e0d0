"""Puzzles as pictures: a solution, or the values that a solver has left for each variable."""

import math
import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import Any, NamedTuple

from peaslab.common import InputError, brief
from peaslab.environments.core.pictures import Network, Picture, stacked
from peaslab.views.drawing.scenes import Board
from peaslab.views.notes import text

MAX_SIDE = 40  # the variables and values of a table of domains

Domains = Mapping[Any, Sequence[Any]]


class SolverView(NamedTuple):
    """What a solver holds after a `step`: the values left, and the variables that it has set."""

    domains: Domains
    assigned: Set[Any]
    step: Any

    def status(self, name: Any) -> str:
        """The meaning of a variable's cell, or "" if there is nothing to say."""
        if self.step and self.step.kind == "jump" and self.step.variable == name:
            return "jumped over"
        if name in self.assigned:
            return "chosen"
        return {0: "no value left", 1: "only value left"}.get(len(self.domains[name]), "")

    def lost(self, name: Any) -> dict[Any, str]:
        """The values of a variable that this very step ruled out or took back."""
        words = {"prune": "ruled out", "undo": "taken back"}
        if self.step and self.step.variable == name and self.step.kind in words:
            return dict.fromkeys(self.step.values, words[self.step.kind])
        return {}


def board(solution: Any, *, givens: Any = None, graph: Any = None) -> Picture:
    """The picture of a sudoku's or a magic square's rows, the queens' columns, or a colouring.

    `solution` is one solution of the puzzle, such as `queens(8).first()`.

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
            placed = {f"row{r + 1}": [column] for r, column in enumerate(solution)}
            return _queens(SolverView(placed, placed.keys(), None))
        if all(isinstance(row, Sequence) for row in solution):
            cells = [[[value] if value else [] for value in row] for row in solution]
            return _grid(
                cells, givens or (), max(max(value or 0 for value in row) for row in solution)
            )
    raise InputError(
        f"{brief(solution)} is not a board; pass one solution, such as next(queens(8))."
    )


def domains_picture(view: SolverView, first: Domains, graph: Any = None) -> Picture:
    """The values left, on a board that suits the variables. `first` has those at the start."""
    domains, about = view.domains, view.step and view.step.variable
    names, side = list(domains), math.isqrt(len(domains))
    if graph is not None:
        nodes = {str(node): node for node in _as_graph(graph)}
        drawn = _coloured(graph, {n: domains.get(name, ()) for name, n in nodes.items()}, first)
        # Only a node that has been given its colour is filled with it.
        status = {n: view.status(name) for name, n in nodes.items() if name in domains}
        unset = {node: word for node, word in status.items() if word != "chosen"}
        return replace(drawn, focus=nodes.get(about), meanings=unset)
    if names == [f"r{r + 1}c{c + 1}" for r in range(side) for c in range(side)]:
        cells = [[domains[name] for name in names[r * side : (r + 1) * side]] for r in range(side)]
        words = ["given" if len(first[name]) == 1 else view.status(name) for name in names]
        return replace(
            _grid(cells, (), max(max(values, default=0) for values in first.values())),
            focus=divmod(names.index(about), side) if about in domains else None,
            meanings={divmod(i, side): word for i, word in enumerate(words) if word},
            row_labels=[f"r{i + 1}" for i in range(side)],
            column_labels=[f"c{i + 1}" for i in range(side)],
        )
    columns = set(range(len(names)))
    if all(re.fullmatch(r"row\d+", name) and columns.issuperset(first[name]) for name in names):
        return _queens(view)
    return _table(view, first)


def _table(view: SolverView, first: Domains) -> Board:
    """A row for each variable, and a column for each value."""
    values = list(dict.fromkeys(v for each in first.values() for v in each[:MAX_SIDE]))[:MAX_SIDE]
    values.sort(key=lambda value: value if isinstance(value, int) else math.inf)
    names, rows, meanings = list(view.domains)[:MAX_SIDE], [], {}
    for r, name in enumerate(names):
        left, lost, status = view.domains[name], view.lost(name), view.status(name)
        rows.append([text(value, 8) if value in left else "" for value in values])
        for c, value in enumerate(values):
            ground = status or "possible" if value in left else status * (not left)
            meanings[r, c] = stacked(lost.get(value, ""), ground)
    labels = {
        "row_labels": [text(name, 16) for name in names],
        "column_labels": [text(v, 8) for v in values],
    }
    return Board(rows, meanings=meanings, **labels)  # type: ignore[arg-type]


def _grid(cells: Any, givens: Any, largest: int) -> Board:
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
    return Board([list(map(glyph, row)) for row in cells], box=box, meanings=shaded)


def _queens(view: SolverView) -> Board:
    side, rows, meanings = len(view.domains), [], {}
    legend = {"Q": "queen", "o": "last candidate", "?": "candidate", ".": "empty"}
    for r, (name, left) in enumerate(view.domains.items()):
        glyph = "Q" if name in view.assigned else "o" if len(left) == 1 else "?"
        rows.append([glyph if c in left else "." for c in range(side)])
        lost, status = view.lost(name), view.status(name)
        ground = status if status in ("no value left", "jumped over") else ""
        for c in range(side) if lost or ground else ():
            meanings[r, c] = stacked(lost.get(c) or legend[rows[r][c]], ground) or "empty"
    about = view.step and view.step.variable
    focus = (
        (list(view.domains).index(about), view.domains[about][0])
        if about in view.assigned
        else None
    )
    labels = {"row_labels": list(view.domains), "column_labels": range(side)}
    return Board(rows, legend, "", focus, (side, side), True, meanings=meanings, **labels)  # type: ignore[arg-type]


def _as_graph(graph: Any) -> Any:
    """A networkx graph, from one, from a dictionary of neighbours, or from a list of edges."""
    import networkx as nx

    return graph if isinstance(graph, nx.Graph) else nx.Graph(graph)


def _coloured(graph: Any, left: Domains, first: Domains | None = None) -> Network:
    """A node with one colour is filled with it. One with several shows their initials."""
    graph = _as_graph(graph)
    colours = sorted({text(colour) for values in (first or left).values() for colour in values})
    initials = {colour: colour[:1].upper() for colour in colours}
    if len(set(initials.values())) < len(colours):
        initials = {colour: colour for colour in colours}
    nodes = {node: "".join(initials[text(c)] for c in left.get(node, ())) for node in graph}
    legend = {glyph: c if c.isalpha() else f"colour {c}" for c, glyph in initials.items()}
    return Network(nodes, list(graph.edges()), legend)
