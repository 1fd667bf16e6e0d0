"""AND-OR search: the agent chooses an action (OR), and must be ready for every outcome (AND).

`choices(state)` gives (action, outcomes) pairs, and an outcome is (next state, probability, cost).
A policy maps each state that is not a goal to the choice to make there.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

Choice = tuple[Any, Sequence[tuple[Any, float, float]]]
Policy = dict[Any, Choice]
Graph = Mapping[Any, Sequence[Choice]]


def depth_first(
    starts: Iterable[Any],
    is_goal: Callable[[Any], bool],
    choices: Callable[[Any], Sequence[Choice]],
) -> Policy:
    """The textbook's search, for some plan without loops. It stops at a start that has none."""
    policy: Policy = {}

    def or_search(state: Any, path: frozenset[Any]) -> bool:
        if is_goal(state) or state in policy:
            return True
        if state in path:
            return False
        for action, outcomes in choices(state):
            if and_search([after for after, _, _ in outcomes], path | {state}):
                policy[state] = action, outcomes
                return True
        return False

    def and_search(states: Iterable[Any], path: frozenset[Any]) -> bool:
        for state in states:  # noqa: SIM110  (`all` would use more of Python's shallow stack)
            if not or_search(state, path):
                return False
        return True

    and_search(starts, frozenset())
    return policy


def without_loops(graph: Graph, goals: Iterable[Any]) -> tuple[Policy, dict[Any, float]]:
    """The plans whose worst case costs least, and those costs, for all the states that have one.

    This is Dijkstra's algorithm from the goals. A choice is ready once all its outcomes are solved.
    """
    return _backwards(graph, dict.fromkeys(goals, 0.0), wait_for_all=True)


def with_loops(graph: Graph, solved: dict[Any, float]) -> Policy:
    """Plans that may have to try again. They reach a `solved` state with probability 1.

    Find the states from which one may be reached. Rule out each choice that risks any other state,
    and repeat until nothing changes.
    """
    while True:
        policy, hopeful = _backwards(graph, solved, wait_for_all=False)
        safe = {
            state: [c for c in graph[state] if all(after in hopeful for after, _, _ in c[1])]
            for state in policy
        }
        if all(len(safe[state]) == len(graph[state]) for state in safe):
            return policy
        graph = safe


def _backwards(
    graph: Graph, ends: dict[Any, float], wait_for_all: bool
) -> tuple[Policy, dict[Any, float]]:
    ways_in = defaultdict(list)
    for state, choices in graph.items():
        for choice in choices:
            for after, p, price in choice[1]:
                ways_in[after].append((state, choice, p, price))
    order, policy, costs = count(), Policy(), dict[Any, float]()
    frontier: list[Any] = sorted((cost, next(order), state, None) for state, cost in ends.items())
    while frontier:
        cost, _, state, choice = heapq.heappop(frontier)
        if state in costs:
            continue
        costs[state] = cost
        if choice:
            policy[state] = choice
        for earlier, choice, p, price in ways_in[state]:
            if earlier in costs or earlier in ends:
                continue
            if not wait_for_all:
                total = cost + price / p  # an outcome of probability p takes 1 / p tries
            elif all(after in costs for after, _, _ in choice[1]):
                total = max(paid + costs[after] for after, _, paid in choice[1])
            else:
                continue
            heapq.heappush(frontier, (total, next(order), earlier, choice))
    return policy, costs
