"""A game in normal form: two players choose once, at the same time, and a table pays them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from peaslab.common import InputError, brief
from peaslab.environments.core.many_agents import ManyAgentEnvironment
from peaslab.environments.core.pictures import Cells

MOST_DRAWN = 12  # rows or columns


class MatrixGame(ManyAgentEnvironment):
    """One player picks a row and the other a column, at the same time.

    `payoffs` is the row player's matrix. Given alone, it makes a zero-sum game. For any other game,
    add `column_payoffs`, or write each cell as a pair: (the row player's, the column player's).
    `rows` and `columns` name the actions, which are otherwise 0, 1, 2... In a square game, `rows`
    serves for both. A player's percept is its own name. The default is rock, paper, scissors.

    >>> game = MatrixGame([[(3, 3), (0, 5)], [(5, 0), (1, 1)]], rows=("quiet", "confess"))
    >>> game.payoffs["quiet", "confess"]
    (0.0, 5.0)
    """

    players = ("row", "column")
    rivals = True
    performance = "The player's payoff in the chosen cell."
    sensors = ("player",)
    declared = {"single_agent": False, "deterministic": True, "static": True, "discrete": True}

    def __init__(
        self,
        payoffs: Any = None,
        column_payoffs: Any = None,
        *,
        rows: Sequence[Any] | None = None,
        columns: Sequence[Any] | None = None,
    ) -> None:
        if payoffs is None:
            payoffs = [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]
            rows = ("rock", "paper", "scissors") if rows is None else rows
        mine, theirs = _two_matrices(payoffs, column_payoffs)
        height, width = mine.shape
        self.rows = _names("rows", rows, height)
        shared = columns is None and height == width
        self.columns = self.rows if shared else _names("columns", columns, width)
        self.actions = tuple(dict.fromkeys(self.rows + self.columns))
        cells = ((row, column) for row in self.rows for column in self.columns)
        pairs = zip(mine.ravel().tolist(), theirs.ravel().tolist(), strict=True)
        self.payoffs = dict(zip(cells, pairs, strict=True))

    def start(self) -> tuple[Any, ...]:
        return ()

    def percept(self, state: Any, player: str) -> str:
        return player

    def legal(self, state: Any, player: str) -> Sequence[Any]:
        return self.rows if player == "row" else self.columns

    def transition(self, state: Any, actions: Mapping[str, Any]) -> tuple[Any, ...]:
        return actions["row"], actions["column"]

    def rewards(self, state: Any, actions: Any, next_state: Any) -> Mapping[str, float]:
        mine, theirs = self.payoffs[next_state]
        return {"row": mine, "column": theirs}

    def terminal(self, state: tuple[Any, ...]) -> bool:
        return bool(state)

    def picture(self, state: tuple[Any, ...]) -> Cells:
        def cell(*choices: Any) -> str:
            text = "{:g},{:g}".format(*self.payoffs[choices])
            return f"[{text}]" if choices == state else text

        rows, columns = self.rows, self.columns
        if max(len(rows), len(columns)) > MOST_DRAWN:
            rows, columns = state[:1], state[1:]
        table = [[str(row), *(cell(row, column) for column in columns)] for row in rows]
        legend = {cell(*state): "chosen"} if state else {}
        caption = "row plays {}, column plays {}".format(*state) if state else "both must choose"
        return Cells([[" ", *map(str, columns)], *table], legend, caption)


def _two_matrices(payoffs: Any, column_payoffs: Any) -> tuple[Any, Any]:
    table = _numbers("payoffs", payoffs)
    if column_payoffs is not None:
        other = _numbers("column_payoffs", column_payoffs)
        if table.ndim == 2 and other.shape == table.shape:
            return table, other
        raise InputError(
            f"payoffs has the shape {table.shape} and column_payoffs {other.shape}; "
            "give two matrices of one shape."
        )
    if table.ndim == 2:
        return table, 0 - table  # a plain minus would make -0.0
    pairs, two = (table.ndim == 3 and table.shape[axis] == 2 for axis in (2, 0))
    if pairs and two:  # only the brackets can tell which is meant
        pairs = type(payoffs[0][0]) is tuple and type(payoffs[0]) is not tuple
        two = not isinstance(payoffs, np.ndarray) and isinstance(payoffs[0], np.ndarray)
        two = two or (type(payoffs) is tuple and type(payoffs[0][0]) is list)
    if pairs == two:
        raise InputError(
            f"It is not clear whose payoffs are which in {brief(payoffs)}; give one matrix, two "
            "as MatrixGame(A, B), or lists of pairs, as in [[(3, 3), (0, 5)], [(5, 0), (1, 1)]]."
        )
    return (table[..., 0], table[..., 1]) if pairs else (table[0], table[1])


def _numbers(name: str, given: Any) -> Any:
    try:
        table = np.array(given, float)
    except (TypeError, ValueError, OverflowError):
        table = np.empty(0)
    if table.ndim < 2 or not table.size or not np.isfinite(table).all():
        raise InputError(
            f"{name} must be rows of finite numbers, all of one length, not {brief(given)}."
        )
    return table


def _names(name: str, given: Any, count: int) -> tuple[Any, ...]:
    try:
        names = tuple(range(count) if given is None else given)
        if len(set(names)) == len(names) == count:
            return names
    except TypeError:
        pass
    raise InputError(f"{name} must list {count} different names, not {brief(given)}.")
