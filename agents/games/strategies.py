"""Well-known strategies for the prisoner's dilemma, and a robot for a team of vacuums."""

from typing import Any, NamedTuple

from peaslab.agents.base import because
from peaslab.agents.classic.reflex import ModelBasedAgent, Rule, SimpleReflexAgent
from peaslab.environments.distributions import uniform
from peaslab.environments.games.dilemma import COOPERATE, DEFECT
from peaslab.environments.multi.messages import send
from peaslab.environments.multi.vacuums import VacuumTeam
from peaslab.environments.peas import PEAS


def always_cooperate() -> SimpleReflexAgent:
    """Cooperates whatever happens."""
    return SimpleReflexAgent([Rule("always", lambda last: True, COOPERATE)], name="cooperator")


def always_defect() -> SimpleReflexAgent:
    """Defects whatever happens."""
    return SimpleReflexAgent([Rule("always", lambda last: True, DEFECT)], name="defector")


def tit_for_tat() -> SimpleReflexAgent:
    """Cooperates at first, and then does what the other did last."""
    rules = [
        Rule("they defected, so do the same", lambda last: last.theirs == DEFECT, DEFECT),
        Rule("otherwise cooperate", lambda last: True, COOPERATE),
    ]
    return SimpleReflexAgent(rules, name="tit-for-tat")


def pavlov() -> SimpleReflexAgent:
    """Keeps a move that paid well and changes one that did not: cooperates if both did the same."""
    rules = [
        Rule("we did the same", lambda last: last.mine == last.theirs, COOPERATE),
        Rule("we differed", lambda last: True, DEFECT),
    ]
    return SimpleReflexAgent(rules, name="pavlov")


def grudger() -> ModelBasedAgent:
    """Cooperates until the other defects, and never again."""
    rules = [
        Rule("they once defected", lambda wronged: wronged, DEFECT),
        Rule("they have never defected", lambda wronged: True, COOPERATE),
    ]

    def update(wronged: bool, last_action: Any, last: Any) -> bool:
        return wronged or last.theirs == DEFECT

    return ModelBasedAgent(False, update, rules, name="grudger")


class SharedMap(NamedTuple):
    location: Any
    dirty: bool
    clean: Any  # the squares that this robot has seen clean, or has been told are
    blocked: bool = False


def team_vacuum(world: Any = None) -> ModelBasedAgent:
    """Tells its teammates of each square that it finds clean, and heads for the nearest other."""
    world = world or VacuumTeam()
    floor = world.floor

    def update(memory: SharedMap, last_action: Any, percept: Any) -> SharedMap:
        clean = memory.clean | {message.content for message in percept.messages}
        clean = clean - {percept.location} if percept.dirty else clean | {percept.location}
        if world.dirt_return and len(clean) == len(floor.squares):  # so start again
            clean = floor.set_of([percept.location])
        tried = getattr(last_action, "action", last_action) in floor.moves
        blocked = tried and percept.location == memory.location
        return SharedMap(percept.location, percept.dirty, clean, blocked)

    def program(memory: SharedMap) -> Any:
        here = memory.location
        if memory.dirty:
            return because(send("Suck", here), "this square is dirty")
        done = len(memory.clean) == len(floor.squares)
        way = None if done else floor.route(here, lambda square: square not in memory.clean)
        if not way:
            return because(send("NoOp", here), "every square within reach is known to be clean")
        if memory.blocked:
            return because(send(uniform(floor.exits(here)), here), "a teammate is in the way")
        return because(send(way[0], here), "nobody has found a square that way clean")

    peas = PEAS(actuators=["Suck", "NoOp"], sensors=["location", "dirty", "messages"])
    first = SharedMap(None, False, floor.set_of())
    return ModelBasedAgent(first, update, program, peas=peas, name="team")
