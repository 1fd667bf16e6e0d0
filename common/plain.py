"""Percepts and actions as keys, which stand for what is in them.

`hashable` keeps all that it can as it is. `plain` goes on to data that reads the same in every
process and needs no code, as a file must.
"""

import enum
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import fields, is_dataclass
from typing import Any

from peaslab.common.errors import InputError, brief

_ATOMS = (type(None), bool, int, float, str)


def hashable(value: Any) -> Any:
    """A value as a key, even if it is a list, a dict, a set or an array.

    >>> hashable({"at": [1, 2]})
    frozenset({('at', (1, 2))})
    """
    try:
        hash(value)
    except TypeError:
        if isinstance(value, Iterable):
            return _frozen(value, hashable)
        if is_dataclass(value):
            return _frozen((getattr(value, field.name) for field in fields(value)), hashable)
        return hashable(vars(value))
    return value


def plain(value: Any) -> Any:
    """A percept or an action made of only atoms, tuples and frozensets, which a file can hold.

    >>> plain({"at": [1, 2]})
    frozenset({('at', (1, 2))})
    """
    if type(value) in _ATOMS:
        return value
    if isinstance(value, enum.Enum):
        return plain(value.value)
    if isinstance(value, tuple | list | Mapping | Set):
        return _frozen(value, plain)
    if is_dataclass(value):
        parts = (getattr(value, field.name) for field in fields(value) if field.compare)
        return (type(value).__name__, *map(plain, parts))
    return plain(value.tolist()) if hasattr(value, "tolist") else repr(value)


def _frozen(items: Iterable[Any], key: Callable[[Any], Any]) -> Any:
    """The keys of a collection's items: a frozenset if they have no order, and else a tuple."""
    if isinstance(items, Mapping | Set):
        return frozenset(map(key, items.items() if isinstance(items, Mapping) else items))
    return tuple(map(key, items))


def to_plain(value: Any) -> Any:
    """The plain form of a value, as JSON data."""
    return _as_json(plain(value))


def from_plain(data: Any) -> Any:
    if isinstance(data, dict):
        return frozenset(map(from_plain, data["set"]))
    return tuple(map(from_plain, data)) if isinstance(data, list) else data


def _as_json(value: Any) -> Any:
    if isinstance(value, frozenset):
        return {"set": sorted(map(_as_json, value), key=repr)}
    if isinstance(value, str) and " object at 0x" in value:
        raise InputError(
            f"{brief(value)} would not be recognised in another process; make percepts and "
            "actions from tuples, NamedTuples, dataclasses and enums, or give the class a __repr__."
        )
    return [_as_json(item) for item in value] if isinstance(value, tuple) else value
