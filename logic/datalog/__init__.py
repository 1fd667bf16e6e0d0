"""The bottom-up evaluator, for Datalog: rules that build no new terms."""

from peaslab.logic.datalog.demand import is_transitive
from peaslab.logic.datalog.rules import Rule, rules_of
from peaslab.logic.datalog.views import Evaluator

__all__ = ["Evaluator", "Rule", "is_transitive", "rules_of"]
