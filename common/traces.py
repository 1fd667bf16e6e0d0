"""The record of an algorithm that works in rounds."""

from typing import Any

from peaslab.common.text import table


class Rounds(list[tuple[Any, dict[Any, Any]]]):
    """(label, dict) pairs, which print as a table with a column for each key of the dicts.

    >>> print(Rounds([("sweep 1", {"a": 0.5}), ("sweep 2", {"a": 0.75, "b": 1.0})]))
                a  b
    sweep 1   0.5
    sweep 2  0.75  1
    """

    def __str__(self) -> str:
        keys = list(dict.fromkeys(key for _, row in self for key in row))
        rows = [[label, *(row.get(key, "") for key in keys)] for label, row in self]
        return table(["", *map(str, keys)], rows)
