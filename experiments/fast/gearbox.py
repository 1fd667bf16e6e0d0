"""Deciding, part of the way through a job, whether to finish it in a compiled loop.

Both ways give the same numbers, so the choice can rest on the clock. The job starts in Python. Once
its pace is known, and if what is left would take longer than starting the compiler, tables are
built, under a budget that keeps a world too big for them from wasting much.
"""

import sys
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from peaslab.common import BudgetError, NotExactError

COLD_START, WARM_START = (
    1.5,
    0.005,
)  # seconds to import numba and load the loops, or if that is done
STEPS_A_ROW = 20  # a table's row repays its making if it saves about this many steps
MAX_ROWS = 500_000

Loop = TypeVar("Loop")


class Gearbox(Generic[Loop]):
    """`build(max_rows)` gives the loop, or raises NotExactError or BudgetError."""

    def __init__(self, build: Callable[[int], Loop], compiled: bool | None) -> None:
        self.build = build
        self.loop = build(MAX_ROWS) if compiled else None
        self.decided = compiled is not None
        self.began: float | None = None

    def shift(self, done: int, left: int, steps: int) -> Loop | None:
        """The loop, if it is time for it, given the episodes done and left and the steps so far."""
        if self.decided or not done:
            return self.loop
        if self.began is None:  # the first episode does not count: a planner does its sums in it
            self.began = time.perf_counter()
            return None
        spent = time.perf_counter() - self.began
        start_up = WARM_START if "peaslab.experiments.fast.loops" in sys.modules else COLD_START
        if spent > start_up / 20 and spent / (done - 1) * left > start_up:
            self.decided = True
            try:
                self.loop = self.build(min(MAX_ROWS, steps * left // done // STEPS_A_ROW + 1))
            except (BudgetError, NotExactError):
                self.loop = None
        return self.loop
