"""Graph search with a queue, and with a heap; the Manhattan distance."""

import heapq
from collections import deque
from itertools import count


def breadth_first(problem):
    frontier, reached = deque([(problem.initial, [])]), {problem.initial}
    while frontier:
        state, plan = frontier.popleft()
        if problem.is_goal(state):
            return plan
        for action, child, _ in problem.successors(state):
            if child not in reached:
                reached.add(child)
                frontier.append((child, [*plan, action]))
    return None


def astar(problem):
    order = count()  # breaks ties, so that states are never compared
    frontier, expanded = [(0, next(order), 0, problem.initial, [])], set()
    while frontier:
        _, _, cost, state, plan = heapq.heappop(frontier)
        if problem.is_goal(state):
            return plan
        if state not in expanded:
            expanded.add(state)
            for action, child, price in problem.successors(state):
                f = cost + price + problem.heuristic(child)
                heapq.heappush(frontier, (f, next(order), cost + price, child, [*plan, action]))
    return None


def puzzle_heuristic(tiles, columns):
    total = 0
    for place, tile in enumerate(tiles):
        if tile != 0:
            (row, column), (y, x) = divmod(place, columns), divmod(tile - 1, columns)
            total += abs(row - y) + abs(column - x)
    return total
