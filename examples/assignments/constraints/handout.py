"""Constraints. Check your work: peaslab grade assignment.py handout.py

`domains` is a dict from each variable to the set of its values. `allowed[x, y]` is the set of the
pairs (value of x, value of y) that may go together. If (x, y) is in `allowed`, so is (y, x). Two
variables that are not there may have any values.

    domains = {"A": {1, 2}, "B": {1, 2}}
    allowed = {("A", "B"): {(1, 2)}, ("B", "A"): {(2, 1)}}    # A < B
"""


def ac3(domains, allowed):
    """The domains once every arc is consistent, or None if one of them becomes empty."""
    raise NotImplementedError


def solve(domains, allowed):
    """A dict with a value for each variable that meets every constraint, or None if there is none.

    For the larger problems, propagate after each choice, and choose a variable with few values.
    """
    raise NotImplementedError
