"""What a text can tell a knowledge base: plain facts, clauses and declarations."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from peaslab.common import brief
from peaslab.logic.datalog.clauses import FIXED, Clause, Predicate, chain, check_head, is_a, parts
from peaslab.logic.goals.store import Row
from peaslab.logic.terms.keys import freeze
from peaslab.logic.terms.reading import Place, read
from peaslab.logic.terms.terms import Term
from peaslab.logic.terms.writing import write


class Fact(NamedTuple):
    predicate: Predicate
    row: Row


class Declaration(NamedTuple):
    predicate: Predicate
    tabled: bool


Statement = Fact | Clause | Declaration
_LIBRARIES = ("lists", "aggregate", "tabling", "dif")  # what a file for SWI-Prolog may load


def statements(text: str, file: str | None = None) -> Iterator[Statement]:
    predicate = cache(Predicate)  # one object for the many facts of a predicate
    for term, place in read(text, file):
        if place is None and (term.name, len(term.args)) not in FIXED:
            yield Fact(predicate(term.name, len(term.args)), term.args)
        else:
            yield from statement(term, place)


def statement(term: Any, place: Place | None = None) -> Iterator[Statement]:
    place = place or Place()
    if is_a(term, ":-") and term.args[1] == "true":
        term = check_head(term.args[0], place)
    if is_a(term, ":-"):
        yield Clause(term.args[0], term.args[1], place)
    elif is_a(term, ":-", 1):
        yield from _directive(term.args[0], place)
    elif is_a(term, "?-", 1):
        raise place.error("A query cannot stand among the rules; take it out and ask it.")
    else:
        predicate, args = parts(check_head(term, place))
        variables: dict[Any, int] = {}
        row = tuple([freeze(arg, variables) for arg in args])
        yield Clause(term, "true", place) if variables else Fact(predicate, row)


def _directive(directive: Any, place: Place) -> Iterator[Declaration]:
    if any(directive == Term("use_module", [Term("library", [name])]) for name in _LIBRARIES):
        return
    if not any(is_a(directive, name, 1) for name in ("dynamic", "discontiguous", "table")):
        raise place.error(
            f"The directive {brief(write(directive), 40)[1:-1]} is not supported; "
            "only dynamic, discontiguous and table are."
        )
    (listed,) = directive.args
    for each in listed if isinstance(listed, tuple) else chain(listed, ","):
        name, arity = each.args if is_a(each, "/") else (None, None)
        if not isinstance(name, str) or type(arity) is not int or not 0 <= arity <= 1000:
            raise place.error(f"Expected name/arity after {directive.name}, as in parent/2.")
        check_head(Term(name, [0] * arity), place)
        if directive.name != "discontiguous":  # clauses may always come in any order
            yield Declaration(Predicate(name, arity), directive.name == "table")
