"""A digest of all that a cell's results depend on, so that a change to any of it is noticed.

A pickle will not do: it names a function without its code, and lists a set in hash order. This
follows the user's code through its closures, globals and classes. Library code counts by its
version, and peaslab by its source, which students edit. Comments and line numbers do not count.
"""

import dis
import enum
import hashlib
import importlib.util
import random
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from peaslab.agents.isolation.slots import is_users, slots_of

_ATOMS = (type(None), bool, int, float, complex, str, bytes)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_PACKAGES = ("common", "logic", "probability", "environments", "agents", "experiments")


@cache
def source_digest() -> str:
    root = Path(__file__).parents[2]
    files = sorted(file for package in _PACKAGES for file in (root / package).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class Fingerprinter:
    """Call it on an object for its digest. Objects must not change while it is in use."""

    def __init__(self) -> None:
        self.known: dict[int, tuple[str, Any]] = {}  # the object is kept, so its id is not reused
        self.libraries: dict[str, str] = {}

    def __call__(self, thing: Any) -> str:
        if type(thing) in _ATOMS:
            return repr(thing)
        if id(thing) not in self.known:
            self.known[id(thing)] = "a cycle", thing
            parts = [self(part) for part in self.parts(thing)]
            self.known[id(thing)] = hashlib.sha256(ascii(parts).encode()).hexdigest(), thing
        return self.known[id(thing)][0]

    def parts(self, thing: Any) -> Iterator[Any]:
        kind = type(thing)
        yield kind.__name__
        if kind in (tuple, list):
            yield from thing
        elif kind in (dict, MappingProxyType):
            yield from (part for pair in thing.items() for part in pair)
        elif isinstance(thing, set | frozenset):
            yield from sorted(map(self, thing))
        elif kind is np.ndarray and not thing.dtype.hasobject:
            yield from (str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).digest())
        elif isinstance(thing, type | FunctionType | CodeType | ModuleType):
            yield from self.code_parts(thing)
        elif isinstance(thing, enum.Enum):
            yield from (kind, thing.name, thing.value)
        elif kind is MethodType:
            yield from (thing.__func__, thing.__self__)
        elif kind in (property, cached_property):
            yield thing.fget if kind is property else thing.func
        elif "__wrapped__" in dir(thing):  # a static method, or a function with a cache
            yield thing.__wrapped__
        elif not isinstance(thing, _GENERATORS):  # those are seeded anew for each episode
            yield kind
            yield from _contents(thing)

    def code_parts(self, thing: Any) -> Iterator[Any]:
        if isinstance(thing, CodeType):
            yield from (thing.co_code, thing.co_consts, thing.co_names, thing.co_exceptiontable)
            steps = dis.get_instructions(thing)
            yield from (_source(step.argval) for step in steps if step.opname == "IMPORT_NAME")
        elif isinstance(thing, ModuleType):
            yield _source(thing.__name__) or self.library(thing.__name__)
        elif isinstance(thing, FunctionType):
            yield thing.__code__ if is_users(thing.__module__) else self.library(thing.__module__)
            yield from (thing.__qualname__, *(slot.get() for slot in slots_of(thing)))
        elif not is_users(thing.__module__):
            yield from (self.library(thing.__module__), thing.__qualname__)
        else:
            yield from (thing.__qualname__, thing.__bases__)
            for name, value in vars(thing).items():
                if callable(value) or not name.startswith(("__", "_abc_")):
                    yield from (name, value)

    def library(self, module: str) -> str:
        top = module.partition(".")[0]
        if top not in sys.stdlib_module_names and hasattr(sys.modules.get(top), "__version__"):
            self.libraries[top] = str(sys.modules[top].__version__)
        return f"{module} {self.libraries.get(top, '')}"


def _contents(thing: Any) -> Iterator[Any]:
    """What pickle would save, less what the object has merely worked out and cached."""
    try:
        reduced = thing.__reduce_ex__(4)
    except Exception:  # a lock, a file or a connection has no contents to compare
        return
    for part in [reduced] if isinstance(reduced, str) else reduced:
        if isinstance(part, dict):
            cached = {
                key
                for key in part
                if isinstance(getattr(type(thing), str(key), None), cached_property)
            }
            yield {key: value for key, value in part.items() if key not in cached}
        else:
            yield list(part) if isinstance(part, Iterator) else part


def _source(module: str) -> bytes | None:
    """The text of one of the user's own modules, whether or not it has been imported yet."""
    with suppress(ImportError, ValueError, AttributeError):
        spec = importlib.util.find_spec(module) if is_users(module) else None
        if spec and spec.has_location and spec.origin and "-packages" not in spec.origin:
            return Path(spec.origin).read_bytes()
    return None
