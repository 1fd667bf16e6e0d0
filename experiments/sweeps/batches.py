"""Running some of a cell's episodes, and checking that they did not affect each other."""

import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from peaslab.agents.core.learner import still_exploring
from peaslab.agents.isolation import outside
from peaslab.agents.isolation.snapshots import LeakError, Snapshot, thriftily
from peaslab.common import AgentError, InputError, PeaslabError, brief
from peaslab.experiments.compiled import loops
from peaslab.experiments.compiled.handover import Handover
from peaslab.experiments.compiled.rollouts import compiled_rollouts
from peaslab.experiments.recovery import Recovery
from peaslab.experiments.running.episodes import Runner
from peaslab.experiments.running.loop import runner
from peaslab.experiments.running.repeats import trace
from peaslab.experiments.running.watchdog import Hung, watchdog
from peaslab.experiments.sweeps import openings
from peaslab.experiments.sweeps.cells import Cell
from peaslab.experiments.sweeps.cross_checks import CrossCheck, cross_check, random_score
from peaslab.experiments.training import train_watched

MEASURES = ("score", "length", "terminated")
SLICE = 0.5  # seconds that a batch runs for, and so the most that an interruption loses
SET_UP_SHARE = 0.05  # or longer, so that planning or training afresh takes only this much of it

Numbers = NDArray[np.float64]
Tell = Callable[[int], None]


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
    files: frozenset[str] = frozenset()  # that the results may depend on
    check: CrossCheck | None = None  # comes with the last batch
    logs: bytes | str = b""  # what it left in another process, or why that cannot be sent back
    records: bytes = b""  # what it wrote to `logging` there
    opening: openings.Opening | None = None

    @property
    def end(self) -> int:
        return self.first + int(self.table.shape[1])

    @staticmethod
    def failed(first: int, failure: Failure) -> "Batch":
        return Batch(first, np.empty((0, 0)), None, failure)


def run_batch(
    cell: Cell, first: int, end: int, expendable: bool = False, tell: Tell = lambda done: None
) -> Batch:
    """Run episodes from `first` towards `end`, until a slice of time is over or one fails.

    `tell` hears how many episodes of training are done, as they finish.
    """
    return thriftily(lambda thrifty: _run_batch(cell, first, end, expendable, thrifty, tell))


def _run_batch(
    cell: Cell, first: int, end: int, expendable: bool, thrifty: bool, tell: Tell
) -> Batch:
    trained = 0

    def advance(episodes: int) -> None:
        nonlocal trained
        trained += episodes
        beat()
        tell(trained)

    parts: list[Numbers] = []
    curve = failure = raised = number = check = opening = None
    began = time.perf_counter()
    try:
        with ExitStack() as stack:
            beat, agent = stack.enter_context(watchdog(cell.timeout, expendable)), cell.agent
            if cell.trains:  # what a learner keeps in globals must not reach the next seed
                stack.enter_context((whole := Snapshot(agent, cell.world)).copies())
                training = train_watched(
                    cell.world, agent, cell.train, cell.steps, cell.seed, cell.compiled,
                    advance, stack.enter_context(Recovery()), cell.curve,
                )  # fmt: skip
                agent, curve = training.agent, training.curve if first == 0 else None
                agent = still_exploring(training.learner) if cell.exploring else agent
            options = {"thrifty": thrifty, "extras": list(cell.metrics.values())}
            run = stack.enter_context(runner(cell.world, agent, cell.steps, **options))
            number, opened = first, list[Any]()
            for part in _for_a_slice(_episodes(cell, agent, run, first, end, opened), began):
                parts.append(part)
                number += len(part)
                beat()
            if opened and cell.episodes > 1 and (first == 0 or number == end):
                again = partial(_again, cell, run, first, beat)
                run.snapshot.require_repeat(trace(opened[0]), again)
            if number == cell.episodes and (cell.episodes > 1 or cell.trains):
                # A fault here counts against the last episode, so that any earlier one comes first.
                number, last, parts[-1] = number - 1, parts[-1][-1:], parts[-1][:-1]
                check = _checked(cell, agent, run, cell.exact * cell.episodes * (last[0][1] + 1))
                parts.append(last)
        if cell.travels:
            opening = openings.opening_of(
                cell, first, whole if cell.trains else run.snapshot, opened
            )
    except (Exception, SystemExit, Hung) as error:
        if isinstance(error, LeakError):  # then no episode can be trusted
            parts, number = [], None
        failure = Failure(
            cell.labels, cell.seed, number, _explain(error, cell), traceback.format_exc()
        )
        # Only peaslab's own errors are sure to survive the trip from another process.
        if isinstance(error, PeaslabError if expendable else Exception):
            raised = error
        is_ordinary = isinstance(error, Exception) and not isinstance(error, MemoryError)
        if expendable and is_ordinary and not isinstance(error, LeakError):
            opening = openings.opening_at_failure(cell, number)
    parts = [part for part in parts if len(part)]
    table = np.concatenate(parts) if parts else np.empty((0, len(MEASURES) + len(cell.metrics)))
    files = frozenset(outside.files_read - outside.files_written)
    return Batch(first, table.T, curve, failure, raised, files, check, opening=opening)


def _checked(cell: Cell, agent: Any, run: Runner, work: float) -> CrossCheck:
    """A cross-check that leaves nothing in the logs of the user's agent or world."""
    run.snapshot.put_back(everywhere=True)
    work = 0 if run.snapshot.listener.written else work  # which would fill the user's log file
    try:
        check = cross_check(cell.world, agent, cell.steps, cell.starts, work)
        if cell.trains and not cell.starts:
            return check._replace(random=random_score(cell.world, cell.steps, cell.seed))
        return check
    except Hung:  # it is an extra, and the episodes are sound
        return CrossCheck(None, True)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise AgentError(f"In a state that no episode met, {cause}") from error
    finally:
        run.snapshot.put_back(everywhere=True, logs=False)


def _episodes(
    cell: Cell, agent: Any, run: Runner, first: int, end: int, opened: list[Any]
) -> Iterator[Any]:
    """Rows of measures: one at a time from Python, and many at a time from the compiled loop.

    If users' code takes part, the first episode is added to `opened`, or a few if the cell travels.
    """
    starts = [state for state, _ in cell.starts]

    def build(budget: int) -> Any:
        run.snapshot.put_back(everywhere=True)
        return compiled_rollouts(cell.world, agent, cell.steps, cell.seed, starts, budget)

    # A metric may look at every step.
    handover = Handover(loops.roll, build, False if cell.metrics else cell.compiled)
    taken = 0
    for number in range(first, end):
        if loop := handover.ready(number - first, end - number, taken):
            yield from loop(number, end)
            return
        is_early = cell.travels and len(opened) < openings.EPISODES and taken < openings.STEPS
        is_kept = (number == first or is_early) and run.snapshot.reach.has_users_code
        episode = run(cell.seed, number, cell.start(number), is_kept or bool(cell.metrics))
        if is_kept:
            opened.append(episode)
        taken += episode.length
        extra = [_measure(name, metric, episode) for name, metric in cell.metrics.items()]
        yield [(float(episode.score), episode.length, float(episode.terminated), *extra)]


def _again(cell: Cell, run: Runner, number: int, beat: Callable[[], None]) -> Any:
    beat()
    return trace(run(cell.seed, number, cell.start(number), True))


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
        return f"An episode was still running after {cell.timeout:g} s; fix it or raise timeout."
    return str(error) if isinstance(error, PeaslabError) else f"{type(error).__name__}: {error}"
