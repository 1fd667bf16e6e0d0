"""The textbook's search algorithms. Each returns the node at a goal, or None if there is none.

A node is a tuple (state, cost so far, action that led here, parent node). Depth-limited and beam
search can miss a plan, so where they may have, they raise `BudgetError`.
"""

import heapq
import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from peaslab.common import BudgetError

Node = tuple[Any, float, Any, Any]
Successors = Callable[[Any], Sequence[tuple[Any, Any, float]]]
Depths = dict[Any, tuple[float, float]]  # state: its least depth, and the bound of that round

REMEMBERED = 100_000  # states that the iterative searches keep, so that their memory is bounded
# Sums of the same costs in another order differ in the last bit, which is not a cheaper path.
CHEAPER = 1 - 1e-12


class SearchProblem(NamedTuple):
    """All that a search may know. `successors(state)` gives (action, next state, cost) triples.

    `initial` is the state to start from. `is_goal(state)` says whether a state is a goal, and
    `heuristic(state)` estimates the cost of reaching a goal from it.
    """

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


def weighted_astar(problem: SearchProblem, weight: float = 2) -> Node | None:
    """Costs at most `weight` times the lowest cost, if the heuristic never overestimates."""
    return astar(problem._replace(heuristic=lambda state: weight * problem.heuristic(state)))


def depth_limited(problem: SearchProblem, limit: int = 50) -> Node | None:
    """Finds a plan of at most `limit` steps, if there is one."""
    # Any state but a goal needs a step more, so those at the limit are not expanded.
    one_more = problem._replace(heuristic=lambda state: 0 if problem.is_goal(state) else 1)
    node, beyond = _within(limit, one_more, lambda cost: 1, Depths())
    if node is None and beyond < math.inf:
        raise BudgetError("The search", limit, "steps", f"the limit in 'depth-limited:{limit}'")
    return node


def iterative_deepening(problem: SearchProblem) -> Node | None:
    """Finds the fewest steps, in bounded memory."""
    return _deepen(problem._replace(heuristic=lambda state: 0), lambda cost: 1)


def ida_star(problem: SearchProblem) -> Node | None:
    """Finds the lowest cost in bounded memory, if the heuristic never overestimates."""
    return _deepen(problem, lambda cost: cost)


def recursive_best_first(problem: SearchProblem) -> Node | None:
    """Finds the lowest cost in bounded memory, if the heuristic never overestimates.

    It goes down the best child until another branch looks better. Then it forgets the subtree, and
    keeps only the best f in it. The calls are on a list, since Python's own stack is shallow.
    """
    start, is_goal, successors, heuristic = problem
    # For each state on the path: the f at which to give up, and an [f, node] for each child.
    calls: list[tuple[float, list[list[Any]]]] = []
    calls.append((math.inf, [[heuristic(start), (start, 0, None, None)]]))
    path: dict[Any, list[Any]] = {}
    best_way: dict[Any, tuple[float, Any]] = {}  # state: its least cost, and the parent on that way
    while True:
        limit, children = calls[-1]
        children.sort(key=lambda child: child[0])
        best: list[Any] = children[0] if children else [math.inf, None]
        f, node = best
        if f == math.inf or f * CHEAPER > limit:
            if not path:
                return None
            calls.pop()
            path.popitem()[1][0] = f  # back the value up to the parent
            continue
        state, cost, _, _ = node
        if is_goal(state):
            return node  # type: ignore[no-any-return]
        path[state], below = best, []
        for action, child, price in successors(state):
            total = cost + price
            least, parent = best_way.get(child, (math.inf, None))
            again = parent == state and total * CHEAPER <= least
            if child not in path and (total < least * CHEAPER or again):
                if len(best_way) < REMEMBERED or child in best_way:
                    best_way[child] = total, state
                below.append([max(total + heuristic(child), f), (child, total, action, node)])
        alternative = children[1][0] if len(children) > 1 else math.inf
        calls.append((min(limit, alternative), below))


def beam(problem: SearchProblem, width: int = 100) -> Node | None:
    """Breadth-first search that keeps only the `width` nodes of lowest f at each depth."""
    start, is_goal, successors, heuristic = problem
    layer: list[Node] = [(start, 0, None, None)]
    kept, dropped = {start}, False
    while layer:
        if goal := next((node for node in layer if is_goal(node[0])), None):
            return goal
        children: dict[Any, Node] = {}
        for node in layer:
            for action, child, price in successors(node[0]):
                total = node[1] + price
                if child not in kept and (child not in children or total < children[child][1]):
                    children[child] = child, total, action, node
        layer = heapq.nsmallest(width, children.values(), key=lambda n: n[1] + heuristic(n[0]))
        kept.update(node[0] for node in layer)
        dropped = dropped or len(children) > width
    if dropped:
        raise BudgetError("The search", width, "nodes a step", f"the width in 'beam:{width}'")
    return None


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
    """Search within a bound, and raise the bound each round."""
    node, bound, shallowest = None, problem.heuristic(problem.initial), Depths()
    while node is None and bound < math.inf:
        node, bound = _within(bound, problem, depth_of, shallowest)
    return node


def _within(
    bound: float, problem: SearchProblem, depth_of: Callable[[float], float], shallowest: Depths
) -> tuple[Node | None, float]:
    """Search depth first, within a bound on depth + heuristic. Also gives the least sum beyond it.

    Without `shallowest`, every path to a state is tried, and even a small room takes for ever.
    """
    start, is_goal, successors, heuristic = problem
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
            return node, next_bound
        if len(shallowest) < REMEMBERED or state in shallowest:
            shallowest[state] = depth, bound
        path[state] = None
        for action, child, price in reversed(successors(state)):
            onward = child, node[1] + price, action, node
            stack.append((onward, depth + depth_of(price), length + 1))
    return None, next_bound
