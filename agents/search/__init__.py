"""Searching a world's rules for a way to its goal."""

from peaslab.agents.search.algorithms import SearchProblem
from peaslab.agents.search.contingent import ContingentPlan, and_or_search
from peaslab.agents.search.names import METHODS
from peaslab.agents.search.online import lrta_star
from peaslab.agents.search.plans import Plan, search

__all__ = [
    "METHODS",
    "ContingentPlan",
    "Plan",
    "SearchProblem",
    "and_or_search",
    "lrta_star",
    "search",
]
