"""Rules about a family, and about lists. handout.pl has the tasks.

The hidden tests compare with solution.pl, so they are skipped where it is missing.
"""

from peaslab.experiments.grading import Assignment

assignment = Assignment(
    "Prolog",
    tests="checks.py",
    file="family.pl",
)
