"""A vacuum agent whose condition-action rules, and whose memory, are logic rules."""

from functools import partial
from typing import Any

from peaslab.agents.knowledge.agent import KnowledgeBasedAgent, percept_facts
from peaslab.environments.builtin.vacuum.floors import Floor
from peaslab.environments.core.peas import PEAS
from peaslab.logic.terms.terms import Term

RULES = r"""
:- dynamic door/2, visited/1, pending/1, came_from/2, dirt_returns/0.

action('Suck') :- dirty.
action(Move) :- door(Move, There), \+ visited(There).
action(Move) :- location(Here), came_from(Here, There), door(Move, There), unfinished(Here).
action('NoOp') :- \+ dirty.

% A square is pending once a door to it has been seen, until it is visited.
unfinished(Here) :- pending(Square), Square \= Here.

remember(visited(Here)) :- location(Here).
remember(pending(There)) :- door(_, There), \+ visited(There).
remember(came_from(There, Here)) :-
    did(Move), door(Move, There), \+ visited(There), location(Here).
forget(pending(Here)) :- location(Here).
forget(_) :- dirt_returns, did('NoOp').
"""


def logic_vacuum(world: Any = None) -> KnowledgeBasedAgent:
    """Deduces each move from rules: it sucks, explores depth first, and stops when all is clean.

    `world` is the vacuum world whose floor it will clean. Without one, it assumes the default
    floor.
    """
    floor: Floor = getattr(world, "floor", None) or Floor()
    rules = RULES + ("dirt_returns." if getattr(world, "dirt_return", 0) != 0 else "")
    peas = PEAS(actuators=["Suck", "NoOp"], sensors=["dirty", "location"])
    return KnowledgeBasedAgent(rules, partial(_sense, floor), peas=peas, name="logic")


def _sense(floor: Floor, percept: Any) -> list[Term]:
    here = floor.square(percept.location)
    doors = [Term("door", door) for door in floor.exits(here).items() if door[1] != here]
    return percept_facts(percept) + doors
