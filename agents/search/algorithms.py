"""The textbook's search algorithms. Each returns the node at a goal, or None if there is none.

A node is a tuple (state, cost so far, action that led here, parent node).
"""

import heapq
import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

Node = tuple[Any, float, Any, Any]
Successors = Callable[[Any], Sequence[tuple[Any, Any, float]]]

REMEMBERED = 100_000  # states that the iterative searches keep, so that their memory is bounded
# Sums of the same costs in another order differ in the last bit, which is not a cheaper path.
CHEAPER = 1 - 1e-12


class SearchProblem(NamedTuple):
    """All that a search may know. `successors(state)` gives (action, next state, cost) triples."""

    initial: Any
    is_goal: Callable[[Any], bool]
    successors: Successors
    heuristic: Callable[[Any], float]


def breadth_first(problem: SearchProblem) -> Node | None:
    """Finds the fewest steps."""
    return _blind(problem, deque.popleft)


def depth_first(problem: SearchProblem) -> Node | None:
    return _blind(problem, deque.pop)


def uniform_cost(problem: SearchProblem) -> Node | None:
    """Finds the lowest cost."""
    return best_first(problem._replace(heuristic=lambda state: 0), cost_weight=1)


def greedy(problem: SearchProblem) -> Node | None:
    return best_first(problem, cost_weight=0)


def astar(problem: SearchProblem) -> Node | None:
    """Finds the lowest cost, if the heuristic never overestimates."""
    return best_first(problem, cost_weight=1)


def iterative_deepening(problem: SearchProblem) -> Node | None:
    """Finds the fewest steps, in bounded memory."""
    return _deepen(problem._replace(heuristic=lambda state: 0), lambda cost: 1)


def ida_star(problem: SearchProblem) -> Node | None:
    """Finds the lowest cost in bounded memory, if the heuristic never overestimates."""
    return _deepen(problem, lambda cost: cost)


def best_first(problem: SearchProblem, cost_weight: float) -> Node | None:
    """Always expand the node with the lowest `cost_weight * cost + heuristic`."""
    start, is_goal, successors, heuristic = problem
    frontier: list[tuple[float, float, int, Node]] = [(0, 0, 0, (start, 0, None, None))]
    reached: dict[Any, float] = {start: 0}
    order = 0  # of equals, take the nearest to the goal, then the oldest; never compare states
    while frontier:
        node = heapq.heappop(frontier)[3]
        state, cost, _, _ = node
        if cost > reached[state]:
            continue  # a cheaper path to this state was found after this node was queued
        if is_goal(state):
            return node
        for action, child, price in successors(state):
            total, known = cost + price, reached.get(child)
            if known is None or (total < known * CHEAPER and cost_weight):
                reached[child], guess, order = total, heuristic(child), order + 1
                entry = cost_weight * total + guess, guess, order, (child, total, action, node)
                heapq.heappush(frontier, entry)
    return None


def _blind(problem: SearchProblem, take: Callable[[deque[Node]], Node]) -> Node | None:
    """Breadth-first and depth-first search differ only in which end of the frontier they take."""
    start, is_goal, successors, _ = problem
    frontier: deque[Node] = deque([(start, 0, None, None)])
    if is_goal(start):
        return frontier[0]
    reached = {start}
    while frontier:
        node = take(frontier)
        for action, child, price in successors(node[0]):
            if child not in reached:
                reached.add(child)
                frontier.append((child, node[1] + price, action, node))
                if is_goal(child):
                    return frontier[-1]
    return None


def _deepen(problem: SearchProblem, depth_of: Callable[[float], float]) -> Node | None:
    """Search depth first within a bound on depth + heuristic, and raise the bound each round."""
    start, is_goal, successors, heuristic = problem
    # Without this, every path to a state is tried, and even a small room takes for ever.
    shallowest: dict[Any, tuple[float, float]] = {}  # state: its least depth, and in which round
    bound = heuristic(start)
    while bound < math.inf:
        next_bound = math.inf
        path: dict[Any, None] = {}
        stack: list[tuple[Node, float, int]] = [((start, 0, None, None), 0, 0)]
        while stack:
            node, depth, length = stack.pop()
            state = node[0]
            while len(path) > length:
                path.popitem()
            least, round_seen = shallowest.get(state, (math.inf, -1))
            repeat = depth * CHEAPER > least or (depth >= least * CHEAPER and round_seen == bound)
            if repeat or state in path:
                continue
            if (estimate := depth + heuristic(state)) * CHEAPER > bound:
                next_bound = min(next_bound, estimate)
                continue
            if is_goal(state):
                return node
            if len(shallowest) < REMEMBERED or state in shallowest:
                shallowest[state] = depth, bound
            path[state] = None
            for action, child, price in reversed(successors(state)):
                onward = child, node[1] + price, action, node
                stack.append((onward, depth + depth_of(price), length + 1))
        bound = next_bound
    return None
