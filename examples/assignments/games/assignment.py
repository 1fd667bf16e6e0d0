"""Minimax and alpha-beta pruning. handout.py has the tasks."""

from peaslab.experiments.grading import Assignment

assignment = Assignment(
    "Games",
    tests="checks.py",
    file="games.py",
    forbid=["peaslab.agents"],
)
