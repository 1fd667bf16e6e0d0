"""Game-tree search, and agents for games and other worlds with several players."""

from peaslab.agents.games.montecarlo import Playouts, mcts
from peaslab.agents.games.players import (
    AlphaBetaAgent,
    ExpectiminimaxAgent,
    MCTSAgent,
    MinimaxAgent,
)
from peaslab.agents.games.strategies import (
    always_cooperate,
    always_defect,
    grudger,
    pavlov,
    team_vacuum,
    tit_for_tat,
)
from peaslab.agents.games.trees import (
    Verdict,
    alphabeta,
    expectiminimax,
    iterative_alphabeta,
    minimax,
)

__all__ = [
    "AlphaBetaAgent",
    "ExpectiminimaxAgent",
    "MCTSAgent",
    "MinimaxAgent",
    "Playouts",
    "Verdict",
    "alphabeta",
    "always_cooperate",
    "always_defect",
    "expectiminimax",
    "grudger",
    "iterative_alphabeta",
    "mcts",
    "minimax",
    "pavlov",
    "team_vacuum",
    "tit_for_tat",
]
