"""Checks that a world's rules are functions of their arguments, as its tables assume."""

import math
import pickle
import random
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from peaslab.common import brief
from peaslab.common.plain import hashable
from peaslab.environments.core.contract import sensor
from peaslab.environments.core.worlds import name_of
from peaslab.environments.derived.probing import SAMPLES, UnrepeatableError
from peaslab.probability.distributions import outcomes, some_outcomes
from peaslab.probability.streams import global_generators

EVERY, MOST = 32, 64  # the first states are all checked, and then one of each batch


class Audit:
    """Records what the rules answer, and later sees that they still give the same answers.

    `check` records every call that it makes. Exact methods only `note` a few of their states.
    """

    def __init__(self, world: Any) -> None:
        self.world, self.generators = world, GeneratorWatch(*vars(world).values())
        self.answers: list[tuple[str, tuple[Any, ...], Any]] = []
        self.noted: set[Any] = set()

    def record(self, method: str, arguments: tuple[Any, ...], answer: Any) -> None:
        self.answers.append((method, arguments, answer))

    def ask_again(self, most: int | None = None) -> None:
        """Answers that drift show that the world keeps a current state of its own."""
        for method, arguments, answer in self.answers[:most]:
            self.require_same(method, arguments, answer)

    def require_same(self, method: str, arguments: tuple[Any, ...], answer: Any) -> None:
        again = self._call(method, arguments)
        if again is answer or (type(again) is float and again == answer):
            return
        first, second = some_outcomes(answer, SAMPLES), some_outcomes(again, SAMPLES)
        is_nan = isinstance(answer, float) and math.isnan(answer)  # reported as a bad number
        if hashable(first) != hashable(second) and not is_nan:
            kind: Any = type(first[0][0])
            if kind.__eq__ is object.__eq__:
                fix = "its class has no ==, so make it a NamedTuple or a frozen dataclass"
            else:
                fix = (
                    f"the same call then gave {brief(again)}, so keep all that changes in the "
                    "state, and return chance(...) instead of drawing random numbers"
                )
            raise UnrepeatableError(complaint(self.world, method, arguments, answer, fix))

    def require_no_draws(self) -> None:
        if self.generators.drawn():
            raise UnrepeatableError(
                f"{name_of(self.world)} draws its own random numbers; return chance(...), "
                "uniform(...) or weighted(...) instead, and peaslab will draw the outcome."
            )

    def note(self, states: Sequence[Any]) -> None:
        """Record the moves from a few of these states."""
        room = max(1, EVERY - len(self.noted)) if len(self.noted) < MOST else 0
        for state in states[:room]:
            if state not in self.noted:
                self.noted.add(state)
                self._ask_about_moves(state)

    def finish(self, alone: bool) -> None:
        """`alone` says that only the world has run, so any draw since the start was its own."""
        if not alone:
            self.generators = GeneratorWatch(*vars(self.world).values())
        sense, arrivals = sensor(self.world), [(state, None) for state in self.noted]
        if self.world.percept_takes_action:
            steps = (arguments for method, arguments, _ in self.answers if method == "reward")
            arrivals = [(after, action) for _, action, after in steps]
        # A small world is asked several times over, so that a rare random result still shows.
        for _ in range(MOST // max(1, len(self.noted))):
            self.ask_again()
            for state, action in () if alone else arrivals:
                sense(state, action)
        self.require_same("start", (), self.world.start())
        self.require_no_draws()

    def _ask_about_moves(self, state: Any) -> None:
        for action in () if self._ask("terminal", state) else self._ask("legal", state):
            for after, _ in outcomes(self._ask("transition", state, action)):
                self._ask("reward", state, action, after)

    def _ask(self, method: str, *arguments: Any) -> Any:
        self.record(method, arguments, answer := self._call(method, arguments))
        return answer

    def _call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        answer = getattr(self.world, method)(*arguments)
        return tuple(answer) if method == "legal" and isinstance(answer, Iterator) else answer


def complaint(world: Any, method: str, arguments: tuple[Any, ...], answer: Any, fix: str) -> str:
    """The message for a call of a rule that gave a bad answer."""
    call = f"{name_of(world)}.{method}({', '.join(map(brief, arguments))})"
    return f"{call} gave {brief(answer)}; {fix}."


class GeneratorWatch:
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
