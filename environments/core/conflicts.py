"""A fair rule for players who move at once.

A place that someone held at the start of the round cannot be entered in that round. A free place
that several want goes to one of them by lot, and the others stay where they are. Nothing depends on
the order of the players.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from peaslab.probability.distributions import sampled, uniform

MOST_LISTED = 256  # with more ways than this for the lots to fall, they can only be sampled


def resolve_moves(places: Sequence[Any], wishes: Sequence[Any]) -> Any:
    """Where the players end up, as a tuple in their order, or a distribution of such tuples.

    `places` says where each player is, and `wishes` where each wants to go. Nobody enters a place
    that is held. If several want one free place, chance picks one of them.

    >>> resolve_moves(["hall", "den"], ["porch", "porch"])
    weighted({('porch', 'den'): 0.5, ('hall', 'porch'): 0.5})
    """
    held = set(places)
    claims: dict[Any, list[int]] = {}
    for number, wish in enumerate(wishes):
        if wish not in held:
            claims.setdefault(wish, []).append(number)
    unopposed = [rivals[0] for rivals in claims.values() if len(rivals) == 1]
    contests = [rivals for rivals in claims.values() if len(rivals) > 1]

    def after(winners: Iterable[int]) -> tuple[Any, ...]:
        moved = list(places)
        for number in (*unopposed, *winners):
            moved[number] = wishes[number]
        return tuple(moved)

    if not contests:
        return after(())
    if len(contests) > math.log2(MOST_LISTED) or math.prod(map(len, contests)) > MOST_LISTED:
        return sampled(lambda rng: after(map(rng.choice, contests)))
    return uniform(map(after, product(*contests)))
