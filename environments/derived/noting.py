"""Checking that the states which a job has used can serve as keys.

Searches and tables keep each state that they meet, and take equal states for one. That is sound
only if no rule changes a state, and if equal states behave alike. Tuples of numbers and strings are
always sound. In a *suspect* world, every state is noted as the rules give it, and checked.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum
from functools import wraps
from inspect import getattr_static, isfunction
from itertools import islice
from types import MethodType
from typing import Any
from weakref import WeakKeyDictionary

from peaslab.common import NoPlanError
from peaslab.common.contents import ATOMS, Saved, change_test, contents, is_simple
from peaslab.common.plain import hashable
from peaslab.environments.core.contract import defines
from peaslab.environments.core.games import Game
from peaslab.environments.derived import probing
from peaslab.environments.derived.merging import Merges
from peaslab.environments.derived.probing import Test, answers, are_alike, tried, values, ways
from peaslab.environments.derived.walks import reachable
from peaslab.probability.distributions import Distribution, is_listed

FEW = 50  # outcomes, which show what a world's states are made of
BATCH = 20_000  # states that are saved at a time
MOST_KEPT = 200_000  # states, from one job to the next
Care = Callable[[], AbstractContextManager[Any]]


@dataclass
class Record:
    """What is known about a class of world."""

    calls: int = 0  # of jobs
    is_suspect: bool = False  # so that its states are noted
    followed: set[Any] = field(default_factory=set)  # the attributes whose twins were followed far
    # The rest are for a `Guard`, which watches the world itself.
    looks: int = 0
    harmless: set[str] = field(default_factory=set)  # what has changed with no effect, such as logs
    earlier: dict[Any, Any] = field(default_factory=dict)  # small changes that jobs have left
    large: list[Any] = field(default_factory=list)  # these three are dropped at a full collection
    last: Any = None  # the last `Look`
    plain: Any = None  # the last world that had no user's code in it


records: WeakKeyDictionary[type, Record] = WeakKeyDictionary()
_current: ContextVar["Notes | None"] = ContextVar("notes", default=None)
_wrapped: dict[int, list[Any]] = {}  # for a class or a world: its jobs, and its own rule


def record_of(world: Any) -> Record:
    return records.get(type(world)) or records.setdefault(type(world), Record())


class Notes:
    """The states of the user's worlds that one job, or a series of jobs, has met.

    Equal states must also be alike to the `tests`, and equal percepts to the `agent`.
    With `always`, they are noted even if the world is not suspect, or is one of peaslab's own.
    """

    def __init__(
        self,
        world: Any,
        tests: Sequence[Test] = (),
        agent: Test | None = None,
        always: bool = False,
    ) -> None:
        self.world, self.agent, self.always = world, agent, always
        self.users = probing.users_worlds(world) or [world] * (always and probing.is_rules(world))
        self.tests = [*tests, agent] if agent and not defines(world, "percept") else tests
        self.merges: dict[int, Merges] = {}  # by the id of each world
        self.saved, self.waiting, self.room = Saved(), list[Any](), FEW
        self.asked: Any = None  # the world whose states are waiting
        self.origin: Any = None  # the state that the last move was from
        self.care: Care | None = None  # a `Guard`'s, within which questions leave no trace
        self.outer: Notes | None = None
        self.glance: Callable[[], Any] | None = None  # called after each move
        self.inner: set[Merges] = set()  # of the jobs inside this one
        self.is_on = False

    def has_missed(self, states: Iterable[Any]) -> bool:
        """Whether these states show that the world is suspect after all."""
        is_missed = bool(self.users) and not self.is_on and not all(map(is_simple, states))
        for world in self.users if is_missed else ():
            record_of(world).is_suspect = True
        return is_missed

    @contextmanager
    def taken(self, starts: Sequence[Any] = ()) -> Iterator[None]:
        """Note the states while a job runs, and raise `UnrepeatableError` if any is unsound."""
        self.outer = outer = _current.get()
        self.always |= bool(outer and outer.always)
        if outer and not self.care:
            self.care, self.glance = outer.care, outer.glance
        starts = [state for state in starts if state is not None]
        for world in self.users:
            record = record_of(world)
            record.calls += 1
            if record.calls.bit_count() == 1:
                with self.aside():
                    sample = Notes(world, self._tests_of(world))
                    record.is_suspect |= not sample.probe(FEW, starts * (world is self.world))
        self.is_on = any(self.always or record_of(world).is_suspect for world in self.users)
        if self.is_on or self.has_missed(starts):
            with self._noting(starts):
                yield
            if outer:
                outer.inner.update(self.merges.values(), self.inner)
        else:
            token = _current.set(self)
            try:
                yield
            finally:
                _current.reset(token)

    def probe(self, most: int, starts: Sequence[Any] = ()) -> bool:
        """Check the states in so many outcomes near the start. Say whether all are simple."""
        world, states, work = self.world, dict[Any, Any](), 0

        def keys(found: Iterable[Any]) -> Iterator[Any]:
            for state in (each for each in found if each is not None):
                self.note(world, state)
                states.setdefault(key := tried(hashable, state), state)  # a board may be a list
                yield key

        def successors(key: Any) -> Iterator[Any]:
            nonlocal work
            work += 1 + len(found := answers(world, states[key]))
            return keys(outcome[0] for outcome in found)

        own, merges = tried(lambda: values(world.start())), self._merges_of(world)
        merges.followed = set() if most > FEW else None
        with self._noting(()):
            first = keys([*starts, *(own if type(own) is list else ())])
            for _ in reachable(first, successors, both_ends=True):
                if work > most:
                    break
        return all(map(is_simple, states.values())) and not merges.hidden

    def note(self, world: Any, state: Any) -> None:
        if world is not self.asked:
            self._sort()
            self.asked = world
        if id(state) not in self.saved.parts:
            if type(state) is not tuple or not ATOMS.issuperset(map(type, state)):
                self.saved.add(state)
            self.waiting.append(state)

    @contextmanager
    def _noting(self, starts: Sequence[Any]) -> Iterator[None]:
        self.is_on, self.inner = True, set()
        self.merges = {k: m for k, m in self.merges.items() if len(m.firsts) < MOST_KEPT}
        for merges in (*self.merges.values(), *map(self._merges_of, self.users)):
            merges.met, merges.twins = {}, []
        failure = None
        with ExitStack() as stack:
            stack.callback(_current.reset, _current.set(self))
            for world in self.users:
                stack.enter_context(_heard(world))
            for state in starts if self.world in self.users else ():
                self.note(self.world, state)
            try:
                yield
            except NoPlanError as error:  # which is an answer too
                failure = error
            except Exception:
                self._sort()
                raise
        self._sort()
        for merges in self.merges.values():
            if merges.hidden or (merges.world.single_agent and defines(merges.world, "percept")):
                with self.aside():
                    if merges.hidden:
                        merges.require_alike()
                    self._require_alike_percepts(merges)
        if failure:
            raise failure

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For questions of our own, which are not noted and leave the world as it is."""
        with ExitStack() as stack:
            stack.callback(_current.reset, _current.set(None))
            if self.care:
                stack.enter_context(self.care())
            else:
                stack.callback(Saved(probing.data_of(self.world)).restore)
            yield

    def _tests_of(self, world: Any) -> list[Test]:
        own = self.tests if type(world) is type(self.world) else ()
        return [*own, *(self.outer._tests_of(world) if self.outer else ())]

    def _merges_of(self, world: Any) -> Merges:
        if id(world) not in self.merges:
            self.merges[id(world)] = Merges(world, self._tests_of(world), record_of(world).followed)
        return self.merges[id(world)]

    def _sort(self) -> None:
        """See that the states noted so far are as they were given, and group the equal ones."""
        self._require_unchanged()
        if self.waiting:
            self._merges_of(self.asked).add(self.waiting)
        self.saved, self.waiting, self.origin = Saved(), [], None

    def _require_unchanged(self, within: Any = None) -> None:
        """A heuristic or a user's search may write on a state, if the rules take no notice."""
        if changes := list(self.saved.changes(within)):
            world, states = self.asked, set(map(id, self.waiting))
            with self.aside():
                for part, name, old in changes:
                    if not (name and id(part) in states and _is_ignored(world, part, name, old)):
                        raise probing.changed_in_place(world, part)

    def _require_alike_percepts(self, merges: Merges) -> None:
        world, firsts = merges.world, dict[Any, Any]()
        if not (world.single_agent and defines(world, "percept")):
            return
        states, agent = merges.met.values(), self.agent if world is self.world else None
        for state in states if agent else islice(states, FEW):
            for percept, _ in (p for found in answers(world, state) for p in found[4] or ()):
                first = firsts.setdefault(tried(hashable, percept), percept)
                if first is not percept and contents(first) != contents(percept):
                    are_named = all(
                        isinstance(x, Enum) or hasattr(x, "_fields") for x in (first, percept)
                    )
                    is_seen = agent and tried(agent, first) != tried(agent, percept)
                    if is_seen or (are_named and type(first) is not type(percept)):
                        raise probing.merged(world, "percepts", first, percept)


def _is_ignored(world: Any, state: Any, name: str, old: Any) -> bool:
    """Whether the rules answer as they did with an attribute's old value, and leave that alone."""
    new, now = getattr(state, name, None), ways(world, state)
    object.__setattr__(state, name, old)
    has_changed = change_test(state)
    is_ignored = are_alike(ways(world, state), now) and not has_changed()
    object.__setattr__(state, name, new)
    return is_ignored


@contextmanager
def _heard(world: Any) -> Iterator[None]:
    """While this lasts, the current `Notes` are told of each move that peaslab asks a world for."""
    name = "result" if isinstance(world, Game) else "transition"
    owner = world if name in vars(world) else type(world)
    key = id(owner)
    if key not in _wrapped:  # by an outer job, or another thread
        rule = getattr_static(owner, name)
        _wrapped[key] = [0, vars(owner).get(name)]
        _put(
            owner, name, MethodType(_noted(rule, False), world) if owner is world else _noted(rule)
        )
    _wrapped[key][0] += 1
    try:
        yield
    finally:
        _wrapped[key][0] -= 1
        if not _wrapped[key][0]:
            _put(owner, name, _wrapped.pop(key)[1])


def _put(owner: Any, name: str, rule: Any) -> None:
    base: Any = type if isinstance(owner, type) else object
    base.__delattr__(owner, name) if rule is None else base.__setattr__(owner, name, rule)


def _noted(rule: Any, binds: bool = True) -> Callable[..., Any]:
    def call(world: Any, /, *arguments: Any, **named: Any) -> Any:
        is_method = binds and hasattr(rule, "__get__")
        return (rule.__get__(world) if is_method else rule)(*arguments, **named)

    ask = rule if binds and isfunction(rule) else call

    @wraps(rule)
    def noted(world: Any, /, *arguments: Any, **named: Any) -> Any:
        notes = _current.get()
        # The user's own code may go on to change what it has asked for.
        if (
            not (notes and notes.is_on)
            or sys._getframe(1).f_globals.get("__name__", "")[:8] != "peaslab."
        ):
            return ask(world, *arguments, **named)
        state, move = arguments
        if state is not notes.origin or world is not notes.asked:
            if len(notes.waiting) > notes.room:
                notes.room = min(4 * notes.room, BATCH)
                notes._sort()
            notes.note(world, state)
            notes.origin = state
        result = ask(world, state, move)
        if notes.glance:
            notes.glance()
        if result is state:  # now, since a later move may change it back
            notes._require_unchanged(state)
        elif not isinstance(result, Distribution):
            notes.note(world, result)
        elif is_listed(result):
            for after, _ in result.outcomes:
                notes.note(world, after)
        return result

    return noted
