"""The hand-over to OR-Tools' CP-SAT, for optimising and for hard problems.

Importing the modules here imports OR-Tools, so routes.py does that only when it needs them.
"""
