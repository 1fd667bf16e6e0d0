"""Tables of derived rows, kept as sets so that whole sets of rows can be joined at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import repeat
from math import inf
from operator import contains, itemgetter
from typing import Any

from peaslab.logic.store import Changes, Columns, Index, Row, others, picker


class Derived:
    """Rows grouped by all their columns but one: `groups[key]` is the set of that one's values.

    The closure of a graph, grouped on its last column, is {start: everything that it reaches}.
    """

    __slots__ = ("arity", "column", "followers", "groups", "indexes", "keys")

    def __init__(self, arity: int, column: int, groups: Index | None = None) -> None:
        self.arity, self.column = arity, column
        self.keys = others((column,), arity)
        self.groups: Index = {} if groups is None else groups
        self.indexes: dict[Columns, Index] = {}
        self.followers: list[Changes] = []

    @classmethod
    def of(cls, arity: int, column: int, rows: Iterable[Row]) -> "Derived":
        table = cls(arity, column)
        table.groups = group(rows, table.keys, arity)
        return table

    def like(self, groups: Index) -> "Derived":
        return Derived(self.arity, self.column, groups)

    def __len__(self) -> int:
        return sum(map(len, self.groups.values()))

    def __iter__(self) -> Iterator[Row]:
        return (row for key, values in self.groups.items() for row in self.rows(key, values))

    def __contains__(self, row: Row) -> bool:
        return (row[self.column] if row else ()) in self.groups.get(picker(self.keys)(row), ())

    def has(self, columns: Columns, keys: list[Any]) -> Iterator[bool]:
        """For each key, whether some row has those values in these columns."""
        if len(columns) < self.arity or not columns:
            return map(self.index(columns).__contains__, keys)
        if self.arity == 1:
            return map(self.groups.get((), ()).__contains__, keys)
        sets = map(self.groups.get, map(picker(self.keys), keys), repeat(()))
        return map(contains, sets, map(itemgetter(self.column), keys))

    def rows(self, key: Any, values: Iterable[Any]) -> list[Row]:
        if self.arity == 2:
            return [(key, v) for v in values] if self.column else [(v, key) for v in values]
        if self.arity == 0:
            return list(values)
        before, after = key[: self.column], key[self.column :]
        return [(*before, value, *after) for value in values]

    def index(self, columns: Columns) -> Index:
        if columns == self.keys:
            return self.groups
        if columns not in self.indexes:
            self.indexes[columns] = defaultdict(set)
            for key, values in self.groups.items():
                self._enter(columns, key, values)
        return self.indexes[columns]

    def _enter(self, columns: Columns, key: Any, values: Iterable[Any]) -> None:
        index = self.indexes[columns]
        if self.arity == 2 and columns == (self.column,):  # the usual case: the same, turned round
            for value in values:
                index[value].add(key)
        else:
            pick, rest = picker(columns), picker(others(columns, self.arity))
            for row in self.rows(key, values):
                index[pick(row)].add(rest(row))

    def add(
        self, found: Iterable[tuple[Any, Collection[Any]]], news: Index, room: float = inf
    ) -> int:
        """Add groups of rows. Those that are new also go into `news`, and are counted.

        It stops early if the count passes `room`.
        """
        groups, count = self.groups, 0
        for key, values in found:
            new = values if type(values) is set else set(values)
            if (old := groups.get(key)) is None:
                groups[key], new = new.copy(), new.copy()
            elif new := new - old:
                old |= new
            else:
                continue
            count += len(new)
            for columns in self.indexes:
                self._enter(columns, key, new)
            if key in news:
                news[key] |= new
            else:
                news[key] = new
            if count > room:
                break
        return count

    def remove(self, gone: "Derived") -> None:
        for key, values in gone.groups.items():
            _discard(self.groups, key, values)
        for columns, index in self.indexes.items():
            for key, rests in group(gone, columns, self.arity).items():
                _discard(index, key, rests)


def _discard(index: Index, key: Any, values: set[Any]) -> None:
    index[key] -= values
    if not index[key]:
        del index[key]


def group(rows: Iterable[Row], columns: Columns, arity: int) -> Index:
    """An index of rows on some columns."""
    pick, rest = picker(columns), picker(others(columns, arity))
    index: Index = defaultdict(set)
    for row in rows:
        index[pick(row)].add(rest(row))
    return dict(index)
