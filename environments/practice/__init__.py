"""Small worlds for studying reinforcement learning."""

from peaslab.environments.practice.bandit import Bandit
from peaslab.environments.practice.cliff import CliffWalking

__all__ = ["Bandit", "CliffWalking"]
