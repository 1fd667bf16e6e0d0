"""Agents that play any `Game` by searching it."""

from collections.abc import Sequence
from typing import Any

from peaslab.agents.core.contract import Agent, PureAgent, as_decided, because
from peaslab.agents.isolation.snapshots import Cache
from peaslab.agents.isolation.steadiness import Guard
from peaslab.agents.planning.limits import with_moves
from peaslab.agents.search.best_moves import BestMove, require_game
from peaslab.agents.search.game_trees import AlphaBeta, Expectiminimax, Minimax, TreeSearch
from peaslab.agents.search.mcts import EXPLORATION, mcts
from peaslab.common.checks import require_counts
from peaslab.common.contents import contents, is_simple
from peaslab.environments.core.games import Game
from peaslab.environments.core.worlds import name_of
from peaslab.probability.streams import Stream

MOST_SAVED = 100_000  # the verdicts that one run keeps for its later games
OVER = "the game ended before my first move"


class SearchingPlayer(PureAgent):
    """Looks `depth` moves ahead or, by default, as far as it can within `nodes` for each move."""

    search: type[TreeSearch]
    game: Game

    def __init__(self, depth: int | None = None, nodes: int = 20_000) -> None:
        require_counts(nodes=nodes, depth=1 if depth is None else depth)
        self.depth, self.nodes, self._verdicts = depth, nodes, Cache()

    def first_memory(self, world: Any, steps: int | None) -> None:
        self.game = game_in(world, self)

    def decide(self, memory: Any, legal: Sequence[Any]) -> tuple[Any, Any]:
        if self.game.terminal(memory):
            return legal[0], OVER
        key = self.game, memory, is_simple(memory) or contents(memory), tuple(legal)
        if key not in self._verdicts:
            if len(self._verdicts) >= MOST_SAVED:
                self._verdicts.clear()
            self._verdicts[key] = Guard(self.game).run(lambda: self._look(memory, legal), [memory])
        return self._verdicts[key].move, self._verdicts[key]

    def _look(self, position: Any, legal: Sequence[Any]) -> BestMove:
        game = with_moves(self.game, position, legal)  # a shield may leave fewer
        if self.depth is None:
            return self.search(game, position, self.nodes).deepen()
        return self.search(game, position).search(self.depth)

    @as_decided
    def act(self, percept: Any) -> Any:
        move = super().act(percept)
        self.expanded = getattr(self.reason, "expanded", 0)
        return move


class MinimaxAgent(SearchingPlayer):
    """Plays by minimax, in games without chance.

    It looks `depth` moves ahead. With no depth, it looks as far ahead as it can while expanding
    about `nodes` positions for each move.
    """

    search = Minimax


class ExpectiminimaxAgent(SearchingPlayer):
    """Plays by expectiminimax, averaging over the dice.

    It looks `depth` moves ahead. With no depth, it looks as far ahead as it can while expanding
    about `nodes` positions for each move.
    """

    search = Expectiminimax


class AlphaBetaAgent(SearchingPlayer):
    """Plays by alpha-beta, with a transposition table and iterative deepening.

    It looks `depth` moves ahead. With no depth, it looks as far ahead as it can while expanding
    about `nodes` positions for each move.
    """

    search = AlphaBeta

    def __init__(self, depth: int | None = None, nodes: int = 10_000) -> None:
        super().__init__(depth, nodes)


class MCTSAgent(Agent):
    """Plays by Monte Carlo tree search.

    It plays `playouts` simulated games for each move. A larger `exploration` spends more of them on
    moves that it has seldom tried.
    """

    def __init__(self, playouts: int = 1000, exploration: float = EXPLORATION) -> None:
        require_counts(playouts=playouts)
        self.playouts = self.expanded = playouts
        self.exploration = exploration

    def begin(self, world: Any, steps: int | None, rng: Stream) -> None:
        super().begin(world, steps, rng)
        self.game, self.rng = game_in(world, self), rng

    def act(self, percept: Any) -> Any:
        if self.game.terminal(percept):
            return because(self.game.actions[0], OVER)
        seed = self.rng.getrandbits(32)
        game = with_moves(self.game, percept, self.legal_actions())  # a shield may leave fewer
        self.reason = mcts(game, percept, self.playouts, exploration=self.exploration, seed=seed)
        return self.reason.move


def game_in(world: Any, agent: Agent) -> Game:
    """The game behind a seat."""
    return require_game(getattr(world, "inner", world), name_of(agent))
