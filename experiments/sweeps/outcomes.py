"""The episodes of one cell, gathered as they come in, and means of them with 95% intervals."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from peaslab.experiments.intervals import Estimate, allowing_for_unseen, interval, unseen_margin
from peaslab.experiments.sweeps.batches import Batch, Failure, Numbers
from peaslab.experiments.sweeps.cross_checks import CrossCheck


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
        self.check = CrossCheck()
        self.failure: Failure | None = None
        self.error: Exception | None = None

    def add(self, batch: Batch) -> None:
        end = min(batch.end, len(self.done))  # a file may hold more episodes than are wanted now
        if batch.first < end:
            self.table[:, batch.first : end] = batch.table[:, : end - batch.first]
            self.done[batch.first : end] = True
        self.check = batch.check or self.check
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
    """The mean of a measure over one agent's seeds or, with `less`, of its lead over another's.

    Its interval takes in the exact score, if that is known.
    """
    found, count = sampled_estimate(cells, measure, less)
    trained = is_trained([*cells, *less])
    exact = exact_scores(cells) - exact_scores(less) if measure == "score" else np.array([math.nan])
    if known := np.isfinite(exact).all() and not math.isnan(found.low):
        _, low, high = interval(exact) if trained else interval([exact[0]] * 2)
        if not np.allclose([low, high], found.mean, rtol=1e-9, atol=1e-9):  # beyond rounding error
            found = Estimate(found.mean, min(found.low, low), max(found.high, high))
    most = _at_stake(cells, less) if trained and measure == "score" else math.inf
    if trained or (not known and any(cell.check.chancy for cell in (*cells, *less))):
        found = allowing_for_unseen(found, count, most)
    if trained and measure == "score" and not less:
        # Most trainings may agree closely while a few fail badly, and a few seeds often miss those.
        low = found.mean - unseen_margin(found.mean, count, most)
        return found._replace(low=min(found.low, low))
    return found


def _at_stake(*agents: Sequence[Outcome]) -> float:
    """What a failed training would lose: the lead over random play. Infinite if that is unknown."""
    leads = [
        np.mean([cell.columns["score"].mean() for cell in cells])
        - np.array([cell.check.random for cell in cells], dtype=float).mean()
        for cells in agents
        if is_trained(cells) and not any(cell.failure for cell in cells)
    ]
    return float(max(leads)) if leads and all(lead > 0 for lead in leads) else math.inf


def sampled_estimate(
    cells: Sequence[Outcome], measure: str, less: Sequence[Outcome] = ()
) -> tuple[Estimate, int]:
    """What the episodes alone say, and the number of independent results that it rests on."""
    if any(cell.failure for cell in (*cells, *less)):
        return Estimate(math.nan, math.nan, math.nan), 1
    sample = np.array([cell.columns[measure] for cell in cells])
    if less:
        sample -= [cell.columns[measure] for cell in less]
    weights = np.array([weight for _, weight in cells[0].starts] or [1.0])
    if is_trained([*cells, *less]):
        # Each seed trained its own agent, so the evidence is one mean a seed, not one an episode.
        means = sample.reshape(len(cells), -1, len(weights)).mean(axis=1) @ weights
        return interval(means), len(cells)
    return interval(sample, weights), sample.size


def exact_scores(cells: Sequence[Outcome]) -> Any:
    """One agent's exact score under each seed, NaN where it is not known, and 0 for no agent."""
    scores = np.array([cell.check.exact for cell in cells] or [0], dtype=float)
    return scores if is_trained(cells) else np.full(len(scores), scores[0])


def is_trained(cells: Iterable[Outcome]) -> bool:
    return any(cell.curve is not None for cell in cells)
