"""A percept taken apart into its smallest pieces, from which vectors of numbers are made."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

Path = tuple[Any, ...]  # the keys, field names and positions that lead to a piece


def flatten(
    value: Any, view: Callable[[Any], Any] | None = None, path: Path = ()
) -> Iterator[tuple[Path, Any]]:
    """Each piece of a percept, with its path. `view(part)` says what to read in place of a part.

    >>> list(flatten({"at": (1, 2), "dirty": True}))
    [(('at', 0), 1), (('at', 1), 2), (('dirty',), True)]
    """
    if view is not None:
        value = view(value)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float | int | str):  # the usual case, which needs no slower test
        yield path, value
        return
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, tuple | list | Mapping):
        for key, part in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from flatten(part, view, (*path, key))
    else:
        yield path, value
