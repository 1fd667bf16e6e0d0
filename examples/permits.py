"""A driver who deduces where it may park from the rules on the sign at the gate.

Run this file, or: peaslab run examples/permits.py:Garage --agent examples/permits.py:driver
"""

from itertools import combinations
from typing import NamedTuple

from peaslab.agents import KnowledgeBasedAgent
from peaslab.environments import Cells, Environment, uniform
from peaslab.experiments import compare, simulate

RULES = r"""
action(park) :- bay(Bay), \+ taken, may_park(Bay).
action(drive).

may_park(Bay) :- \+ restricted(Bay).
may_park(Bay) :- reserved(Bay, Group), member_of(Group).
restricted(Bay) :- reserved(Bay, _).

reserved(Bay, staff) :- prime(Bay).
reserved(Bay, disabled) :- member(Bay, [1, 4]).

member_of(Group) :- permit(Group).
member_of(staff) :- permit(manager).
"""

driver = KnowledgeBasedAgent(RULES, name="driver")


class Visit(NamedTuple):
    permit: str
    taken: tuple[int, ...]
    bay: int = 1
    parked: bool = False


class BayPercept(NamedTuple):
    permit: str
    bay: int
    taken: bool


class Garage(Environment):
    """A one-way aisle past bays 1 to 9, two of them taken. Park where it is allowed."""

    actions = ("drive", "park")
    performance = "+20 for parking, -50 instead for a fine, and -1 for each bay passed"
    allowed = {  # the warden's list, which the driver never sees
        "visitor": {6, 8, 9},
        "disabled": {1, 4, 6, 8, 9},
        "staff": {2, 3, 5, 6, 7, 8, 9},
        "manager": {2, 3, 5, 6, 7, 8, 9},
    }

    def start(self):
        pairs = list(combinations(range(1, 10), 2))
        return uniform(Visit(permit, taken) for permit in self.allowed for taken in pairs)

    def percept(self, state):
        return BayPercept(state.permit, state.bay, state.bay in state.taken)

    def legal(self, state):
        return ("drive",) if state.bay in state.taken else self.actions

    def transition(self, state, action):
        return (
            state._replace(parked=True) if action == "park" else state._replace(bay=state.bay + 1)
        )

    def reward(self, state, action, next_state):
        if action == "drive":
            return -1
        return 20 if state.bay in self.allowed[state.permit] else -50

    def terminal(self, state):
        return state.parked or state.bay > 9

    def picture(self, state):
        bays = ["#" if bay in state.taken else str(bay) for bay in range(1, 10)] + [" "]
        aisle = ["."] * 10
        (bays if state.parked else aisle)[state.bay - 1] = "*"
        return Cells([bays, aisle], {"*": "agent", "#": "car", ".": "empty"}, state.permit)


def first_free_bay(percept):
    return "drive" if percept.taken else "park"


if __name__ == "__main__":
    for permit in ("visitor", "manager"):
        episode = simulate(Garage(), driver, start=Visit(permit, taken=(2, 6)))
        print(episode.world.picture(episode.last_state), episode.steps[-1].reason, "", sep="\n")
    print(compare(Garage(), {"driver": driver, "first free bay": first_free_bay}, episodes=200))
