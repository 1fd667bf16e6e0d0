"""Sudoku: the model, and a generator of puzzles that have one solution."""

import random
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from peaslab.common import InputError, brief
from peaslab.logic.constraints import Constraint, Model, Solutions, all_different, clue, domain
from peaslab.logic.puzzles.boards import Rows, board, require_number
from peaslab.logic.puzzles.sudoku_text import BOXES, SIZES, read_sudokus, units


def sudoku(puzzle: str | Iterable[Iterable[int | None]], **options: Any) -> Solutions[Rows]:
    """The solutions, as tuples of rows, of a sudoku given as text or as rows with 0 for a blank.

    >>> sudoku("1... ..2. .3.. ...4").first()
    ((1, 2, 4, 3), (3, 4, 2, 1), (4, 3, 1, 2), (2, 1, 3, 4))
    """
    if not isinstance(puzzle, str):
        puzzle = _as_text(puzzle)
    rows, *more = read_sudokus(puzzle)
    if more:
        raise InputError(
            f"This text holds {1 + len(more)} sudokus; split it with read_sudokus, and solve each."
        )
    return _model(rows).solve(_rules(len(rows))[0], **options)


def generate_sudoku(size: int = 9, *, givens: int = 0, seed: int = 0) -> Rows:
    """A puzzle with one solution: a random full grid, less every digit that can be spared.

    Digits stop being taken out once only `givens` are left, which makes the puzzle easier.
    """
    if size not in BOXES:
        raise InputError(f"A sudoku's side is {SIZES}, not {brief(size)}.")
    require_number(givens, "The number of givens", 0, size * size)
    cells, rules = _rules(size)
    rows = [list(row) for row in next(Model(rules).solve(cells, seed=seed))]
    places = [(r, c) for r in range(size) for c in range(size)]
    left = len(places)
    for r, c in random.Random(seed).sample(places, left):
        if left <= givens:
            break
        digit, rows[r][c] = rows[r][c], 0
        if _model(rows).add(cells[r][c] != digit).solve().first() is None:
            left -= 1
        else:
            rows[r][c] = digit
    return tuple(map(tuple, rows))


@cache
def _rules(size: int) -> tuple[tuple[tuple[Any, ...], ...], list[Constraint]]:
    cells = board(size)
    groups = [all_different(cells[r][c] for r, c in unit) for unit in units(size).values()]
    return cells, [domain(cells, range(1, size + 1)), *groups]


def _model(rows: Sequence[Sequence[int]]) -> Model:
    cells, rules = _rules(len(rows))
    givens = [
        clue(f"row {r + 1}, column {c + 1} is {digit}", cells[r][c] == digit)
        for r, row in enumerate(rows)
        for c, digit in enumerate(row)
        if digit
    ]
    return Model(rules, givens)


def _as_text(rows: Any) -> str:
    try:
        return "\n".join(
            row if isinstance(row, str) else " ".join(str(cell or 0) for cell in row)
            for row in rows
        )
    except TypeError:
        raise InputError(f"A sudoku is text, or rows of numbers, not {brief(rows)}.") from None
