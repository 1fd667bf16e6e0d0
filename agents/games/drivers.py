"""Reflex and model-based drivers for the car park. The planners need no code of their own."""

from typing import Any, NamedTuple

from peaslab.agents.classic.reflex import ModelBasedAgent, Rule, SimpleReflexAgent
from peaslab.environments.distributions import uniform
from peaslab.environments.peas import PEAS

_NEEDS = PEAS(actuators=["park"], sensors=["at", "vacant", "exits", "arrow"])


def reflex_parker() -> SimpleReflexAgent:
    """Takes the first free bay that it passes, and turns at random."""
    rules = [
        Rule("a bay is free, so park", lambda sight: sight.vacant, "park"),
        Rule("take any turn", lambda sight: True, lambda sight: uniform(sight.exits)),
    ]
    return SimpleReflexAgent(rules, peas=_NEEDS, name="reflex")


def guided_parker() -> SimpleReflexAgent:
    """Takes the first free bay that it passes, and follows the arrows."""
    rules = [
        Rule("a bay is free, so park", lambda sight: sight.vacant, "park"),
        Rule("follow the arrow", lambda sight: sight.arrow is not None, lambda sight: sight.arrow),
        Rule("no arrow, so any turn", lambda sight: True, lambda sight: uniform(sight.exits)),
    ]
    return SimpleReflexAgent(rules, peas=_NEEDS, name="guided")


class Tour(NamedTuple):
    sight: Any
    passed: tuple[Any, ...]  # the junctions, the one passed longest ago first


def model_based_parker() -> ModelBasedAgent:
    """Remembers where it has looked, and turns to where it has not been for longest."""

    def update(tour: Tour, last_action: Any, sight: Any) -> Tour:
        return Tour(sight, (*(place for place in tour.passed if place != sight.at), sight.at))

    def untried(tour: Tour) -> list[Any]:
        return [way for way in tour.sight.exits if way not in tour.passed]

    def stalest(tour: Tour) -> Any:
        return min(tour.sight.exits, key=tour.passed.index)

    rules = [
        Rule("a bay is free, so park", lambda tour: tour.sight.vacant, "park"),
        Rule("try a new way", untried, lambda tour: uniform(untried(tour))),
        Rule("all tried, so the one tried longest ago", lambda tour: True, stalest),
    ]
    return ModelBasedAgent(Tour(None, ()), update, rules, peas=_NEEDS, name="model")
