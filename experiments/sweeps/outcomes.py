"""The episodes of one cell, gathered as they come in, and means of them with 95% intervals."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from peaslab.experiments.intervals import Estimate, interval
from peaslab.experiments.sweeps.cells import Batch, Failure, Numbers


class Outcome:
    def __init__(
        self,
        labels: dict[str, Any],
        seed: int,
        measures: Sequence[str],
        episodes: int,
        starts: Sequence[tuple[Any, float]] = (),
    ) -> None:
        self.labels, self.seed, self.starts = labels, seed, starts
        self.table = np.empty((len(measures), episodes))
        self.columns = dict(zip(measures, self.table, strict=True))
        self.done = np.zeros(episodes, dtype=bool)
        self.curve: Numbers | None = None
        self.failure: Failure | None = None
        self.error: Exception | None = None

    def add(self, batch: Batch) -> None:
        end = min(batch.end, len(self.done))  # a file may hold more episodes than are wanted now
        if batch.first < end:
            self.table[:, batch.first : end] = batch.table[:, : end - batch.first]
            self.done[batch.first : end] = True
        if batch.curve is not None:
            self.curve = batch.curve
        if batch.failure and not self.failed_before(batch.end):
            self.failure, self.error = batch.failure, batch.error

    def failed_before(self, episode: int) -> bool:
        return self.failure is not None and (self.failure.episode or 0) < episode

    def gaps(self) -> list[list[int]]:
        """The first and the end of each run of episodes that is missing."""
        edges = np.flatnonzero(np.diff(self.done, prepend=True, append=True))
        return list(edges.reshape(-1, 2).tolist())


def grouped(outcomes: Iterable[Outcome], ignoring: Sequence[str] = ()) -> list[list[Outcome]]:
    """Cells that have the same labels, apart from those ignored."""
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        key = repr([value for name, value in outcome.labels.items() if name not in ignoring])
        groups.setdefault(key, []).append(outcome)
    return list(groups.values())


def estimate(cells: Sequence[Outcome], measure: str, less: Sequence[Outcome] = ()) -> Estimate:
    """The mean of a measure over one agent's seeds or, with `less`, of its lead over another's."""
    if any(cell.failure for cell in (*cells, *less)):
        return Estimate(math.nan, math.nan, math.nan)
    sample = np.array([cell.columns[measure] for cell in cells])
    if less:
        sample -= [cell.columns[measure] for cell in less]
    weights = np.array([weight for _, weight in cells[0].starts] or [1.0])
    if len(cells) > 1 and any(cell.curve is not None for cell in (*cells, *less)):
        # Each seed trained its own agent, so the evidence is one mean a seed, not one an episode.
        return interval(sample.reshape(len(cells), -1, len(weights)).mean(axis=1) @ weights)
    return interval(sample, weights)
