"""Evaluators for Datalog, rules that build no new terms: bottom-up, and in Prolog's order."""

from peaslab.logic.datalog.demand import is_transitive
from peaslab.logic.datalog.evaluator import Evaluator
from peaslab.logic.datalog.rules import DatalogRule

__all__ = ["DatalogRule", "Evaluator", "is_transitive"]
