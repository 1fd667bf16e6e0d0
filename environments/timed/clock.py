"""The SimPy clock of a timed world, and the processes that users add to it.

A process is a generator function of `(run, rng)`. `run.env` is the SimPy environment, and `rng` is
a stream of the process's own, so its events do not depend on what the agents do.
"""

import itertools
from collections.abc import Callable, Generator, Iterable
from math import inf
from typing import Any

import simpy

from peaslab.common import BudgetError, InputError, brief
from peaslab.common.checks import require_positive
from peaslab.environments.core.contract import takes
from peaslab.environments.core.worlds import name_of
from peaslab.probability.streams import WORLD, Stream, bits

Activity = Generator[simpy.Event, Any, Any]
Process = Callable[[Any, Stream], Activity]

MAX_EVENTS = 1_000_000  # between two choices of the agents
ROUNDING = 1e-9  # ten waits of 0.1 must fit in a time of 1


def make_clock(pace: float | None) -> simpy.Environment:
    """With a `pace`, a unit of time takes so many seconds, or more if the work cannot keep up."""
    return simpy.Environment() if pace is None else simpy.RealtimeEnvironment(0, pace, strict=False)


def launch(env: simpy.Environment, activity: Activity) -> simpy.Process:
    """Start a process whose error, if it has one, reaches the user just as it was raised."""
    process = env.process(activity)
    process.callbacks.append(_raise_failure)
    return process


def launch_all(run: Any, processes: Iterable[Process], key: int) -> None:
    for number, process in enumerate(processes):
        activity: Any = process(run, Stream(bits(bits(key, WORLD), -1), number))
        if not isinstance(activity, Generator):
            raise InputError(
                f"The process {name_of(process)} never waits; give it a line such as "
                "`yield run.env.timeout(1)`."
            )
        launch(run.env, activity)


def advance(env: simpy.Environment, done: Callable[[], Any], until: float = inf) -> bool:
    """Run events until `done()`, and return True; or until the time or the events run out."""
    for _ in range(MAX_EVENTS):
        if done():
            return True
        due = env.peek()
        if due == inf or due > until + ROUNDING:
            return False
        env.step()
    work = f"The wait for the next choice, at time {env.now:g},"
    raise BudgetError(work, MAX_EVENTS, "events", "clock.MAX_EVENTS", "let the processes wait")


def require_processes(processes: Any) -> tuple[Process, ...]:
    listed = tuple(processes) if isinstance(processes, list | tuple) else (processes,)
    for process in listed:
        if not takes(process, 2):
            raise InputError(f"{brief(process)} is not a process; give a function of (run, rng).")
    return listed


def every(period: float, change: Callable[[Any], Any]) -> Process:
    """A process that applies `change`, from a state to the next or to chance, once a `period`."""
    require_positive(period=period)
    return _repeating(lambda rng: period, change)


def at_random(rate: float, change: Callable[[Any], Any]) -> Process:
    """Like `every`, but `change` is applied at the times of a Poisson process with this `rate`."""
    require_positive(rate=rate)
    return _repeating(lambda rng: rng.expovariate(rate), change)


def _repeating(gap: Callable[[Stream], float], change: Callable[[Any], Any]) -> Process:
    if not takes(change, 1):
        raise InputError(f"{brief(change)} must be a function from a state to the next state.")

    def repeat(run: Any, rng: Stream) -> Activity:
        for number in itertools.count():
            yield run.env.timeout(gap(rng))
            run.change(change, Stream(rng.key, number))

    return repeat


def _raise_failure(process: simpy.Event) -> None:
    if not process.ok:
        raise process.value  # type: ignore[misc]
