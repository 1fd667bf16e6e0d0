"""A search's frontier after each expansion, worked out from its trace."""

import heapq
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from peaslab.views.notes import NoteTable

MAX_ROWS = 8  # of the frontier, in a table
CHEAPER = 1 - 1e-12  # as in the searches, a difference in the last bit is no cheaper path


class FrontierEntry(NamedTuple):
    g: float
    h: float
    f: float
    number: int  # in the order of arrival


class Queueing(NamedTuple):
    """How a search keeps its frontier."""

    words: str
    key: Callable[[FrontierEntry], Any]  # the least goes first
    figures: int  # how many of g, h and f it knows
    improves: bool = False  # whether a cheaper path to a state puts it on the frontier again
    stops_early: bool = False  # whether it stops on reaching a goal, before expanding it


_BY_F = Queueing("least f first", lambda n: (n.f, n.h, n.number), 3, improves=True)
QUEUES = {
    "breadth-first": Queueing("oldest first", lambda n: n.number, 1, stops_early=True),
    "depth-first": Queueing("newest first", lambda n: -n.number, 1, stops_early=True),
    "uniform-cost": Queueing("least g first", lambda n: (n.g, n.number), 1, improves=True),
    "greedy": Queueing("least h first", lambda n: (n.h, n.number), 2),
    "astar": _BY_F,
    "weighted-astar": _BY_F,
}
UNKNOWN = Queueing("not yet expanded", lambda n: n.number, 0)


class Frontier:
    """The states that have been reached and not expanded.

    For a search that is not in `QUEUES` the trace tells no more than that. So they are listed as
    they were reached, without figures, and are not called a frontier.
    """

    def __init__(self, plan: Any) -> None:
        method, _, weight = plan.method.partition(":")
        self.plan, self.queue = plan, QUEUES.get(method, UNKNOWN)
        self.weight = float(weight or 2) if method == "weighted-astar" else 1
        self.name = "Reached" if self.queue is UNKNOWN else "Frontier"
        self.restart()

    def restart(self) -> None:
        self.costs: dict[Any, float] = {}
        self.waiting: dict[Any, FrontierEntry] = {}
        self.arrivals = 0
        self._add(self.plan.states[0], 0)

    def expand(self, index: int) -> Iterator[Any]:
        """Follow one expansion of the trace, and yield each child that goes on the frontier."""
        state, children = self.plan.trace[index]
        prices = [0] * len(children) if self.queue is UNKNOWN else self.plan.step_costs[index]
        self.waiting.pop(state, None)
        so_far = self.costs.setdefault(state, 0)  # a backward search begins where nothing led
        for child, price in zip(children, prices, strict=True):
            cost, known = so_far + price, self.costs.get(child)
            if known is None or (self.queue.improves and cost < known * CHEAPER):
                self._add(child, cost)
                yield child
                if self.queue.stops_early and child == self.plan.states[-1]:
                    return

    def table(self) -> NoteTable:
        words, key, figures, *_ = self.queue
        first = heapq.nsmallest(MAX_ROWS, self.waiting.items(), lambda item: key(item[1]))
        f = "f = g + h" if self.weight == 1 else f"f = g + {self.weight:g}h"
        header = [f"{len(self.waiting):,}, {words}", *("g", "h", f)[:figures]]
        rows = [(state, *node[:figures]) for state, node in first]
        return NoteTable(header, rows, len(self.waiting) - len(rows))

    def _add(self, state: Any, g: float) -> None:
        h = self.plan.guesses.get(state, 0)
        self.costs[state], self.arrivals = g, self.arrivals + 1
        self.waiting[state] = FrontierEntry(g, h, g + self.weight * h, self.arrivals)
