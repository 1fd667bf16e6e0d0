"""Value iteration, and policies. handout.py has the tasks."""

from peaslab.experiments.grading import Assignment

assignment = Assignment(
    "Markov decision processes",
    tests="checks.py",
    file="mdps.py",
    forbid=["peaslab.agents", "mdptoolbox"],
)
