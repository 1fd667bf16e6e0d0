"""Breadth-first search, A*, and a heuristic for the 8-puzzle. handout.py has the tasks."""

from peaslab.experiments.grading import Assignment

assignment = Assignment(
    "Search and heuristics",
    tests="checks.py",
    file="search.py",
    forbid=["peaslab.agents", "networkx"],
)
