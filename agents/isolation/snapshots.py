"""Fresh copies of an agent, so that no episode remembers another.

An agent can keep state in its attributes, but also in a closure, a default argument, a global or a
class attribute. Copying the object misses those four, so a snapshot notes each such *slot* that
the agent's code can reach, refills them all before an episode, and puts the originals back after.

Never copied: functions, classes and modules, read-only arrays, open files and the like, and what
sets `__shared__ = True`, as worlds and tables do. A `Cache` is shared within one run.
"""

import io
import pickle
import random
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import FunctionType
from typing import Any

from peaslab.agents.isolation.slots import MEMOISED, Slot, is_users, slots_of
from peaslab.common import AgentError
from peaslab.environments.core.worlds import World
from peaslab.probability.streams import GLOBAL, bits, global_generators

_ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})
_CONTAINERS = frozenset({tuple, frozenset, list, set, dict})
_LARGE = 50  # above this many items, a flat container is quicker to copy than to unpickle
_TURN = threading.RLock()  # slots and the global generators belong to the whole process


class Cache(dict[Any, Any]):
    """Work that an agent need not redo in every episode, such as a planner's tables.

    Each run starts with an empty one, so a world that has been edited since is planned afresh.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, ()


class Snapshot:
    """An agent as it is now. `shared` is its world, whose own objects keep their identity.

    >>> def counter(seen):
    ...     return lambda percept: seen.append(percept) or len(seen)
    >>> with Snapshot(counter([])).copies() as fresh:
    ...     fresh(0)("a"), fresh(1)("b")
    (1, 1)
    """

    def __init__(self, agent: Any, shared: World | None = None) -> None:
        self.slots: list[Slot] = []
        self.functions: list[FunctionType] = []  # all that the agent can reach
        self._world = shared
        self._parts: dict[int, Any] = {}  # the world's own objects, by id
        self._seen: set[tuple[int, str]] = set()
        self._unsaved: list[Slot] = []
        self._makers: list[Callable[[int], Any]] = []  # each makes one object, given a seed
        self._numbers: dict[int, tuple[int, Any]] = {}  # an object's id, to its maker's number
        self._outside: list[Any] = []  # state that is held by makers, not in the pickle
        kept = () if shared is None else shared.actions
        self._shared = {id(thing): thing for thing in (*kept, random.random.__self__)}  # type: ignore[attr-defined]
        buffer = io.BytesIO()
        pickler = _Pickler(buffer, self._number)
        try:
            pickler.dump(agent)
            while self._unsaved:  # saving one slot may bring more code, and so more slots, to light
                self.slots.append(self._unsaved.pop())
                pickler.dump(self.slots[-1].get())
        except RecursionError:
            raise AgentError(
                "The agent holds a chain of objects too long to copy for each episode; if they "
                "never change, set __shared__ = True on their class, or else build them in begin."
            ) from None
        self._pickled = buffer.getvalue()

    def load(self, seed: int) -> Iterator[Any]:
        """A new copy of the agent, and then a value for each of `slots`, which are left alone."""
        unpickler = _Unpickler(self._pickled, self._makers, seed)
        for _ in range(1 + len(self.slots)):
            yield unpickler.load()

    def fingerprint(self) -> bytes:
        """Equal for two snapshots of an agent if nothing that it can remember has changed."""
        return self._pickled + pickle.dumps([repr(state) for state in self._outside])

    @contextmanager
    def copies(self) -> Iterator[Callable[[int], Any]]:
        """Give a function from an episode's key to a fresh agent, which replaces the last one.

        It also seeds the agent's own generators and the global ones from the key, so that an agent
        which calls `random.choice` is repeatable, and differs from episode to episode.
        """
        with _TURN:
            generators = global_generators()
            states = [get() for get, _, _ in generators]
            originals = [slot.get() for slot in self.slots]

            def fresh(key: int) -> Any:
                seed = bits(key, GLOBAL)
                for number, (_, _, reseed) in enumerate(generators):
                    reseed(seed >> 32 * number)
                agent, *values = self.load(seed)
                for slot, value in zip(self.slots, values, strict=True):
                    slot.set(value)
                return agent

            try:
                yield fresh
            finally:
                for slot, original in zip(self.slots, originals, strict=True):
                    slot.set(original)
                for (_, restore, _), state in zip(generators, states, strict=True):
                    restore(state)

    def _number(self, thing: Any) -> int | None:
        """The number of the maker that stands in for an object, or None to pickle it."""
        if type(thing) in _ATOMS:
            return None
        if id(thing) not in self._numbers:
            maker = self._maker(thing)
            if maker is None:
                return None
            self._numbers[id(thing)] = len(self._makers), thing
            self._makers.append(maker)
        return self._numbers[id(thing)][0]

    def _maker(self, thing: Any) -> Callable[[int], Any] | None:
        kind = type(thing)
        if isinstance(thing, FunctionType | type):
            if isinstance(thing, FunctionType):
                self.functions.append(thing)
            for slot in slots_of(thing):
                if (place := (id(slot.owner), slot.name)) not in self._seen:
                    self._seen.add(place)
                    self._unsaved.append(slot)
            return lambda seed: thing
        if _is_users_memo(thing) or kind is staticmethod or kind is classmethod:
            return None  # `_Pickler` makes these anew
        if kind is Cache:
            cache = Cache()
            return lambda seed: cache
        if kind in _CONTAINERS and id(thing) not in self._shared:
            if len(thing) <= _LARGE or not _flat(thing.items() if kind is dict else thing):
                return None
            self._outside.append(frozen := kind(thing))
            return lambda seed: kind(frozen)
        if self._world is not None and _is_unique(thing):
            # A copy of one of the world's rooms, say, would not equal the room in a percept.
            world, self._world = self._world, None
            self._parts = {id(part): part for part in _unique_parts(world)}
        if id(thing) in self._parts:
            if hasattr(thing, "__dict__") and not _is_shared(thing):
                self._unsaved.append(Slot(thing, "__dict__"))  # in case the agent marks it
            return lambda seed: thing
        if id(thing) in self._shared or _is_shared(thing):
            return lambda seed: thing
        if maker := _generator_maker(thing):
            self._outside.append(pickle.dumps(thing))
        return maker


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, number: Callable[[Any], int | None]) -> None:
        self.number = number
        super().__init__(file, protocol=5)

    def persistent_id(self, thing: Any) -> int | None:
        return self.number(thing)

    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is MEMOISED:
            return _memoised, (thing.__wrapped__, thing.cache_parameters())
        if type(thing) is staticmethod or type(thing) is classmethod:
            return type(thing), (thing.__func__,)
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes, makers: list[Callable[[int], Any]], seed: int) -> None:
        super().__init__(io.BytesIO(pickled))
        self.makers, self.seed = makers, seed
        self.made: dict[int, Any] = {}

    def persistent_load(self, number: int) -> Any:
        if number not in self.made:
            self.made[number] = self.makers[number](self.seed + number + 1)
        return self.made[number]


def _memoised(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return lru_cache(**options)(function)


def _is_users_memo(thing: Any) -> bool:
    """A function's cache is a memory like any other, so each episode begins with an empty one."""
    return (
        type(thing) is MEMOISED and is_users(thing.__module__) and not hasattr(thing, "__shared__")
    )


def _is_unique(thing: Any) -> bool:
    """Whether this is an object of the user's that equals only itself, and is not an agent."""
    kind: Any = type(thing)
    return kind.__eq__ is object.__eq__ and not hasattr(kind, "act") and is_users(kind.__module__)


def _unique_parts(world: World) -> Iterator[Any]:
    """Those objects, wherever the world or its code holds them."""
    classes = [kind for kind in type(world).__mro__ if is_users(kind.__module__)]
    waiting: list[Any] = [vars(world), *(dict(vars(kind)) for kind in classes)]
    seen: dict[int, Any] = {}
    while waiting:
        thing: Any = waiting.pop()
        if type(thing) in _ATOMS or id(thing) in seen or isinstance(thing, type):
            continue
        seen[id(thing)] = thing
        if isinstance(thing, FunctionType):
            waiting += [slot.get() for slot in slots_of(thing)]
        elif isinstance(thing, dict | list | tuple | set | frozenset):
            waiting += [*thing, *thing.values()] if isinstance(thing, dict) else thing
        elif is_users(type(thing).__module__) and not hasattr(type(thing), "act"):
            waiting.append(getattr(thing, "__dict__", None))
            if _is_unique(thing):
                yield thing


def _generator_maker(thing: Any) -> Callable[[int], Any] | None:
    """How to make a random generator like this one from a seed, if it is one."""
    if isinstance(thing, random.Random):
        return type(thing)
    numpy_random = sys.modules.get("numpy.random")
    if numpy_random and isinstance(thing, numpy_random.Generator):
        return lambda seed: numpy_random.default_rng(seed)
    if numpy_random and isinstance(thing, numpy_random.RandomState):
        return lambda seed: numpy_random.RandomState(seed % 2**32)
    return None


def _is_shared(thing: Any) -> bool:
    kind = type(thing)
    if kind is pickle.PickleBuffer:  # the contents of an array that is being copied
        return False
    if kind is object or getattr(kind, "__shared__", False) or isinstance(thing, io.IOBase):
        return True
    if kind.__name__ == "ndarray":
        return not thing.flags.writeable
    try:
        return isinstance(thing.__reduce_ex__(5), str)  # pickled by name, so there is only one
    except (TypeError, NotImplementedError, pickle.PicklingError):
        if isinstance(thing, Iterator):
            raise AgentError(
                f"The agent holds a {kind.__name__}, which cannot be copied for each episode; "
                "create it in begin(self, world, steps, rng)."
            ) from None
        return True  # a module, a lock, a connection: a resource rather than a memory


def _flat(items: Iterable[Any]) -> bool:
    """Whether no item can ever change."""
    return all(
        type(item) in _ATOMS or (isinstance(item, tuple | frozenset) and _flat(item))
        for item in items
    )
