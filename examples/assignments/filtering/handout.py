"""Filtering. Check your work: peaslab grade assignment.py handout.py

A hidden Markov model has three tables of probabilities, none of which is 0:
    start[state]              of the state at the time of the first percept
    moves[state][next]        of the next state
    sensor[state][percept]    of the percept in a state
`percepts` is a list of one or more. It may be so long that a product of its chances rounds to 0.
"""


def belief(start, moves, sensor, percepts):
    """A dict with the probability of each state at the time of the last percept."""
    raise NotImplementedError


def viterbi(start, moves, sensor, percepts):
    """The likeliest list of states, with one for each percept."""
    raise NotImplementedError
