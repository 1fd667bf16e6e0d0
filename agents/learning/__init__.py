"""Agents that learn from reward, with a table of action values."""

from peaslab.agents.learning.greedy import GreedyAgent
from peaslab.agents.learning.learners import (
    ExpectedSarsaAgent,
    MonteCarloAgent,
    QLearningAgent,
    SarsaAgent,
)
from peaslab.agents.learning.schedules import ByReversals, ByVisits, ExponentialDecay, LinearDecay

__all__ = [
    "ByReversals",
    "ByVisits",
    "ExpectedSarsaAgent",
    "ExponentialDecay",
    "GreedyAgent",
    "LinearDecay",
    "MonteCarloAgent",
    "QLearningAgent",
    "SarsaAgent",
]
