"""Percepts as rows of numbers, which is all that a network can read.

A percept is taken apart into named *readings*. A number is scaled to 0..1. Anything else, such as a
word or a member of a set, gets an input of its own, which is 1 when it is there.
"""

import enum
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple, Self, TypeVar

from peaslab.common import AgentError, InputError, brief
from peaslab.environments.core.peas import field_names
from peaslab.environments.derived.flattening import Path, flatten
from peaslab.environments.derived.walks import random_episode
from peaslab.probability.streams import AGENT, Stream, bits, episode_key

MAX_FEATURES = 5000
NAMED = 1000  # the most states that a percept which is just a number is taken to name
LEVELS = 32
SURVEY = 3000  # steps of wandering, to find what a world's percepts can hold
REMEMBERED = 20_000  # percepts whose rows are kept

_NUMBERS = float, int, Real  # the first two are far quicker to test for
Row = TypeVar("Row")
Extract = Callable[[Any], Any]


class Features:
    """`names`, with the `low` and `high` of each, and `extract(percept)` to apply first, if any.

    >>> features = Features.fit([(0, "dry"), (8, "moist")])
    >>> features.names, features((2, "dry"))
    (['[0]', '[1]=dry', '[1]=moist'], (0.25, 1.0, 0.0))
    """

    __shared__ = True

    def __init__(self, ranges: Mapping[str, Sequence[float]], extract: Extract | None = None):
        self.ranges = {name: (float(low), float(high)) for name, (low, high) in ranges.items()}
        self.names, self.extract = list(ranges), extract
        self._scales = {
            name: (i, low, high - low or 1.0)
            for i, (name, (low, high)) in enumerate(self.ranges.items())
        }
        self._rows: dict[Any, tuple[float, ...]] = {}

    @classmethod
    def fit(cls, percepts: Iterable[Any], extract: Extract | None = None, levels: int = 0) -> Self:
        """A whole number with at most `levels` values also gets an input for each, as a word does.

        That helps a network to treat one row of a grid quite unlike the next.
        """
        if extract is not None and not callable(extract):
            raise InputError(f"features must be a function of the percept, not {brief(extract)}.")
        ranges: dict[str, tuple[float, float]] = {}
        values: dict[str, set[float]] = defaultdict(set)
        for percept in _distinct(list(percepts)):
            for name, value in readings(extract(percept) if extract else percept):
                low, high = ranges.get(name, (math.inf, -math.inf))
                ranges[name] = (0, 1) if value is True else (min(low, value), max(high, value))
                if value is not True and len(values[name]) <= max(levels, NAMED):
                    values[name].add(value)
            if len(ranges) > MAX_FEATURES:
                raise AgentError(
                    f"These percepts would need over {MAX_FEATURES:,} inputs; "
                    "pass features=, a function that picks out what matters."
                )
        for name, met in values.items():
            most = NAMED if name == "percept" else levels  # a lone number often just names a state
            most = min(most, MAX_FEATURES // len(values))
            if 2 < len(met) <= most and all(x % 1 == 0 for x in met):
                if max(met) - min(met) < min(most, 5 * len(met)):  # the gaps may be met later
                    met = set(range(int(min(met)), int(max(met)) + 1))
                ranges |= {f"{name}={value:.0f}": (0, 1) for value in sorted(met)}
        return cls(ranges or {"nothing": (0, 1)}, extract)

    def __call__(self, percept: Any) -> tuple[float, ...]:
        return remembered(self._rows, percept, self._row)

    def _row(self, percept: Any) -> tuple[float, ...]:
        row, known, strange = [0.0] * len(self.names), False, False
        for name, value in readings(self.extract(percept) if self.extract else percept):
            if name in self._scales:
                i, low, span = self._scales[name]
                row[i], known = (value - low) / span, True
                if value % 1 == 0 and (level := self._scales.get(f"{name}={value:.0f}")):
                    row[level[0]] = 1.0
            elif value is not True:  # a word that was never met merely leaves its inputs at 0
                strange = True
        if strange and not known:
            raise AgentError(
                f"The network reads {brief(self.names, 60)}, and the percept {brief(percept, 60)} "
                "has none of them; train an agent in this world."
            )
        return tuple(row)

    def __reduce__(self) -> tuple[Any, ...]:
        return Features, (self.ranges, self.extract)


def remembered(rows: dict[Any, Row], percept: Any, make: Callable[[Any], Row]) -> Row:
    """`make(percept)`, kept in `rows`. Taking a percept apart costs more than learning from it."""
    try:
        return rows[percept]
    except KeyError:
        if len(rows) >= REMEMBERED:
            rows.clear()
        row = rows[percept] = make(percept)
        return row
    except TypeError:  # not hashable
        return make(percept)


def readings(percept: Any) -> Iterator[tuple[str, float]]:
    """(name, number) for each number in a percept, and (name, True) for each other thing in it."""
    for path, piece in flatten(percept, _as_read):
        name = _name(path)
        if isinstance(piece, str):
            yield f"{name}={piece}".removeprefix("="), True
        elif isinstance(piece, _NUMBERS):
            if not math.isfinite(piece):
                raise AgentError(
                    f"The percept's {name or 'value'} is {piece}; it must be a number."
                )
            yield name or "percept", float(piece)
        else:
            for member in sorted(map(str, piece)):
                yield f"{name} has {member}".strip(), True


def _as_read(value: Any) -> Any:
    """A part of a percept as a number, a word, a set, a sequence or a dict of named parts."""
    if isinstance(value, enum.Enum) or value is None:
        return f"{value}"
    if isinstance(value, _NUMBERS):
        return value
    if callable(getattr(value, "features", None)):  # its own parts would make poor inputs
        return _as_read(value.features())
    if isinstance(value, Mapping):
        return {str(key): part for key, part in value.items()}
    if fields := field_names(value):
        return {field: getattr(value, field) for field in fields}
    if isinstance(value, tuple | list | Set):
        return value
    if _is_picture(value):
        return list(value)
    return _as_read(value.tolist()) if hasattr(value, "tolist") else f"{value}"


@lru_cache(maxsize=MAX_FEATURES)
def _name(path: Path) -> str:
    """A path as Python would write it, such as `cars[0].row`."""
    name = ""
    for key in path:
        name += f"[{key}]" if isinstance(key, int) else f".{key}" if name else key
    return name


def _is_picture(value: Any) -> bool:
    """Whether a string is a row of glyphs, like "X.#", and so is read a character at a time."""
    return isinstance(value, str) and len(value) > 1 and value == value.upper()


class Wandering(NamedTuple):
    percepts: list[Any]
    largest_reward: float


def survey(world: Any, steps: int | None, seed: int) -> Wandering:
    """What an agent meets when it acts at random."""
    key, simulator = episode_key(seed, -SURVEY), world.simulator()
    rng, met, largest = Stream(key, AGENT), list[Any](), 0.0
    length = min(SURVEY // 10, SURVEY if steps is None else steps)

    def choose(legal: Sequence[Any]) -> Any:
        return legal[int(rng.random() * len(legal))]

    while len(met) < SURVEY:
        for percept, reward in random_episode(simulator, bits(key, len(met)), length, choose):
            met.append(percept)
            largest = max(largest, abs(reward))
    return Wandering(met, largest)


def _distinct(percepts: list[Any]) -> list[Any]:
    try:
        return list(dict.fromkeys(percepts))
    except TypeError:
        return percepts
