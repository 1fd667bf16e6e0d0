"""Constraints over finite domains: goals for `run`, or a `Model` to solve by a chosen strategy."""

# Importing these two makes constraints work as goals, in our `run` and in kanren's.
from peaslab.logic.constraints import goals, interop  # noqa: F401
from peaslab.logic.constraints.effort import Counts, Trace, TraceStep
from peaslab.logic.constraints.expressions import Constraint, Unknown
from peaslab.logic.constraints.global_constraints import circuit, cumulative, element, no_overlap
from peaslab.logic.constraints.model import STRATEGIES, Model, Solutions
from peaslab.logic.constraints.objectives import Best, UnprovedError, maximise, minimise
from peaslab.logic.constraints.vocabulary import (
    all_different,
    all_of,
    any_of,
    clue,
    domain,
    implies,
    max_of,
    min_of,
    predicate,
    table,
    unknown,
    unknowns,
)

__all__ = [
    "STRATEGIES",
    "Best",
    "Constraint",
    "Counts",
    "Model",
    "Solutions",
    "Trace",
    "TraceStep",
    "Unknown",
    "UnprovedError",
    "all_different",
    "all_of",
    "any_of",
    "circuit",
    "clue",
    "cumulative",
    "domain",
    "element",
    "implies",
    "max_of",
    "maximise",
    "min_of",
    "minimise",
    "no_overlap",
    "predicate",
    "table",
    "unknown",
    "unknowns",
]
