"""A robot for a team of vacuums."""

from typing import Any, NamedTuple

from peaslab.agents.core.contract import because
from peaslab.agents.core.reflex import ModelBasedAgent
from peaslab.environments.builtin.vacuum.team import VacuumTeam
from peaslab.environments.core.messages import send
from peaslab.environments.core.peas import PEAS
from peaslab.probability.distributions import uniform


class SharedMap(NamedTuple):
    location: Any
    dirty: bool
    clean: Any  # the squares that this robot has seen clean, or has been told are
    blocked: bool = False


def team_vacuum(world: Any = None) -> ModelBasedAgent:
    """Tells its teammates of each square that it finds clean, and heads for the nearest other.

    `world` is the `VacuumTeam` that it will work in. Without one, it assumes `VacuumTeam()`.
    """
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
