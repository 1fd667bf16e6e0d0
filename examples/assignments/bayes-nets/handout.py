"""Bayes nets. Check your work: peaslab grade assignment.py handout.py

A net is a dict from each variable to its parents and its table. Parents come before their children.
`table[the parents' states][state]` is a probability. A variable may have more than two states.

    net = {
        "Rain": ((), {(): {True: 0.2, False: 0.8}}),
        "Wet": (("Rain",), {(True,): {True: 0.9, False: 0.1}, (False,): {True: 0.3, False: 0.7}}),
    }

Both functions take `evidence` such as {"Wet": True}, which never includes `variable`. They return
a dict from each state of `variable` to its probability, given the evidence.
"""


def enumeration(net, variable, evidence):
    """Sum the joint probability over the states of all the other variables."""
    raise NotImplementedError


def elimination(net, variable, evidence):
    """Sum out one variable at a time, in the net's order. It must cope with a chain of 40."""
    raise NotImplementedError
