"""Inference by enumeration, and by variable elimination. handout.py has the tasks."""

from peaslab.experiments.grading import Assignment

assignment = Assignment(
    "Bayes nets",
    tests="checks.py",
    file="bayes.py",
    forbid=["peaslab.probability", "pgmpy", "pyagrum"],
)
