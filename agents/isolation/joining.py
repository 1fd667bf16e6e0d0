"""Making one log out of what several episodes logged."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any, NamedTuple


class Sums(NamedTuple):
    """Which values of a dict add up: those of these `kinds`, unless their key is in `others`."""

    kinds: tuple[type, ...] = ()
    others: frozenset[Any] = frozenset()


JOINS: dict[str | None, Callable[[list[Any]], Any]] = {  # by the name of the parts' class
    "list": lambda parts: list(chain.from_iterable(parts)),
    "ndarray": lambda parts: sys.modules["numpy"].concatenate(parts),
    "DataFrame": lambda parts: sys.modules["pandas"].concat(parts, ignore_index=True),
}


def add_up(pairs: Iterable[tuple[Any, Any]], kinds: tuple[type, ...]) -> dict[Any, Any]:
    """A dict in which a repeated key has the total of its values, if they are of these kinds.

    >>> add_up([("n", 1), ("n", 2), ("seen", {"a": [1]}), ("seen", {"a": [2]})], (int, list, dict))
    {'n': 3, 'seen': {'a': [1, 2]}}
    """
    values = defaultdict[Any, list[Any]](list)
    for key, value in pairs:
        values[key].append(value)
    return {key: _total(parts, kinds) for key, parts in values.items()}


def _total(parts: list[Any], kinds: tuple[type, ...]) -> Any:
    last, types = parts[-1], set(map(type, parts))
    if len(parts) == 1 or not all(isinstance(part, kinds) for part in parts):
        return last
    if types <= {int, float}:
        return sum(parts)
    if types in ({list}, {set}):
        return type(last)(chain.from_iterable(parts))
    if len(types) == 1 and isinstance(last, dict):
        (whole := last.copy()).clear()
        whole.update(add_up((pair for part in parts for pair in part.items()), kinds))
        return whole
    return last
