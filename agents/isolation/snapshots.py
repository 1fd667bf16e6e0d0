"""The one way to get an agent for an episode, with no trace of any other episode around it."""

import gc
import sys
import threading
import zlib
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from operator import is_
from types import FunctionType
from typing import Any, TypeVar

from peaslab.agents.core.contract import FunctionAgent, learns
from peaslab.agents.core.wrappers import own_object
from peaslab.agents.isolation.caches import Memo
from peaslab.agents.isolation.copies import Cache as Cache, Copier, reseed
from peaslab.agents.isolation.hints import mentions
from peaslab.agents.isolation.leftovers import LeakError as LeakError, Learned, Leftovers
from peaslab.agents.isolation.logs import Habits, logs_given_to, writing_of
from peaslab.agents.isolation.objects import METHODS
from peaslab.agents.isolation.outside import (
    Listener,
    files_read,
    is_quiet,
    quietly,
    source_of_chance,
)
from peaslab.agents.isolation.ownership import (
    ATOMS,
    is_users_code,
    local_modules,
    note_author,
)
from peaslab.agents.isolation.places import (
    Namespace,
    Place,
    Sealed,
    Stuck,
    Variable,
    Watch,
    changes_in,
    same,
)
from peaslab.agents.isolation.reach import AGENT, NEAR, UNNAMED, WORLD, Reach
from peaslab.agents.isolation.seeding import seeds_supplied
from peaslab.agents.isolation.twins import told_apart, twins_among
from peaslab.common.text import listing
from peaslab.environments.core.worlds import World
from peaslab.probability.streams import GLOBAL, bits, global_generators

_TURN = threading.RLock()  # variables and the global generators belong to the whole process
_last: list["Snapshot"] = []  # the last run, whose places the next may take over
Result = TypeVar("Result")


def _let_go(phase: str, about: dict[str, int], last: list["Snapshot"] = _last) -> None:
    """The last run holds on to the user's data, so a full garbage collection drops it."""
    if about["generation"] == 2:
        last.clear()


gc.callbacks.append(_let_go)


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
        shared_too: bool = False,
    ) -> None:
        self.agent, self.world, self.thrifty, self.training = agent, shared, thrifty, training
        self.extras, self.listener = extras, Listener()
        self.leftovers = Leftovers(
            training or any(map(learns, agent if type(agent) is list else [agent]))
        )
        self.reach = Reach(self.leftovers.hide, shared_too)
        self.episodes = self.looked = 0  # begun so far, and when everything was last looked at
        self.twins: list[Any] = []
        self.copier: Copier

    @contextmanager
    def copies(self) -> Iterator[Callable[[int], Any]]:
        """Give a function from an episode's key to a fresh agent, which replaces the last one.

        It also seeds the random generators within reach from the key, so that an agent which calls
        `random.choice` is repeatable, and differs from episode to episode.
        """
        with _TURN, self.listener.listening():
            finished, keeps_logs = False, not is_quiet()
            states = [(restore, get()) for get, restore, _ in global_generators()]
            try:
                self._take()
                self._take_again_if_it_calls_a_trained_agent()
                self._generators = global_generators()  # since that may have imported NumPy
                states += [(put, get()) for get, put, _ in self._generators[len(states) :]]
                if self.reach.shared_too or not (self.reach.has_users_code or self.reach.memos):
                    yield self.fresh
                else:
                    with seeds_supplied(), told_apart(self.twins), self._hearing_caches():
                        yield self.fresh
                self.put_back(everywhere=True)
                finished = True
            except Unnoticed:
                keeps_logs = False  # since the job will be done again
                raise
            finally:
                for place in self._changes() if self.training or not finished else ():
                    if self.training and place.side != WORLD:
                        self._habits.gather_learned(place, self.leftovers)
                    else:
                        self.leftovers.gather(place)
                    place.write(place.saved)
                for place in self.reach.generators():
                    place.write(place.saved)
                for restore, state in states:
                    restore(state)
                self.leftovers.gathered = self.leftovers.gathered if keeps_logs else {}
                self.leftovers.leave(self.reach, learned=self.training and finished)
            if not (self.leftovers.contents or self.training):
                _last[:] = [self]
            elif keeps_logs and not self.reach.shared_too:
                self.leftovers.require_none_wanted(self.reach)

    def fresh(self, key: int) -> Any:
        self.next_episode()
        seed = bits(key, GLOBAL)
        for number, (_, _, seed_with) in enumerate(self._generators, -1):
            seed_with(seed >> 32 * number if number in (0, 1) else bits(seed, number))
        for generator, name in self._seeded:
            reseed(generator, bits(seed, name))
        return self.copier.make(seed)

    def next_episode(self) -> None:
        """Put back what the last episode changed, but go on with the same agent."""
        if self.episodes:
            self.put_back(everywhere=not self.thrifty or self.episodes >= 2 * self.looked)
        self.episodes += 1
        self.listener.overwritten.clear()

    def put_back(self, everywhere: bool, logs: bool = True) -> None:
        for watch in (self.near, self.far) if everywhere else (self.near,):
            if changes := watch.changes():
                changes = list(filter(self._must_go_back, changes))
            is_sealed = any(type(place) is Sealed for place in changes)  # then all is put back
            is_far = changes and (watch is self.far or (is_sealed and self.far.changes()))
            if is_far and self.thrifty:
                if self.episodes > self.looked + 1:
                    raise Unnoticed
                self.thrifty = False
            if is_sealed:
                changes = list(filter(self._must_go_back, self._changes()))
            for place in changes:
                if logs:
                    self._habits.gather(place, self.leftovers)
                place.write(place.saved)
            if changes or not watch.steady:
                watch.settle()
        for memo in self.reach.memos:
            if memo.side == WORLD or not self.training:
                memo.forget()
        self.looked = self.episodes if everywhere else self.looked
        if len(sys.modules) != len(self._modules) and not self.training:
            self._forget_imports()
        if self.listener.written and not self.training and (file := self.listener.memory()):
            raise LeakError(
                f"{file} is read and also written, so one episode can affect the next; keep that "
                "memory in the agent or, if it is a cache, set __shared__ = True on its class."
            )

    @cached_property
    def _habits(self) -> Habits:
        return Habits(self.reach.codes, self.reach.agents_codes)

    def require_repeat(self, first: Any, play: Callable[[], Any], suspects: Any = ()) -> None:
        """See that the first episode, played again after the others, comes out as it did.

        If not, then something that cannot be put back has carried over, unless the agent or the
        world consults a source of chance, such as the clock or another process.
        """
        self.put_back(everywhere=True)

        def again() -> Any:
            with quietly():
                outcome = play()
            self.put_back(everywhere=True, logs=False)
            return outcome

        self.thrifty = False
        # What cannot be saved may have come full circle, as a cycle does, but hardly twice.
        replays = range(0 if self.listener.called else 2 if self.suspects() else 1)
        if any(again() != first for _ in replays) and not source_of_chance(again):
            suspects = [*suspects, *self.suspects(), *(memo.label for memo in self.reach.memos)]
            suspects = [*dict.fromkeys([*suspects, *sorted(self.listener.written)])]
            raise LeakError(
                "The first episode came out differently when it was played again, so episodes "
                f"affect each other through {listing(suspects or ['a library'], str)}, which "
                "cannot be put back; create it in begin, or keep that memory in the agent."
            )

    def suspects(self) -> list[str]:
        """What this run has used that may carry something over, and cannot be put back."""
        variables = self.reach.library_variables()
        return [
            *self.reach.unsaved.values(),
            *(p.label for p in variables if self._constants.get(p.label, p) is not p.saved[0]),
            *sorted(self.listener.looked_for & self.listener.written),
        ]

    def carry(self, *agents: Any) -> None:
        """Let trained agents take along what was learned outside them."""
        changed = {p.key: p for p in (*self.carried, *self._changes()) if p.side != WORLD}
        tables = {p.label for p in changed.values() if type(p.thing) is not list or not p.added()}
        learned = Learned([*changed.values(), *self.reach.variables_called(tables)])
        for agent in agents if changed else ():
            vars(agent)["_learned"] = learned

    def _take(self, called: Sequence[Learned] = ()) -> None:
        agent, world, reach = self.agent, self.world, self.reach
        for thing in (world, *(agent if type(agent) is list else [agent])):
            note_author(own_object(thing))
        last = _last.pop() if _last else None
        is_plain = type(agent) is FunctionAgent and type(agent.act) is FunctionType
        self._function = dict(vars(agent)) if is_plain and not agent.peas else None
        is_same = self._function and last and last._function == self._function
        self.copier = copier = (
            last.copier if last and is_same else Copier(agent, closures=self.training)
        )
        trainings = [part for part in copier.kept if type(part) is Learned]
        self.leftovers.learns |= bool(trainings)  # it needs no other training's tables
        self.carried = self.leftovers.cover_all([*trainings, *called], self.training)
        if self.leftovers.hide_inside(copier.met, partial(writing_of, copier)):
            self.copier = copier = Copier(agent, closures=self.training)
        self.logs = logs = {} if self.training else logs_given_to(copier)
        self._roots = [world, self.training, reach.shared_too, *copier.kept, *self.extras]
        self._roots += logs.values()
        if not self._reuse(last):
            reach.follow([] if world is None else [world, world.actions], "the world", WORLD)
            reach.follow([*copier.kept, *self.extras], "the agent", AGENT)
            for name, log in logs.items():
                reach.follow([log], name, AGENT)
            reach.follow_the_rest()
            self.near, self.far = reach.watches([WORLD, UNNAMED, WORLD if self.training else AGENT])
            self.twins = twins_among(p.thing for p in reach.places if p.side)
            self._modules = sys.modules.copy()
        reach = self.reach
        self._constants = {
            p.label: p.saved[0] for p in reach.library_variables() if type(p.saved[0]) in ATOMS
        }
        # What the agent has in common with its code or its world must stay one object.
        keep = reach.named - {id(agent), id(own_object(agent))} if self.training else reach.named
        owners = (id(getattr(part, "base", None)) for part in copier.remade)
        if not keep.isdisjoint({*copier.met, *owners} - set(map(id, copier.kept))):
            self.copier = Copier(agent, keep, closures=self.training)
        self.listener.exempt = reach.exempt
        counts, self._seeded = Counter[str](), []  # a generator's seed follows from its name
        for place in reach.generators():
            counts[place.label] += 1
            name = f"{place.label}{counts[place.label]}"
            self._seeded.append((place.thing, zlib.crc32(name.encode())))

    def _take_again_if_it_calls_a_trained_agent(self) -> None:
        """One that a variable holds is found too late to put its tables in place."""
        reach, may_call = self.reach, self.leftovers.earlier and not self.leftovers.learns
        named = map(reach.seen.get, reach.named if may_call else ())
        if called := [part for part in named if type(part) is Learned]:
            self.leftovers.leave(reach, learned=False)
            self.leftovers = Leftovers(learns=False)
            self.reach = Reach(self.leftovers.hide, reach.shared_too)
            self._take(called)

    def _reuse(self, last: "Snapshot | None") -> bool:
        """Take over the last run's places if nothing has changed, to spare finding them again."""
        if not last or not same(last._roots, self._roots) or len(sys.modules) != len(last._modules):
            return False
        if any(memo.is_used_since() for memo in last.reach.memos):
            return False
        watches = last.near, last.far, Watch(last.reach.generators())
        if any(watch.changes() or not watch.steady for watch in watches):
            return False
        self.reach, self.near, self.far, self.twins = last.reach, last.near, last.far, last.twins
        self._modules = last._modules
        return True

    @contextmanager
    def _hearing_caches(self) -> Iterator[None]:
        reach = self.reach
        words = [mentions(code)[1] for code in reach.codes]
        with ExitStack() as stack:
            for memo in reach.memos:
                memo.drop_if_stale(reach.seen.values())
                # Code that clears a cache knows that its answers go stale.
                memo.forgets = any({"cache_clear", memo.function.__name__} <= w for w in words)
                memo.listen(self._save_answers, [each for each, _ in self._seeded], self.near)
                stack.callback(memo.stop)
                stack.callback(memo.forget)
            yield

    def _save_answers(self, memo: Memo, answers: list[Any], arguments: tuple[Any, ...]) -> None:
        """No other episode can ask about an object that this one made, such as its agent."""
        unique = (each for each in arguments if each.__class__.__eq__ is object.__eq__)
        if all(id(each) in self.reach.seen or not is_users_code(type(each)) for each in unique):
            places = self.reach.follow_answers(memo, answers)
            if places and (memo.side == WORLD or not self.training):
                (self.near if len(self.near.items) < NEAR else self.far).add(places)

    def _must_go_back(self, place: Place) -> bool:
        name = place.label
        if self.training and place.side == AGENT:
            return False
        is_pinned = type(place) is Sealed and id(place.thing) in self.reach.pinned
        if is_pinned or type(place) is Stuck:
            if made_by := getattr(place.thing, "gi_code", None):
                name = f"{name}'s generator {made_by.co_name}()"
            raise LeakError(
                f"An episode changed {name}, which cannot be put back; "
                "create it in begin(self, world, steps, rng)."
            )
        is_worlds = self.training and place.side == WORLD and type(place) is Variable
        if is_worlds and "." in name and place.name in self._habits.edits:
            raise LeakError(
                f"The learner changes {name}, but every episode begins with the world as it was; "
                "train in one world, and then train that training's learner in the next."
            )
        is_either = place.side == UNNAMED or name.partition(".")[0] in self.reach.contested
        if self.training and is_either:
            if not is_users_code(type(self.world)):
                return place.side == WORLD
            if not (isinstance(place.thing, list | deque) and place.added()):
                raise LeakError(
                    f"{name} changes during training, and may be the learner's or the world's; "
                    "keep it in the learner, or in the world's state."
                )
        return True

    def _changes(self) -> list[Place]:
        """All changes, once each place that held a changed `Sealed` remembers a twin instead."""
        for place in self.reach.places:
            if type(place) is Sealed and place.changes():
                old, place.thing = place.thing, place.saved[1].make()
                place.saved = place.read()
                for contents in (*(p.saved for p in self.reach.places), *self.leftovers.contents):
                    contents[:] = [_swapped(value, old, place.thing) for value in contents]
                for space in (p.saved[0] for p in self.reach.places if type(p) is Namespace):
                    space.update({n: _swapped(v, old, place.thing) for n, v in space.items()})
        # Some objects never pickle the same twice, so even a twin seems to have changed.
        return changes_in([place for place in self.reach.places if type(place) is not Sealed])

    def _forget_imports(self) -> None:
        """Let the next episode import the user's modules anew, if this one was the first to."""
        for name, module in local_modules().items():
            if name not in self._modules:
                files_read.add(str(module.__file__))
                del sys.modules[name]
        self._modules = sys.modules.copy()


def _swapped(value: Any, old: Any, new: Any) -> Any:
    if type(value) is tuple:
        parts = tuple(_swapped(part, old, new) for part in value)
        return value if all(map(is_, parts, value)) else parts
    if type(value) in METHODS and value.__self__ is old:
        return getattr(new, value.__name__)
    return new if value is old else value
