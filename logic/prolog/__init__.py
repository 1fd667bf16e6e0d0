"""Prolog: a compiler to Python, the machine that runs its code, and the built-in predicates.

Start with machine.py, then compiler/. docs/prolog.md describes the language.
"""
