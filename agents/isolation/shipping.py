"""Sending users' code to another process as it is right now, with its modules' variables.

Importing it there would not do: a notebook has no file, a file may have been edited since it was
loaded, and the program may have assigned to a module's variables.
"""

import builtins
import functools
import importlib
import io
import pickle
import sys
from contextlib import ExitStack, suppress
from types import CellType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from peaslab.agents.isolation.copies import reduce_code
from peaslab.agents.isolation.loading import Folder, importer_of
from peaslab.agents.isolation.ownership import ATOMS, is_installed
from peaslab.agents.isolation.places import Namespace
from peaslab.agents.isolation.reach import Reach
from peaslab.agents.isolation.snapshots import Snapshot

UNFIT = (TypeError, ValueError, pickle.PicklingError)  # what an unpicklable object raises
_ABOUT = ("__name__", "__file__", "__package__", "__path__", "__doc__")
_arrived: list[str] = []  # the modules that the last parcel brought


def pack(thing: Any, agent: Any, world: Any, extras: Any = ()) -> bytes:
    """A pickle of a thing that holds an agent, a world and other functions. It may raise."""
    with (snapshot := Snapshot(agent, world, extras=extras)).copies():
        modules = list(snapshot.reach.modules.values())
        spaces = [module.thing for module in modules]
        wanted = [_variables(module, snapshot.reach) for module in modules]
        imported = [space for space in spaces if is_installed(str(space.get("__file__")))]
        with suppress(*UNFIT):
            return _Packer(spaces, imported).pack(thing, wanted)
        # Something cannot be pickled, such as a lock. If it is used, its module is imported there.
        for module, variables in zip(modules, wanted, strict=True):
            stuck = {name for name, value in variables.items() if not _fits(value, spaces)}
            if stuck & module.sides.keys():
                if not module.thing.get("__spec__"):
                    continue
                imported.append(module.thing)
            for name in stuck:
                del variables[name]
        return _Packer(spaces, imported).pack(thing, wanted)


def _variables(module: Namespace, reach: Reach) -> dict[str, Any]:
    """Those that are named. The rest may drag in libraries, so go only if code can reach them."""
    is_open = reach.reflects or id(module.thing) in reach.held
    return {
        name: value
        for name, value in module.thing.items()
        if (id(module.thing), name) in reach.followed
        and (name in module.sides or is_open or type(value) in ATOMS)
    }


def unpack(parcel: bytes) -> Any:
    """The thing, with the modules that came with it in the place of any that came before."""
    for name in _arrived:
        sys.modules.pop(name, None)
    _arrived.clear()
    unpickler = pickle.Unpickler(io.BytesIO(parcel))
    modules = [_module(*about) for about in unpickler.load()]
    spaces = [vars(module) for module in modules]
    unpickler.persistent_load = [*modules, *spaces].__getitem__  # type: ignore[method-assign]
    thing, wanted = unpickler.load()
    for space, variables in zip(spaces, wanted, strict=True):
        space.update(variables)
    return thing


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles modules and their globals by number, so that each arrives as one object."""

    def __init__(self, spaces: list[dict[str, Any]], imported: Any = ()) -> None:
        self.buffer = io.BytesIO()
        super().__init__(self.buffer)
        self.spaces, self.imported = spaces, set(map(id, imported))
        self.numbers: dict[int, int] = {}

    def pack(self, thing: Any, wanted: Any) -> bytes:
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
            self.dump((thing, wanted))
        return self.buffer.getvalue()

    def persistent_id(self, thing: Any) -> int | None:
        if type(thing) is ModuleType:
            return self.numbers.get(id(vars(thing)))
        number = self.numbers.get(id(thing))
        return None if number is None else len(self.spaces) + number

    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is CellType:
            return reduce_code(thing, dict)
        home = id(thing.__globals__) if type(thing) is FunctionType else None
        if home in self.numbers and (home not in self.imported or "<" in thing.__qualname__):
            return reduce_code(thing, lambda: thing.__globals__)
        if hasattr(type(thing), "cache_info"):
            inner = getattr(thing, "__wrapped__", None)
            home = id(getattr(inner, "__globals__", None))
            if home in self.numbers and home not in self.imported:
                return _cached, (inner, thing.cache_parameters())
        return super().reducer_override(thing)


def _fits(value: Any, spaces: list[dict[str, Any]]) -> bool:
    try:
        return bool(_Packer(spaces).pack(value, ()))
    except UNFIT:
        return False


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return functools.lru_cache(**options)(function)


def _module(about: dict[str, Any], folder: Any, is_loaded: bool, imported: bool) -> ModuleType:
    name = about.get("__name__", "")
    if imported:
        module = importlib.import_module(name)
    else:
        vars(module := ModuleType(name)).update(about, __builtins__=vars(builtins))
        if folder:
            folder.adopt(module)
    if is_loaded and not is_installed(str(about.get("__file__"))):
        sys.modules[name] = module
        _arrived.append(name)
    return module
