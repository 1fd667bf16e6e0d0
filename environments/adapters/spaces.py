"""A world's percepts as the observations of a Gymnasium space: a number each, or a vector."""

import json
import zlib
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from fractions import Fraction
from itertools import starmap
from typing import Any

import numpy as np
from gymnasium import spaces

from peaslab.common import BudgetError, InputError, NotExactError, WorldError, brief
from peaslab.common.plain import plain, to_plain
from peaslab.environments.core.contract import Environment, sensor
from peaslab.environments.core.worlds import name_of
from peaslab.environments.derived.flattening import Path, flatten
from peaslab.environments.derived.tables import tabulate
from peaslab.environments.derived.walks import random_play
from peaslab.probability.distributions import outcomes

MAX_LISTED = 20_000  # states that are listed to number the percepts, before a vector is used
SAMPLED_STEPS = 1000  # of random play, from which a vector's layout is taken
_HUGE = float(np.finfo(np.float32).max)


class PerceptNumbers:
    """Each percept as its position in the sorted list of all of them."""

    def __init__(self, percepts: Iterable[Any]) -> None:
        distinct = {plain(percept): percept for percept in percepts}
        try:
            keys = sorted(distinct, key=to_plain)
        except TypeError:  # such as numbers beside None
            keys = sorted(distinct, key=_text)
        self.percepts = [distinct[key] for key in keys]
        self.numbers = {key: number for number, key in enumerate(keys)}

    @property
    def space(self) -> Any:
        return spaces.Discrete(len(self.percepts))

    def encode(self, percept: Any) -> Any:
        try:
            return self.numbers[percept]
        except (KeyError, TypeError):
            if (key := plain(percept)) not in self.numbers:
                raise WorldError(
                    f"The percept {brief(percept)} cannot be reached from the world's own starts, "
                    'so it has no number; use observation="vector".'
                ) from None
            return self.numbers[key]


class Vectors:
    """Each percept as a vector: an entry for each number in it, and a flag for each symbol.

    The layout comes from a sample. The last entry is a hash of any parts that the sample never
    showed, and otherwise 0, so percepts that differ in those still have different vectors.
    """

    def __init__(self, sample: Iterable[Any]) -> None:
        names = dict.fromkeys(name for percept in sample for name, _ in _parts(percept))
        self.places = {name: place for place, name in enumerate(names)}

    @property
    def space(self) -> Any:
        return spaces.Box(-_HUGE, _HUGE, (len(self.places) + 1,), np.float32)

    def encode(self, percept: Any) -> Any:
        vector, strange = np.zeros(len(self.places) + 1, np.float32), []
        for name, value in _parts(percept):
            if name in self.places:
                vector[self.places[name]] = min(max(value, -_HUGE), _HUGE)
            else:
                strange.append((name, value))
        if strange:
            vector[-1] = (zlib.crc32(_text(strange).encode()) + 1) / 2**32
        return vector


def encoder_for(world: Any, observation: str = "auto") -> PerceptNumbers | Vectors:
    """Number the percepts if they can be listed, and otherwise make vectors of them."""
    if observation not in ("auto", "number", "vector"):
        raise InputError(
            f'observation must be "auto", "number" or "vector", not {brief(observation)}.'
        )
    if observation != "vector" and isinstance(world, Environment):
        with suppress(BudgetError, NotExactError):
            tables = tabulate(world, max_states=MAX_LISTED, max_transitions=20 * MAX_LISTED)
            percepts = starmap(sensor(world), tables.arrivals())
            return PerceptNumbers(seen for percept in percepts for seen, _ in outcomes(percept))
    if observation == "number":
        raise InputError(
            f'The percepts of {name_of(world)} cannot be listed; use observation="vector".'
        )
    return Vectors(percept for percept, _ in random_play(world, SAMPLED_STEPS))


def _parts(percept: Any) -> Iterator[tuple[Path, float]]:
    """Each number in a percept under its path, and 1 for each symbol under its path and itself."""
    for path, value in flatten(percept):
        if isinstance(value, int | float | Fraction) and -(2**24) <= value <= 2**24:
            yield path, float(value)
        elif isinstance(value, float) and value == value:
            yield path, value
        else:  # a whole number too big for float32 to hold exactly is a symbol too
            for symbol in sorted(map(_text, value)) if isinstance(value, Set) else [_text(value)]:
                yield (*path, "is", symbol), 1.0


def _text(value: Any) -> str:
    return json.dumps(to_plain(value))
