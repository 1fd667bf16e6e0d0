"""Copying an agent, quickly and many times. It is pickled once, and unpickled for each copy.

Code, worlds, files, loggers and what sets `__shared__ = True` are *kept*: a copy has the same one.
"""

import io
import pickle
import random
import sys
from collections.abc import Callable, Container, Iterable
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from peaslab.agents.isolation.ownership import ATOMS, is_output, is_users_code
from peaslab.common import AgentError

_FLAT = frozenset({tuple, frozenset, list, set, dict})
_LARGE = 50  # above this many items, a flat container is quicker to copy than to unpickle


class Cache(dict[Any, Any]):
    """Work that an agent need not redo in every episode, such as a planner's tables.

    Each run starts with an empty one, so a world that has been edited since is planned afresh.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return Cache, ()


class Loader(pickle.Unpickler):
    """Unpickles some data, and asks `find` for each object that was saved only as a key."""

    def __init__(self, data: bytes, find: Callable[[Any], Any]) -> None:
        super().__init__(io.BytesIO(data))
        self.find = find

    def persistent_load(self, key: Any) -> Any:
        return self.find(key)


class Copier(pickle.Pickler):
    """Makes copies of a thing as it is now. The objects whose ids are in `keep` are kept as well.

    With `closures`, the user's functions in it are copied too, with their closures and defaults.
    """

    def __init__(self, thing: Any, keep: Container[int] = (), closures: bool = False) -> None:
        super().__init__(buffer := io.BytesIO(), protocol=5)
        self.keep, self.closures = keep, closures
        self.met: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}
        self.kept: list[Any] = []
        self.remade: list[Any] = []  # things that `_remake` copies better than pickle does
        try:
            self.dump(thing)
        except RecursionError:
            raise AgentError(
                "The agent holds a chain of objects too long to copy for each episode; if they "
                "never change, set __shared__ = True on their class, or else build them in begin."
            ) from None
        self.pickled = buffer.getvalue()
        self.caches = {id(part): Cache() for part in self.remade if type(part) is Cache}

    def make(self, seed: int | None = None) -> Any:
        """A copy. Given a seed, its random generators start from that."""
        made: dict[int, Any] = dict(self.caches)

        def find(number: int) -> Any:
            if number >= 0:
                return self.kept[number]
            return self._remake(self.remade[~number], made, seed and seed - number)

        return Loader(self.pickled, find).load()

    def persistent_id(self, thing: Any) -> int | None:
        kind = type(thing)
        if kind in ATOMS:
            return None
        if id(thing) not in self.met:
            self.met[id(thing)] = thing
            if id(thing) in self.keep or (kind not in _FLAT and self.is_kept(thing)):
                self._keep(thing)
            elif self.is_remade(thing):
                self.numbers[id(thing)] = ~len(self.remade)
                self.remade.append(thing)
        return self.numbers.get(id(thing))

    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is MethodType and not hasattr(thing.__self__, thing.__name__):
            return MethodType, (thing.__func__, thing.__self__)  # pickle would go by its name
        if type(thing) is FunctionType:  # a bare twin is kept, to lead the way to its globals
            cells = tuple(CellType() for _ in thing.__closure__ or ())
            self._keep(FunctionType(thing.__code__, thing.__globals__, closure=cells))
            self._keep(thing.__globals__)
        return reduce_code(thing) if type(thing) in (FunctionType, CellType) else NotImplemented

    def _keep(self, thing: Any) -> None:
        self.met[id(thing)], self.numbers[id(thing)] = thing, len(self.kept)
        self.kept.append(thing)

    def is_kept(self, thing: Any) -> bool:
        kind = type(thing)
        if kind is FunctionType:
            has_variables = thing.__closure__ or thing.__defaults__ or thing.__kwdefaults__
            return not (self.closures and has_variables and is_users_code(thing))
        if kind is CellType or kind is pickle.PickleBuffer:
            return False
        if isinstance(thing, type | ModuleType | CodeType | io.IOBase) or kind is object:
            return True
        if is_array(thing):
            return not owner_of(thing).flags.writeable or id(owner_of(thing)) in self.keep
        if getattr(kind, "__shared__", False) or is_global_generator(thing) or is_output(thing):
            return True
        try:
            return isinstance(thing.__reduce_ex__(5), str)  # pickled by name, so there is only one
        except Exception:
            return True  # a lock, a connection: a resource rather than a memory

    def is_remade(self, thing: Any) -> bool:
        kind = type(thing)
        if kind in _FLAT:
            return len(thing) > _LARGE and _flat(thing.items() if kind is dict else thing)
        return kind is Cache or is_generator(thing) or is_array(thing)

    def _remake(self, thing: Any, made: dict[int, Any], seed: int | None) -> Any:
        if id(thing) not in made:
            if is_generator(thing):
                twin = pickle.loads(pickle.dumps(thing))
                if seed is not None:
                    reseed(twin, seed)
            elif is_array(thing) and self._overlaps(thing):
                owner, *layout = reduce_view(thing)[1]
                twin = _view_of(self._remake(owner, made, seed), *layout)
            elif is_array(thing):
                twin = thing.copy(order="K") if thing.flags.writeable else thing
            else:
                twin = type(thing)(thing)
            made[id(thing)] = twin
        return made[id(thing)]

    def _overlaps(self, view: Any) -> bool:
        owner = owner_of(view)
        others = (part for part in self.remade if part is not view and is_array(part))
        return owner is not view and any(owner_of(part) is owner for part in others)


def reduce_code(thing: Any) -> Any:
    """How to pickle a function or a closure's cell, given that its globals are not copied."""
    if type(thing) is CellType:
        state = {"cell_contents": thing.cell_contents} if thing != CellType() else {}
        return CellType, (), (None, state)
    names = "__name__", "__qualname__", "__doc__", "__defaults__", "__kwdefaults__", "__dict__"
    parts = thing.__code__, thing.__globals__, None, None, thing.__closure__
    return FunctionType, parts, (None, {name: getattr(thing, name) for name in names})


def is_array(thing: Any) -> bool:
    """Whether this is a NumPy array of numbers. It does not import NumPy."""
    return type(thing).__name__ == "ndarray" and not thing.dtype.hasobject


def owner_of(array: Any) -> Any:
    """The array whose memory this one is a view of, or else itself."""
    return array.base if is_array(array.base) and array.base.flags.forc else array


def reduce_view(view: Any) -> tuple[Any, tuple[Any, ...]]:
    """How to pickle a view, so that it still shares the memory of its array."""
    offset = view.ctypes.data - (owner := owner_of(view)).ctypes.data
    return _view_of, (owner, view.shape, view.dtype, offset, view.strides, view.flags.writeable)


def _view_of(owner: Any, shape: Any, dtype: Any, offset: int, strides: Any, writeable: bool) -> Any:
    view = type(owner)(shape, dtype, owner.ravel(order="K"), offset, strides)
    view.flags.writeable = writeable
    return view


def is_generator(thing: Any) -> bool:
    """Whether this is a random generator that can be seeded."""
    if numpy := sys.modules.get("numpy.random"):
        kinds = getattr(numpy, "Generator", ()), getattr(numpy, "RandomState", ())
        if issubclass(type(thing), kinds):
            return True
    return issubclass(type(thing), random.Random) and type(thing) is not random.SystemRandom


def is_global_generator(thing: Any) -> bool:
    numpy = sys.modules.get("numpy.random.mtrand")
    return thing is random.random.__self__ or thing is getattr(numpy, "_rand", random)  # type: ignore[attr-defined]


def reseed(generator: Any, seed: int) -> None:
    if bits := getattr(generator, "bit_generator", None):
        bits.state = type(bits)(seed).state
    else:
        generator.seed(seed if isinstance(generator, random.Random) else seed % 2**32)


def _flat(items: Iterable[Any]) -> bool:
    """Whether no item can ever change."""
    return all(
        type(item) in ATOMS or (isinstance(item, tuple | frozenset) and _flat(item))
        for item in items
    )
