"""Running the tuned loop in slices, so that it can show progress, grow, and be interrupted."""

import math
from bisect import bisect_left
from collections.abc import Callable, Set
from fractions import Fraction
from typing import NamedTuple, Self

from peaslab.agents.search.planning.relevance import relevant_part
from peaslab.agents.search.planning.tuned import arrays, loop
from peaslab.agents.search.planning.tuned.arrays import Ints, Nodes, zeros
from peaslab.agents.search.planning.tuned.loop import EXPANDED, IN_TABLE, NODES, SHIFT
from peaslab.common.text import number
from peaslab.environments.adapters.pddl.task import PlanningTask

SLICE, COMPILED_SLICE = 100_000, 50_000_000  # in `kernel`'s units of work
MOST_PRICE = 1 << 24  # so that a key holds the cost of any path of under 2**19 actions


class TunedSearch(NamedTuple):
    """A task whose actions have whole `prices`, which are their costs times `scale`."""

    task: PlanningTask
    prices: list[int]
    scale: int
    greedy: bool

    @classmethod
    def of(cls, task: PlanningTask, greedy: bool) -> Self | None:
        """None if the costs depend on the state, or have too many digits for the arrays."""
        task = relevant_part(task)
        if len(task.actions) >= loop.ITSELF:
            return None
        if greedy:  # it finds a plan sooner if it takes no notice of costs
            return cls(task, [1] * len(task.actions), 1, greedy)
        if any(p.amount for a in task.actions for when, p in a.effect.parts() if when):
            return None
        costs = {action.cost for action in task.actions}
        exact = {cost: Fraction(cost).limit_denominator(10**6) for cost in costs}
        scale = math.lcm(*(fraction.denominator for fraction in exact.values()))
        whole = {cost: int(fraction * scale) for cost, fraction in exact.items()}
        for cost, price in whole.items():
            if price > MOST_PRICE or not math.isclose(price / scale, cost, rel_tol=1e-13):
                return None
        return cls(task, [whole[action.cost] for action in task.actions], scale, greedy)

    def run(
        self, start: Set[str], max_nodes: int, report: Callable[[int, str], None]
    ) -> list[str] | None:
        """The actions of a plan, if there is one. `report` is told of expansions, and may raise."""
        packed, bits = arrays.pack(self.task, self.prices)
        work = arrays.scratch_for(packed)
        nodes = arrays.first_nodes((bits[fact] for fact in start if fact in bits), len(bits))
        node, turn = loop.PAUSED, loop.work_of(packed, work, nodes, self.greedy, 1)
        while node == loop.PAUSED:
            before = nodes.counts[EXPANDED]
            turns = (COMPILED_SLICE if loop.best_first.loaded else SLICE) // turn + 1
            turns = min(turns, max_nodes + 1 - before, 20 + nodes.counts[NODES])
            nodes = _with_room(nodes, turns, len(self.prices))
            node = loop.best_first(packed, work, nodes, self.greedy, turns)
            bound = number((nodes.frontier.keys[0] >> SHIFT) / self.scale)
            note = "" if self.greedy else f", and no plan costs under {bound}"
            report(nodes.counts[EXPANDED] - before, f"{nodes.counts[EXPANDED]:,} states{note}")
        if node == loop.NO_PLAN:
            return None
        plan = []
        while node:
            plan.append(self.task.actions[bisect_left(packed.first_rule, nodes.rule[node])].name)
            node = nodes.parent[node]
        return plan[::-1]


def _with_room(nodes: Nodes, turns: int, actions: int) -> Nodes:
    count, frontier = nodes.counts[NODES], nodes.frontier
    for column in (nodes.parent, nodes.rule, nodes.cost, nodes.landmarks.starts):
        _grow(column, count + turns + 2)
    _grow(nodes.states, (count + turns + 1) * nodes.words)
    _grow(nodes.landmarks.items, nodes.landmarks.starts[count] + 64 * actions + 8 * turns + 8)
    for column in (frontier.keys, frontier.items):
        _grow(column, frontier.size[0] + 2 * actions + 8 * turns)
    if len(nodes.table) >= 2 * (count + turns):
        return nodes
    nodes.counts[IN_TABLE] = 0
    return nodes._replace(table=zeros(1 << (4 * (count + turns)).bit_length()))


def _grow(column: Ints, length: int) -> None:
    if len(column) < length:
        column.extend(zeros(length + length // 4 - len(column), column.typecode))
