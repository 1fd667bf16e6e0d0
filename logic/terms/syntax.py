"""What the reader and the writer agree on: operators, strings and Python's constants."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

ARGUMENT, CLAUSE = 999, 1200  # the loosest priority that each may have without brackets
PYTHON = {"@true": True, "@false": False, "@none": None, "@inf": math.inf, "@-inf": -math.inf}
SYMBOLS = r"[-+*/\\^<>=~:.?@#&$]"
KINDS_OF_OPERATOR = ("xfx", "xfy", "yfx", "fy", "fx", "xf", "yf")

_STANDARD = r"""
    1200 xfx :- --> =>
    1200 fx  :- ?-
    1150 fx  dynamic discontiguous initialization meta_predicate multifile public table
    1105 xfy |
    1100 xfy ;
    1050 xfy -> *->
    1000 xfy ,
     900 fy  \+
     800 xfx :=
     700 xfx = \= == \== =@= \=@= @< @> @=< @>= =.. is =:= =\= < > =< >= as
     600 xfy :
     500 yfx + - /\ \/
     400 yfx * / // mod rem div rdiv xor << >>
     200 xfx **
     200 xfy ^
     200 fy  - + \
"""


class String(str):
    """Text that was written in double quotes. Prolog tells it from an atom; Python need not."""

    __slots__ = ()


class Operator(NamedTuple):
    """In a kind such as yfx, f is the operator, and y is a side that may have its priority."""

    priority: int
    kind: str

    @property
    def left(self) -> int:
        return self.priority - (self.kind[0] == "x")

    @property
    def right(self) -> int:
        return self.priority - (self.kind[-1] == "x")


@dataclass
class Syntax:
    """The operators of a program, and what it takes text in double quotes for."""

    prefix: dict[str, Operator] = field(default_factory=dict)
    infix: dict[str, Operator] = field(default_factory=dict)
    postfix: dict[str, Operator] = field(default_factory=dict)
    double_quotes: str = "string"

    def declare(self, priority: int, kind: str, name: str) -> None:
        """Add an operator, or take it away if the priority is 0."""
        table = self.infix if len(kind) == 3 else self.prefix if kind[0] == "f" else self.postfix
        table[name] = Operator(priority, kind)
        if not priority:
            del table[name]

    def declare_all(self, table: str) -> None:
        """Add the operators of a table, whose lines have a priority, a kind and names."""
        for priority, kind, *names in map(str.split, table.strip().splitlines()):
            for name in names:
                self.declare(int(priority), kind, name)

    def operators(self) -> list[tuple[int, str, str]]:
        tables = (self.prefix, self.infix, self.postfix)
        return [(*operator, name) for table in tables for name, operator in table.items()]

    def is_operator(self, name: str) -> bool:
        return name in self.infix or name in self.prefix or name in self.postfix

    def copy(self) -> "Syntax":
        return Syntax(dict(self.prefix), dict(self.infix), dict(self.postfix), self.double_quotes)


STANDARD = Syntax()
STANDARD.declare_all(_STANDARD)
