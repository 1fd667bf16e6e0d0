"""Games of making a line on a board: tic-tac-toe and Connect Four."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from peaslab.common.checks import require_sizes
from peaslab.environments.core.games import WinLoseGame
from peaslab.environments.core.pictures import Cells

LEGEND = {"X": "player X", "O": "player O", ".": "empty"}
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


class TicTacToe(WinLoseGame):
    """Mark the squares 1 to 9 in turn; three in a line wins.

    A position is nine characters, row by row.

    >>> TicTacToe().result("X...O....", 3)
    'X.X.O....'
    """

    players = ("X", "O")
    actions = (1, 2, 3, 4, 5, 6, 7, 8, 9)
    sensors = ("board",)
    declared = {**WinLoseGame.declared, "deterministic": True, "episodic": False}

    def start(self) -> str:
        return "." * 9

    def to_move(self, state: str) -> str:
        return "X" if state.count(".") % 2 else "O"

    def moves(self, state: str) -> Sequence[int]:
        return [square for square, mark in enumerate(state, 1) if mark == "."]

    def result(self, state: str, move: int) -> str:
        return state[: move - 1] + self.to_move(state) + state[move:]

    def winner(self, state: str) -> str | None:
        return _three_in_a_line(state)

    def terminal(self, state: str) -> bool:
        return "." not in state or _three_in_a_line(state) is not None

    def features(self, percept: str) -> Sequence[float]:
        return [mark == player for player in self.players for mark in percept]

    def picture(self, state: str) -> Cells:
        glyphs = [str(square) if mark == "." else mark for square, mark in enumerate(state, 1)]
        lines = [line for line in LINES if {state[i] for i in line} in ({"X"}, {"O"})]
        won = {divmod(i, 3): f"player {state[i]} on winning line" for line in lines for i in line}
        return Cells([glyphs[:3], glyphs[3:6], glyphs[6:]], LEGEND, meanings=won)


@cache
def _three_in_a_line(board: str) -> str | None:
    return next((board[a] for a, b, c in LINES if board[a] == board[b] == board[c] != "."), None)


class Discs(NamedTuple):
    """Each player's discs, as the bits of a number: up the first column, then up the second...

    A spare bit above each column stays 0, so that no line can run from one column into the next.
    """

    x: int = 0
    o: int = 0
    turn: str = "X"
    winner: str | None = None
    rows: int = 6

    def features(self) -> frozenset[str]:
        """Each disc as its owner, its column and its height, for people and for networks."""
        return frozenset(
            f"{owner} {bit // (self.rows + 1) + 1},{bit % (self.rows + 1) + 1}"
            for owner, discs in (("X", self.x), ("O", self.o))
            for bit in range(discs.bit_length())
            if discs >> bit & 1
        )

    def __str__(self) -> str:
        status = f"{self.winner} has won" if self.winner else f"{self.turn} to move"
        return f"<{'; '.join([*sorted(self.features()), status])}>"

    def __repr__(self) -> str:
        return str(self)


class ConnectFour(WinLoseGame):
    """Drop discs into numbered columns in turn; four in a line wins.

    `columns` and `rows` give the size of the board.
    """

    players = ("X", "O")
    declared = {**WinLoseGame.declared, "deterministic": True, "episodic": False}

    def __init__(self, columns: int = 7, rows: int = 6) -> None:
        require_sizes(30, columns=columns, rows=rows)
        self.columns, self.rows = columns, rows
        self.actions = tuple(range(1, columns + 1))
        self.bottom = {column: 1 << (column - 1) * (rows + 1) for column in self.actions}
        central_first = sorted(self.actions, key=lambda column: abs(2 * column - columns - 1))
        self.tops = [(column, self.bottom[column] << rows - 1) for column in central_first]
        self.full = sum(bit * (2**rows - 1) for bit in self.bottom.values())
        self.shifts = (1, rows, rows + 1, rows + 2)  # the steps up, down-right, right and up-right
        self.worth = self._squares_by_lines()

    def start(self) -> Discs:
        return Discs(rows=self.rows)

    def to_move(self, state: Discs) -> str:
        return state.turn

    def moves(self, state: Discs) -> Sequence[int]:
        filled = state.x | state.o
        return [column for column, top in self.tops if not filled & top]

    def result(self, state: Discs, move: int) -> Discs:
        x, o, turn, _, rows = state
        disc = ((x | o) + self.bottom[move]) & ~(x | o)  # the carry stops on the first free square
        if turn == "X":
            return Discs(x | disc, o, "O", "X" if self._has_four(x | disc) else None, rows)
        return Discs(x, o | disc, "X", "O" if self._has_four(o | disc) else None, rows)

    def winner(self, state: Discs) -> str | None:
        return state.winner

    def terminal(self, state: Discs) -> bool:
        return state.winner is not None or state.x | state.o == self.full

    def estimate(self, state: Discs, player: str) -> float:
        """A disc counts for as many lines of four as pass through its square."""
        x, o, lead = state.x, state.o, 0
        for lines, squares in self.worth:
            lead += lines * ((x & squares).bit_count() - (o & squares).bit_count())
        return (lead if player == "X" else -lead) / (abs(lead) + 50)

    def features(self, percept: Discs) -> Sequence[float]:
        bits = [bottom << row for row in range(self.rows) for bottom in self.bottom.values()]
        return [bool(discs & bit) for discs in (percept.x, percept.o) for bit in bits]

    def picture(self, state: Discs) -> Cells:
        def glyph(bit: int) -> str:
            return "X" if state.x & bit else "O" if state.o & bit else "."

        downwards = reversed(range(self.rows))
        rows = [[glyph(bottom << row) for bottom in self.bottom.values()] for row in downwards]
        numbers = list(map(str, self.actions))
        won = dict.fromkeys(self._fours(state), f"player {state.winner} on winning line")
        return Cells([*rows, numbers], LEGEND, meanings=won)

    def _fours(self, state: Discs) -> Iterator[tuple[int, int]]:
        """The (row, column) in the picture of each disc in a line of four."""
        discs = state.x if state.winner == "X" else state.o
        for first, shift in product(range(discs.bit_length() if state.winner else 0), self.shifts):
            line = range(first, first + 4 * shift, shift)
            if all(discs >> bit & 1 for bit in line):
                places = (divmod(bit, self.rows + 1) for bit in line)
                yield from ((self.rows - 1 - height, column) for column, height in places)

    def _has_four(self, discs: int) -> bool:
        for shift in self.shifts:
            pairs = discs & discs >> shift
            if pairs & pairs >> 2 * shift:
                return True
        return False

    def _squares_by_lines(self) -> list[tuple[int, int]]:
        """Pairs of a number of lines, and the squares that lie on so many."""
        lines: Counter[int] = Counter()
        for first in range(self.full.bit_length()):
            for shift in self.shifts:
                line = [1 << first + step * shift for step in range(4)]
                if all(bit & self.full for bit in line):
                    lines.update(line)
        counts = sorted(set(lines.values()))
        return [(count, sum(bit for bit in lines if lines[bit] == count)) for count in counts]
