"""Planning problems as worlds: PDDL, PPDDL, and action schemas written in Python.

Text becomes forms (`syntax`), forms become schemas with variables (`reading`, `schemas`), and
schemas become a task without variables (`grounding`, `task`), whose rules `world` follows.
"""
