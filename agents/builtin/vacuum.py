"""Reflex and model-based agents for the vacuum world.

Rules speak of one world's percepts, so unlike the planners, these two types are written for each.
"""

from typing import Any, NamedTuple

from peaslab.agents.core.contract import because
from peaslab.agents.core.reflex import ModelBasedAgent, Rule, SimpleReflexAgent
from peaslab.environments.builtin.vacuum.floors import Floor
from peaslab.environments.core.peas import PEAS
from peaslab.probability.distributions import uniform


def reflex_vacuum(world: Any = None) -> SimpleReflexAgent:
    """Sucks up dirt, and otherwise goes to the other square, or on a larger floor at random.

    `world` is the vacuum world whose floor it will clean. Without one, it assumes the default
    floor.
    """
    floor: Floor = getattr(world, "floor", None) or Floor()
    rules = [Rule("dirty, so suck", lambda percept: percept.dirty, "Suck")]
    sensors = ["dirty"]
    if world is not None and "location" not in world.sensors:
        rules.append(Rule("clean, so wander", lambda percept: True, uniform(floor.moves)))
    else:
        sensors.append("location")

        def onward(percept: Any) -> Any:
            return uniform(floor.exits(floor.square(percept.location)).keys() or ["NoOp"])

        rules.append(Rule("clean, so move on", lambda percept: True, onward))
    return SimpleReflexAgent(rules, peas=PEAS(actuators=["Suck"], sensors=sensors), name="reflex")


class Survey(NamedTuple):
    location: Any
    dirty: bool
    clean: Any  # the squares known to be clean


def model_based_vacuum(world: Any = None) -> ModelBasedAgent:
    """Remembers which squares are clean, goes to the nearest other one, and stops when done.

    `world` is the vacuum world whose floor it will clean. Without one, it assumes the default
    floor.
    """
    floor: Floor = getattr(world, "floor", None) or Floor()
    patrols = world is not None and world.dirt_return != 0

    def update(memory: Survey, last_action: Any, percept: Any) -> Survey:
        here = {floor.square(percept.location)}
        clean = memory.clean - here if percept.dirty else memory.clean | here
        if patrols and len(clean) == len(floor.squares):  # dirt comes back, so start again
            clean = floor.set_of(here)
        return Survey(percept.location, percept.dirty, clean)

    def program(memory: Survey) -> Any:
        if memory.dirty:
            return because("Suck", "this square is dirty")
        if len(memory.clean) < len(floor.squares):
            way = floor.route(memory.location, lambda square: square not in memory.clean)
            if way:
                return because(way[0], "a square that way is not known to be clean")
        return because("NoOp", "every square within reach is known to be clean")

    peas = PEAS(actuators=["Suck", "NoOp"], sensors=["dirty", "location"])
    return ModelBasedAgent(
        Survey(None, False, floor.set_of()), update, program, peas=peas, name="model"
    )
