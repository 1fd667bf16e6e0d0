"""A cell of an experiment is one agent in one world under one seed. It is run in batches."""

import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from peaslab.agents.isolation.snapshots import Snapshot
from peaslab.common import InputError, PeaslabError, brief
from peaslab.experiments.compiled import loops
from peaslab.experiments.compiled.handover import Handover
from peaslab.experiments.compiled.rollouts import compiled_rollouts
from peaslab.experiments.running.loop import runner
from peaslab.experiments.running.watchdog import Hung, watchdog
from peaslab.experiments.training import is_learner, train_watched

MEASURES = ("score", "length", "terminated")
SLICE = 0.5  # seconds that a batch runs for, and so the most that an interruption loses
SET_UP_SHARE = 0.05  # or longer, so that planning or training afresh takes only this much of it

Numbers = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Cell:
    labels: dict[str, Any]  # the world's name, the parameters and the agent's name
    world: Any
    agent: Any
    seed: int
    episodes: int
    steps: int | None
    train: int = 0  # episodes that a learner trains for first
    starts: Sequence[tuple[Any, float]] = ()  # first states to take in turn, with their weights
    metrics: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    timeout: float | None = None
    compiled: bool | None = None

    @property
    def trains(self) -> bool:
        return self.train > 0 and is_learner(self.agent)


class Failure(NamedTuple):
    """Why a cell has no score. `simulate` with this seed and episode makes it happen again."""

    labels: dict[str, Any]
    seed: int
    episode: int | None  # None if it was not in any one episode
    error: str
    traceback: str = ""

    def __str__(self) -> str:
        who = ", ".join(f"{name} {value}" for name, value in self.labels.items())
        when = "" if self.episode is None else f", episode {self.episode}"
        return f"Failed: {who} (seed {self.seed}{when}): {self.error}"


class Batch(NamedTuple):
    first: int
    table: Numbers  # a row for each measure and metric, a column for each episode from `first` on
    curve: Numbers | None = None
    failure: Failure | None = None
    error: Exception | None = None  # what was raised, if it can be raised again

    @property
    def end(self) -> int:
        return self.first + int(self.table.shape[1])

    @staticmethod
    def failed(first: int, failure: Failure) -> "Batch":
        return Batch(first, np.empty((0, 0)), None, failure)


def run_batch(cell: Cell, first: int, end: int, expendable: bool = False) -> Batch:
    """Run episodes from `first` towards `end`, until a slice of time is over or one fails."""
    parts: list[Numbers] = []
    curve = failure = raised = number = None
    began = time.perf_counter()
    try:
        with ExitStack() as stack:
            beat, agent = stack.enter_context(watchdog(cell.timeout, expendable)), cell.agent
            if cell.trains:  # what a learner keeps in globals must not reach the next seed
                agent = stack.enter_context(Snapshot(agent, cell.world).copies())(cell.seed)
                training = train_watched(
                    cell.world, agent, cell.train, cell.steps, cell.seed, cell.compiled,
                    lambda episodes: beat(),
                )  # fmt: skip
                agent, curve = training.agent, training.curve if first == 0 else None
            run = stack.enter_context(runner(cell.world, agent, cell.steps))
            number = first
            for part in _for_a_slice(_episodes(cell, agent, run, first, end), began):
                parts.append(part)
                number += len(part)
                beat()
    except (Exception, SystemExit, Hung) as error:
        failure = Failure(
            cell.labels, cell.seed, number, _explain(error, cell), traceback.format_exc()
        )
        # Only peaslab's own errors are sure to survive the trip from another process.
        if isinstance(error, PeaslabError if expendable else Exception):
            raised = error
    table = np.concatenate(parts) if parts else np.empty((0, len(MEASURES) + len(cell.metrics)))
    return Batch(first, table.T, curve, failure, raised)


def _episodes(
    cell: Cell, agent: Any, run: Callable[..., Any], first: int, end: int
) -> Iterator[Any]:
    """Rows of measures: one at a time from Python, and many at a time from the compiled loop."""
    starts = [state for state, _ in cell.starts]
    handover = Handover(
        loops.roll,
        lambda budget: compiled_rollouts(cell.world, agent, cell.steps, cell.seed, starts, budget),
        False if cell.metrics else cell.compiled,  # a metric may look at every step
    )
    taken = 0
    for number in range(first, end):
        if loop := handover.ready(number - first, end - number, taken):
            yield from loop(number, end)
            return
        start = starts[number % len(starts)] if starts else None
        episode = run(cell.seed, number, start, bool(cell.metrics))
        taken += episode.length
        extra = [_measure(name, metric, episode) for name, metric in cell.metrics.items()]
        yield [(float(episode.score), episode.length, float(episode.terminated), *extra)]


def _for_a_slice(parts: Iterator[Any], began: float) -> Iterator[Any]:
    """Pass parts on until time is up. One part that took far longer than the rest was set-up."""
    longest, before = 0.0, began
    for count, part in enumerate(parts):
        yield part
        now = time.perf_counter()
        longest, before = max(longest, now - before), now
        if count and now - began > SLICE:
            set_up = longest - (now - began - longest) / count
            if set_up < SET_UP_SHARE * (now - began):
                return


def _measure(name: str, metric: Callable[..., Any], episode: Any) -> float:
    value = metric(episode)
    if not hasattr(value, "__float__"):
        raise InputError(f"The metric {name!r} gave {brief(value)}; it must return a number.")
    return float(value)


def _explain(error: BaseException, cell: Cell) -> str:
    if isinstance(error, Hung):
        return f"An episode was still running after {cell.timeout:g} s; mend it or raise timeout."
    return str(error) if isinstance(error, PeaslabError) else f"{type(error).__name__}: {error}"
