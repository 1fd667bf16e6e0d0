"""Queens as a world, so that optimisers can be scored like any other agent."""

from collections.abc import Sequence

from peaslab.common.checks import require_sizes
from peaslab.environments.core.contract import Environment
from peaslab.environments.core.pictures import Cells

MAX_QUEENS = 1000

Rows = tuple[int, ...]  # the row of the queen in each column


def attacks(rows: Sequence[int]) -> int:
    """How many pairs of queens share a row or a diagonal.

    >>> attacks([1, 3, 0, 2]), attacks([0, 0, 0, 0])
    (0, 6)
    """
    size, pairs = max(len(rows), max(rows, default=0) + 1), 0
    across, rising, falling = [0] * size, [0] * 2 * size, [0] * 2 * size
    for column, row in enumerate(rows):
        pairs += across[row] + rising[row + column] + falling[row - column]
        across[row] += 1
        rising[row + column] += 1
        falling[row - column] += 1
    return pairs


def require_board(n: int) -> None:
    require_sizes(MAX_QUEENS, n=n)


class QueensWorld(Environment):
    """Put a queen in each column in turn, by naming its row.

    The board has `n` rows and `n` columns.
    """

    performance = "Minus the number of pairs of queens that attack each other."

    def __init__(self, n: int = 8) -> None:
        require_board(n)
        self.actions, self.enough_steps = tuple(range(n)), n

    def start(self) -> Rows:
        return ()

    def transition(self, state: Rows, action: int) -> Rows:
        return (*state, action)

    def reward(self, state: Rows, action: int, next_state: Rows) -> int:
        return attacks(state) - attacks(next_state)

    def terminal(self, state: Rows) -> bool:
        return len(state) == len(self.actions)

    def picture(self, state: Rows) -> Cells:
        rest = "." * (len(self.actions) - len(state))
        rows = ["".join(".Q"[queen == row] for queen in state) + rest for row in self.actions]
        legend = {"Q": "queen", ".": "empty"}
        return Cells(rows, legend, f"{attacks(state)} attacks", row_labels=self.actions)
