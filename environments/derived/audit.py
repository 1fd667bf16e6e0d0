"""Spot checks that a world's rules are functions of their arguments, as its tables assume."""

import pickle
import random
import sys
from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any

from peaslab.common import NotExactError, WorldError
from peaslab.environments.core.contract import Environment
from peaslab.environments.core.worlds import name_of
from peaslab.probability.distributions import outcomes
from peaslab.probability.streams import global_generators

EVERY, MOST = 32, 64  # the first states are all checked, and then one of each batch


class UnrepeatableError(NotExactError, WorldError):
    """A world breaks the contract by giving different answers to one question."""


class Audit:
    """Notes what the rules say about some states, and later sees that they still say it."""

    def __init__(self, world: Environment) -> None:
        self.world, self.luck = world, Luck(*vars(world).values())
        self.answers: dict[Any, Any] = {}

    def note(self, states: Sequence[Any]) -> None:
        if len(self.answers) < MOST:
            for state in states[: max(1, EVERY - len(self.answers))]:
                self.answers.setdefault(state, self._ask(state))

    def finish(self, alone: bool) -> None:
        """`alone` says that only the world has run, so any draw since the start was its own."""
        world, luck = self.world, self.luck if alone else Luck(*vars(self.world).values())
        same = world.start() == world.start() or hasattr(world.start(), "sampler")
        # A small world is asked several times over, so that rare luck still shows.
        for state, answer in islice(cycle(self.answers.items()), MOST):
            same = same and self._ask(state) == answer
            if not alone:
                world.percept(state)
        if not same or luck.drawn():
            raise UnrepeatableError(
                f"The rules of {name_of(world)} draw their own random numbers or keep state; "
                "return chance(...), uniform(...) or weighted(...), and change no attribute."
            )

    def _ask(self, state: Any) -> list[Any]:
        world = self.world
        return [
            (action, after, p, world.reward(state, action, after))
            for action in (() if world.terminal(state) else world.legal(state))
            for after, p in outcomes(world.transition(state, action))
        ]


class Luck:
    """Watches the global random generators, and any generators among the things given."""

    def __init__(self, *things: Any) -> None:
        kinds: tuple[type, ...] = (random.Random,)
        if library := sys.modules.get("numpy.random"):
            kinds += (library.Generator, library.RandomState)
        self.own = [
            t for t in things if isinstance(t, kinds) and type(t) is not random.SystemRandom
        ]
        self.readers = [read for read, _, _ in global_generators()]
        self.state = self._read()

    def drawn(self) -> bool:
        return self._read() != self.state

    def _read(self) -> bytes:
        return pickle.dumps([self.own, [read() for read in self.readers]])
