"""The kinds of place where Python keeps something that can change, and how to put each back.

A place reads as a list of the objects in it. It has changed if they are not the very same objects.
"""

import gc
import pickle
import sys
from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from operator import is_
from typing import Any

from peaslab.agents.isolation.copies import Copier, is_array, is_generator
from peaslab.agents.isolation.joining import JOINS, Sums, add_up
from peaslab.agents.isolation.ownership import is_users

ABSENT: Any = ...  # the value of a variable that has not been assigned
Contents = list[Any]


class Place:
    """A list, deque, set or dict. `label` is its name for messages, and `side` says whose it is."""

    stays = True  # whether what a run did to it is left there to be read
    sums = Sums()  # as the code uses this dict

    def __init__(self, thing: Any, label: str, side: str, name: str = "") -> None:
        self.thing, self.label, self.side, self.name = thing, label, side, name
        self.key, self.saved = (id(thing), name), self.read()

    def views(self) -> list[Any]:
        """Live views of the contents, if it has any, which are quicker to compare than to read."""
        thing = self.thing
        return [thing.keys(), thing.values()] if isinstance(thing, dict) else [thing]

    def size(self) -> int:
        return sum(map(len, self.views())) + 1

    def read(self) -> Contents:
        thing = self.thing
        return list(chain.from_iterable(thing.items()) if isinstance(thing, dict) else thing)

    def write(self, contents: Contents) -> None:
        self.thing.clear()
        if isinstance(self.thing, dict):
            for key, value in zip(contents[::2], contents[1::2], strict=True):
                self.thing[key] = value
        elif isinstance(self.thing, set):
            self.thing.update(contents)
            if not self.holds(contents):  # a set's order depends on how it was built
                self.thing.clear()
                self.thing.update(set(contents))
        else:
            self.thing.extend(contents)

    def put_back(self, keys: list[Any]) -> None:
        """Give some entries of a list or a dict their saved values, unless they are containers."""
        thing, saved = self.thing if type(self) is Place else None, dict(enumerate(self.saved))
        if isinstance(thing, dict):
            saved = as_dict(self.saved)
        elif not (isinstance(thing, list) and len(thing) == len(saved)):
            return
        for key in (k for k in keys if k in (thing if isinstance(thing, dict) else saved)):
            if isinstance(thing[key], Hashable):
                thing[key] = saved.get(key)
                if key not in saved:
                    del thing[key]

    def holds(self, contents: Contents) -> bool:
        return same(self.read(), contents)

    def added(self) -> Contents | None:
        """What has been added to the saved contents, or None if anything else differs."""
        if type(self) is not Place:
            return None
        if isinstance(self.thing, set):
            is_more = self.thing.issuperset(self.saved)
            return list(self.thing.difference(self.saved)) if is_more else None
        now, count = self.read(), len(self.saved)
        if same(now[:count], self.saved):
            return now[count:]
        if not ((kinds := self._totals()) and same(now[:count:2], self.saved[::2])):
            return None
        changed = zip(now[::2], now[1::2], self.saved[1::2], strict=False)
        gains: Contents = []
        for key, new, old in (each for each in changed if each[1] is not each[2]):
            is_count = {type(new), type(old)} <= {int, float} & {*kinds}
            if not (is_count or key in self.sums.others):
                return None
            gains += key, new if key in self.sums.others else new - old
        return gains + now[count:]

    def joined(self, contents: Contents) -> Contents:
        """The entries of several episodes as one. Where a key repeats, totals add up."""
        if not (kinds := self._totals()):
            return contents
        pairs = list(zip(contents[::2], contents[1::2], strict=True))
        totals = add_up(pairs, kinds) | {k: value for k, value in pairs if k in self.sums.others}
        return list(chain.from_iterable(totals.items()))

    def _totals(self) -> tuple[type, ...]:
        if type(self) is not Place or not isinstance(thing := self.thing, dict):
            return ()
        is_usual = getattr(thing, "default_factory", None) in (int, list, set, Counter)
        return (
            *self.sums.kinds,
            *((int, list, set, dict) * (is_usual or isinstance(thing, Counter))),
        )

    def parts(self) -> list["Place"]:
        return [self]

    def with_edits(self, base: Contents, left: Contents) -> Contents | None:
        """`base`, changed as this place has been since it held `left`. None if that is unclear."""
        if type(self) is not Place:
            return None
        now = self.read()
        if isinstance(self.thing, set):
            return list(set(base).intersection(now) | set(now).difference(left))
        if not isinstance(self.thing, dict):
            if len(base) < len(left) and sorted(map(id, now)) == sorted(map(id, left)):
                return base  # a log that has been sorted
            return base + now[len(left) :] if same(now[: len(left)], left) else None
        first, then, last = map(as_dict, (base, left, now))
        edited = {key: value for key, value in last.items() if then.get(key, ABSENT) is not value}
        kept = {key: value for key, value in first.items() if key in last or key not in then}
        return list(chain.from_iterable((kept | edited).items()))

    def changes(self) -> list["Place"]:
        return [] if self.holds(self.saved) else [self]


class Variable(Place):
    """One global, or one attribute of a class, a function, a closure's cell or an object."""

    stays = False

    def views(self) -> list[Any]:
        return []

    def read(self) -> Contents:
        if isinstance(self.thing, dict | type):
            return [_variables(self.thing).get(self.name, ABSENT)]
        try:
            return [object.__getattribute__(self.thing, self.name)]
        except (AttributeError, ValueError):
            return [ABSENT]

    def write(self, contents: Contents) -> None:
        # These go past any __setattr__ of its own, such as a frozen dataclass has.
        base: Any = type if isinstance(self.thing, type) else object
        put, drop = base.__setattr__, base.__delattr__
        if type(self.thing) is dict:
            put, drop = dict.__setitem__, dict.__delitem__
        put(self.thing, self.name, contents[0])
        if contents[0] is ABSENT:
            drop(self.thing, self.name)

    def added(self) -> Contents | None:
        """The new end of a log that is extended by assignment, as in `df = pd.concat(...)`."""
        old, now = self.saved[0], self.read()[0]
        kind = (
            type(now).__name__
            if type(now) is type(old) and getattr(now, "ndim", None) != 0
            else None
        )
        if kind not in JOINS or len(now) <= len(old):
            return None
        start = now[: len(old)]
        is_kept = (
            same(start, old) if kind == "list" else sys.modules["numpy"].array_equal(start, old)
        )
        return [now[len(old) :]] if is_kept or not len(old) else None

    def joined(self, contents: Contents) -> Contents:
        with suppress(KeyError, ValueError, TypeError):  # parts that do not fit together
            if len(parts := list(filter(len, contents))) > 1:
                return [JOINS[type(parts[0]).__name__](parts)]
        return contents[-1:]

    def was_unset(self) -> bool:
        return self.saved[0] is None or self.saved[0] is ABSENT


class Namespace(Place):
    """All the variables of a module, a class or an object. Its changes are those of each one."""

    stays = False
    ignored: Any = ()

    @cached_property
    def sides(self) -> dict[str, str]:
        """The variables that are named, each with the side that named it first."""
        return {}

    def views(self) -> list[Any]:
        return [_variables(self.thing).keys(), _variables(self.thing).values()]

    def read(self) -> Contents:
        return [dict(_variables(self.thing))]

    def changes(self) -> list[Place]:
        before, now, changed = self.saved[0], dict(_variables(self.thing)), list[Place]()
        for name in before | now:
            old = before.get(name, ABSENT)
            if old is not now.get(name, ABSENT) and name not in self.ignored and name[:2] != "__":
                label = f"{self.label}.{name}".lstrip(".")
                variable = Variable(self.thing, label, self.sides.get(name, self.side), name)
                variable.saved, variable.stays = [old], self.stays
                changed.append(variable)
        return changed


class Bytes(Place):
    """The memory of a NumPy array, a bytearray or an `array.array`."""

    def views(self) -> list[Any]:
        return []

    def size(self) -> int:
        return 20 + len(self.saved[0]) // 200

    def read(self) -> Contents:
        return [self.thing.tobytes() if is_array(self.thing) else bytes(self.thing)]

    def write(self, contents: Contents) -> None:
        thing, kind = self.thing, type(self.thing)
        if is_array(thing):
            thing[...] = kind(thing.shape, thing.dtype, contents[0])
        else:
            thing[:] = (
                kind(thing.typecode, *contents) if hasattr(thing, "typecode") else contents[0]
            )

    def holds(self, contents: Contents) -> bool:
        return bool(self.read()[0] == contents[0])


class Generator(Bytes):
    """A random generator."""

    def read(self) -> Contents:
        return [pickle.dumps(getattr(self.thing, "bit_generator", self.thing).__getstate__())]

    def write(self, contents: Contents) -> None:
        getattr(self.thing, "bit_generator", self.thing).__setstate__(pickle.loads(contents[0]))


class Drawn(Generator):
    """A random generator in a cached answer. It is put back as it was made, rather than seeded."""

    stays = False


class Sealed(Bytes):
    """A library's object that only pickle can see into. It is replaced, rather than put back."""

    def read(self) -> Contents:
        return [(seal := _Seal(self.thing)).pickled, seal]


class Stuck(Variable):
    """A generator or a context variable. A change to it can be seen, but not undone."""

    def read(self) -> Contents:
        if not hasattr(self.thing, "gi_frame"):
            return [self.thing.get(None)]
        position = sys.intern(str(getattr(self.thing.gi_frame, "f_lasti", None)))
        return [position, *gc.get_referents(self.thing)]

    def write(self, contents: Contents) -> None:
        pass


class _Seal(Copier):
    def is_kept(self, thing: Any) -> bool:
        return is_users(type(thing).__module__) or is_generator(thing) or super().is_kept(thing)

    def is_remade(self, thing: Any) -> bool:
        return False


class Watch:
    """Compares many places in one pass, and goes through them one by one only if that fails."""

    def __init__(self, places: Sequence[Place]) -> None:
        self.places = list(places)
        self.views = [view for place in places for view in place.views()]
        self.others = [place for place in places if not place.views()]
        self.settle()

    def add(self, places: Sequence[Place]) -> None:
        more = Watch(places)
        for part in ("places", "views", "others", "lengths", "items"):
            getattr(self, part).extend(getattr(more, part))

    def settle(self) -> None:
        """Take the places to be as they were saved."""
        self.steady = True
        self.lengths, self.items = list(map(len, self.views)), list(chain(*self.views))

    def changes(self) -> list[Place]:
        views = self.views
        self.steady = list(map(len, views)) == self.lengths and all(
            map(is_, chain.from_iterable(views), self.items)
        )
        suspects = self.others if self.steady else self.places
        return [change for place in suspects for change in place.changes()]


def changes_in(places: Sequence[Place]) -> list[Place]:
    """What has changed, apart from random generators. To put it back, write what it has `saved`."""
    return [change for p in places if type(p) is not Generator for change in p.changes()]


def _variables(thing: Any) -> Any:
    return thing if isinstance(thing, dict) else vars(thing)


def as_dict(contents: Contents) -> dict[Any, Any]:
    """The contents of a dict are its keys and values in turn."""
    return dict(zip(contents[::2], contents[1::2], strict=True))


def same(one: Contents, other: Contents) -> bool:
    return len(one) == len(other) and all(map(is_, one, other))
