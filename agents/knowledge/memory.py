"""What a knowledge-based agent has in mind, as a value that can be hashed and compared."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from peaslab.logic.terms.keys import thaw

Facts = tuple[Any, ...]  # frozen terms, which hash and compare quickly


class FactChain:
    """A list of different facts: the newest one, and the chain of those before it.

    A longer chain shares the shorter one, so a step need not go through a long memory.
    """

    __slots__ = ("code", "newest", "older", "size")

    def __init__(self, older: Any = None, newest: Any = None) -> None:
        self.older, self.newest = older, newest
        self.size: int = 0 if older is None else older.size + 1
        self.code: int = 0 if older is None else hash((older.code, newest))

    def plus(self, facts: Iterable[Any]) -> "FactChain":
        chain = self
        for fact in facts:
            chain = FactChain(chain, fact)
        return chain

    def without(self, facts: set[Any]) -> "FactChain":
        """The chain without some facts, all of which are in it."""
        chain, size = self, self.size - len(facts)
        kept: list[Any] = []
        while chain.size + len(kept) > size:
            if chain.newest not in facts:
                kept.append(chain.newest)
            chain = chain.older
        return chain.plus(reversed(kept))

    def after(self, size: int) -> list[Any]:
        """All but the first `size` facts, the oldest first."""
        chain, facts = self, []
        while chain.size > size:
            facts.append(chain.newest)
            chain = chain.older
        return facts[::-1]

    def shared(self, other: "FactChain") -> int:
        """How many of its first facts are held in the very same links as the other's."""
        chain = self
        while chain is not other and chain.size and other.size:
            chain, other = (chain.older, other) if chain.size > other.size else (chain, other.older)
        return min(chain.size, other.size)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.after(0))

    def __hash__(self) -> int:
        return self.code

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, FactChain) or self.code != other.code:
            return False
        return self.after(size := self.shared(other)) == other.after(size)

    def __reduce__(self) -> tuple[Any, ...]:
        return _chain, (tuple(self),)

    def __repr__(self) -> str:
        return repr(tuple(self))


NO_FACTS = FactChain()


def _chain(facts: Facts) -> FactChain:
    return NO_FACTS.plus(facts)


class Knowledge(NamedTuple):
    remembered: FactChain = NO_FACTS
    perceived: Facts = ()
    asserted: Any = None  # what the rules themselves have changed in the base, if anything

    def __str__(self) -> str:
        facts = (*self.perceived, *self.remembered)
        return ", ".join(str(thaw(fact)) for fact in facts) or "nothing"
