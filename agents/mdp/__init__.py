"""Markov decision processes: the best policy of a world whose states can be listed."""

from peaslab.agents.mdp.iteration import policy_iteration, value_iteration
from peaslab.agents.mdp.solution import RewardLoopError, Solution, solve
from peaslab.agents.mdp.tuned.linear import PrecisionError

__all__ = [
    "PrecisionError",
    "RewardLoopError",
    "Solution",
    "policy_iteration",
    "solve",
    "value_iteration",
]
