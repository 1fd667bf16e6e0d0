"""The parts of a frame that tell of one step: the world, the choice, and what came of it."""

from dataclasses import replace
from typing import Any

from peaslab.common.checks import is_formula
from peaslab.common.text import number
from peaslab.environments.adapters.pddl.task import FactSet
from peaslab.environments.core.pictures import Cells, Network, picture_of
from peaslab.probability.beliefs import Belief
from peaslab.probability.distributions import Distribution, is_listed
from peaslab.views.notes import Thought, text

Parts = dict[str, Any]

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def scene(world: Any, state: Any) -> Parts:
    picture = picture_of(world, state)
    return {"State": state} if picture is None else {"World": picture}


def earned(reward: Any, discount: Any, time: int) -> str:
    """A reward and, under a discount, what it adds to the score.

    >>> earned(10, 1, 2), earned(10, 0.9, 2)
    ('+10', '+10 × 0.9² = +8.1')
    """

    def signed(value: float) -> str:
        return "+" * (value > 0) + number(value)

    if discount == 1 or not reward:
        return signed(float(reward))
    weight = f"{float(discount):g}{str(time).translate(_RAISED)}"
    return f"{signed(float(reward))} × {weight} = {signed(float(reward * discount**time))}"


def odds(possible: Any, happened: Any) -> str:
    """How likely something was, given what a rule returned. It is "" if chance had no part.

    >>> from peaslab.probability import chance
    >>> odds(chance(0.9, "on", "off"), "off")
    '10% likely, against 90% for the likeliest'
    """
    if not isinstance(possible, Distribution):
        return ""
    if not is_listed(possible):
        return "drawn at random"
    if any(is_formula(p) for _, p in possible.outcomes if type(p) is not float):
        return ""
    p, most = (float(possible.probability(each)) for each in (happened, possible.likeliest()))
    if not 0 < p < 1 - 1e-9:
        return ""
    against = f", against {_percent(most)} for the likeliest" if most > p + 1e-9 else ""
    return f"{_percent(p)} likely{against}"


def _percent(p: float) -> str:
    return f"{100 * p:.3g}%" if p < 0.9995 else "more than 99.9%"


def outcome(world: Any, step: Any, possible: Any) -> Parts:
    """What the world says came of an action, and the chance of that among the `possible` states."""
    said = world.describe_step(step.state, step.action, step.next_state)
    chance = odds(possible, step.next_state)
    if chance and not said and picture_of(world, step.next_state) is None:
        said = f"on to {text(step.next_state, 80)}"
    words = said if not chance else f"{said + ', which' if said else 'what followed'} was {chance}"
    return {"Outcome": words} if words else {}


def thinking(step: Any, world: Any, noise: str = "") -> Parts:
    """Why the agent acted, what it sensed and what it believed. `noise` is the percept's odds."""
    parts: Parts = {"Why": Thought(step.reason, (step.action,))}
    if isinstance(step.state, FactSet) and step.percept is step.state:
        before, after = step.state, step.next_state
        return {"Adds": FactSet(after - before), "Deletes": FactSet(before - after)} | parts
    parts["Percept"] = step.percept
    if noise:
        parts["Noise"] = f"this percept was {noise}"
    return parts | believed(step.belief, world)


def believed(belief: Any, world: Any) -> Parts:
    parts: Parts = {}
    if isinstance(belief, Belief) and (drawn := world.belief_picture(belief)):
        parts = {"Belief": drawn, "Likeliest": Thought(belief)}
    elif belief is not None:
        belief = belief.picture() if callable(getattr(belief, "picture", None)) else belief
        parts["Belief"] = belief if isinstance(belief, Cells | Network) else Thought(belief)
    if isinstance(belief, Belief) and belief.note:
        parts["Lost"] = belief.note
    return parts


def ending(episode: Any) -> Parts:
    why = "The episode is over." if episode.terminated else "The run stopped here."
    return scene(episode.world, episode.last_state) | {"End": why}


def last_belief(step: Any, world: Any) -> Parts:
    """An agent does not act in the last state, so its map stays as it was a step before."""
    drawn = believed(step.belief, world).get("Belief")
    if not isinstance(drawn, Cells | Network):
        return {}
    return {"Belief": replace(drawn, caption="before the last action")}
