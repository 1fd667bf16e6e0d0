"""A belief: a probability for each state that the world may be in."""

from collections.abc import Iterator, Mapping
from typing import Any

from peaslab.common import brief
from peaslab.probability.streams import bits, draw

Weights = dict[Any, float]


class Belief(Mapping[Any, float]):
    """A hashable mapping from states to probabilities.

    `salt` is 0 if it is exact. For a sample it keys the next random numbers, so that updating a
    belief is a pure function.
    """

    __slots__ = ("_chances", "_hash", "_key", "salt")

    def __init__(self, weights: Mapping[Any, float], salt: int = 0) -> None:
        total = sum(weights.values())
        self._chances = {state: weight / total for state, weight in weights.items()}
        self.salt = salt
        # Rounded, so that one belief reached by two routes is one belief.
        self._key = tuple(weights), tuple([round(p, 12) for p in self._chances.values()]), salt
        self._hash = hash(self._key)

    def __getitem__(self, state: Any) -> float:
        return self._chances[state]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._chances)

    def __len__(self) -> int:
        return len(self._chances)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Belief) and self._key == other._key

    def __reduce__(self) -> tuple[Any, ...]:
        return Belief, (self._chances, self.salt)

    def items(self) -> Any:
        return self._chances.items()

    def ranked(self) -> list[Any]:
        """The states, likeliest first."""
        states, chances, _ = self._key
        return [states[i] for i in sorted(range(len(states)), key=lambda i: -chances[i])]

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
