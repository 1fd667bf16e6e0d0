"""Datalog rules, and a good order in which to join their literals.

An argument is a variable or a constant. Every variable must get its value from a positive atom, or
from arithmetic outside recursion; that is what makes the set of consequences finite.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple


class Blank:
    """A variable that a program made. One that comes from a goal is kanren's, and works as well."""


def blanks(count: int) -> tuple[Blank, ...]:
    return tuple(Blank() for _ in range(count))


def isvar(term: object) -> bool:
    """Grounding a planning problem uses no goals, so it should not wait for kanren to load."""
    return type(term) is Blank or (
        "unification" in sys.modules and isinstance(term, sys.modules["unification"].Var)
    )


class Atom(NamedTuple):
    source: Any  # a predicate, or a table
    args: tuple[Any, ...]
    negated: bool = False
    needs: tuple[Any, ...] = ()  # the variables that a negation must know first


class Test(NamedTuple):
    """A function of some variables. It must be true or, if there is a `result`, equal to that."""

    function: Callable[[Iterable[Any]], Iterable[Any]]  # it takes many rows of their values at once
    needs: tuple[Any, ...]
    result: tuple[Any, ...] = ()


Literal = Atom | Test


class DatalogRule(NamedTuple):
    """A rule: the atom `head` is true whenever every literal in `body` is true."""

    head: Atom
    body: tuple[Literal, ...]


def variables(terms: Iterable[Any]) -> list[Any]:
    return list(filter(isvar, terms))


def mentions(literal: Literal) -> list[Any]:
    return variables(literal.args if isinstance(literal, Atom) else literal.needs + literal.result)


def binds(literal: Literal) -> list[Any]:
    return [] if isinstance(literal, Atom) and literal.negated else mentions(literal)


def ordered(body: Sequence[Literal], known: Iterable[Any]) -> Iterator[Literal]:
    """The literals in a good order for joining: filters as soon as they can run, then the atom
    about which most is known. It stops early if some literal never can run."""
    left, names, known = list(body), list(map(mentions, body)), set(known)

    def promise(position: int) -> tuple[Any, ...]:
        literal, mentioned = left[position], names[position]
        # A test stays behind what was written before it, which may be there to guard it.
        guarded = isinstance(literal, Test) and any(
            (isinstance(earlier, Atom) and not earlier.negated) or known.issuperset(earlier.needs)
            for earlier in left[:position]
        )
        if guarded or not known.issuperset(literal.needs):
            return (0,)
        if isinstance(literal, Test) or literal.negated or known.issuperset(mentioned):
            return 3, -position
        joined = len(known.intersection(mentioned))
        constants = len(literal.args) - len(mentioned)
        told = getattr(literal.source, "told", False)
        return 1, joined > 0, joined + constants, told, -position

    while left and promise(best := max(range(len(left)), key=promise)) > (0,):
        known.update(binds(left[best]))
        del names[best]
        yield left.pop(best)
