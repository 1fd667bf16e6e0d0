"""Domains as Prolog writes them, such as 1..3 \\/ 7 \\/ 9..sup."""

from functools import reduce
from typing import Any

from peaslab.logic.constraints.incremental.domains import (
    INF,
    SUP,
    Ends,
    complement,
    from_runs,
    runs,
)
from peaslab.logic.prolog.cells import chain, deref, is_a, variables
from peaslab.logic.prolog.errors import out_of_domain, unbound

_ENDLESS = {"inf": INF, "sup": SUP}


def read_domain(whole: Any) -> Ends:
    found: list[tuple[Any, Any]] = []
    stack = [whole]
    while stack:
        if type(term := deref(stack.pop())) is int:
            found.append((term, term))
        elif is_a(term, "..") and None not in (run := (_end(term[1], "inf"), _end(term[2], "sup"))):
            found.append(run)
        elif is_a(term, "\\/"):
            stack += term[1:]
        elif is_a(term, "{}", 1):
            stack += chain(term[1], ",")
        elif is_a(term, "\\", 1) and not is_a(deref(term[1]), "\\", 1):
            found += runs(complement(read_domain(term[1])))
        else:
            raise unbound() if variables(whole) else out_of_domain("clpfd_domain", whole)
    return from_runs(found)


def _end(term: Any, endless: str) -> Any:
    if type(term := deref(term)) is int:
        return term
    return _ENDLESS[endless] if term == endless else None


def write_end(end: Any) -> Any:
    return "inf" if end is INF else "sup" if end is SUP else end


def write_domain(d: Ends) -> Any:
    parts = [a if a == b else ("..", write_end(a), write_end(b)) for a, b in runs(d)]
    return reduce(lambda left, right: ("\\/", left, right), parts or [("..", 1, 0)])
