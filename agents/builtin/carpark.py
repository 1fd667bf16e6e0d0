"""Reflex and model-based drivers for the car park. The planners need no code of their own."""

from typing import Any, NamedTuple

from peaslab.agents.core.reflex import ModelBasedAgent, Rule, SimpleReflexAgent
from peaslab.environments.core.peas import PEAS
from peaslab.probability.distributions import uniform

_NEEDS = PEAS(actuators=["park"], sensors=["at", "vacant", "exits", "arrow"])


def reflex_parker() -> SimpleReflexAgent:
    """Takes the first free bay that it passes, and turns at random."""
    rules = [
        Rule("a bay is free, so park", lambda percept: percept.vacant, "park"),
        Rule("take any turn", lambda percept: True, lambda percept: uniform(percept.exits)),
    ]
    return SimpleReflexAgent(rules, peas=_NEEDS, name="reflex")


def guided_parker() -> SimpleReflexAgent:
    """Takes the first free bay that it passes, and follows the arrows."""
    rules = [
        Rule("a bay is free, so park", lambda percept: percept.vacant, "park"),
        Rule("follow the arrow", lambda p: p.arrow is not None, lambda p: p.arrow),
        Rule("no arrow, so any turn", lambda percept: True, lambda percept: uniform(percept.exits)),
    ]
    return SimpleReflexAgent(rules, peas=_NEEDS, name="guided")


class Tour(NamedTuple):
    percept: Any
    passed: tuple[tuple[Any, Any], ...]  # each junction and its exits, the longest ago first


def model_based_parker() -> ModelBasedAgent:
    """Maps the lanes as it goes, and heads for somewhere new, or else the longest unvisited."""

    def update(tour: Tour, last_action: Any, percept: Any) -> Tour:
        others = [place for place in tour.passed if place[0] != percept.at]
        return Tour(percept, (*others, (percept.at, percept.exits)))

    def untried(tour: Tour) -> list[Any]:
        known = dict(tour.passed)
        return [way for way in tour.percept.exits if way not in known]

    def onward(tour: Tour) -> Any:
        known, first_turn = dict(tour.passed), {way: way for way in tour.percept.exits}
        nearest_first = list(first_turn)
        for place in nearest_first:  # a breadth-first search of the map
            if place not in known:
                return first_turn[place]
            for beyond in known[place]:
                if beyond not in first_turn:
                    first_turn[beyond] = first_turn[place]
                    nearest_first.append(beyond)
        return next(first_turn[place] for place in known if place in first_turn)

    rules = [
        Rule("a bay is free, so park", lambda tour: tour.percept.vacant, "park"),
        Rule("only one way", lambda t: len(t.percept.exits) == 1, lambda t: t.percept.exits[0]),
        Rule("try a new way", untried, lambda tour: uniform(untried(tour))),
        Rule("head for a new way, or the one tried longest ago", lambda tour: True, onward),
    ]
    return ModelBasedAgent(Tour(None, ()), update, rules, peas=_NEEDS, name="model")
