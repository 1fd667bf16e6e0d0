"""A stronger heuristic for large grids, from the triangle inequality (Goldberg and Harrelson).

If a landmark is a from here and b from the goal, then the goal is at least |a - b| away. Unlike a
straight line, that bound knows about walls, so A* opens a small part of the squares.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

COUNT = 8


class Landmarks:
    """Distances from a few far-apart squares of a drawing, measured when first needed."""

    def __init__(self, rows: Sequence[str], diagonal: bool) -> None:
        self.rows, self.diagonal = rows, diagonal

    def __reduce__(self) -> tuple[Any, ...]:
        return Landmarks, (self.rows, self.diagonal)

    def bounds(self, goal: tuple[int, int]) -> "memoryview[float]":
        """A lower bound on the distance to a goal, by [row, column]."""
        if goal not in self._latest:
            import numpy as np

            down, right = np.indices(self._free.shape, sparse=True)
            down, right = abs(down - goal[0]), abs(right - goal[1])
            bound = down + right - (2 - math.sqrt(2)) * self.diagonal * np.minimum(down, right)
            for distance in self._distances:
                np.maximum(bound, abs(distance - distance[goal]), out=bound)
            self._latest.clear()
            self._latest[goal] = memoryview(bound).cast("B").cast("d", bound.shape)
        return self._latest[goal]

    @cached_property
    def _latest(self) -> "dict[tuple[int, int], memoryview[float]]":
        return {}

    @cached_property
    def _free(self) -> Any:
        import numpy as np

        return np.array([np.frombuffer(row.encode(), np.uint8) != ord("#") for row in self.rows])

    @cached_property
    def _distances(self) -> list[Any]:
        import numpy as np
        from scipy.sparse.csgraph import connected_components, dijkstra

        graph, found = self._graph(), []
        _, part = connected_components(graph, directed=False)
        largest = np.bincount(part, weights=self._free.ravel()).argmax()
        nearest = np.where(part == largest, np.inf, 0)
        for _ in range(COUNT):  # each is as far as can be from those before it
            distance = dijkstra(graph, indices=nearest.argmax())
            distance[np.isinf(distance)] = 0  # a landmark says nothing about where it cannot go
            nearest = np.minimum(nearest, distance)
            found.append(distance.reshape(self._free.shape))
        return found

    def _graph(self) -> Any:
        import numpy as np
        from scipy.sparse import coo_array

        free = self._free
        number = np.arange(free.size, dtype=np.int32).reshape(free.shape)
        links = [
            (number[:, :-1], number[:, 1:], free[:, :-1] & free[:, 1:], 1.0),
            (number[:-1], number[1:], free[:-1] & free[1:], 1.0),
        ]
        if self.diagonal:
            block = free[:-1, :-1] & free[:-1, 1:] & free[1:, :-1] & free[1:, 1:]
            links.append((number[:-1, :-1], number[1:, 1:], block, math.sqrt(2)))
            links.append((number[:-1, 1:], number[1:, :-1], block, math.sqrt(2)))
        tails = np.concatenate([tail[open_] for tail, _, open_, _ in links])
        heads = np.concatenate([head[open_] for _, head, open_, _ in links])
        lengths = np.concatenate([np.full(open_.sum(), length) for *_, open_, length in links])
        one_way = coo_array((lengths, (tails, heads)), shape=(free.size, free.size)).tocsr()
        return one_way + one_way.T
