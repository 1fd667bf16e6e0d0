"""A PDDL domain, and two heuristics from the delete relaxation. handout.py has the tasks."""

from peaslab.experiments.grading import Assignment

assignment = Assignment(
    "Planning",
    tests="checks.py",
    file="planning.py",
    forbid=["peaslab.agents", "peaslab.environments"],
)
