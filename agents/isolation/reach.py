"""Finding every place that an agent or a world can change, by following references from them.

References lead from objects to their classes, from classes to functions, and from functions to
their modules. A notebook's module may hold gigabytes, so there the names in the code set the order:
a variable that is named is followed to the end, and any other as far as it is small.
"""

import array
import gc
import io
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cached_property, lru_cache, partial
from importlib.util import find_spec
from itertools import islice, repeat
from queue import Queue
from threading import Lock, RLock, local
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    GeneratorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from peaslab.agents.isolation import places
from peaslab.agents.isolation.copies import (
    Cache,
    Home,
    is_array,
    is_generator,
    is_global_generator,
    owner_of,
)
from peaslab.agents.isolation.loading import Folder, importer_of
from peaslab.agents.isolation.ownership import (
    ATOMS,
    is_installed,
    is_library,
    is_users,
    is_users_code,
    mentions,
    users_modules,
)
from peaslab.agents.isolation.places import Namespace, Place, Variable
from peaslab.common import AgentError
from peaslab.environments.core.many_agents import ManyAgentSimulator
from peaslab.environments.core.worlds import Simulator, World, name_of

WORLD, AGENT, UNNAMED = "world", "agent", ""  # the sides that a place can be on
SMALL, ALL_SMALL = 300, 5000  # the objects in one variable that is not named, and in all of them
CACHE = "the cache of"
METHODS = (MethodType, BuiltinMethodType, MethodWrapperType)
_CONTAINERS = (list, dict, set, deque, tuple, frozenset, MappingProxyType)
_LOCKS = (type(Lock()), type(RLock()))
_MEMOISED = type(lru_cache(len))

# How far to follow a reference: to the end; while it is small; or only to look for users' code.
FULLY, BRIEFLY, THROUGH = range(3)
Part = tuple[Any, str, int]  # an object, its name for messages, and how far to follow it


class Reach:
    """The places within reach. `meet` is told of each object just before it is read."""

    def __init__(self, meet: Callable[[Any], None] = lambda thing: None) -> None:
        self.meet, self.side = meet, UNNAMED
        self.places: list[Place] = []
        self.seen: dict[int, Any] = {}
        self.named: set[int] = set()  # the objects that are on a side
        self.pinned: set[int] = set()  # those held where no other can be put in their place
        self.modules: dict[int, Namespace] = {}  # by the id of their globals
        self.followed: set[tuple[int, str]] = set()  # the globals that were followed to the end
        self.words: dict[str, None] = {}  # that the code mentions
        self.cached: set[CodeType] = set()  # of the functions that have a `functools.cache`
        self.unsaved: dict[str, None] = {}  # the names of what is used, but cannot be saved
        self.has_users_code = self.reflects = False
        self.held: dict[int, Namespace] = {}  # modules that code holds, so any word may be a name

    def follow(self, things: Iterable[Any], label: str, side: str) -> None:
        self.side = side
        self._walk([(thing, label, FULLY) for thing in things])
        while more := [part for m in self.held.values() for part in self._name(m, self.words)]:
            self._walk(more)
        self.named = set(self.seen)

    def follow_the_rest(self) -> None:
        """Follow the variables that nothing names, since code can still get at them."""
        self.side, room, done = UNNAMED, ALL_SMALL, 0
        while done < len(self.modules):  # which may grow
            module = list(self.modules.values())[done]
            for name, value in module.saved[0].items():
                if (key := (id(module.thing), name)) not in self.followed and name[:2] != "__":
                    left = self._walk([(value, name, BRIEFLY)], limit := min(SMALL, room))
                    room -= limit - max(left, 0)
                    if left >= 0:
                        self.followed.add(key)
            done += 1
        if self.has_users_code:
            self.places.append(places.Environ(os.environ._data, "os.environ", AGENT))  # type: ignore[attr-defined]

    def _walk(self, parts: list[Part], room: int = 10 * SMALL) -> int:
        """Give back the room that is left, which is negative if something was too large."""
        waiting, glimpsed, whole = deque(parts), set(), True
        while waiting:
            thing, label, how = waiting.popleft()
            if type(thing) in ATOMS or id(thing) in self.seen:
                continue
            if how != FULLY and self.side and _is_users_object(thing):
                how = FULLY
            if how != FULLY:
                if (size := _size(thing)) > min(SMALL, room) or id(thing) in glimpsed:
                    whole = False
                    continue
                room -= size
            if how == THROUGH or (how == BRIEFLY and _is_opaque(thing)):
                glimpsed.add(id(thing))
                whole = False
                waiting += _glimpse(thing, label) if self.side else ()
            else:
                self.seen[id(thing)] = thing
                waiting += self._open(thing, label, how)
        return room if whole else -1

    def _open(self, thing: Any, label: str, how: int) -> Iterator[Part]:
        """Save the places in one object, and give the objects that it refers to."""
        kind = type(thing)
        if issubclass(kind, type):
            yield from self._open_class(thing, how)
        elif issubclass(kind, ModuleType):
            if is_users(vars(thing).get("__name__")):
                self._hold(vars(thing))
        elif kind is Home:
            yield from self._open_globals(thing.function, how)
        elif _is_left_alone(thing):
            return
        elif kind is FunctionType:
            yield from self._open_function(thing, how)
        elif is_generator(thing):
            self._save(places.Generator, thing, label)
        elif is_array(thing) and owner_of(thing) is not thing:
            yield owner_of(thing), label, how
        elif is_array(thing) or issubclass(kind, bytearray | array.array):
            if not is_array(thing) or thing.flags.writeable:
                self._save(places.Bytes, thing, label)
        elif (inner := _wrapped(thing)) is not None:
            if kind is _MEMOISED and type(thing.__wrapped__) is FunctionType:
                self._note_cache(thing, f"{CACHE} {label}")
            self.pinned.update(() if kind in METHODS else map(id, inner))
            yield from ((part, label, how) for part in inner)
        elif issubclass(kind, _CONTAINERS) or _has_open_state(thing):
            yield from self._open_container(thing, label, how)
            if kind not in _CONTAINERS:
                yield from self._open_object(thing, label, how)
        else:
            yield from self._seal(thing, label, how)

    def _open_container(self, thing: Any, label: str, how: int) -> Iterable[Part]:
        if isinstance(thing, dict | list | set | deque):
            kind = places.Entries if isinstance(thing, dict) else Place
            items = [*self._save(kind, thing, label).saved, getattr(thing, "default_factory", 0)]
        elif isinstance(thing, tuple | frozenset | MappingProxyType):
            items = gc.get_referents(thing)
            self.pinned.update(() if type(thing) is tuple else map(id, items))
        else:
            return ()
        return zip(_worth_following(items), repeat(label), repeat(how))

    def _open_object(self, thing: Any, label: str, how: int) -> Iterator[Part]:
        kind: Any = type(thing)
        yield kind, label, how
        slots, caches, ours = _layout(kind)
        is_world = issubclass(kind, World)
        label = name_of(thing) if is_world else label
        runs = issubclass(kind, Simulator | ManyAgentSimulator)
        if runs and not is_users_code(kind):  # it looks after itself
            yield from _glimpse(thing, label)
            return
        for name in slots:
            yield self._variable(thing, name, f"{label}.{name}"), f"{label}.{name}", how
        if hasattr(thing, "__dict__"):
            space = self._save(Namespace, vars(thing), label)
            space.ignored, space.stays = caches, runs  # a replay may need what `reset` set up
            for name, value in space.saved[0].items():
                if name not in caches and name[:2] != "__":
                    is_ours = is_world and (name in ours or not is_users_code(kind))
                    yield value, f"{label}.{name}", BRIEFLY if is_ours else how

    def _open_class(self, kind: type, how: int) -> Iterator[Part]:
        if is_users_code(kind):
            self.has_users_code = True
            yield from ((base, "", how) for base in (*kind.__bases__, type(kind)))
            space = self._save(Namespace, kind, kind.__name__)
            for name, value in space.saved[0].items():
                is_method = type(value) is FunctionType
                if is_method or not (name[:2] == "__" or name in _BOOKKEEPING):
                    yield value, f"{kind.__name__}.{name}", how

    def _open_function(self, function: FunctionType, how: int) -> Iterator[Part]:
        code, own = function.__code__, function.__name__
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            if id(cell) not in self.seen:
                self.seen[id(cell)] = cell
                yield self._variable(cell, "cell_contents", name), name, how
        if not is_users_code(function):
            yield vars(function).get("__wrapped__"), own, how
            return
        for name in ("__defaults__", "__kwdefaults__"):
            if getattr(function, name):
                label = f"a default argument of {own}"
                yield self._variable(function, name, label), label, how
        attributes = self._save(Namespace, vars(function), own).saved[0]
        yield from ((value, f"{own}.{name}", how) for name, value in attributes.items())
        yield from self._open_globals(function, how)

    def _open_globals(self, function: FunctionType, how: int) -> Iterator[Part]:
        if not self.side:
            self._hold(function.__globals__)
        else:
            self.has_users_code, module = True, self._module(function.__globals__)
            found = mentions(function.__code__)
            self.words |= dict.fromkeys(found.words)
            yield from self._name(module, found.globals)
            imported = [_import(function.__globals__, *each) for each in found.imports]
            if found.reflects:
                self.reflects = True
                self._hold(function.__globals__)
                imported += users_modules() if "modules" in found.words else ()
                imported += map(sys.modules.get, found.words)
            yield from ((each, "", how) for each in imported)

    def _note_cache(self, function: Any, label: str) -> None:
        """A cache is kept. But if an answer in it changes, then it is being used as a memory."""
        self.cached.add(function.__wrapped__.__code__)
        if self.side:
            self.unsaved[label] = None
            tables = [part for part in gc.get_referents(function) if type(part) is dict]
            for table in (table for table in tables if table is not vars(function)):
                for answer in islice(table.values(), 10):
                    if type(answer) in (list, dict, set) and len(answer) < SMALL:
                        self._save(places.Entries if type(answer) is dict else Place, answer, label)

    def _seal(self, thing: Any, label: str, how: int) -> Iterator[Part]:
        place = places.Sealed(thing, label, self.side)
        kept = place.saved[0].kept
        if not any(part is thing for part in kept):
            self.places.append(place)
            self.pinned.update(map(id, kept))
            yield from ((part, label, how) for part in kept)
        elif self.side and isinstance(thing, GeneratorType):
            raise AgentError(
                f"The generator in {label} cannot be rewound for each episode; create it in "
                "begin(self, world, steps, rng), or use a list and an index."
            )
        elif self.side:
            self.unsaved[label] = None

    def _save(self, kind: Any, thing: Any, label: str) -> Any:
        self.meet(thing)
        self.places.append(place := kind(thing, label, self.side))
        return place

    def _variable(self, owner: Any, name: str, label: str) -> Any:
        self.meet(owner)
        self.places.append(place := Variable(owner, name, label, self.side))
        return place.saved[0]

    def _module(self, space: dict[str, Any]) -> Namespace:
        if id(space) not in self.modules:
            self.seen[id(space)] = space
            self.modules[id(space)] = module = self._save(Namespace, space, "")
            module.side = UNNAMED
        return self.modules[id(space)]

    def _hold(self, space: dict[str, Any]) -> None:
        if self.side:
            self.has_users_code = True
            self.held[id(space)] = self._module(space)
        elif not is_installed(str(space.get("__file__"))):
            self._module(space)

    def _name(self, module: Namespace, names: Iterable[str]) -> Iterator[Part]:
        for name in names:
            if name not in module.sides:
                module.sides[name] = self.side
                if name in module.saved[0] and name[:2] != "__":
                    self.followed.add((id(module.thing), name))
                    yield module.saved[0][name], name, FULLY


_BOOKKEEPING = {"_abc_impl", "_field_defaults", "_value2member_map_"}  # Python's own, in classes


def _import(space: dict[str, Any], name: str, names: Any, dots: int) -> Any:
    """A module of the user's that a function imports, loaded now to see its first state."""
    top, importer = name.partition(".")[0], importer_of(space)
    with suppress(Exception):  # the function will report it, if it ever gets there
        if not dots:
            top = importer.name_of(top) if isinstance(importer, Folder) else top
            spec = None if top in sys.modules or "." in top else find_spec(top)
            if not is_users(top) or (spec and is_library(str(spec.origin))):
                return None
        return importer(name, space, None, names, dots)
    return None


def _is_left_alone(thing: Any) -> bool:
    kind = type(thing)
    marked = getattr(thing if kind in (FunctionType, _MEMOISED) else kind, "__shared__", False)
    if marked and not issubclass(kind, World):
        return True
    return kind in (Cache, CodeType, MemberDescriptorType, object) or is_global_generator(thing)


def _wrapped(thing: Any) -> list[Any] | None:
    """What a method, a property or a decorated function is made of, or None for anything else."""
    kind = type(thing)
    if kind in METHODS:
        return [thing.__self__, getattr(thing, "__func__", None)]
    if kind is property:
        return [thing.fget, thing.fset, thing.fdel]
    if kind is partial:
        return [thing.func, *thing.args, *thing.keywords.values()]
    if kind is cached_property:
        return [thing.func]
    if kind in (staticmethod, classmethod):
        return [thing.__func__]
    if callable(thing) and not is_users_code(kind) and "__wrapped__" in dir(thing):
        return [thing.__wrapped__]
    return None


def _has_open_state(thing: Any) -> bool:
    """Whether an object's attributes are all its state, and may be put back one by one."""
    kind: Any = type(thing)
    if is_users_code(kind) or issubclass(kind, World | Queue | local | Enum):
        return True
    usual = (object.__reduce_ex__, object.__reduce__, object.__getstate__)
    if (kind.__reduce_ex__, kind.__reduce__, kind.__getstate__) != usual:
        return kind is SimpleNamespace
    held = getattr(thing, "__dict__", {}).values()  # one with a lock or a file is a service
    return bool(held) and not any(issubclass(type(part), (*_LOCKS, io.IOBase)) for part in held)


@lru_cache(maxsize=1024)
def _layout(kind: type) -> tuple[list[str], set[str], set[str]]:
    """A class's slots, the attributes that are only caches, and those that peaslab sets."""
    members = [pair for base in kind.__mro__ for pair in vars(base).items()]
    slots = [n for n, value in members if type(value) is MemberDescriptorType and n[:2] != "__"]
    caches = {name for name, value in members if type(value) is cached_property}
    ours: set[str] = set()
    for base in kind.__mro__ if issubclass(kind, World) else ():
        if not is_users_code(base) and type(init := vars(base).get("__init__")) is FunctionType:
            ours.update(init.__code__.co_names)
    return slots, caches | {name for name in ours if name[0] == "_"}, ours


def _is_users_object(thing: Any) -> bool:
    """Whether this is the user's code, an object of one of their classes, or any world."""
    kind = type(thing)
    if kind is FunctionType or issubclass(kind, type | World):
        return True
    return kind in METHODS or kind is partial or is_users_code(kind)


def _is_opaque(thing: Any) -> bool:
    """Whether this is a library's object, whose size is hard to tell."""
    kind = type(thing)
    if issubclass(kind, (*_CONTAINERS, type, ModuleType)) or is_users_code(kind):
        return False
    is_pythons = kind.__module__.partition(".")[0] in sys.stdlib_module_names
    return not (is_pythons or is_array(thing) or is_generator(thing))


def _glimpse(thing: Any, label: str) -> list[Part]:
    if issubclass(type(thing), _CONTAINERS):
        parts = gc.get_referents(thing)
    elif _is_left_alone(thing) or issubclass(type(thing), ModuleType):
        parts = []
    else:
        parts = [part for n, part in getattr(thing, "__dict__", {}).items() if n[0] != "_"]
    return [(part, label, THROUGH) for part in parts]


def _size(thing: Any) -> int:
    if is_array(thing):
        return 1 + int(thing.nbytes) // 200
    if issubclass(type(thing), (*_CONTAINERS, bytearray, array.array)):
        return 1 + len(thing)
    if issubclass(type(thing), Iterator):  # which is saved with all that it has yet to give
        return 1 + sum(len(x) for x in gc.get_referents(thing) if type(x) in _CONTAINERS)
    return 1


def _worth_following(items: list[Any]) -> Iterable[Any]:
    """The items or, if they are all atoms and tuples of atoms, just the classes among them."""
    level, classes = items, dict[type, None]()
    while level and (kinds := [k for k in dict.fromkeys(map(type, level)) if k not in ATOMS]):
        for kind in kinds:
            is_fixed = issubclass(kind, tuple | frozenset) and not kind.__dictoffset__
            if not (is_fixed or (kind is type and level is not items)):
                return items
        if type in kinds:  # a named tuple refers to its class
            classes |= dict.fromkeys(part for part in level if type(part) is type)
            level = [part for part in level if type(part) is not type]
        level = gc.get_referents(*level)
    return classes
