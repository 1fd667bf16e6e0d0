"""A digest of all that a cell's results depend on, so that a change to any of it is noticed.

A pickle will not do: it names a function without its code, and lists a set in hash order. This
takes in the whole of each module of the user's that is within reach. A script or a notebook also
holds the experiment and its results, so there it takes the variables that are named, or all the
small ones if the code can get at them without names. Library code counts by its version, and
peaslab by its source, which students edit. Comments and line numbers do not count.
"""

import enum
import hashlib
import io
import os
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from types import CellType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from peaslab.agents.isolation.caches import code_of
from peaslab.agents.isolation.copies import is_array, is_generator
from peaslab.agents.isolation.objects import registry_of
from peaslab.agents.isolation.outside import EXISTENCE
from peaslab.agents.isolation.ownership import ATOMS, is_output, is_users, is_users_code
from peaslab.agents.isolation.reach import WORLD, Reach
from peaslab.agents.isolation.snapshots import Snapshot

_PACKAGES = ("common", "logic", "probability", "environments", "agents", "experiments")


@cache
def source_digest() -> str:
    root = Path(__file__).parents[2]
    files = sorted(file for package in _PACKAGES for file in (root / package).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def file_digest(path: str) -> str:
    if path.endswith(EXISTENCE):
        return str(os.path.exists(path.removesuffix(EXISTENCE)))
    try:
        if os.path.isdir(path):
            return hashlib.sha256(ascii(sorted(os.listdir(path))).encode()).hexdigest()
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "missing"


class Fingerprinter:
    """Call it on an object for its digest. Objects must not change while it is in use."""

    def __init__(self) -> None:
        self.known: dict[int, tuple[str, Any]] = {}  # the object is kept, so its id is not reused
        self.libraries: dict[str, str] = {}
        self.saw_hidden = False

    def __call__(self, thing: Any) -> str:
        """The digest of an object, with the variables that its code can reach."""
        (reach := Reach(shared_too=True)).follow([thing], "", WORLD)
        reach.follow_the_rest()
        return self.digest((thing, self.variables(reach)))

    def of_run(self, agent: Any, world: Any, extras: Any) -> str:
        """The digest of an agent, a world and other functions, as a run would find them."""
        with (snapshot := Snapshot(agent, world, extras=extras, shared_too=True)).copies():
            if snapshot.leftovers.hidden or self.saw_hidden:  # they differ from run to run
                self.known.clear()
            self.saw_hidden = bool(snapshot.leftovers.hidden)
            return self.digest((world, agent, extras, self.variables(snapshot.reach)))

    def variables(self, reach: Reach) -> list[Any]:
        found = [(word, os.environ[word]) for word in sorted(reach.words & os.environ.keys())]
        found += [(place.label, place.saved[0]) for place in reach.library_variables()]
        for module in reach.modules.values():
            is_script = module.thing.get("__name__") == "__main__" or not module.thing.get(
                "__spec__"
            )
            found += reach.variables(module, whole=bool(module.sides) and not is_script).items()
        return found

    def digest(self, thing: Any) -> str:
        if type(thing) in ATOMS:
            return repr(thing)
        if isinstance(
            thing, enum.Enum
        ):  # its class comes first, whichever member a set gives first
            self.digest(type(thing))
        if id(thing) not in self.known:
            self.known[id(thing)] = "a cycle", thing
            parts = [self.digest(part) for part in self.parts(thing)]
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
            yield from sorted(map(self.digest, thing))
        elif is_array(thing):
            yield from (str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).digest())
        elif issubclass(kind, getattr(sys.modules.get("torch"), "Tensor", ())):
            # Its pickle has the address of its memory, which differs in every process.
            numbers = thing.detach().cpu().to_dense()
            numbers = numbers.cdouble() if thing.is_complex() else numbers.double()
            yield from (str(thing.dtype), thing.requires_grad, numbers.numpy(force=True))
        elif registry := registry_of(thing):
            yield registry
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
        elif isinstance(thing, io.IOBase):
            is_input = not thing.closed and thing.seekable() and not thing.writable()
            yield is_input and file_digest(getattr(thing, "name", "") or "")
        elif not (is_generator(thing) or is_output(thing)):  # generators are seeded anew
            yield kind
            yield from _contents(thing)

    def code_parts(self, thing: Any) -> Iterator[Any]:
        if isinstance(thing, CodeType):
            yield from (thing.co_code, thing.co_consts, thing.co_names, thing.co_exceptiontable)
        elif isinstance(thing, ModuleType):
            yield None if is_users(thing.__name__) else self.library(thing.__name__)
        elif isinstance(thing, FunctionType):
            yield thing.__qualname__
            yield from (
                cell.cell_contents for cell in thing.__closure__ or () if cell != CellType()
            )
            if is_users_code(thing):
                yield from (code_of(thing), thing.__defaults__, thing.__kwdefaults__, vars(thing))
            else:
                yield from (self.library(thing.__module__ or ""), vars(thing).get("__wrapped__"))
        elif not is_users_code(thing):
            yield from (self.library(thing.__module__), thing.__qualname__)
        else:
            yield from (thing.__qualname__, thing.__bases__)
            for name, value in vars(thing).items():
                if callable(value) or not name.startswith(("__", "_abc_", "_value2member_map_")):
                    yield from (name, value)

    def library(self, module: str) -> str:
        top = str(module).partition(".")[0]
        if top not in sys.stdlib_module_names and hasattr(sys.modules.get(top), "__version__"):
            self.libraries[top] = str(sys.modules[top].__version__)
        return f"{module if type(module) is str else None} {self.libraries.get(top, '')}"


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
