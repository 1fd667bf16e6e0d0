"""A cell of an experiment is one agent in one world under one seed. A batch is some of its episodes."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from peaslab.common import PeaslabError
from peaslab.experiments.running import runner

Column = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Cell:
    labels: dict[str, Any]  # the world's name, the parameters and the agent's name
    world: Any
    agent: Any
    seed: int
    episodes: int
    steps: int | None
    train: int = 0  # episodes of training before these
    starts: Sequence[tuple[Any, float]] = ()  # first states to take in turn, with their weights
    metrics: Mapping[str, Callable[..., Any]] = field(default_factory=dict)


class Failure(NamedTuple):
    """Why a cell has no score. `simulate(world, agent, steps, seed, episode=episode)` repeats it."""

    labels: dict[str, Any]
    seed: int
    episode: int | None  # None if it failed before its first episode, or in training
    error: str
    traceback: str

    def __str__(self) -> str:
        who = ", ".join(f"{name} {value}" for name, value in self.labels.items())
        when = "" if self.episode is None else f", episode {self.episode}"
        return f"{who} failed (seed {self.seed}{when}): {self.error}"


class Batch(NamedTuple):
    first: int
    columns: dict[str, Column]  # score, length, terminated and the metrics, a row an episode
    curve: Column | None = None
    failure: Failure | None = None

    @property
    def end(self) -> int:
        return self.first + len(self.columns["score"])


def run_batch(cell: Cell, first: int, end: int) -> Batch:
    rows: list[tuple[float, ...]] = []
    failure, number = None, None
    try:
        with runner(cell.world, cell.agent, cell.steps) as run:
            for number in range(first, end):
                episode = run(cell.seed, number)
                rows.append((episode.score, episode.length, episode.terminated))
    except Exception as error:
        text = str(error) if isinstance(error, PeaslabError) else f"{type(error).__name__}: {error}"
        failure = Failure(cell.labels, cell.seed, number, text, traceback.format_exc())
    table = np.array(rows, dtype=float).reshape(-1, 3).T
    return Batch(
        first, dict(zip(("score", "length", "terminated"), table, strict=True)), None, failure
    )
