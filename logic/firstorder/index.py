"""Finds the stored terms that might match or unify with a term, without trying them all.

A term's fingerprint is the symbol at each of a few places in it. Two terms cannot unify if their
fingerprints differ at a place where neither has a variable. Fingerprints are kept in a tree.
"""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any, Generic, TypeVar

from peaslab.logic.firstorder.terms import Term, TermVariable

Item = TypeVar("Item", bound=Hashable)

PLACES = ((), (1,), (2,), (3,), (1, 1), (1, 2), (2, 1), (2, 2))  # (2, 1) is y in P(x, F(y))
ANYTHING, NOTHING = 0, 1  # at or under a variable; no such place


@lru_cache(maxsize=10_000)
def fingerprint(term: Term) -> list[str | int]:
    return [_symbol_at(term, place) for place in PLACES]


def _symbol_at(term: Term, place: tuple[int, ...]) -> str | int:
    for argument in place:
        if type(term) is TermVariable:
            return ANYTHING
        if argument >= len(term):
            return NOTHING
        term = term[argument]
    return ANYTHING if type(term) is TermVariable else term[0]


class Index(Generic[Item]):
    """Items, each filed under a term. A search gives candidates, which still have to be tried."""

    def __init__(self) -> None:
        self._root: dict[Any, Any] = {}

    def __bool__(self) -> bool:
        return bool(self._root)

    def file(self, term: Term, item: Item, present: bool = True) -> None:
        """Add an item or, if it is not to be `present`, take it out."""
        node = self._root
        for symbol in fingerprint(term):
            node = node.setdefault(symbol, {})
        if present:
            node[item] = None
        else:
            node.pop(item, None)

    def unifiable(self, term: Term) -> list[Item]:
        return self._search(term, bind_stored=True, bind_own=True)

    def more_general(self, term: Term) -> list[Item]:
        return self._search(term, bind_stored=True, bind_own=False)

    def more_special(self, term: Term) -> list[Item]:
        return self._search(term, bind_stored=False, bind_own=True)

    def _search(self, term: Term, bind_stored: bool, bind_own: bool) -> list[Item]:
        nodes = [self._root]
        for symbol in fingerprint(term):
            if symbol == ANYTHING and bind_own:
                nodes = [child for node in nodes for child in node.values()]
            else:
                keys = (symbol, ANYTHING) if bind_stored and symbol != ANYTHING else (symbol,)
                nodes = [node[key] for node in nodes for key in keys if key in node]
            if not nodes:
                break
        return [item for node in nodes for item in node]
