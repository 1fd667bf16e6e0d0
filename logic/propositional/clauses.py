"""Conjunctive normal form: an "and" of clauses, each an "or" of literals.

As in DIMACS files and SAT solvers, a symbol is a number, and its negation is minus that number.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, combinations, product
from math import comb, prod
from typing import Any

from peaslab.common import BudgetError
from peaslab.common.libraries import require
from peaslab.logic.propositional.formulas import Formula, joined, negation, symbol
from peaslab.logic.propositional.interrupts import interruptible
from peaslab.logic.propositional.parsing import parse

Clause = tuple[int, ...]
MAX_CLAUSES = 100_000
_FEW = 16  # up to this many clauses, multiplying out is cheaper than naming a part
_SHORT = 9  # a count of up to this many parts is spelled out


def to_cnf(formula: Any, *, max_clauses: int = MAX_CLAUSES) -> Formula:
    """An equivalent formula in conjunctive normal form, with the same symbols or fewer.

    If that would take more than `max_clauses` clauses, it raises `BudgetError`.

    >>> to_cnf("B <=> P | Q")
    (~B | P | Q) & (B | ~P) & (B | ~Q)
    """
    encoder = ExactEncoder(max_clauses)
    return joined("and", [encoder.formula(clause) for clause in encoder.encode(parse(formula))])


class ExactEncoder:
    """The textbook's steps: remove arrows, move "not" inward, distribute "or" over "and"."""

    def __init__(self, max_clauses: int = MAX_CLAUSES) -> None:
        self.max_clauses = max_clauses
        self.numbers: dict[str, int] = {}
        self.names = [""]  # by number; there is no variable 0, since -0 is 0
        self._done: dict[tuple[Formula, bool], list[Clause]] = {}

    def number(self, name: str) -> int:
        if name not in self.numbers:
            self.numbers[name] = len(self.names)
            self.names.append(name)
        return self.numbers[name]

    def formula(self, clause: Iterable[int]) -> Formula:
        """A clause, with its names back."""
        parts = [(symbol(self.names[abs(literal)]), literal) for literal in sorted(clause, key=abs)]
        return joined("or", [part if literal > 0 else negation(part) for part, literal in parts])

    def encode(self, formula: Formula, holds: bool = True) -> list[Clause]:
        """Clauses which say that the formula holds, or that it does not."""
        self._done = {}
        return _tidy(self._clauses(formula, holds))

    def _clauses(self, formula: Formula, holds: bool) -> list[Clause]:
        if formula.op == "symbol":
            number = self.number(formula.name)
            return [(number if holds else -number,)]
        if formula.op == "not":
            return self._clauses(formula.args[0], not holds)
        # <=> and ^ need each side twice, which would double the work at every level.
        if (formula, holds) not in self._done:
            self._done[formula, holds] = self._connective(formula, holds)
        return self._done[formula, holds]

    def _connective(self, formula: Formula, holds: bool) -> list[Clause]:
        op, args, clauses = formula.op, formula.args, self._clauses
        # De Morgan: under a "not", "and" and "or" change places.
        both, either = (self._all, self._any) if holds else (self._any, self._all)
        if op == "and":
            return both([clauses(arg, holds) for arg in args])
        if op == "or":
            return either([clauses(arg, holds) for arg in args])
        if op == "implies":
            return either([clauses(args[0], not holds), clauses(args[1], holds)])
        if op in ("iff", "xor"):
            half, same = len(args) // 2, holds == (op == "iff")
            left, right = joined(op, list(args[:half])), joined(op, list(args[half:]))
            forward = self._any([clauses(left, False), clauses(right, same)])
            return self._all([forward, self._any([clauses(left, True), clauses(right, not same)])])
        # A count has a floor or a ceiling or both, and a ceiling is a floor on the parts that fail.
        count, size, bounds = formula.count, len(args), []
        if op != "atmost":
            bounds.append(self._at_least(count if holds else size - count + 1, args, holds))
        if op != "atleast":
            bounds.append(self._at_least(size - count if holds else count + 1, args, not holds))
        return both(bounds)

    def _all(self, parts: list[list[Clause]]) -> list[Clause]:
        self._afford(sum(map(len, parts)))
        return list(chain.from_iterable(parts))

    def _any(self, parts: list[list[Clause]]) -> list[Clause]:
        self._afford(prod(map(len, parts)))
        return _tidy(chain.from_iterable(choice) for choice in product(*parts))

    def _at_least(self, count: int, args: tuple[Formula, ...], holds: bool) -> list[Clause]:
        """At least k of n hold if, whichever k - 1 are set aside, one of the rest holds."""
        if not 0 < count <= len(args):
            return [] if count <= 0 else [()]
        self._afford(comb(len(args), count - 1))
        parts = [self._clauses(arg, holds) for arg in args]
        return self._all([self._any(list(r)) for r in combinations(parts, len(args) - count + 1)])

    def _afford(self, clauses: int) -> None:
        if clauses > self.max_clauses:
            fix = "use a PropositionalKB, which names the parts of a formula"
            raise BudgetError("The normal form", self.max_clauses, "clauses", "max_clauses", fix)


class Encoder(ExactEncoder):
    """Where distributing would multiply the clauses, name a part with a new variable (Tseitin).

    The clauses then grow only as the formula does, and allow the same values of its symbols.
    """

    def __init__(self) -> None:
        super().__init__()
        self._definitions: list[Clause] = []

    def fresh(self) -> int:
        self.names.append("")
        return len(self.names) - 1

    def encode(self, formula: Formula, holds: bool = True) -> list[Clause]:
        self._definitions = []
        return super().encode(formula, holds) + self._definitions

    def _name(self, clauses: list[Clause]) -> int:
        """A literal that implies the clauses."""
        if len(clauses) == 1 and len(clauses[0]) == 1:
            return clauses[0][0]
        name = self.fresh()
        self._definitions += guarded(clauses, name)
        return name

    def _any(self, parts: list[list[Clause]]) -> list[Clause]:
        if not all(parts):  # one part is simply true
            return []
        size = 1
        for part in parts:
            size *= len(part)
            if size > _FEW:
                return [tuple(self._name(part) for part in parts)]
        return super()._any(parts)

    def _at_least(self, count: int, args: tuple[Formula, ...], holds: bool) -> list[Clause]:
        if len(args) <= _SHORT or not 1 < count < len(args):
            return super()._at_least(count, args, holds)
        card = require("pysat.card")
        literals = [self._name(self._clauses(arg, holds)) for arg in args]
        top = len(self.names) - 1
        # Adding up the bits one by one is simplest, but needs a variable for every partial sum.
        slack = len(args) - count
        method = card.EncType.seqcounter if min(count, slack) <= 4 else card.EncType.kmtotalizer
        counter = interruptible(
            partial(card.CardEnc.atleast, top_id=top, encoding=method), literals, count
        )
        self.names += [""] * (counter.nv - top)
        return list(map(tuple, counter.clauses))

    def _afford(self, clauses: int) -> None:
        """Nothing here can multiply, so there is no budget."""


def guarded(clauses: Iterable[Clause], switch: int) -> Iterator[Clause]:
    """The clauses, in force only while `switch` is true."""
    return ((-switch, *clause) for clause in clauses)


def _tidy(clauses: Iterable[Iterable[int]]) -> list[Clause]:
    """Without repeats, and without clauses such as P | ~P that always hold."""
    sets = dict.fromkeys(map(frozenset, clauses))
    return [tuple(sorted(c, key=abs)) for c in sets if not any(-literal in c for literal in c)]
