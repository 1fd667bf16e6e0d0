"""Sending users' code to another process as it is right now, with its modules' variables.

Importing it there would not do: a notebook has no file, a file may have been edited since it was
loaded, and the program may have assigned to a module's variables.
"""

import builtins
import decimal
import functools
import importlib
import io
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum
from functools import partial
from types import CellType, FunctionType, ModuleType
from typing import Any, Self

import cloudpickle
import numpy as np

from peaslab.agents.isolation.caches import CACHE
from peaslab.agents.isolation.copies import (
    Loader,
    is_array,
    is_global_generator,
    owner_of,
    reduce_code,
    reduce_view,
)
from peaslab.agents.isolation.leftovers import LeakError, left_in
from peaslab.agents.isolation.loading import Folder, importer_of
from peaslab.agents.isolation.logs import FROM_ELSEWHERE
from peaslab.agents.isolation.objects import MUTABLE, registry_of
from peaslab.agents.isolation.ownership import ATOMS, is_library, is_output, is_users
from peaslab.agents.isolation.places import Variable
from peaslab.agents.isolation.snapshots import Snapshot

UNFIT = (TypeError, ValueError, pickle.PicklingError)  # what an unpicklable object raises
SLICED = 10**8  # bytes
_ABOUT = ("__name__", "__file__", "__package__", "__path__", "__doc__")
_arrived: list[str] = []  # the modules that the last parcel brought


class Parcel:
    """The `data` is a pickle of a thing that holds an agent, a world and other functions.

    Making one raises one of `UNFIT` if something that they use cannot be sent.
    """

    def __init__(self, thing: Any, agent: Any, world: Any, extras: Any = ()) -> None:
        self.run = partial(Snapshot, agent, world, extras=extras)
        environment = dict(os.environ)  # which a trained agent may add to while it runs
        with (snapshot := self.run(shared_too=True)).copies():
            packer = _pack(thing, snapshot, _settings(environment))
            sent = (part for number, part in snapshot.reach.seen.items() if number in packer.met)
            self.things = [part for part in sent if type(part) not in (tuple, frozenset)]
            # A pickler remembers what it has met, so these are only references.
            packer.dump((self.things, list(snapshot.logs.values())))
        self.hides = bool(snapshot.leftovers.earlier)
        self.data = packer.buffer.getvalue()

    def require_none_wanted(self) -> None:
        """Raise `LeakError` as a run here would, if it changed nothing and needed a leftover."""
        if self.hides:
            with self.run().copies():
                pass

    def take_back(self, logs: bytes) -> None:
        """Leave here what the run left in the other process, as if the run had been here."""
        with suppress(LeakError), self.run().copies():  # it is too late to refuse the results
            left = Loader(logs, self.things.__getitem__).load()
            for kind, thing, name, sums, last, added in left:
                (place := kind(thing, "", "", name)).sums = sums
                place.write(place.joined((place.saved if last is None else last) + added))


def _pack(thing: Any, snapshot: Snapshot, settings: Any) -> "_Packer":
    reach = snapshot.reach
    for place in (place for place in snapshot.carried if place.label.startswith(CACHE)):
        raise TypeError(f"what it learned is in {place.label}")
    spaces = [module.thing for module in reach.modules.values()]
    wanted = [(module.thing, reach.variables(module)) for module in reach.modules.values()]
    imported = [space for space in spaces if _is_in_large_package(space)]
    # Pickle leaves out the attributes of an enum's members, and of a class that it imports.
    owners = [thing for number, thing in reach.seen.items() if number in reach.named]
    members = [(owner, data) for owner in owners if (data := _left_out(owner, imported))]
    borrowed = [(p.thing["__name__"], p.name, p.saved[0]) for p in reach.library_variables()]
    borrowed = [each for each in borrowed if _fits(each[2], spaces)]
    contents = thing, wanted + members, borrowed, settings
    with suppress(*(() if snapshot.carried else UNFIT)):  # an import would lose its training
        return _Packer(spaces, imported).pack(contents)
    # Something cannot be pickled, such as a lock. If it is used, its module is imported there.
    for module, (space, variables) in zip(reach.modules.values(), wanted, strict=True):
        for name in [name for name, value in variables.items() if not _fits(value, spaces)]:
            imported += [space] if name in module.sides and space.get("__spec__") else []
            if name not in module.sides or space.get("__spec__"):
                del variables[name]
    return _Packer(spaces, imported).pack(contents)


def _settings(environment: dict[str, str]) -> list[Callable[[], Any]]:
    """Calls that give another process this one's settings, and what its environment has gained."""
    return [
        partial(sys.setrecursionlimit, sys.getrecursionlimit()),
        partial(decimal.setcontext, decimal.getcontext()),
        partial(np.seterr, **np.geterr()),
        partial(_add_to_environment, dict(os.environ.items() - environment.items())),
    ]


def _add_to_environment(learned: dict[str, str]) -> None:
    os.environ.update(learned)


def _is_in_large_package(space: dict[str, Any]) -> bool:
    package = sys.modules.get(str(space.get("__name__")).partition(".")[0])
    return is_library(str(getattr(package, "__file__", None) or space.get("__file__")))


def _left_out(owner: Any, imported: list[dict[str, Any]]) -> dict[str, Any]:
    if isinstance(owner, Enum):
        return {name: value for name, value in vars(owner).items() if name[-1] != "_"}
    if isinstance(owner, type) and any(s["__name__"] == owner.__module__ for s in imported):
        data = {
            n: v for n, v in vars(owner).items() if type(v) in (*ATOMS, *MUTABLE) or is_array(v)
        }
        return {name: value for name, value in data.items() if name[-1] != "_"}
    return {}


@contextmanager
def unpacked(parcel: bytes) -> Iterator[tuple[Any, Callable[[], bytes]]]:
    """The thing, and a function that packs what runs have left since, such as entries in a log.

    The modules that came with it take the place of any that came before.
    """
    while _arrived:
        sys.modules.pop(_arrived.pop(), None)
    modules: list[Any] = []
    unpickler = Loader(parcel, modules.__getitem__)
    modules += [_module(*about) for about in unpickler.load()]
    modules += [vars(module) for module in modules]
    thing, wanted, borrowed, settings = unpickler.load()
    things, logs = unpickler.load()
    for owner, variables in wanted:
        for name, value in variables.items():
            Variable(owner, name, "", name).write([value])
    for setting in settings:
        setting()
    with ExitStack() as stack:
        FROM_ELSEWHERE.update(map(id, logs))
        stack.callback(FROM_ELSEWHERE.clear)
        for module, name, value in borrowed:
            place = Variable(vars(importlib.import_module(module)), name, "", name)
            if place.was_unset() or type(value) in ATOMS:  # a library's own tables stay as they are
                place.write([value])
                stack.callback(place.write, place.saved)
        yield thing, partial(_logs_in, things)


def _logs_in(things: list[Any]) -> bytes:
    """Whatever came from the other process goes back by its number, and so is not copied."""
    found = (each for thing in things for each in left_in(thing))
    left = [(type(p), p.thing, p.name, p.sums, last, added) for p, last, added in found]
    if not left:
        return b""
    numbers = {id(thing): number for number, thing in enumerate(things)}

    class Numbering(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, thing: Any) -> int | None:
            return numbers.get(id(thing))

    Numbering(buffer := io.BytesIO()).dump(left)
    return buffer.getvalue()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles modules and their globals by number, so that each arrives as one object."""

    def __init__(self, spaces: list[dict[str, Any]], imported: Any = ()) -> None:
        self.buffer = io.BytesIO()
        super().__init__(self.buffer)
        self.spaces, self.imported = spaces, set(map(id, imported))
        self.numbers: dict[int, int] = {}
        self.met: set[int] = set()

    def pack(self, thing: Any) -> Self:
        abouts, registered = [], cloudpickle.list_registry_pickle_by_value()
        with ExitStack() as stack:
            for space in self.spaces:
                about = {name: space[name] for name in _ABOUT if name in space}
                importer = importer_of(space)
                module = sys.modules.get(name := about.get("__name__", ""))
                is_loaded = getattr(module, "__dict__", None) is space and name != "__main__"
                folder = importer if type(importer) is Folder else None
                abouts.append((about, folder, is_loaded, id(space) in self.imported))
                if is_loaded and name not in registered and id(space) not in self.imported:
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
            self.dump(abouts)
            self.numbers = {id(space): number for number, space in enumerate(self.spaces)}
            self.dump(thing)
        return self

    def persistent_id(self, thing: Any) -> int | None:
        self.met.add(id(thing))
        if type(thing) is ModuleType:
            return self.numbers.get(id(vars(thing)))
        number = self.numbers.get(id(thing))
        return None if number is None else len(self.spaces) + number

    def reducer_override(self, thing: Any) -> Any:
        if is_array(thing) and (owner := owner_of(thing)) is not thing and thing.size:
            is_slice = owner.nbytes > max(SLICED, 100 * thing.nbytes)  # too little to send the rest
            return NotImplemented if is_slice else reduce_view(thing)
        if is_global_generator(thing):  # it stands for the one that is seeded there
            return _global_generator, (type(thing).__module__,)
        if is_output(thing) and hasattr(type(thing), "format_meter"):  # a progress bar
            return partial(thing.__class__, disable=True), ()
        if type(thing) is functools.cached_property:  # which holds a lock in Python 3.11
            return type(thing), (thing.func,), {"attrname": thing.attrname}
        if (registry := registry_of(thing)) and is_users(thing.__module__):
            return _dispatcher, (registry,)
        inner = getattr(thing, "__wrapped__", None) if hasattr(type(thing), "cache_info") else thing
        home = id(inner.__globals__) if type(inner) is FunctionType else None
        is_mine = home in self.numbers and (home not in self.imported or "<" in thing.__qualname__)
        if is_mine and inner is not thing:
            return _cached, (inner, thing.cache_parameters())
        if is_mine or type(thing) is CellType:
            return reduce_code(thing)
        return super().reducer_override(thing)


def _fits(value: Any, spaces: list[dict[str, Any]]) -> bool:
    try:
        return bool(_Packer(spaces).pack(value))
    except UNFIT:
        return False


def _global_generator(module: str) -> Any:
    return vars(importlib.import_module(module))["random"].__self__


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def _dispatcher(registry: dict[type, Any]) -> Any:
    function = functools.singledispatch(registry[object])
    for kind, each in registry.items():
        function.register(kind, each)
    return function


def _module(about: dict[str, Any], folder: Any, is_loaded: bool, imported: bool) -> ModuleType:
    name = about.get("__name__", "")
    if imported:
        module = importlib.import_module(name)
    else:
        vars(module := ModuleType(name)).update(about, __builtins__=vars(builtins))
        if folder:
            folder.adopt(module)
    if is_loaded and not imported:
        sys.modules[name] = module
        _arrived.append(name)
    return module
