"""Sentences, DPLL and entailment. handout.py has the tasks.

The hidden tests compare with solution.py, so they are skipped where it is missing.
"""

from peaslab.experiments.grading import Assignment

assignment = Assignment(
    "Propositional logic",
    tests="checks.py",
    file="propositional.py",
    forbid=["peaslab.logic", "pysat", "sympy", "ortools"],
)
