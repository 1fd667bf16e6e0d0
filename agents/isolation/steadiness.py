"""Holding a world to its claim that its rules are functions of their arguments.

A search or a table asks about states in any order. If a world keeps part of its state in itself,
such as a key that was picked up, one branch then changes the answers for another. A world may
still log or fill a cache, so a change is refused only if it is found to change an answer.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial, wraps
from typing import Any, TypeVar, cast

from peaslab.agents.isolation.outside import quietly
from peaslab.agents.isolation.places import Place, Variable, changes_in
from peaslab.agents.isolation.reach import AGENT
from peaslab.agents.isolation.snapshots import Snapshot
from peaslab.agents.isolation.twins import told_apart
from peaslab.agents.isolation.watching import Change, Look, look_at
from peaslab.common import NoPlanError, NotExactError
from peaslab.environments.core.games import Game
from peaslab.environments.core.worlds import World, name_of
from peaslab.environments.derived.merging import Merges
from peaslab.environments.derived.noting import FEW, Notes
from peaslab.environments.derived.probing import UnrepeatableError, Ways, are_alike, ways

PATIENCE = 2.0  # seconds for putting a world back, since one with an empty cache may be very slow
Job = TypeVar("Job", bound=Callable[..., Any])
Result = TypeVar("Result")


class Guard:
    """Runs jobs that read a world's rules, and refuses the world if their answers may be wrong.

    `tests` are other functions that will be given the states, such as a goal.
    """

    def __init__(self, world: Any, tests: Sequence[Any] = ()) -> None:
        self.world, self.notes, self.is_busy = world, Notes(world, tests), False

    def run(
        self, job: Callable[[], Result], starts: Sequence[Any] = (), look: Any = None
    ) -> Result:
        notes = self.notes
        if self.is_busy or not (look := look or look_at(self.world, notes.users)):
            return job()
        notes.always = look.record.is_suspect
        notes.care, notes.glance, self.is_busy = look.traceless, look.glancer(), True
        try:
            with told_apart(look.twins), notes.taken(starts):
                result = job()
        except NoPlanError:
            self._require_harmless(look, job)
            raise
        else:
            self._require_harmless(look, job)
        finally:
            self.is_busy = False
        return result

    def _require_harmless(self, look: Look, job: Callable[[], Any]) -> None:
        """See that each state behaves alike with the job's changes to the world, and without."""
        if not (changes := look.changes()):
            return
        notes, labels = self.notes, {place.label for place, _ in changes}
        patience = 0.0 if labels <= look.record.harmless else PATIENCE
        before = [(place, place.saved) for place, _ in changes]
        settings = [changes]
        if passing := [(p, c) for p, c in look.seen.values() if type(p) is Variable]:
            settings.append([*changes, *passing])
        with look.traceless():
            if not notes.is_on:  # so do it again, and now note the states
                look.record.is_suspect = True
                for place, contents in before:
                    place.write(contents)
                notes = Notes(self.world, notes.tests, always=True)
                with suppress(NoPlanError), notes.taken():
                    job()
            for merges in (*notes.merges.values(), *notes.inner):
                states = [*merges.met.values()]
                found, is_whole = _asked(merges, states[::-1], before, patience)
                for setting in settings if is_whole else [*settings, before]:
                    if not all(map(are_alike, found[::-1], _asked(merges, states, setting)[0])):
                        raise unsteady(self.world, changes[0][0].label)
        look.record.harmless |= labels


def _asked(
    merges: Merges, states: list[Any], setting: list[Change], patience: float = 0.0
) -> tuple[list[Ways], bool]:
    """How the states behave in a world that is set so, and whether it was set anew for each one.

    If that takes too long, it is left to change. The caller then asks in both orders.
    """
    found, deadline = list[Ways](), time.process_time() + patience + 1e-4 * len(states)
    often = [change for change in setting if patience or len(change[1]) < FEW]
    for state in states:
        for place, contents in often if found else setting:
            if not place.holds(contents):
                place.write(contents)
        found.append(ways(merges.world, state, merges.tests))
        often = often if time.process_time() < deadline else []
    return found, len(often) == len(setting)


def reads_rules(job: Job) -> Job:
    """For a function of a world, such as a search: refuse a world whose rules do not hold still."""

    @wraps(job)
    def careful(world: Any, *arguments: Any, **options: Any) -> Any:
        starts = [options.get("start"), options.get("state")]
        starts += arguments[:1] if isinstance(world, Game) else ()
        tests = [*filter(callable, map(options.get, ("goal", "never", "eventually")))]
        return Guard(world, tests).run(partial(job, world, *arguments, **options), starts)

    return cast(Job, careful)


def steadily(world: World, job: Callable[[], Result], numbers: Callable[[Result], Any]) -> Result:
    """Do a job that reads a world's rules, and raise `NotExactError` if they change meanwhile."""
    with (snapshot := Snapshot(None, world)).copies():
        return steadily_in(snapshot, job, numbers)


def steadily_in(
    snapshot: Snapshot, job: Callable[[], Result], numbers: Callable[[Result], Any]
) -> Result:
    """If the world logs, counts or caches, the job is done again, and must give equal `numbers`."""
    world, reach = snapshot.world, snapshot.reach
    look = Look(reach, world) if reach.has_users_code else None
    try:
        result = Guard(world).run(job, (), look) if look else job()
    except (LookupError, StopIteration) as error:  # such as a deck that listing has used up
        for place in _changes(snapshot):
            if place.added() is None:
                raise unsteady(world, place.label) from error
        raise
    changes = _changes(snapshot)
    culprit = next(
        (p.label for p in changes if look and not (_has_grown(p) or look.is_log(p))), None
    )
    if changes and not culprit:
        left = [place.read() for place in changes]
        with quietly():
            culprit = changes[0].label if numbers(job()) != numbers(result) else None
        for place, contents in zip(changes, left, strict=True):  # so that no log is doubled
            place.write(contents)
    if snapshot.listener.called and snapshot.reach.has_users_code:
        raise consults(name_of(world), "another process")
    if culprit := culprit or snapshot.listener.memory():
        raise unsteady(world, culprit)
    return result


@contextmanager
def unchanging(world: World) -> Iterator[None]:
    """On leaving, raise `NotExactError` if the world has changed in any way."""
    with (snapshot := Snapshot(None, world)).copies():
        yield
        for place in _changes(snapshot):
            raise unsteady(world, place.label)


def _changes(snapshot: Snapshot) -> list[Place]:
    places = snapshot.reach.places if snapshot.reach.has_users_code else ()
    return [p for p in changes_in(places) if p.side != AGENT]  # `Audit` watches random generators


def _has_grown(place: Place) -> bool:
    return place.was_unset() if type(place) is Variable else place.added() is not None


def consults(name: str, source: str) -> NotExactError:
    return NotExactError(
        f"{name} consults {source}, so its answers may vary; sample it with simulate or "
        "compare or, if they never vary, put functools.cache on the function that asks."
    )


def unsteady(world: Any, culprit: str) -> NotExactError:
    return UnrepeatableError(
        f"{culprit} changes while the rules of {name_of(world)} are read; keep all that changes "
        "in the state and return chance(...), or sample the world with simulate or compare."
    )
