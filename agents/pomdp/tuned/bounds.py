"""The two bounds on the value of the beliefs in one block.

Both scale with the belief, so they can be given beliefs that are multiplied by their chance.
"""

from functools import reduce
from typing import Any

import numpy as np

from peaslab.agents.mdp.tuned.process import Floats
from peaslab.agents.pomdp.tuned.blocks import BlockModel, Ints
from peaslab.agents.pomdp.tuned.plans import HOPELESS
from peaslab.common.compiling import kernel

INFORMED_WORK = 100_000_000  # multiplications in `informed_bound`


class Rows:
    """An array that grows at its end."""

    def __init__(self, rows: Any) -> None:
        self._room = self.all = rows

    def append(self, row: Any) -> None:
        count = len(self.all)
        if count == len(self._room):
            self._room = np.empty((2 * count + 4, *self.all.shape[1:]), self.all.dtype)
            self._room[:count] = self.all
        self._room[count] = row
        self.all = self._room[: count + 1]

    def keep(self, which: Any) -> None:
        self._room = self.all = self.all[which]


class LowerBound:
    """Alpha vectors: each is the value of one plan in each state. A belief takes the best."""

    def __init__(self, plans: list[int], vectors: Floats) -> None:
        self.plans, self.vectors = Rows(np.array(plans)), Rows(vectors)

    def values(self, beliefs: Floats) -> tuple[Floats, Ints]:
        """The value of each belief, and which vector gives it."""
        products = beliefs @ self.vectors.all.T
        best = products.argmax(axis=1)
        return products[np.arange(len(best)), best], best

    def add(self, plan: int, vector: Floats) -> list[int]:
        """Add a vector, and return the plans that are dropped since it is nowhere below them."""
        beaten = (self.vectors.all <= vector).all(axis=1)
        dropped: list[int] = self.plans.all[beaten].tolist()
        if dropped:
            self.plans.keep(~beaten)
            self.vectors.keep(~beaten)
        self.plans.append(plan)
        self.vectors.append(vector)
        return dropped


class UpperBound:
    """The least of two bounds: the best of some `planes`, and the sawtooth through some points.

    The value is convex, so it lies below any line between beliefs whose values are known. The
    *corners* are the beliefs that are sure of one state. Each point lies some way below the plane
    through the corners, and pulls down a belief by that drop times the point's share in it.
    """

    def __init__(self, planes: Floats) -> None:
        size = planes.shape[1]
        self.planes, self.corners = planes, planes.max(axis=0)
        self.points, self.orders = Rows(np.empty((0, size))), Rows(np.empty((0, size), np.uint32))
        self.heights, self.drops = Rows(np.empty(0)), Rows(np.empty(0))

    def tighten(self, beliefs: Floats, values: Floats, wanted: Any, seen: Ints) -> int:
        """Lower the `values` that are `wanted`, by the points after the first `seen`.

        Returns how many entries were looked at.
        """
        points = self.points.all, self.orders.all, self.drops.all
        return sawtooth(beliefs, values, wanted, seen, self.corners, *points)  # type: ignore[no-any-return]

    def add(self, belief: Floats, height: float, replacing: int | None) -> int | None:
        """Note that a belief is worth no more than `height`, and give the number of that point."""
        order = np.argsort(-belief)
        if belief[order[0]] == 1 and not belief[order[1:]].any():
            self.corners[order[0]] = min(self.corners[order[0]], height)
            planes = (self.points.all * self.corners[self.orders.all]).sum(axis=1)
            self.drops.all[:] = planes - self.heights.all
            return None
        if replacing is not None:
            self.heights.all[replacing], self.drops.all[replacing] = np.inf, 0
        self.points.append(belief[order])
        self.orders.append(order)
        self.heights.append(height)
        self.drops.append(belief @ self.corners - height)
        return len(self.drops.all) - 1


def _checks(beliefs: Floats, *arguments: Any) -> int:
    return 10 * (beliefs.size + len(beliefs) * len(arguments[-1]))


@kernel(work=_checks, allocates=False)
def sawtooth(
    beliefs: Any,
    values: Any,
    wanted: Any,
    seen: Any,
    corners: Any,
    points: Any,
    orders: Any,
    drops: Any,
) -> int:
    looked, size = 0, len(corners)
    for i in range(len(beliefs)):
        if not wanted[i]:
            continue
        belief, plane = beliefs[i], 0.0
        for state in range(size):
            plane += belief[state] * corners[state]
        best = max(plane - values[i], 0.0)
        for point in range(len(drops) - 1, seen[i] - 1, -1):
            drop = drops[point]
            if drop <= 0:
                continue
            # The point's likeliest states come first, as they soonest show that it is of no use.
            pull = np.inf
            for j in range(size):
                looked += 1
                weight = points[point, j]
                if weight == 0:
                    break
                reach = belief[orders[point, j]] * drop
                if reach <= best * weight:
                    pull = 0.0
                    break
                if reach < pull * weight:
                    pull = reach / weight
            best = max(best, pull)
        values[i], seen[i] = min(values[i], plane - best), len(drops)
    return looked


def informed_bound(model: BlockModel, seen_values: Floats, discount: float) -> Floats:
    """Hauskrecht's fast informed bound: each choice's value, if states are seen one step late.

    It starts from the values when they are seen at once, and every round is a bound.
    """
    process, edges = model.process, model.edges.take(slice(model.first_edge[-1]))
    q = process.discounted(discount).q_values(np.maximum(seen_values, HOPELESS))
    kinds, row = np.unique(edges.choice * len(model.percepts) + edges.percept, return_inverse=True)
    if len(kinds) == len(row):
        return q  # each percept tells the next state, so seeing it late costs nothing
    from scipy.sparse import csr_array

    ahead = csr_array((edges.probability, (row, edges.state)), (len(kinds), process.size))
    choice = kinds // len(model.percepts)
    table = np.full((process.size, len(model.tables.world.actions)), HOPELESS)
    for _ in range(min(INFORMED_WORK // (len(row) * table.shape[1] + table.size), 1000)):
        table[process.owner, model.action] = q
        best = reduce(np.maximum, (ahead @ table).T)  # far quicker than max, on rows this short
        later = np.bincount(choice, best, len(q))
        before, q = q, np.minimum(q, process.reward + discount * later)
        if np.allclose(q, before, rtol=1e-5, atol=0):
            break
    return q
