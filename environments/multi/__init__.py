"""Worlds with several agents."""

from peaslab.environments.multi.conflicts import resolve_moves
from peaslab.environments.multi.contract import (
    ManyAgentEnvironment,
    ManyAgentSimulator,
    ManyAgentWorld,
    Round,
)
from peaslab.environments.multi.messages import Message, send
from peaslab.environments.multi.vacuums import VacuumTeam
from peaslab.environments.multi.walkers import Walkers

__all__ = [
    "ManyAgentEnvironment",
    "ManyAgentSimulator",
    "ManyAgentWorld",
    "Message",
    "Round",
    "VacuumTeam",
    "Walkers",
    "resolve_moves",
    "send",
]
