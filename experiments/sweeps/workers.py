"""Running batches in other processes, on this machine or on a Dask cluster.

Either way a thread hands the batch to a helper process of its own, from joblib, and waits. So an
agent that crashes its process or cannot be interrupted takes down nothing but its own batch.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from typing import Any

from peaslab.agents.isolation import shipping
from peaslab.agents.isolation.ownership import local_modules
from peaslab.common import InputError
from peaslab.common.libraries import require
from peaslab.experiments.sweeps.batches import Batch, run_batch
from peaslab.experiments.sweeps.cells import Cell
from peaslab.experiments.sweeps.relay import Loggers, Relay

IDLE = 60  # seconds that a helper waits for more work, which spares the next sweep its start-up
_idle: list[tuple[Any, str]] = []  # each with the sweep that it last worked for
_busy: set[Any] = set()
_importing = threading.Lock()
_BORN = time.time()
# Each helper has one core's worth of work, so its libraries need no threads of their own.
_QUIET = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_HASHING = given if (given := os.environ.get("PYTHONHASHSEED", "")).isdigit() else "0"


@contextmanager
def workers(jobs: int, cluster: Any) -> Iterator[tuple[Executor, Callable[[], int]]]:
    """Give an executor, and a function that says how many batches it can run at once just now."""
    if cluster is None:
        require("psutil")  # for `_settle_in`, whose own error would only look like a crash
        with ThreadPoolExecutor(jobs) as threads:
            try:
                yield threads, lambda: jobs
            except BaseException:  # such as Ctrl-C, which should not wait for a long batch
                for helper in list(_busy):
                    helper.shutdown(wait=False, kill_workers=True)
                raise
        return
    distributed = require("distributed")
    with ExitStack() as stack:
        client: Any = cluster
        if not isinstance(client, distributed.Client):
            client = stack.enter_context(distributed.Client(cluster, set_as_default=False))
        for address, found in client.run(version, "peaslab", on_error="return").items():
            if found != version("peaslab"):
                raise InputError(f"Install peaslab {version('peaslab')} on the worker {address}.")
        executor = client.get_executor(pure=False)
        stack.callback(executor.shutdown, wait=False)
        yield executor, lambda: max(1, sum(client.nthreads().values()))


def pack(cell: Cell) -> shipping.Parcel:
    """The cell with the user's code inside, as that code is right now."""
    try:
        return shipping.Parcel(cell, cell.agent, cell.world, list(cell.metrics.values()))
    except shipping.UNFIT as problem:
        raise InputError(
            f"The agent {cell.labels['agent']} or its world cannot be sent to another process "
            f"({problem}); open such things in begin(), or run with jobs=1."
        ) from None


def run_apart(sweep: str, packed: bytes, first: int, end: int, loggers: Loggers) -> Batch | None:
    """Run a batch in a helper. None means that it died twice, so it was no accident."""
    for _ in range(2):
        helper = _helper(sweep)
        _busy.add(helper)
        try:
            batch: Batch = helper.submit(
                _run_packed, packed, first, end, loggers, os.getcwd(), sys.path, dict(os.environ)
            ).result()
        except BrokenExecutor:
            continue
        finally:
            _busy.discard(helper)
        _idle.append((helper, sweep))
        return batch
    return None


def _helper(sweep: str) -> Any:
    with _importing:  # joblib's modules import each other, which fails in two threads at once
        from joblib.externals.loky import ProcessPoolExecutor

    with suppress(IndexError, BrokenExecutor, OSError):
        helper, last = _idle.pop()
        if last == sweep or not helper.submit(_has_old_code).result():
            return helper
        helper.shutdown(wait=False)
    if multiprocessing.current_process().daemon:  # as a Dask worker is, which bars children
        multiprocessing.current_process().daemon = False
    # All helpers order their sets alike, so what holds for one of them holds for the others.
    variables = _QUIET | {"PYTHONHASHSEED": _HASHING}
    return ProcessPoolExecutor(
        1, timeout=IDLE, initializer=_settle_in, initargs=(os.getpid(),), env=variables
    )


def _has_old_code() -> bool:
    """Whether a module that this helper imported for an earlier sweep has been edited since."""
    imported = [module for module in local_modules().values() if module.__spec__]
    return any(os.path.getmtime(str(module.__file__)) > _BORN for module in imported)


def _settle_in(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    import psutil

    def follow() -> None:
        # os.getppid() would not do: on Windows it stays the same after the parent has ended.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


def _run_packed(
    packed: bytes,
    first: int,
    end: int,
    loggers: Loggers,
    folder: str,
    path: list[str],
    variables: dict[str, str],
) -> Batch:
    os.chdir(folder)  # the parent may have moved since this helper started
    sys.path[:] = path
    variables |= _QUIET
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables)
    relay = Relay()
    # Unpacking imports modules. They must not call basicConfig afresh, and may add handlers.
    with (
        relay.standing_in(loggers),
        shipping.unpacked(packed) as (cell, logs),
        relay.standing_in(loggers),
    ):
        batch = run_batch(cell, first, end, expendable=True)
        try:
            batch = batch._replace(logs=logs())
        except shipping.UNFIT as problem:
            batch = batch._replace(logs=f"{problem}")
    return batch._replace(records=relay.records())
