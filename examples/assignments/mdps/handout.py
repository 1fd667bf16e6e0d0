"""Markov decision processes. Check your work: peaslab grade assignment.py handout.py

`moves[state][action]` lists the outcomes, each as (probability, next state, reward). A terminal
state has no actions, and is worth 0. `discount` is below 1.

    moves = {
        "in": {"quit": [(1.0, "out", 10)], "stay": [(0.75, "in", 4), (0.25, "out", 4)]},
        "out": {},
    }
"""


def policy_evaluation(moves, discount, policy):
    """A dict with the value of each state, to within 0.001, if you always take `policy[state]`."""
    raise NotImplementedError


def value_iteration(moves, discount):
    """A dict with the best value of each state, to within 0.001."""
    raise NotImplementedError


def best_policy(moves, discount):
    """A dict with a best action for each state that is not terminal."""
    raise NotImplementedError
