"""Searching a world's rules for a way to its goal."""

from peaslab.agents.search.algorithms import SearchProblem
from peaslab.agents.search.plans import METHODS, Plan, search

__all__ = ["METHODS", "Plan", "SearchProblem", "search"]
