"""Timing two routes to one answer. Each bench_*.py module has a `rows()` that yields `Row`s."""

import gc
import operator
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Any

# On a busy machine, PEASLAB_BENCH_CLOCK=cpu counts only the time that this process ran.
clock = time.process_time if os.environ.get("PEASLAB_BENCH_CLOCK") == "cpu" else time.perf_counter


@dataclass(frozen=True)
class Row:
    """One comparison. It is met if `theirs / ours` is at least `target`; None sets no target."""

    job: str
    peer: str
    ours: float
    theirs: float
    target: float | None
    first: float | None = None  # our first call, with its imports and compilation
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def mean_row(job: str, peer: str, rows: list[Row], target: float | None) -> Row:
    """The geometric mean of each side's figures."""
    ours, theirs = geometric_mean(r.ours for r in rows), geometric_mean(r.theirs for r in rows)
    return Row(job, peer, ours, theirs, target)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    gc.collect()
    began = clock()
    answer = work()
    return clock() - began, answer


def race(
    job: str,
    peer: str,
    ours: Callable[[], Any],
    theirs: Callable[[], Any],
    target: float | None,
    *,
    same: Callable[[Any, Any], bool] = operator.eq,
    repeat: int = 3,
) -> Row:
    """Check that both give the same answer, then take each one's best time, turn about."""
    first, our_answer = timed(ours)
    their_best, their_answer = timed(theirs)
    if not same(our_answer, their_answer):
        raise AssertionError(f"{job}: we got {our_answer!r:.200}, {peer} {their_answer!r:.200}")
    our_best = first
    for _ in range(repeat):
        our_best = min(our_best, timed(ours)[0])
        if their_best < 5:  # a run this long has no warm-up left to lose
            their_best = min(their_best, timed(theirs)[0])
    return Row(job, peer, our_best, their_best, target, first)
