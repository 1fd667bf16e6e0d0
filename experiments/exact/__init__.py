"""Exact answers about agents, computed from the chances that a world lists."""

from peaslab.experiments.exact.classifying import Classification, classify
from peaslab.experiments.exact.diagnosing import Finding, diagnose
from peaslab.experiments.exact.evaluating import Evaluation, evaluate
from peaslab.experiments.exact.formulas import break_even
from peaslab.experiments.exact.optima import Optimum, exact_if_cheap, optimum, regret
from peaslab.experiments.exact.reflexes import BestReflex, best_reflex
from peaslab.experiments.exact.reports import Report, analyze
from peaslab.experiments.exact.verifying import Verdict, verify

__all__ = [
    "BestReflex",
    "Classification",
    "Evaluation",
    "Finding",
    "Optimum",
    "Report",
    "Verdict",
    "analyze",
    "best_reflex",
    "break_even",
    "classify",
    "diagnose",
    "evaluate",
    "exact_if_cheap",
    "optimum",
    "regret",
    "verify",
]
