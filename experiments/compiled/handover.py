"""Handing the rest of a job's episodes over to a compiled loop.

Both ways give the same numbers. A job starts in Python. Once the length of its episodes is known,
and if the steps that are left repay starting the compiler, tables are built, under a budget that
keeps a world too big for them from wasting much.
"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from peaslab.common import BudgetError, NotExactError
from peaslab.common.compiling import Kernel
from peaslab.environments.core.contract import Environment
from peaslab.environments.core.worlds import name_of
from peaslab.experiments.running.episodes import MAX_STEPS
from peaslab.experiments.running.watchdog import allow
from peaslab.probability.streams import bits

STEP, EPISODE = 25, 150  # the work of a step in Python, and of starting an episode
LEAST_WORK = 1000 * STEP  # less does not repay even the smallest tables
STEPS_A_ROW = 10  # a row of a table repays its making if it saves about this many steps
MAX_ROWS = 3_000_000
SET_UP = 60.0  # seconds for building tables and compiling, which are no sign of a hung agent
CALL = 0.05  # seconds for one call of a loop, since Ctrl-C is heard only between calls

Job = TypeVar("Job")


class Handover(Generic[Job]):
    """`build(max_rows)` gives the job in the form that `kernel` runs.

    It raises `NotExactError` or `BudgetError` if the job cannot be put in tables. Python then
    carries on, unless `compiled` is true. Any other error is a fault, and is not hidden.
    """

    def __init__(self, kernel: Kernel, build: Callable[[int], Job], compiled: bool | None) -> None:
        self.kernel, self.build, self.spent = kernel, build, 0
        self.job = self._set_up(MAX_ROWS) if compiled else None
        self.decided = compiled is not None

    def ready(self, done: int, left: int, steps: int) -> Job | None:
        """The job, if it is time for it, given the episodes done and left and the steps so far."""
        if self.decided or not done:
            return self.job
        before, self.spent = self.spent, steps * STEP + done * EPISODE
        self.kernel.spend(self.spent - before)
        cost = max(LEAST_WORK, self.kernel.start_up())
        if self.spent > cost / 20 and self.spent / done * left > cost:
            self.decided = True
            with suppress(NotExactError, BudgetError):
                self.job = self._set_up(steps * left // done // STEPS_A_ROW + 1)
        return self.job

    def _set_up(self, rows: int) -> Job:
        allow(SET_UP)
        job = self.build(min(MAX_ROWS, rows))
        require_numba(self.kernel)
        return job


def require_numba(kernel: Kernel) -> None:
    if not kernel.compiled:
        raise NotExactError(
            "numba is missing, or has no folder to keep compiled code in; install it, set "
            "NUMBA_CACHE_DIR to a folder that can be written, or leave out compiled."
        )


def require_tables(world: Any) -> None:
    if not isinstance(world, Environment):
        raise NotExactError(
            f"{name_of(world)} is not written as rules for one agent, so it cannot run from "
            "tables; leave out compiled."
        )


class Stretch(NamedTuple):
    """What a loop needs to know about its episodes."""

    key: Any
    first: int
    limit: int
    discount: float

    @staticmethod
    def of(world: Any, steps: int | None, seed: int, first: int) -> "Stretch":
        limit = MAX_STEPS if steps is None else min(int(steps), sys.maxsize)
        return Stretch(np.uint64(bits(0, int(seed))), first, limit, float(world.discount))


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


def stretches(
    first: int, end: int, limit: int, most: int = sys.maxsize
) -> Iterator[tuple[int, int]]:
    """Cut a range of episodes into stretches that grow until each takes about CALL seconds."""
    size = 1 + 1_000_000 // (limit + 1)
    while first < end:
        began, last = time.perf_counter(), min(end, first + min(size, most))
        yield first, last
        first = last
        if time.perf_counter() - began < CALL / 2:
            size *= 2


def require_ended(truncated: int, steps: int | None) -> None:
    if truncated and steps is None:
        raise BudgetError("The episode", MAX_STEPS, "steps", "steps")
