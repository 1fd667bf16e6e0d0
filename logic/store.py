"""Tables of facts, indexed on demand, and ways to follow or to ignore their changes.

A row is a tuple of frozen terms. An index maps the values in some columns (the key) to what the
matching rows have in the other columns (the rest). A key or a rest of one column is a bare value.
"""

import weakref
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from operator import itemgetter
from typing import Any

Row = tuple[Any, ...]
Columns = tuple[int, ...]
Index = dict[Any, Any]


@cache
def picker(columns: Columns) -> Callable[[Row], Any]:
    """A function that takes these columns from a row: a bare value if there is just one."""
    return itemgetter(*columns) if columns else itemgetter(slice(0))


@cache
def others(columns: Columns, arity: int) -> Columns:
    return tuple(column for column in range(arity) if column not in columns)


def in_order(values: Iterable[Any]) -> list[Any]:
    """The members of a set in an order that, unlike its own, is the same in every run."""
    try:
        return sorted(values)
    except TypeError:  # a mixture, such as numbers and names
        return sorted(values, key=lambda v: (0, v) if type(v) in (int, float) else (1, repr(v)))


class Changes(dict[Row, bool]):
    """The net change to a table since some moment: True for a row added, False for one removed."""

    def note(self, row: Row, added: bool) -> None:
        if self.setdefault(row, added) != added:
            del self[row]


class FactSnapshot:
    """While it is open, every table tells it of changes, so that a query can see past them."""

    def __init__(self) -> None:
        self.changes: dict[Facts, Changes] = {}
        self._reference = weakref.ref(self, _OPEN.discard)
        _OPEN.add(self._reference)

    def close(self) -> None:
        _OPEN.discard(self._reference)


_OPEN: set[weakref.ref[FactSnapshot]] = set()


class Facts:
    """Rows of one length, each once, in the order told."""

    told = True  # so a join can use it without deriving anything

    def __init__(self, arity: int, rows: Iterable[Row] = ()) -> None:
        self.arity = arity
        self.rows = dict.fromkeys(rows)
        self.indexes: dict[Columns, Index] = {}
        self.followers: list[Changes] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Facts, (self.arity, list(self.rows))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __contains__(self, row: Row) -> bool:
        return row in self.rows

    def add(self, row: Row) -> None:
        if row not in self.rows:
            self.rows[row] = None
            for columns, index in self.indexes.items():
                self._enter(index, columns, (row,))
            self._announce(row, True)

    def remove(self, row: Row) -> None:
        del self.rows[row]
        for columns, index in self.indexes.items():
            key = picker(columns)(row)
            bucket, rest = index[key], picker(others(columns, self.arity))(row)
            if len(bucket) == 1:
                del index[key]
            elif type(bucket) is tuple:
                index[key] = tuple([other for other in bucket if other != rest])
            else:
                del bucket[rest]
        self._announce(row, False)

    def _announce(self, row: Row, added: bool) -> None:
        for changes in self.followers:
            changes.note(row, added)
        for reference in tuple(_OPEN):
            if (snapshot := reference()) is not None:
                snapshot.changes.setdefault(self, Changes()).note(row, added)

    def index(self, columns: Columns) -> Index:
        if not columns and self.arity != 1:
            return {(): self.rows} if self.rows else {}
        if columns not in self.indexes:
            index: Index = {}
            self._enter(index, columns, self.rows)
            self.indexes[columns] = index
        return self.indexes[columns]

    def _enter(self, index: Index, columns: Columns, rows: Collection[Row]) -> None:
        keys, rests = map(picker(columns), rows), map(picker(others(columns, self.arity)), rows)
        for key, rest in zip(keys, rests, strict=True):
            bucket = index.get(key, ())
            if type(bucket) is dict:
                bucket[rest] = None
            elif len(bucket) < 8:  # most keys have few rows, and a dict is four times the size
                index[key] = bucket + (rest,)  # noqa: RUF005 (which would build a list first)
            else:
                index[key] = dict.fromkeys((*bucket, rest))

    def match(
        self, columns: Columns, values: Row, snapshot: FactSnapshot | None = None
    ) -> list[Any]:
        """The rests of the rows with these values in these columns, as of a snapshot."""
        key, rest = values[0] if len(values) == 1 else values, picker(others(columns, self.arity))
        if len(columns) == self.arity:
            found: list[Any] = [()] if values in self.rows else []
        elif columns:
            found = list(self.index(columns).get(key, ()))
        else:
            found = list(map(rest, self.rows) if self.arity == 1 else self.rows)
        if snapshot and (changes := snapshot.changes.get(self)):
            changed = {
                rest(row): new for row, new in changes.items() if picker(columns)(row) == key
            }
            found = [each for each in found if each not in changed]
            found += [each for each, new in changed.items() if not new]
        return found
