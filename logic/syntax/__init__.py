"""Prolog syntax: reading it, writing it, and the clauses that it stands for."""
