"""Reflex and model-based agents for the vacuum world and the parking lot.

Rules speak of one world's percepts, so unlike the planners, these two types are written for each.
"""

from typing import Any, NamedTuple

from peaslab.agents.base import because
from peaslab.agents.classic.reflex import ModelBasedAgent, Rule, SimpleReflexAgent
from peaslab.environments.classic.floors import Floor
from peaslab.environments.classic.layouts import COMPASS, HEADINGS, Square
from peaslab.environments.distributions import uniform
from peaslab.environments.peas import PEAS

TRAIL = 400  # how many of its latest squares the model-based driver remembers


def reflex_vacuum(world: Any = None) -> SimpleReflexAgent:
    """Sucks up dirt, and otherwise goes to the other square, or on a larger floor at random."""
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
    """Remembers which squares are clean, goes to the nearest other one, and stops when done."""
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


def reflex_driver() -> SimpleReflexAgent:
    """Heads for the owner if the way is clear, and otherwise takes any clear way."""

    def nearer(percept: Any) -> list[str]:
        return [way for way in _ways(percept, "empty") if way in percept.bearing]

    def least_harm(percept: Any) -> list[str]:
        return _ways(percept, "car") or _ways(percept, "pedestrian")

    def rule(name: str, ways: Any) -> Rule:
        return Rule(name, ways, lambda percept: uniform(ways(percept)))

    rules = [
        rule("the owner is next to me", lambda percept: _ways(percept, "owner")),
        rule("a clear square leads nearer", nearer),
        rule("blocked, so take any clear square", lambda percept: _ways(percept, "empty")),
        rule("boxed in, so do the least harm", least_harm),
    ]
    return SimpleReflexAgent(rules, peas=_DRIVING, name="reflex")


class Journey(NamedTuple):
    trail: tuple[Square, ...]
    percept: Any


def model_based_driver() -> ModelBasedAgent:
    """Remembers where it has been, and prefers new ground, so that a dead end cannot hold it."""
    # A square's price is counted in visits: it tries a car only after circling three times.
    prices = {"owner": -TRAIL, "empty": 0, "car": 3, "pedestrian": 30, "edge": 2 * TRAIL}

    def update(memory: Journey, last_action: Any, percept: Any) -> Journey:
        # Without a position sensor it counts its own moves from the start.
        reckoned = _beyond(memory.trail[-1], last_action) if memory.trail else (0, 0)
        return Journey((*memory.trail[-TRAIL:], getattr(percept, "position", reckoned)), percept)

    def program(memory: Journey) -> Any:
        trail, percept = memory
        visits = {way: trail.count(_beyond(trail[-1], way)) for way in HEADINGS}
        kinds = percept.around._asdict()
        way = min(HEADINGS, key=lambda w: (visits[w] + prices[kinds[w]], w not in percept.bearing))
        history = f"visited {visits[way]}×" if visits[way] else "not yet visited"
        nearer = ", and nearer the owner" if way in percept.bearing else ""
        return because(way, f"that way: {kinds[way]}, {history}{nearer}")

    return ModelBasedAgent(Journey((), None), update, program, peas=_DRIVING, name="model")


_DRIVING = PEAS(actuators=HEADINGS, sensors=["around", "bearing"])


def _ways(percept: Any, kind: str) -> list[str]:
    return [way for way, seen in zip(HEADINGS, percept.around, strict=True) if seen == kind]


def _beyond(square: Square, heading: str) -> Square:
    down, right = COMPASS[heading]
    return square[0] + down, square[1] + right
