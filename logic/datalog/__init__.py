"""Evaluators for Datalog, rules that build no new terms: bottom-up, and in Prolog's order."""

from peaslab.logic.datalog.demand import is_transitive
from peaslab.logic.datalog.evaluator import Evaluator
from peaslab.logic.datalog.rules import Rule

__all__ = ["Evaluator", "Rule", "is_transitive"]
