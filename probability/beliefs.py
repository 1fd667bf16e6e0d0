"""A belief: a probability for each state that the world may be in."""

from collections.abc import Iterator, Mapping
from math import fsum, inf
from typing import Any

from peaslab.common import InputError, brief
from peaslab.probability.ordering import order_key
from peaslab.probability.streams import bits, draw

Weights = dict[Any, float]


class Belief(Mapping[Any, float]):
    """A hashable mapping from states to probabilities: the `weights`, scaled to sum to 1.

    Beliefs that agree to 12 decimals are equal. The states come out in sorted order, however they
    went in, so equal beliefs also behave alike. `salt` is 0 if the belief is exact. For a sample it
    keys the next random numbers, so that updating a belief is a pure function.
    """

    __slots__ = ("_chances", "_hash", "_rounded", "_sorted", "salt")

    def __init__(self, weights: Mapping[Any, float], salt: int = 0) -> None:
        total = fsum(weights.values())  # unlike sum, it is the same in any order
        if not 0 < total < inf or min(weights.values()) < 0:
            raise InputError(
                f"A belief needs weights from 0 up, not all 0, but was given {brief(weights)}."
            )
        self._chances = {state: weight / total for state, weight in weights.items()}
        self.salt, self._sorted = salt, len(weights) == 1
        # Rounded, so that one belief reached by two routes is one belief.
        self._rounded = {state: round(p, 12) for state, p in self._chances.items() if p}
        self._hash = hash((frozenset(self._rounded.items()), salt))

    def _in_order(self) -> Weights:
        if not self._sorted:  # most beliefs are only ever compared, so sort as late as possible
            chances = self._chances
            self._chances = {state: chances[state] for state in sorted(chances, key=order_key)}
            self._sorted = True
        return self._chances

    def __getitem__(self, state: Any) -> float:
        return self._chances[state]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._in_order())

    def __len__(self) -> int:
        return len(self._chances)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Belief):
            return False
        return self._rounded == other._rounded and self.salt == other.salt

    def __reduce__(self) -> tuple[Any, ...]:
        return Belief, (self._in_order(), self.salt)

    def items(self) -> Any:
        return self._in_order().items()

    def ranked(self) -> list[Any]:
        """The states, likeliest first."""
        return sorted(self, key=lambda state: -self._rounded.get(state, 0))

    def thinned(self, count: int) -> "Belief":
        """At most `count` states, one drawn from each equal share of the probability."""
        if len(self) <= count:
            return self
        salt = bits(self.salt, 0) | 1
        weights: Weights = {}
        drawn, passed = 0, 0.0
        for state, p in self.items():
            passed += p * count
            while drawn + draw(salt, drawn) < passed:
                weights[state], drawn = weights.get(state, 0) + 1, drawn + 1
        return Belief(weights, salt)

    def __repr__(self) -> str:
        if len(self) == 1:
            return brief(next(iter(self)), 120)
        shown = [f"{self[state]:.0%} {brief(state, 120)}" for state in self.ranked()[:4]]
        return "; ".join(shown) + (f"; and {len(self) - 4:,} more" if len(self) > 4 else "")
