"""The forward algorithm and Viterbi. handout.py has the tasks."""

from peaslab.experiments.grading import Assignment

assignment = Assignment(
    "Filtering",
    tests="checks.py",
    file="filtering.py",
    forbid=["peaslab.probability", "hmmlearn"],
)
