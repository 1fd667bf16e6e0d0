"""Arc consistency and backtracking search. handout.py has the tasks."""

from peaslab.experiments.grading import Assignment

assignment = Assignment(
    "Constraints",
    tests="checks.py",
    file="constraints.py",
    forbid=["peaslab.logic", "ortools", "pysat", "constraint"],
)
