"""What is really in a value, whatever its `==` says, and whether that changes."""

import copy
import marshal
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import fields
from enum import Enum
from functools import lru_cache
from inspect import isfunction
from itertools import repeat
from operator import is_
from types import MemberDescriptorType
from typing import Any

MOST_PARTS = 500  # that go into the key of one value
ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes, range})
_KNOWN = ("builtins", "fractions", "decimal", "datetime", "pathlib", "sympy", "peaslab")
_CONTAINERS = (tuple, frozenset, list, set, dict, bytearray, deque)
_NOWHERE: tuple[type, ...] = ()
Field = tuple[type, str]  # a class, and the name of an attribute of its objects


def is_simple(value: Any) -> bool:
    """Whether a value cannot change, and its `==` looks at all that is in it.

    >>> is_simple((1, frozenset("ab"))), is_simple((1, []))
    (True, False)
    """
    kind: Any = type(value)
    if kind in ATOMS:
        return True
    if (names := compared_fields(kind)) is not None:
        return all(map(is_simple, map(getattr, repeat(value), names)))
    if kind.__eq__ in (tuple.__eq__, frozenset.__eq__):
        if getattr(value, "__dict__", None):
            return False
        return ATOMS.issuperset(map(type, value)) or all(map(is_simple, value))
    if isinstance(value, Enum):
        return kind.__eq__ is object.__eq__  # members of two IntEnums can be equal
    return _is_closed(kind) and not hasattr(kind, "__dataclass_params__")


@lru_cache(maxsize=1024)
def compared_fields(kind: Any) -> list[str] | None:
    """The fields of a frozen dataclass whose `==` compares them all. For another class, None."""
    if not getattr(getattr(kind, "__dataclass_params__", None), "frozen", False):
        return None
    code = getattr(kind.__eq__, "__code__", None)
    is_generated = code is not None and code.co_qualname.startswith("__create_fn__")
    is_whole = is_generated and all(field.compare for field in fields(kind))
    return [field.name for field in fields(kind)] if is_whole else None


def contents(value: Any, without: Container[Field] = ()) -> tuple[Any, ...]:
    """A key that tells apart values which are equal, but are not the same inside.

    >>> contents((1, 2)) == contents((1, 2)), contents((1, 2)) == contents((True, 2))
    (True, False)
    """
    key: list[Any] = []
    waiting: list[tuple[Any, tuple[type, ...]]] = [(value, ())]
    for _, (part, around) in zip(range(MOST_PARTS), waiting, strict=False):
        # An object inside another of its class is a link, such as to a parent or a neighbour.
        kind: Any = type(part)
        if kind in ATOMS or kind in around or _is_closed(kind):
            key.append((kind, None if _hash(part) is None else part))
            continue
        items, attributes = _opened(part)
        names = [name for name in attributes if (kind, name) not in without]
        inside = [*items, *map(attributes.get, names)]
        if not (items or attributes):
            key.append((kind, None if _hash(part) is None else part))
        elif ATOMS.issuperset(kinds := tuple(map(type, inside))):
            key.append((kind, kinds, *names, *inside))
        else:
            key.append((kind, len(items), *names))
            waiting += zip(inside, repeat((*around, kind) if attributes else around))
    return tuple(key)


def differences(
    one: Any, other: Any, known: Container[Any] = (), around: tuple[type, ...] = ()
) -> list[tuple[Field | None, Any, Any]]:
    """Where two values are not the same inside: the innermost attribute, if any, and its values.

    Attributes that are `known` to differ are not looked into.

    >>> differences((1, [2]), (1, [2])), differences((1, [2]), (True, [2]))
    ([], [(None, (1, [2]), (True, [2]))])
    """
    kind: Any = type(one)
    found: list[tuple[Field | None, Any, Any]] = []
    if type(one) is not type(other) or kind in around:
        return found if one is other else [(None, one, other)]
    if _is_plain(kind):
        attributes, its_attributes = one.__dict__, other.__dict__
    elif _is_closed(kind):
        return found if one is other or one == other else [(None, one, other)]
    elif kind in (tuple, list, dict) and (packed := _packed(one)) and (its := _packed(other)):
        return found if packed == its else [(None, one, other)]
    else:
        (items, attributes), (its_items, its_attributes) = _opened(one), _opened(other)
        if len(items) != len(its_items):
            found.append((None, one, other))
        else:
            inside = (*around, kind) if attributes else around
            for a, b in zip(items, its_items, strict=True):
                found += () if a is b else differences(a, b, known, inside)
    for name in attributes | its_attributes:
        if (a := attributes.get(name)) is (b := its_attributes.get(name)):
            continue
        if (kind, name) in known:
            found.append(((kind, name), a, b))
        else:
            for each in differences(a, b, known, (*around, kind)):
                found.append(each if each[0] else ((kind, name), a, b))
    return found


def replaced(value: Any, new: Mapping[Field, Any], around: tuple[type, ...] = ()) -> Any:
    """A value with other things in some attributes. What holds them is copied, and no more."""
    kind: Any = type(value)
    if kind in ATOMS or kind in around or _is_closed(kind):
        return value
    items, attributes = _opened(value)
    around = (*around, kind) if attributes else around
    if not ATOMS.issuperset(map(type, items)):
        inside = [replaced(item, new, around) for item in items]
        if not all(map(is_, inside, items)):
            pairs = zip(inside, inside[len(inside) // 2 :], strict=False)
            return getattr(kind, "_make", kind)(pairs if isinstance(value, dict) else inside)
    changed = {}
    for name, old in attributes.items():
        after = new[kind, name] if (kind, name) in new else replaced(old, new, around)
        if after is not old:
            changed[name] = after
    if not changed:
        return value
    if _is_plain(kind):  # which is quicker than `copy`
        vars(twin := object.__new__(kind)).update(attributes, **changed)
        return twin
    if hasattr(value, "_replace"):
        return value._replace(**changed)
    twin = copy.copy(value)
    for name, after in changed.items():
        object.__setattr__(twin, name, after)
    return twin


class Saved:
    """What some values held when they were added. A part that they share is saved once.

    They may still fill a cache: an attribute that was missing or None or, beside a hash, private.
    """

    def __init__(self, value: Any = None) -> None:
        self.parts: dict[int, tuple[Any, Sequence[Any], dict[str, Any], int | None]] = {}
        self.add(value)

    def add(self, value: Any) -> None:
        kind: Any = type(value)
        parts = self.parts
        # A short cut for the commonest state, whose attributes are public, and atoms or saved.
        if _is_plain(kind) and (named := value.__dict__.copy()):
            for name, each in named.items():
                if name[0] == "_" or not (type(each) in ATOMS or id(each) in parts):
                    break
            else:
                parts.setdefault(id(value), (value, (), named, None))
                return
        waiting = [(value, _NOWHERE)]
        for part, around in waiting:
            if id(part) in parts or (kind := type(part)) in around or _is_closed(kind):
                continue
            (items, attributes), code = _opened(part), None
            inside = items
            if attributes:
                if kind.__hash__ not in (None, object.__hash__):
                    attributes = {name: each for name, each in attributes.items() if name[0] != "_"}
                    code = _hash(part)
                inside, around = [*items, *attributes.values()], (*around, kind)
            parts[id(part)] = part, items, attributes, code
            if not ATOMS.issuperset(map(type, inside)):
                waiting += [(each, around) for each in inside if type(each) not in ATOMS]

    def changes(self, within: Any = None) -> Iterator[tuple[Any, str, Any]]:
        """Each part that has changed. If only attributes did, each one's name and old value."""
        ids = self.parts if within is None else Saved(within).parts.keys() & self.parts.keys()
        for part, items, attributes, code in map(self.parts.__getitem__, ids):
            kind: Any = type(part)
            if kind is tuple or kind is frozenset:
                continue
            if code is None and (kind is list or _is_plain(kind)):
                now = part if kind is list else part.__dict__.values()
                then = items or attributes.values()
                if len(now) == len(then) and all(map(is_, now, then)):
                    continue
            held, named = _opened(part)
            is_same = len(held) == len(items) and (
                all(map(is_, held, items)) or all(map(_same, held, items))
            )
            if not is_same or (code is not None and _hash(part) != code):
                yield part, "", None
            for name, old in attributes.items():
                if (new := named.get(name)) is not old and old is not None and not _same(new, old):
                    yield part, name, old

    def restore(self) -> None:
        """Put back the items of the lists, sets and dicts."""
        for part, *_ in list(self.changes()):
            if isinstance(part, list | deque | set | dict):
                items = self.parts[id(part)][1]
                part.clear()
                if isinstance(part, dict):
                    part.update(dict(zip(items, items[len(items) // 2 :], strict=False)))
                else:
                    (part.update if isinstance(part, set) else part.extend)(items)


def change_test(value: Any) -> Callable[[], bool]:
    """A function that says whether this value has been changed since now."""
    if is_simple(value):
        return lambda: False
    saved = Saved(value)
    return lambda: any(saved.changes())


@lru_cache(maxsize=1024)
def _is_closed(kind: type) -> bool:
    """Whether its objects are code, worlds, numbers or the like, which stand for themselves."""
    if issubclass(kind, _CONTAINERS):
        return False
    is_known = kind.__module__.partition(".")[0] in _KNOWN
    return is_known or issubclass(kind, type | Enum) or hasattr(kind, "__shared__")


@lru_cache(maxsize=1024)
def _is_plain(kind: Any) -> bool:
    """Whether all that a class's objects hold is in their `vars`."""
    is_bare = kind.__new__ is object.__new__ and _layout(kind) == (False, [])
    return is_bare and kind.__dictoffset__ != 0 and not _is_closed(kind)


def _packed(value: Any) -> bytes:
    """Built-in data as bytes, which tell True from 1. They are empty if it holds anything else."""
    try:
        return marshal.dumps(value, 2)
    except ValueError:
        return b""


def _opened(value: Any) -> tuple[list[Any], dict[str, Any]]:
    """A value's items and its attributes."""
    kind: Any = type(value)
    if kind is tuple or kind is list:
        return list(value), {}
    has_items, names = _layout(kind)
    attributes = dict(getattr(value, "__dict__", ()))
    for name in names:
        attributes[name] = getattr(value, name, None)
    return _items(value) if has_items else [], attributes


@lru_cache(maxsize=1024)
def _layout(kind: Any) -> tuple[bool, list[str]]:
    """Whether a class's objects have items, and their attributes that are not in `vars`."""
    if issubclass(kind, tuple) and hasattr(kind, "_fields") and isfunction(kind.__hash__):
        return False, list(kind._fields)  # since it may leave some out
    members = (pair for base in kind.__mro__ for pair in vars(base).items())
    slots = [name for name, member in members if type(member) is MemberDescriptorType]
    has_items = issubclass(kind, _CONTAINERS) or hasattr(kind, "tobytes")
    return has_items, slots if hasattr(kind, "__slots__") else []


def _items(value: Any) -> list[Any]:
    if isinstance(value, tuple | list | deque):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=hash)
    if isinstance(value, defaultdict) and value.default_factory:  # which grows when it is read
        blank = contents(value.default_factory())
        value = {key: item for key, item in value.items() if contents(item) != blank}
    if isinstance(value, dict):
        return [*value, *value.values()]
    return [bytes(value) if isinstance(value, bytearray) else value.tobytes()]


def _same(one: Any, other: Any) -> bool:
    return one is other or contents(one) == contents(other)


def _hash(value: Any) -> int | None:
    try:
        return hash(value)
    except TypeError:
        return None
