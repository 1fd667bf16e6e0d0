"""Deciding, part of the way through a job, whether to finish it in a compiled loop.

Both ways give the same numbers, so the choice can rest on the clock. A job starts in Python. Once
its pace is known, and if what is left would take longer than starting the compiler, tables are
built, under a budget that keeps a world too big for them from wasting much.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from peaslab.common import BudgetError
from peaslab.experiments.running.loop import MAX_STEPS
from peaslab.experiments.running.watchdog import allow
from peaslab.probability.streams import bits

COLD_START, WARM_START = 1.0, 0.004  # seconds to load numba and the loops, and once that is done
STEPS_A_ROW = 10  # a row of a table repays its making if it saves about this many steps
MAX_ROWS = 3_000_000
SET_UP = 60.0  # seconds for building tables and compiling, which are no sign of a hung agent
CALL = 0.05  # seconds for one call of a loop, since Ctrl-C is heard only between calls

Loop = TypeVar("Loop")


class Gearbox(Generic[Loop]):
    """`build(max_rows)` gives the loop, or raises if the job cannot be put in tables."""

    passed_up = 0.0  # seconds of jobs that were each too small, but add up to a big one

    def __init__(self, build: Callable[[int], Loop], compiled: bool | None) -> None:
        self.build = build
        self.loop = self._set_up(MAX_ROWS) if compiled else None
        self.decided = compiled is not None
        self.began = self.spent = 0.0

    def shift(self, done: int, left: int, steps: int) -> Loop | None:
        """The loop, if it is time for it, given the episodes done and left and the steps so far."""
        if self.decided or not done:
            return self.loop
        if done == 1:  # the first episode does not count, because a planner does its sums in it
            self.began = time.perf_counter()
            return None
        before, self.spent = self.spent, time.perf_counter() - self.began
        Gearbox.passed_up += self.spent - before
        loaded = f"{__package__}.loops" in sys.modules
        start_up = WARM_START if loaded else max(WARM_START, COLD_START - Gearbox.passed_up / 2)
        if self.spent > start_up / 20 and self.spent / (done - 1) * left > start_up:
            self.decided = True
            # Whatever stops the tables, Python carries on, and meets the fault if the run does.
            with suppress(Exception):
                self.loop = self._set_up(steps * left // done // STEPS_A_ROW + 1)
        return self.loop

    def _set_up(self, rows: int) -> Loop:
        allow(SET_UP)
        return self.build(min(MAX_ROWS, rows))


class Run(NamedTuple):
    """What a loop needs to know about its episodes."""

    key: Any
    first: int
    limit: int
    discount: float

    @staticmethod
    def of(world: Any, steps: int | None, seed: int, first: int) -> "Run":
        limit = MAX_STEPS if steps is None else min(int(steps), sys.maxsize)
        return Run(np.uint64(bits(0, int(seed))), first, limit, float(world.discount))


class Starts(NamedTuple):
    state: Any
    probability: Any
    before: Any  # the total probability of the starts before each, and then of all
    span: Any

    @staticmethod
    def of(states: Any, probabilities: Any) -> "Starts":
        chances = np.array(probabilities, dtype=float)
        before = np.concatenate([[0], chances.cumsum()])
        return Starts(
            np.array(states, dtype=np.uint32), chances, before, np.array([0, len(chances)])
        )


def unsigned(array: Any) -> Any:
    """Positions as unsigned numbers, so that a loop need not test them for Python's `a[-1]`."""
    return array.astype(np.uint32) if array.dtype.kind == "i" else array


def stretches(first: int, end: int, limit: int) -> Iterator[tuple[int, int]]:
    """Cut a range of episodes into stretches that grow until each takes about CALL seconds."""
    size = 1 + 1_000_000 // (limit + 1)
    while first < end:
        began, last = time.perf_counter(), min(end, first + size)
        yield first, last
        first = last
        if time.perf_counter() - began < CALL / 2:
            size *= 2


def require_ended(truncated: int, steps: int | None) -> None:
    if truncated and steps is None:
        raise BudgetError("The episode", MAX_STEPS, "steps", "steps")
