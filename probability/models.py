"""Reading the transition and sensor models that users give to the filters."""

from collections.abc import Callable, Mapping
from functools import cache
from math import fsum, isfinite
from numbers import Real
from typing import Any

from peaslab.common import InputError, brief, suggest
from peaslab.probability.distributions import Distribution

Model = Mapping[Any, Any] | Callable[[Any], Any]

SLACK = 1e-4  # a row that is this near to a sum of 1 was rounded when it was typed


def as_chance(given: Any, name: str) -> Distribution:
    """A dict of probabilities, a `Distribution` or one certain value, as a `Distribution`."""
    if isinstance(given, Distribution):
        return given
    if given is None:
        raise InputError(f"{name} is None instead of a dict of probabilities; is a return missing?")
    if not isinstance(given, Mapping):
        if isinstance(given, list | set) or getattr(given, "shape", None):
            raise InputError(f"{name} is {brief(given)}; give a dict of probabilities.")
        return Distribution(((given, 1.0),))
    for value, p in given.items():
        if not (isinstance(p, Real) and isfinite(p) and float(p) >= 0):
            raise InputError(
                f"{name} gives {brief(value)} the probability {brief(p)}; "
                "it must be a number from 0 to 1."
            )
    if abs((total := fsum(given.values())) - 1) > SLACK:
        raise InputError(f"The probabilities of {name} sum to {total:.10g}, not 1.")
    return Distribution(tuple((value, p / total) for value, p in given.items() if p))


def rule_of(model: Model, name: str) -> Callable[[Any], Distribution]:
    """A model as a function from a state to a checked `Distribution`."""
    if callable(model):
        return lambda state: as_chance(model(state), f"{name}({brief(state)})")
    if not isinstance(model, Mapping):
        raise InputError(f"{name} must be a dict or a function of the state, not {brief(model)}.")

    @cache
    def row(state: Any) -> Distribution:
        if state not in model:
            raise InputError(f"{name} has no row for {brief(state)}{suggest(state, model)}.")
        return as_chance(model[state], f"{name}[{brief(state)}]")

    return row
