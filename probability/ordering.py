"""One order for states of any kind, which depends only on their values.

Python cannot sort a mixture of types. The order of a set depends on hashing, and that of a dict on
how it was built, so neither will do where one seed must always give one result.
"""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import lru_cache
from math import inf
from numbers import Real
from typing import Any

DEEPEST = 3  # objects inside objects, which may refer back to each other


@lru_cache(maxsize=20_000)
def order_key(state: Any) -> tuple[Any, ...]:
    """A key for `sorted`. Equal states have equal keys. A class may give its own, in `__order__`.

    >>> sorted([(2, "a"), "b", None, (1, "z"), 3.5], key=order_key)
    [None, 3.5, 'b', (1, 'z'), (2, 'a')]
    """
    if hasattr(type(state), "__order__"):
        return 7, type(state).__name__, state.__order__()
    if isinstance(state, tuple):  # successive states share most of their parts, so cache those
        return 3, *map(order_key, state)
    if isinstance(state, frozenset):
        return 4, *sorted(map(order_key, state))
    return _key(state, DEEPEST)


class TruthTableRow(tuple[Any, ...]):
    """A key for a set, by which sets come as a truth table's rows do: {}, {b}, {a}, {a, b}."""

    __lt__ = tuple.__gt__  # so the set that lacks the earliest member comes first

    def __new__(cls, members: Iterable[Any]) -> "TruthTableRow":
        return super().__new__(cls, [*sorted(map(order_key, members)), (inf,)])


def _key(value: Any, depth: int) -> tuple[Any, ...]:
    if value is None:
        return (0,)
    if isinstance(value, int | float):
        return 1, value
    if isinstance(value, str):
        return 2, value
    if isinstance(value, tuple | list):
        return 3, *(_key(part, depth) for part in value)
    if isinstance(value, frozenset | set):
        return 4, *sorted(_key(part, depth) for part in value)
    if isinstance(value, Mapping):
        return 5, *sorted(_key(pair, depth) for pair in value.items())
    if isinstance(value, Real):
        return 1, value
    return 6, type(value).__name__, _key(_contents(value), depth - 1) if depth else ()


def _contents(value: Any) -> Any:
    """What tells an object from others of its class. The default repr is only an address."""
    if isinstance(value, Enum):
        return value.name
    if is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value) if field.compare]
    if repr(value) == object.__repr__(value):
        return object.__getstate__(value)  # its attributes, slots included
    return repr(value)
