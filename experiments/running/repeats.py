"""Finding out that one call of `simulate` has affected the next, through what cannot be saved.

An agent may use a database or a solver, which Python cannot see into. So the first episode that
used such a thing is played again before the 2nd, 4th, 8th... call, if the program is unchanged.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any

from peaslab.agents.isolation.snapshots import Snapshot
from peaslab.experiments.running.episodes import Runner

MOST_KEPT = 8


@dataclass
class _First:
    snapshot: Snapshot  # which keeps the things alive, so that their ids are not reused
    runner: Callable[[], AbstractContextManager[Runner]]
    arguments: tuple[Any, ...]
    trace: Any
    program: Any
    calls: int = 1


_firsts: dict[frozenset[int], _First] = {}


def trace(episode: Any) -> Any:
    """What must be the same when an episode is played again."""
    return episode.score, [(step.action, step.reward) for step in episode.steps]


def play_checked(runner: Callable[[], AbstractContextManager[Runner]], *arguments: Any) -> Any:
    """Play one episode. Raise `LeakError` if earlier ones prove to have left something behind."""
    with runner() as run:
        snapshot, reach = run.snapshot, run.snapshot.reach
        if not (reach.unsaved and getattr(snapshot.world, "single_agent", False)):
            return run(*arguments)
        if (key := frozenset({*reach.unsaved, *map(id, reach.codes)})) in _firsts:
            _play_again(key)
        episode = run(*arguments)
    if key not in _firsts and not snapshot.listener.called:
        with suppress(RecursionError):  # objects that are linked too deeply to fingerprint
            _firsts[key] = _First(snapshot, runner, arguments, trace(episode), _program(snapshot))
        if len(_firsts) > MOST_KEPT:
            del _firsts[next(iter(_firsts))]
    return episode


def _play_again(key: frozenset[int]) -> None:
    first = _firsts[key]
    if (first.calls + 1).bit_count() == 1:
        if _program(first.snapshot) != first.program:
            del _firsts[key]
            return
        with first.runner() as run:
            run.snapshot.require_repeat(first.trace, lambda: trace(run(*first.arguments)))
    first.calls += 1


def _program(snapshot: Snapshot) -> Any:
    from peaslab.agents.isolation.fingerprints import Fingerprinter, file_digest

    files = sorted(snapshot.listener.consulted)
    return Fingerprinter().of_run(snapshot.agent, snapshot.world, ()), [*map(file_digest, files)]
