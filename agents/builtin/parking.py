"""A reflex and a model-based driver for the parking lot."""

from typing import Any, NamedTuple

from peaslab.agents.core.contract import because
from peaslab.agents.core.reflex import ModelBasedAgent, Rule, SimpleReflexAgent
from peaslab.environments.builtin.layouts import COMPASS, HEADINGS, Square
from peaslab.environments.core.peas import PEAS
from peaslab.probability.distributions import uniform

TRAIL = 400  # how many of its latest squares the model-based driver remembers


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
