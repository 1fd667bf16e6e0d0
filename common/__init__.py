"""Errors, budgets and progress, which every other package shares."""

from peaslab.common.errors import (
    AgentError,
    BudgetError,
    InputError,
    NoPlanError,
    NotExactError,
    PeaslabError,
    WorldError,
    brief,
    suggest,
)
from peaslab.common.progress import progress

__all__ = [
    "AgentError",
    "BudgetError",
    "InputError",
    "NoPlanError",
    "NotExactError",
    "PeaslabError",
    "WorldError",
    "brief",
    "progress",
    "suggest",
]
