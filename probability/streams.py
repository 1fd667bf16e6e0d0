"""Random numbers that are a function of a key and a position, so any one can be had at once.

A seed and an episode number give the episode's key, and that gives one key for each stream. The
world's draw at step t is `draw(bits(key, WORLD), t)` whatever happened before, so two agents under
one seed get the same draws. The generator is SplitMix64 (Steele, Lea and Flood, 2014). `bits` and
`draw` give the same numbers on Python ints, on NumPy uint64 arrays and, with uint64s, under numba.
"""

import itertools
import operator
import random
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from peaslab.common import InputError, brief

START = 0  # position 0 picks the first state
WORLD = 1  # position t picks the outcome of step t
SENSOR = 2  # position t picks the percept before step t
AGENT = 3  # the agent's own stream, read in order
GLOBAL = 4  # seeds the generators that an agent reaches without asking, such as `random`

_MASK = 2**64 - 1
_GOLDEN = 0x9E3779B97F4A7C15
_FEW, _FIRST_BLOCK, _BLOCK = 16, 128, 1024
_WORTH_AN_IMPORT = 100_000  # draws, which in plain Python take about as long as importing NumPy
_plain_draws = itertools.count()


def bits(key: Any, position: Any) -> Any:
    """64 random bits, which also serve as the key of another stream."""
    z = (position * _GOLDEN + key + _GOLDEN) & _MASK
    z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & _MASK
    return z ^ (z >> 31)


def draw(key: Any, position: Any) -> Any:
    """A number in [0, 1)."""
    return (bits(key, position) >> 11) * 2.0**-53


def episode_key(seed: int, episode: int = 0) -> int:
    try:
        key: int = bits(bits(0, operator.index(seed)), operator.index(episode))
    except TypeError:
        raise InputError(f"A seed must be a whole number, not {brief(seed)}.") from None
    return key


class Stream(random.Random):
    """A stream of random numbers, with the methods of `random.Random`, such as `choice`.

    `key` is its seed. Each `number` gives a separate stream from the same key.

    >>> stream = Stream(episode_key(seed=7), AGENT)
    >>> stream.random() == stream.at(0) and stream.random() == stream.at(1)
    True
    """

    __slots__ = ("_drawn", "key", "position")  # read at every step, and quicker than a dict

    def __init__(self, key: int = 0, number: int = 0) -> None:
        self.key: int = bits(key, number)
        self.position = 0
        self.gauss_next = None
        self._drawn: tuple[int, int, list[float]] = 0, 0, []  # from where, to where, the numbers

    def at(self, position: int) -> float:
        """The number at a position, without moving the stream."""
        first, end, ahead = self._drawn
        if first <= position < end:
            return ahead[position - first]
        if position < _FEW or not _is_numpy_worthwhile():
            return draw(self.key, position)  # type: ignore[no-any-return]
        # An episode that has come this far is a long one, and NumPy draws ten times faster.
        size = _FIRST_BLOCK if position < _FIRST_BLOCK else _BLOCK
        self._drawn = position, position + size, self._block(position, size).tolist()
        return self.at(position)

    def random(self) -> float:
        position = self.position
        self.position = position + 1
        return self.at(position)

    def many(self, count: int) -> Any:
        """The next `count` numbers, as a NumPy array."""
        self.position += count
        return self._block(self.position - count, count)

    def getrandbits(self, count: int) -> int:
        if 0 < count <= 32:  # as for choice, randrange and shuffle
            return int(self.random() * (1 << count))
        value = 0
        for _ in range(0, count, 32):
            value = value << 32 | int(self.random() * 2**32)
        return value >> (-count % 32)

    def seed(self, a: Any = 0, version: int = 2) -> None:
        Stream.__init__(self, episode_key(a))

    def getstate(self) -> tuple[Any, ...]:
        return self.key, self.position, self.gauss_next

    def setstate(self, state: tuple[Any, ...]) -> None:
        self.key, self.position, self.gauss_next = state
        self._drawn = 0, 0, []

    def _block(self, first: int, count: int) -> Any:
        import numpy as np

        return draw(self.key, np.arange(first, first + count, dtype=np.uint64))


def _is_numpy_worthwhile() -> bool:
    return "numpy" in sys.modules or next(_plain_draws) > _WORTH_AN_IMPORT


class _Seeds:
    """Seeds for generators that users' code makes. Each function that asks has its own series."""

    def __init__(self) -> None:
        self.restart(0)

    def restart(self, key: int) -> None:
        self.state: tuple[int, dict[str, int]] = key, {}

    def next(self, function: str) -> int:
        key, given = self.state
        self.state = key, given | {function: (count := given.get(function, 0) + 1)}
        return int(bits(bits(key, zlib.crc32(function.encode())), count))


SEEDS = _Seeds()


def global_generators() -> list[tuple[Callable[..., Any], ...]]:
    """How to read, restore and seed `SEEDS`, `random`, and those of NumPy and PyTorch if in use."""
    generators: list[tuple[Callable[..., Any], ...]] = [
        (partial(getattr, SEEDS, "state"), partial(setattr, SEEDS, "state"), SEEDS.restart),
        (random.getstate, random.setstate, random.seed),
    ]
    if "numpy" in sys.modules:
        from numpy import random as legacy

        def restore(state: Any) -> None:  # NumPy reads a list three times faster than an array
            is_usual = isinstance(state, tuple)
            legacy.set_state((state[0], state[1].tolist(), *state[2:]) if is_usual else state)

        generators.append((legacy.get_state, restore, legacy.seed))
    if torch := getattr(sys.modules.get("torch"), "default_generator", None):

        def write(state: bytes) -> None:
            torch.set_state(sys.modules["torch"].ByteTensor(list(state)))

        generators.append((lambda: torch.get_state().numpy().tobytes(), write, torch.manual_seed))
    return generators


@contextmanager
def generators_kept() -> Iterator[None]:
    """On leaving, put the global generators back as they are now."""
    states = [(restore, read()) for read, restore, _ in global_generators()]
    try:
        yield
    finally:
        for restore, state in states:
            restore(state)
