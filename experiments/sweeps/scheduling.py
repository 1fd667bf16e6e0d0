"""Getting every episode of every cell run: what is missing, who runs it, and where it is kept."""

import uuid
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from peaslab.agents.isolation.leftovers import EXPERIMENT, LeakError
from peaslab.common import progress
from peaslab.common.text import listing
from peaslab.experiments.sweeps.batches import MEASURES, Batch, Failure, run_batch
from peaslab.experiments.sweeps.cells import Cell
from peaslab.experiments.sweeps.openings import CAUSE, Replays
from peaslab.experiments.sweeps.outcomes import Outcome


class Task(NamedTuple):
    cell: int
    first: int
    end: int


def run_cells(
    cells: Sequence[Cell], jobs: int, cluster: Any, file: str | Path | None, about: dict[str, Any]
) -> list[Outcome]:
    outcomes = [
        Outcome(cell.labels, cell.seed, (*MEASURES, *cell.metrics), cell.episodes, cell.starts)
        for cell in cells
    ]
    if file is not None or jobs > 1 or cluster is not None:
        cells = [replace(cell, travels=True) for cell in cells]
    with ExitStack() as stack:
        stack.callback(EXPERIMENT.reset, EXPERIMENT.set(object()))
        if file is None:
            _fill(cells, outcomes, jobs, cluster, lambda cell, batch: None)
        else:
            from peaslab.experiments.sweeps.store import resume

            with resume(file, cells, outcomes, about) as keep:
                _fill(cells, outcomes, jobs, cluster, keep)
    return outcomes


def _fill(
    cells: Sequence[Cell],
    outcomes: list[Outcome],
    jobs: int,
    cluster: Any,
    keep: Callable[[int, Batch], None],
) -> None:
    queue = deque(Task(i, *gap) for i, outcome in enumerate(outcomes) for gap in outcome.gaps())
    alone = (jobs == 1 and cluster is None) or not queue
    total, done = sum(task.end - task.first for task in queue), 0

    def show(doing: str) -> None:
        advance(0, f"{done}/{total}{doing}")

    finished = _here(cells, queue, show) if alone else _elsewhere(cells, queue, jobs, cluster, show)
    with progress("Episodes", total) as advance, closing(finished):  # type: ignore[type-var]
        for task, batch in finished:
            outcome = outcomes[task.cell]
            outcome.add(batch)
            keep(task.cell, batch._replace(failure=outcome.failure))
            # Episodes before a failure still run, so the first is reported, whatever jobs is.
            rest = 0 if outcome.failed_before(batch.end + 1) else task.end - batch.end
            if rest:
                queue.appendleft(task._replace(first=batch.end))
            done += task.end - task.first - rest
            advance(task.end - task.first - rest)


def _here(
    cells: Sequence[Cell], queue: deque[Task], show: Callable[[str], None]
) -> Iterator[tuple[Task, Batch]]:
    def tell(trained: int) -> None:
        show(f", training {trained}/{cells[task.cell].train}")

    while queue:
        task = queue.popleft()
        yield task, run_batch(cells[task.cell], task.first, task.end, tell=tell)


def _elsewhere(
    cells: Sequence[Cell], queue: deque[Task], jobs: int, cluster: Any, show: Callable[[str], None]
) -> Iterator[tuple[Task, Batch]]:
    from peaslab.experiments.sweeps.relay import loggers, replay
    from peaslab.experiments.sweeps.workers import pack, run_apart, workers

    sweep, heard, replays = uuid.uuid4().hex, loggers(), Replays()
    stay: deque[Task] = deque()  # the tasks that a worker would get wrong
    running: dict[Future[Batch | None], tuple[Task, Any]] = {}
    with workers(jobs, cluster) as (executor, capacity), _logs_in_order() as logs:
        shared_out = False
        while queue or running:
            places = capacity()
            if len(queue) < places and not shared_out:  # so that the workers finish together
                _spread(queue, places, cells)
                shared_out = True
            free = places - len(running)
            _spread(queue, free, cells)
            for _ in range(min(free, len(queue))):
                if replays.has_differed(cells[(task := queue.popleft()).cell]):
                    stay.append(task)
                    continue
                parcel = pack(cells[task.cell])
                future = executor.submit(run_apart, sweep, parcel.data, task.first, task.end, heard)
                running[future], parcel.data = (task, parcel), b""
            show("")
            # The timeout lets new workers be noticed, and Ctrl-C be heard on Windows.
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                task, parcel = running.pop(future)
                batch = future.result() or _lost(cells[task.cell], task)
                if replays.differs(cells[task.cell], batch.opening):
                    stay.append(task)
                    continue
                replay(batch.records)
                if batch.logs:
                    logs[task] = parcel, batch.logs
                else:
                    batch = _unless_refused(batch, parcel, cells[task.cell])
                yield task, batch
    if stay:
        names = listing(sorted({str(cells[task.cell].labels["agent"]) for task in stay}), str)
        warning = f"Episodes of {names} differ in another process, so they run in this one"
        warnings.warn(f"{warning}; {CAUSE}.", stacklevel=6)
        queue += sorted(stay)
        yield from _here(cells, queue, show)


@contextmanager
def _logs_in_order() -> Iterator[dict[Task, tuple[Any, bytes | str]]]:
    """Collect what batches log elsewhere. At the end, add it to the logs here as one job would."""
    logs: dict[Task, tuple[Any, bytes | str]] = {}
    try:
        yield logs
    finally:
        for _, (parcel, entries) in sorted(logs.items()):
            if isinstance(entries, bytes):
                parcel.take_back(entries)
            else:
                warning = f"A log cannot be sent back from another process ({entries}); use jobs=1."
                warnings.warn(warning, stacklevel=2)


def _spread(queue: deque[Task], free: int, cells: Sequence[Cell]) -> None:
    """Halve the largest tasks until every free worker has one. Training cannot be halved."""
    while 0 < len(queue) < free:
        task = max(queue, key=lambda task: task.end - task.first)
        if task.end - task.first < 2 or (cells[task.cell].trains and task.first == 0):
            return
        middle = (task.first + task.end) // 2
        queue.remove(task)
        queue += task._replace(end=middle), task._replace(first=middle)


def _unless_refused(batch: Batch, parcel: Any, cell: Cell) -> Batch:
    try:
        parcel.require_none_wanted()
    except LeakError as error:
        failure = Failure(cell.labels, cell.seed, None, str(error))
        return Batch.failed(batch.first, failure)._replace(error=error)
    return batch


def _lost(cell: Cell, task: Task) -> Batch:
    error = (
        f"Its process crashed, ran out of memory or hung past the timeout, twice, in episodes "
        f"{task.first} to {task.end - 1}; run them with simulate to see why."
    )
    return Batch.failed(task.first, Failure(cell.labels, cell.seed, None, error))
