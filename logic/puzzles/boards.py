"""Queens and magic squares."""

from typing import Any

from peaslab.common.checks import require_number
from peaslab.logic.constraints import Model, Solutions, all_different, clue, domain, unknowns

Rows = tuple[tuple[int, ...], ...]

MAX_QUEENS = 2000
MAX_MAGIC = 30


def queens(n: int, **options: Any) -> Solutions[tuple[int, ...]]:
    """Ways to place n queens so that none attacks another: the column, from 0, in each row.

    The `options`, such as `trace` and `max_steps`, are passed on to `Model.solve`.

    >>> list(queens(4))
    [(1, 3, 0, 2), (2, 0, 3, 1)]
    """
    require_number(n, "The number of queens", 1, MAX_QUEENS)
    rows = unknowns(f"row{i + 1}" for i in range(n))
    model = Model(
        domain(rows, range(n)),
        clue("one queen to a column", all_different(rows)),
        clue("one queen to a / diagonal", all_different(q + i for i, q in enumerate(rows))),
        clue("one queen to a \\ diagonal", all_different(q - i for i, q in enumerate(rows))),
    )
    return model.solve(rows, **options)


def magic_square(n: int, **options: Any) -> Solutions[Rows]:
    """Squares of 1 to n² whose rows, columns and two diagonals all have one sum.

    The square has `n` rows and `n` columns. The `options`, such as `trace` and `max_steps`, are
    passed on to `Model.solve`.

    >>> magic_square(3).count()
    8
    """
    require_number(n, "The side of a magic square", 1, MAX_MAGIC)
    rows, total = board(n), n * (n * n + 1) // 2
    lines = {f"row {i + 1}": row for i, row in enumerate(rows)}
    lines |= {f"column {i + 1}": column for i, column in enumerate(zip(*rows, strict=True))}
    lines["the \\ diagonal"] = tuple(rows[i][i] for i in range(n))
    lines["the / diagonal"] = tuple(rows[i][~i] for i in range(n))
    model = Model(
        domain(rows, range(1, n * n + 1)),
        all_different(rows),
        [clue(f"{name} adds up to {total}", sum(line) == total) for name, line in lines.items()],
    )
    return model.solve(rows, **options)


def board(n: int) -> tuple[tuple[Any, ...], ...]:
    """A square of unknowns, named r1c1 and so on."""
    return tuple(unknowns(f"r{r + 1}c{c + 1}" for c in range(n)) for r in range(n))
