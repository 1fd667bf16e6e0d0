"""What sort of object something is, which decides how `reach.py` looks into it."""

import gc
import io
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cached_property, lru_cache, partial, singledispatch
from queue import Queue
from threading import Lock, RLock, local
from types import (
    BuiltinMethodType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from peaslab.agents.isolation.copies import is_array, is_generator, is_global_generator, owner_of
from peaslab.agents.isolation.ownership import ATOMS, is_users_code
from peaslab.environments.core.worlds import World
from peaslab.probability.distributions import Distribution

METHODS = (MethodType, BuiltinMethodType, MethodWrapperType)
MUTABLE, FIXED = (list, dict, set, deque), (tuple, frozenset, MappingProxyType)
_WRAPPERS = (*METHODS, property, staticmethod, classmethod)
LOCKS = (type(Lock()), type(RLock()))
MEMOISED, _DISPATCHER = type(lru_cache(len)), singledispatch(len).__code__  # type: ignore[attr-defined]


def is_shared(thing: Any) -> bool:
    kind = type(thing)
    marked = thing if kind in (FunctionType, MEMOISED) else kind
    return getattr(marked, "__shared__", False) is True and not issubclass(kind, World)


def wrapped(thing: Any) -> list[Any] | None:
    """What a method, a property or the like is made of, or None if it has state of its own."""
    kind = type(thing)
    if kind in _WRAPPERS:
        return [part for part in gc.get_referents(thing) if kind in METHODS or callable(part)]
    if kind is Distribution:
        return [thing.outcomes]
    if kind in (partial, cached_property):
        return [thing.func, *getattr(thing, "args", ()), *getattr(thing, "keywords", {}).values()]
    if callable(thing) and not is_users_code(kind) and "__wrapped__" in dir(thing):
        return [thing.__wrapped__]
    return None


def registry_of(thing: Any) -> dict[type, Any] | None:
    """The functions of a `singledispatch`, by class. The rest of it is only a cache."""
    is_one = type(thing) is FunctionType and thing.__code__ is _DISPATCHER
    return dict(thing.registry) if is_one else None


def has_open_state(thing: Any) -> bool:
    """Whether an object's attributes are all its state, and may be put back one by one."""
    kind: Any = type(thing)
    if is_users_code(kind) or issubclass(kind, World | Queue | local | Enum | SimpleNamespace):
        return True
    torch: Any = sys.modules.get("torch")
    if torch and issubclass(kind, torch.nn.Module | torch.optim.Optimizer):
        return not issubclass(kind, torch.jit.ScriptModule)
    usual = (object.__reduce_ex__, object.__reduce__, object.__getstate__)
    held = getattr(thing, "__dict__", {}).values()  # one with a lock or a file is a service
    is_plain = (kind.__reduce_ex__, kind.__reduce__, kind.__getstate__) == usual and bool(held)
    return is_plain and not any(issubclass(type(part), (*LOCKS, io.IOBase)) for part in held)


@lru_cache(maxsize=1024)
def layout(kind: type) -> tuple[list[str], set[str], set[str]]:
    """A class's slots, the attributes that are only caches, and those that peaslab sets."""
    members = [pair for base in kind.__mro__ for pair in vars(base).items()]
    slots = [n for n, value in members if type(value) is MemberDescriptorType and n[:2] != "__"]
    makers = [v for n, v in members if n == "__init__" and type(v) is FunctionType]
    ours = {n for v in makers if not is_users_code(v) for n in v.__code__.co_names}
    ours = ours if issubclass(kind, World) else set()
    caches = {n for n, v in members if type(v) is cached_property and not is_users_code(v.func)}
    return slots, caches | {name for name in ours if name[0] == "_"}, ours


def is_users_object(thing: Any) -> bool:
    kind = type(thing)
    is_code = kind in (FunctionType, partial, *METHODS)
    return is_code or issubclass(kind, type | World) or is_users_code(kind)


def is_opaque(thing: Any) -> bool:
    """Whether this is the object of a library outside Python, whose size is hard to tell."""
    kind = type(thing)
    if str(kind.__module__).partition(".")[0] in sys.stdlib_module_names or is_users_object(thing):
        return False
    is_known = kind.__name__ == "ndarray" or is_generator(thing)
    return not (is_known or issubclass(kind, MUTABLE + FIXED))


def is_data(thing: Any) -> bool:
    """Whether this is a value that a program may store, and not a part of some library."""
    kind = type(thing)
    if kind in METHODS:
        return not is_global_generator(thing.__self__) and is_data(thing.__self__)
    if kind is FunctionType or issubclass(kind, type):
        return is_users_code(thing)
    is_code = issubclass(kind, ModuleType) or (callable(thing) and not is_users_object(thing))
    return not (is_code or is_opaque(thing))


def glimpse(thing: Any, label: str) -> list[tuple[Any, str]]:
    """The parts of a library's object that may lead to the user's code."""
    return [
        (part, label)
        for name, part in getattr(thing, "__dict__", {}).items()
        if type(part) in (FunctionType, MethodType, partial)
        or (name[0] != "_" and (type(part) is tuple or is_users_object(part) or is_opaque(part)))
    ]


def size(thing: Any) -> int:
    if type(thing).__name__ == "ndarray":
        return 1 + int(owner_of(thing).nbytes) // (200 if is_array(thing) else 8)
    if issubclass(type(thing), Iterator):  # which is saved with all that it has yet to give
        return 1 + sum(len(x) for x in gc.get_referents(thing) if type(x) in MUTABLE + FIXED)
    return 1 + (len(thing) if issubclass(type(thing), (*MUTABLE, *FIXED, bytearray)) else 0)


def worth_following(items: list[Any]) -> Iterable[Any]:
    """The items or, if they are all atoms and tuples of atoms, just the classes among them."""
    level, classes = items, dict[type, None]()
    while level and (kinds := set(map(type, level)) - ATOMS):
        if type in kinds:  # a named tuple refers to its class
            classes |= dict.fromkeys(part for part in level if type(part) is type)
            level = [part for part in level if type(part) is not type]
        others = kinds - {type, Distribution}
        if any(not issubclass(kind, tuple | frozenset) or kind.__dictoffset__ for kind in others):
            return items
        level = gc.get_referents(*level)
    return classes
