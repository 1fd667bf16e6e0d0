"""Propositional logic. Check your work: peaslab grade assignment.py handout.py

Part 1. Write each sentence as text, with ~ (not), & (and), | (or), => (implies) and <=> (if and
only if). The symbols are Breeze, PitA, PitB, PitC, Move and Safe.

Part 2. A clause is a list of literals, of which at least one must be true. The literal 2 says that
symbol 2 is true, and -2 that it is false. So [[1, -2], [2]] is (1 or not 2) and 2.
"""

# There is a breeze exactly when there is a pit in A or in B.
BREEZE = "Breeze"
# The agent moves only if it is safe.
CAUTION = "Move"
# Exactly one of A, B and C has a pit.
ONE_PIT = "PitA"


def dpll(clauses):
    """A set of literals that makes every clause true, or None if there is none.

    It may leave out symbols that do not matter. Use unit clauses before you guess.
    """
    raise NotImplementedError


def entails(clauses, literal):
    """Whether the literal is true in every model of the clauses."""
    raise NotImplementedError
