"""The kinds of place where Python keeps something that can change, and how to put each back.

A place reads as a list of the objects in it. It has changed if they are not the very same objects.
"""

import os
import pickle
from collections import deque
from collections.abc import Iterable, Mapping
from itertools import chain
from operator import is_
from typing import Any

from peaslab.agents.isolation.copies import Copier, is_array, is_generator
from peaslab.agents.isolation.ownership import is_users

ABSENT: Any = ...  # the value of a variable that has not been assigned
Contents = list[Any]


class Place:
    """A list, a deque or a set. `label` is its name for messages, and `side` says whose it is."""

    stays = True  # whether what a run did to it is left there to be read

    def __init__(self, thing: Any, label: str, side: str) -> None:
        self.thing, self.label, self.side = thing, label, side
        self.saved = self.read()

    @property
    def key(self) -> Any:
        return id(self.thing)

    @property
    def size(self) -> int:
        return len(self.saved)

    def views(self) -> list[Iterable[Any]]:
        """Live views of the contents, if it has any, which are quicker to compare than to read."""
        return [self.thing]

    def read(self) -> Contents:
        return list(self.thing)

    def write(self, contents: Contents) -> None:
        self.thing.clear()
        if isinstance(self.thing, list | deque):
            self.thing.extend(contents)
            return
        self.thing.update(contents)
        if not self.holds(contents):  # a set's order depends on how it was built
            self.thing.clear()
            self.thing.update(set(contents))

    def holds(self, contents: Contents) -> bool:
        return same(self.read(), contents)

    def added(self, contents: Contents) -> Contents | None:
        """What these contents add to the saved ones, or None if anything else differs."""
        if isinstance(self.thing, set):
            new = set(contents)
            return list(new.difference(self.saved)) if new.issuperset(self.saved) else None
        count = len(self.saved)
        return contents[count:] if same(contents[:count], self.saved) else None

    def changes(self) -> list["Place"]:
        return [] if self.holds(self.saved) else [self]


class Entries(Place):
    """A dict, read as key, value, key, value..."""

    def views(self) -> list[Iterable[Any]]:
        return [self.thing.keys(), self.thing.values()]

    def read(self) -> Contents:
        return list(chain.from_iterable(self.thing.items()))

    def write(self, contents: Contents) -> None:
        self.thing.clear()
        for key, value in zip(contents[::2], contents[1::2], strict=True):
            self.thing[key] = value


class Environ(Entries):
    """The environment variables. `thing` is the dict behind them, which is far quicker to read."""

    stays = False

    def write(self, contents: Contents) -> None:
        texts = list(map(os.fsdecode, contents))
        wanted = dict(zip(texts[::2], texts[1::2], strict=True))
        for name in os.environ.keys() - wanted:
            del os.environ[name]
        os.environ.update(wanted)
        super().write(contents)


class Variable(Place):
    """One global, or one attribute of a class, a function, a closure's cell or an object."""

    stays = False

    def __init__(self, thing: Any, name: str, label: str, side: str) -> None:
        self.name = name
        super().__init__(thing, label, side)

    @property
    def key(self) -> Any:
        return id(self.thing), self.name

    def views(self) -> list[Iterable[Any]]:
        return []

    def read(self) -> Contents:
        if isinstance(self.thing, dict | type):
            return [variables_of(self.thing).get(self.name, ABSENT)]
        try:
            return [object.__getattribute__(self.thing, self.name)]
        except (AttributeError, ValueError):
            return [ABSENT]

    def write(self, contents: Contents) -> None:
        kind: Any = type(self.thing)
        if issubclass(kind, dict):
            put, drop = kind.__setitem__, kind.__delitem__
        else:  # past any __setattr__ of its own, as a frozen dataclass has
            base: Any = type if issubclass(kind, type) else object
            put, drop = base.__setattr__, base.__delattr__
        put(self.thing, self.name, contents[0])
        if contents[0] is ABSENT:
            drop(self.thing, self.name)

    def added(self, contents: Contents) -> None:
        return None


class Namespace(Entries):
    """All the variables of a module, a class or an object. Its changes are those of each one."""

    stays = False

    def __init__(self, thing: Any, label: str, side: str) -> None:
        self.sides: dict[str, str] = {}  # of the variables whose side is not the namespace's
        self.ignored: set[str] = set()
        super().__init__(thing, label, side)

    def views(self) -> list[Iterable[Any]]:
        return [variables_of(self.thing).keys(), variables_of(self.thing).values()]

    def read(self) -> Contents:
        return [dict(variables_of(self.thing))]

    @property
    def size(self) -> int:
        return 2 * len(self.saved[0])

    def changes(self) -> list[Place]:
        before, now = self.saved[0], dict(variables_of(self.thing))
        names = [name for name in before | now if before.get(name, ...) is not now.get(name, ...)]
        return [
            self.variable(name)
            for name in names
            if name not in self.ignored and not str(name).startswith("__")
        ]

    def variable(self, name: str) -> Variable:
        label = f"{self.label}.{name}" if self.label else name
        variable = Variable(self.thing, name, label, self.sides.get(name, self.side))
        variable.saved, variable.stays = [self.saved[0].get(name, ABSENT)], self.stays
        return variable


class Bytes(Place):
    """The memory of a NumPy array, a bytearray or an `array.array`."""

    @property
    def size(self) -> int:
        return 20 + len(self.saved[0]) // 200

    def views(self) -> list[Iterable[Any]]:
        return []

    def read(self) -> Contents:
        return [self.thing.tobytes() if is_array(self.thing) else bytes(self.thing)]

    def write(self, contents: Contents) -> None:
        if is_array(self.thing):
            self.thing[...] = type(self.thing)(self.thing.shape, self.thing.dtype, contents[0])
        else:
            code = getattr(self.thing, "typecode", None)
            self.thing[:] = type(self.thing)(code, contents[0]) if code else contents[0]

    def holds(self, contents: Contents) -> bool:
        return self.read() == contents

    def added(self, contents: Contents) -> None:
        return None


class Generator(Bytes):
    """A random generator."""

    stays = False

    def read(self) -> Contents:
        bits = getattr(self.thing, "bit_generator", self.thing)
        return [pickle.dumps(bits.__getstate__())]

    def write(self, contents: Contents) -> None:
        getattr(self.thing, "bit_generator", self.thing).__setstate__(pickle.loads(contents[0]))


class Sealed(Bytes):
    """A library's object that only pickle can see into. It is replaced, rather than put back."""

    @property
    def size(self) -> int:
        return 100 + len(self.saved[0].pickled) // 10

    def read(self) -> Contents:
        return [_Seal(self.thing)]

    def holds(self, contents: Contents) -> bool:
        return bool(self.read()[0].pickled == contents[0].pickled)


class _Seal(Copier):
    def is_kept(self, thing: Any) -> bool:
        return is_users(type(thing).__module__) or is_generator(thing) or super().is_kept(thing)

    def is_remade(self, thing: Any) -> bool:
        return False


def variables_of(thing: Any) -> Mapping[str, Any]:
    return thing if isinstance(thing, dict) else vars(thing)


def same(one: Contents, other: Contents) -> bool:
    return len(one) == len(other) and all(map(is_, one, other))
