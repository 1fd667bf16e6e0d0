"""Games: players take turns, see the whole position, and are paid when it is over."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

from peaslab.environments.core.many_agents import ManyAgentEnvironment


class Game(ManyAgentEnvironment):
    """Subclass this, and give `players`, `actions`, `start`, `to_move`, `result`, `terminal` and
    `utility`. `start` and `result` may return a `Distribution`, as when dice are thrown.
    """

    performance = "The player's utility when the game ends."
    rivals = True
    declared = {"single_agent": False, "observable": True, "static": True, "discrete": True}
    enough_steps = 1000
    top_utility: float = inf  # if no utility is further from 0, a search can stop on reaching it

    @abstractmethod
    def to_move(self, state: Any) -> Any:
        """The player whose turn it is."""

    @abstractmethod
    def result(self, state: Any, move: Any) -> Any:
        """The position after a move."""

    @abstractmethod
    def terminal(self, state: Any) -> bool:
        """Whether the game is over."""

    @abstractmethod
    def utility(self, state: Any, player: Any) -> float:
        """What a finished game is worth to a player."""

    def moves(self, state: Any) -> Sequence[Any]:
        """The legal moves. Alpha-beta prunes most if the likeliest good ones come first."""
        return self.actions

    def estimate(self, state: Any, player: Any) -> float:
        """A guess at the utility of an unfinished game, strictly between a loss and a win."""
        return 0

    # The same rules, in the words of the many-agent contract.

    def acting(self, state: Any) -> Sequence[Any]:
        return (self.to_move(state),)

    def legal(self, state: Any, player: Any) -> Sequence[Any]:
        return self.moves(state)

    def transition(self, state: Any, actions: Mapping[Any, Any]) -> Any:
        (move,) = actions.values()
        return self.result(state, move)

    def rewards(self, state: Any, actions: Mapping[Any, Any], next_state: Any) -> Mapping[Any, Any]:
        if not self.terminal(next_state):
            return {}
        return {player: self.utility(next_state, player) for player in self.players}


class WinLoseGame(Game):
    """A game worth 1 to the winner, -1 to the loser, and 0 to both if it is drawn."""

    performance = "1 for a win, 0 for a draw and -1 for a loss."
    top_utility = 1

    @abstractmethod
    def winner(self, state: Any) -> Any:
        """The player who has won, or None."""

    def goal(self, state: Any, player: Any) -> bool:
        return self.terminal(state) and self.utility(state, player) > 0

    def utility(self, state: Any, player: Any) -> float:
        winner = self.winner(state)
        return 0 if winner is None else 1 if winner == player else -1
