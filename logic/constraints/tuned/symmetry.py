"""Interchangeable values, as in graph colouring.

If the only constraints are "these differ" and all the domains are equal, renaming the values turns
any solution into another. So the solver pins a clique, whose members must all differ anyway, to
the first few values. Each solution then stands for one of every way to choose those values.
"""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import permutations

from peaslab.logic.constraints.tuned.masks import bits
from peaslab.logic.constraints.tuned.network import ConstraintNetwork
from peaslab.logic.constraints.tuned.propagators import Pigeonhole


class Symmetry:
    def __init__(self, network: ConstraintNetwork, seed: int | None) -> None:
        self.clique: Sequence[int] = ()
        self.palette: list[int] = []
        if (
            len(set(network.domains)) == 1
            and network.groups
            and all(group.offsets is None for group in network.groups)
            and all(isinstance(rule, Pigeonhole) for rule, _ in network.propagators)
        ):
            self.clique = large_clique([group.members for group in network.groups])
            self.palette = [1 << bit for bit in bits(network.domains[0])]
            if seed is not None:
                random.Random(seed).shuffle(self.palette)
        self.copies = math.perm(len(self.palette), len(self.clique))  # 0 if the clique is too big

    def renamings(self, solution: Sequence[int]) -> Iterator[Sequence[int]]:
        """Every solution that a pinned one stands for."""
        yield solution
        others = permutations(self.palette, len(self.clique))
        next(others)
        for chosen in others:
            spare = (value for value in self.palette if value not in chosen)
            renamed = dict(zip(self.palette, [*chosen, *spare], strict=True))
            yield [renamed[value] for value in solution]


def large_clique(groups: Sequence[Sequence[int]]) -> Sequence[int]:
    """Variables that are all in groups with one another, grown greedily from a few starts."""
    neighbours: dict[int, set[int]] = {}
    for group in groups:
        for x in group:
            neighbours.setdefault(x, set()).update(group)
    best = max(groups, key=len)
    for start in sorted(neighbours, key=lambda x: -len(neighbours[x]))[:8]:
        clique, candidates = [start], neighbours[start] - {start}
        while len(clique) + len(candidates) > len(best) and candidates:
            clique.append(max(candidates, key=lambda x: len(neighbours[x] & candidates)))
            candidates = (candidates & neighbours[clique[-1]]) - {clique[-1]}
        best = max(best, clique, key=len)
    return best
