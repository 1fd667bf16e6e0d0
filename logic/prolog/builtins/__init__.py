"""The predicates that are written in Python. The rest are written in Prolog, in library/.

They are all that a rule can do. None opens a file, starts a program or runs text as Python.
"""

from peaslab.logic.prolog.builtins import (
    clpfd,
    collecting,
    control,
    database,
    formatting,
    numbers,
    output,
    python,
    terms,
    text,
)

__all__ = [
    "clpfd",
    "collecting",
    "control",
    "database",
    "formatting",
    "numbers",
    "output",
    "python",
    "terms",
    "text",
]
