"""The one way to get an agent for an episode, with no trace of any other episode around it."""

import sys
import threading
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from peaslab.agents.core.contract import learns
from peaslab.agents.core.wrappers import own_object
from peaslab.agents.isolation.checkpoints import Checkpoint, LeakError
from peaslab.agents.isolation.copies import Cache as Cache, Copier, reseed
from peaslab.agents.isolation.leftovers import Learned, Leftovers
from peaslab.agents.isolation.outside import Listener, files_read, quietly, source_of_chance
from peaslab.agents.isolation.ownership import is_installed, is_users, note_author
from peaslab.agents.isolation.places import Generator, Namespace, Place, Sealed
from peaslab.agents.isolation.reach import AGENT, CACHE, UNNAMED, WORLD, Reach
from peaslab.common.text import listing
from peaslab.environments.core.worlds import World
from peaslab.probability.streams import GLOBAL, bits, global_generators

_TURN = threading.RLock()  # variables and the global generators belong to the whole process
Result = TypeVar("Result")


class Unnoticed(BaseException):
    """A thrifty snapshot has found a change that may be several episodes old."""


def thriftily(job: Callable[[bool], Result]) -> Result:
    """`job(True)`, which looks at large values only now and then. If one changed, `job(False)`."""
    with suppress(Unnoticed):
        return job(True)
    return job(False)


class Snapshot:
    """An agent, and the world that it is `shared` with, as they are when `copies` is entered.

    >>> def counter(seen):
    ...     return lambda percept: seen.append(percept) or len(seen)
    >>> with Snapshot(counter(log := [])).copies() as fresh:
    ...     fresh(0)("a"), fresh(1)("b")
    (1, 1)
    >>> log
    ['a', 'b']

    `extras` are other functions that will be called, such as metrics.
    In `training`, what the agent changes is left as it is, and only the world is put back.
    """

    def __init__(
        self,
        agent: Any,
        shared: World | None = None,
        *,
        extras: Any = (),
        thrifty: bool = False,
        training: bool = False,
    ) -> None:
        self.agent, self.world, self.thrifty, self.training = agent, shared, thrifty, training
        self.extras = extras
        self.leftovers, self.listener = Leftovers(training or learns(agent)), Listener()
        self.episodes = self.looked = 0  # begun so far, and when everything was last looked at

    @contextmanager
    def copies(self) -> Iterator[Callable[[int], Any]]:
        """Give a function from an episode's key to a fresh agent, which replaces the last one.

        It also seeds the random generators within reach from the key, so that an agent which calls
        `random.choice` is repeatable, and differs from episode to episode.
        """
        with _TURN, self.listener.listening():
            self._generators = global_generators()
            states = [get() for get, _, _ in self._generators]
            finished = False
            try:
                self._take()
                try:
                    yield self.fresh
                    self.put_back(everywhere=True)
                    finished = True
                finally:
                    self._put_all_back(finished)
            except Unnoticed:
                self.leftovers.gathered.clear()  # since the job will be done again
                raise
            finally:
                self.leftovers.leave(learned=self.training and finished)
                for (_, restore, _), state in zip(self._generators, states, strict=True):
                    restore(state)

    def fresh(self, key: int) -> Any:
        self.next_episode()
        seed = bits(key, GLOBAL)
        for number, (_, _, seed_with) in enumerate(self._generators):
            seed_with(seed >> 32 * number)
        for generator, name in self._seeded:
            reseed(generator.thing, bits(seed, name))
        return self.copier.make(seed)

    def next_episode(self) -> None:
        """Put back what the last episode changed, but go on with the same agent."""
        if self.episodes:
            self.put_back(everywhere=not self.thrifty or self.episodes >= 2 * self.looked)
            self.require_no_file()
        self.episodes += 1
        self.listener.overwritten.clear()

    def put_back(self, everywhere: bool, logs: bool = True) -> None:
        checkpoint = self.checkpoint
        for watch in (checkpoint.near, checkpoint.far) if everywhere else (checkpoint.near,):
            changes = [c for c in checkpoint.changes(watch) if self._must_go_back(c)]
            if changes and watch is checkpoint.far and self.thrifty:
                if self.episodes > self.looked + 1:
                    raise Unnoticed
                self.thrifty = False
            for place in changes:
                if logs:
                    self.leftovers.gather(place)
                place.write(place.saved)
            if changes or not watch.steady:
                watch.settle()
        self.looked = self.episodes if everywhere else self.looked
        if len(sys.modules) != self._module_count and not self.training:
            self._forget_imports()

    def require_no_file(self) -> None:
        if not self.training and (file := self.listener.memory()):
            raise LeakError(
                f"{file} is read and also written, so one episode can affect the next; keep that "
                "memory in the agent or, if it is a cache, put functools.cache on its function."
            )

    def require_repeat(self, first: Any, play: Callable[[], Any]) -> None:
        """See that the first episode, played again after the others, comes out as it did.

        If not, then something that cannot be put back has carried over, unless the agent or the
        world consults a source of chance, such as the clock.
        """
        self.put_back(everywhere=True)
        thrifty, self.thrifty = self.thrifty, False

        def again() -> Any:
            with quietly():
                outcome = play()
            self.put_back(everywhere=True, logs=False)
            return outcome

        if again() != first and not self.listener.called and not source_of_chance(again):
            suspects = [*self.reach.unsaved, *sorted(self.listener.written)]
            raise LeakError(
                "The first episode came out differently when it was played again, so episodes "
                f"affect each other through {listing(suspects or ['a library'], str)}, which "
                "cannot be put back; create it in begin, or keep that memory in the agent."
            )
        self.thrifty = thrifty
        self.require_no_file()

    def carry(self, *agents: Any) -> None:
        """Let trained agents take along what was learned outside them."""
        changed = [c for place in self.reach.places for c in place.changes()]
        if changed or self._carried:
            # A table's new rows are places too, which further training will change.
            now = Reach()
            now.follow([place.read() for place in changed if type(place) is not Sealed], "", AGENT)
            new = [p for p in now.places[len(changed) :] if id(p.thing) not in self.reach.seen]
            found = [
                place
                for each in (*self._carried, *changed, *new)
                for place in (
                    map(each.variable, each.saved[0]) if type(each) is Namespace else [each]
                )
                if type(place) not in (Sealed, Generator) and place.side != WORLD
            ]
            for agent in agents:
                vars(agent)["_learned"] = Learned(tuple({p.key: p for p in found}.values()))

    def _take(self) -> None:
        agent, world, leftovers = self.agent, self.world, self.leftovers
        for thing in (world, *(agent if type(agent) is list else [agent])):
            note_author(own_object(thing))
        self.copier = Copier(agent, closures=self.training)
        self._carried = []
        for part in self.copier.kept:
            for place, contents in part.contents if type(part) is Learned else ():
                leftovers.cover(place, contents)
                leftovers.covered.add(place.key)
                self._carried.append(place)
        if leftovers.hide_in(self.copier.met.values()):
            self.copier = Copier(agent, closures=self.training)
        self.reach = reach = Reach(leftovers.hide)
        reach.follow([] if world is None else [world, world.actions], "the world", WORLD)
        reach.follow(self.copier.kept, "the agent", AGENT)
        # What the agent has in common with its code or its world must stay one object.
        keep = reach.named - {id(agent), id(own_object(agent))} if self.training else reach.named
        if not keep.isdisjoint(self.copier.met.keys() - self.copier.numbers.keys()) or any(
            id(part) in keep or id(getattr(part, "base", None)) in keep
            for part in self.copier.remade
        ):
            self.copier = Copier(agent, keep, closures=self.training)
        reach.follow([self.copier.kept, *self.extras], "the agent", AGENT)
        reach.follow_the_rest()
        self.checkpoint = Checkpoint(reach, (WORLD, UNNAMED) if self.training else None)
        self.listener.cached = reach.cached
        counts: Counter[str] = Counter()  # a generator's seed follows from its name
        self._seeded = []
        for place in self.checkpoint.generators:
            counts[place.label] += 1
            self._seeded.append((place, zlib.crc32(f"{place.label}{counts[place.label]}".encode())))
        self._module_count = len(sys.modules)
        self._last_module = next(reversed(sys.modules))

    def _must_go_back(self, place: Place) -> bool:
        if place.label.startswith(CACHE) and not self.training:
            raise LeakError(
                f"An answer in {place.label} has been changed, so one episode can affect the next; "
                "keep that memory in the agent, or change a copy of the answer."
            )
        if not self.training or place.side == WORLD:
            return True
        if place.side == UNNAMED and is_users(type(self.world).__module__):
            raise LeakError(
                f"{place.label} changes during training, but no code names it, so it may be the "
                "learner's or the world's; keep it in the learner, or in the world's state."
            )
        return False

    def _put_all_back(self, finished: bool) -> None:
        for generator in self.checkpoint.generators:
            generator.write(generator.saved)
        for place in self.checkpoint.changes() if self.training or not finished else ():
            self.leftovers.gather(place, always=self.training and place.side != WORLD)
            place.write(place.saved)

    def _forget_imports(self) -> None:
        """Let the next episode import the user's modules anew, if this one was the first to."""
        names = list(sys.modules)
        first = names.index(self._last_module) + 1 if self._last_module in names else len(names)
        for name in names[first:]:
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
            if file.endswith(".py") and is_users(name) and not is_installed(file):
                files_read.add(file)
                del sys.modules[name]
        self._module_count, self._last_module = len(sys.modules), next(reversed(sys.modules))
