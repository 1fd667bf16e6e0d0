"""Search and heuristics. Check your work: peaslab grade assignment.py handout.py

A search is given a problem, which has:
    problem.initial              the first state
    problem.is_goal(state)       whether a state is a goal
    problem.successors(state)    a list of (action, next state, cost); each call is one expansion
    problem.heuristic(state)     a consistent estimate of the cost from there to a goal
It returns the list of actions from the first state to a goal, or None if there is none.

States can go in sets and dicts, but you may not be able to compare them with <. You may use heapq.
"""


def breadth_first(problem):
    """A plan with the fewest actions. Expand no state twice."""
    raise NotImplementedError


def astar(problem):
    """A cheapest plan. Expand no state twice, and none whose f is above the plan's cost."""
    raise NotImplementedError


def puzzle_heuristic(tiles, columns):
    """A consistent estimate of the moves that a square sliding puzzle needs. Nearer is better.

    `tiles` has the tiles row by row, with 0 for the gap. The goal is (1, 2, 3, ..., 0).
    """
    return 0
