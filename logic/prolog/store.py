"""The clauses of one predicate, indexed on demand, under the logical update view.

A call sees the clauses as they were when it began, whatever is asserted or retracted while it runs.
So nothing is taken out of a list that a call may be reading. A clause that has gone is only marked,
and new lists are made once most of them have gone.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, islice, repeat
from operator import add
from typing import Any
from weakref import WeakSet

from peaslab.logic.prolog.cells import Ref, deref, symbols
from peaslab.logic.prolog.clauses import Clause
from peaslab.logic.store import Columns, Facts, Row, others, picker

FEW = 8  # so few clauses are not worth another index
SMALL = 32  # symbols in a compound that is indexed whole
MAX_WILD = 64


def principal(term: Any) -> Any:
    """What a term looks like at its top, or None for a variable, which could be anything."""
    if type(term) is tuple:
        return term[0], len(term)
    return None if type(term) is Ref else term


def _whole(term: Any) -> Any:
    """What all of a small term without variables looks like. None for any other term."""
    parts = tuple(map(principal, islice(symbols(term), SMALL)))
    return None if len(parts) == SMALL or None in parts else parts


class _ClauseRun:
    """Clauses in order. Either end can grow, and the front can shrink, in constant time."""

    __slots__ = ("back", "front", "size", "start")

    def __init__(self, clauses: Iterable[Clause] = ()) -> None:
        self.front: Any = None  # a linked list, of (clause, rest)
        self.back, self.start = list(clauses), 0
        self.size = len(self.back)

    def add(self, clause: Clause, first: bool) -> None:
        self.size += 1
        if first:
            self.front = clause, self.front
        else:
            self.back.append(clause)

    def read(self, gone: dict[Clause, int]) -> Iterator[Clause]:
        """The clauses that are there when the first is asked for."""
        while self.front and self.front[0] in gone:
            self.front, self.size = self.front[1], self.size - 1
        while self.start < len(self.back) and self.back[self.start] in gone:
            self.start, self.size = self.start + 1, self.size - 1
        link, back, places, now = (
            self.front,
            self.back,
            range(self.start, len(self.back)),
            len(gone),
        )
        while link:
            clause, link = link
            if gone.get(clause, now) >= now:
                yield clause
        for place in places:
            if not now or gone.get(back[place], now) >= now:
                yield back[place]


class _ArgumentIndex:
    """The clauses for each look of one argument. Those with a variable there are in every run."""

    def __init__(self, position: int, look: Callable[[Any], Any]) -> None:
        self.position, self.look = position, look
        self.runs: dict[Any, _ClauseRun | Clause] = {}  # a lone clause needs no run
        self.wild = _ClauseRun()

    @property
    def useless(self) -> bool:
        return self.wild.size > MAX_WILD

    def add(self, clause: Clause, first: bool = False) -> None:
        if self.useless:
            return
        if (look := self.look(clause.head[self.position])) is None:
            for each in self.runs:
                self._run(each).add(clause, first)
            self.wild.add(clause, first)
        elif look in self.runs or self.wild.size:
            self._run(look).add(clause, first)
        else:
            self.runs[look] = clause

    def _run(self, look: Any) -> _ClauseRun:
        run = self.runs.get(look)
        if not isinstance(run, _ClauseRun):
            run = self.runs[look] = _ClauseRun([run] if run else self.wild.read({}))
        return run


class Store:
    table: Facts | None = None  # see `RowStore`

    def __init__(self, clauses: Iterable[Clause] = ()) -> None:
        self._reset(clauses)
        self.lapsed: WeakSet[Clause] | None = None  # gone long ago, but held by an old call

    def _reset(self, clauses: Iterable[Clause]) -> None:
        self.all = _ClauseRun(clauses)
        self.gone: dict[Clause, int] = {}  # each with how many went before it
        self.indexes: dict[tuple[int, Any], _ArgumentIndex] = {}
        self.count = self.all.size

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Clause]:
        return self.all.read(self.gone)

    def __contains__(self, clause: Clause) -> bool:
        """Whether a clause that was added has not been removed since."""
        return clause not in self.gone and (self.lapsed is None or clause not in self.lapsed)

    def copy(self) -> "Store":
        return Store(self)

    def add(self, clause: Clause, first: bool = False) -> None:
        self.count += 1
        self.all.add(clause, first)
        for index in self.indexes.values():
            index.add(clause, first)

    def remove(self, clause: Clause) -> None:
        self.count -= 1
        self.gone[clause] = len(self.gone)
        if len(self.gone) > self.count + 4 * FEW:
            self.lapsed = self.lapsed or WeakSet()
            self.lapsed.update(self.gone)
            self._reset(list(self))

    def matching(self, args: Sequence[Any]) -> Iterator[Clause]:
        """The clauses whose heads might unify with these arguments, in order."""
        best = self.all
        for position, arg in enumerate(args, 1):
            if type(arg := deref(arg)) is Ref:
                continue
            for look in (principal, _whole) if type(arg) is tuple else (principal,):
                index = self.indexes.get((position, look)) or self._index(position, look)
                if index.useless or (wanted := look(arg)) is None:
                    continue
                run = index.runs.get(wanted, index.wild)
                if isinstance(run, Clause):
                    return iter(() if run in self.gone else (run,))
                if run.size <= FEW:
                    return run.read(self.gone)
                best = run if run.size < best.size else best
        return best.read(self.gone)

    def to_call(self, args: Sequence[Any]) -> Iterator[Clause]:
        """The same, for a caller that will only run them. They may be made for the occasion."""
        return self.matching(args)

    def _index(self, position: int, look: Callable[[Any], Any]) -> _ArgumentIndex:
        index = self.indexes[position, look] = _ArgumentIndex(position, look)
        for clause in self:
            index.add(clause)
        return index


def are_plain(rows: Iterable[Row]) -> bool:
    """Whether some rows hold only atoms and whole numbers, which are their own keys."""
    return {int, str}.issuperset(map(type, chain.from_iterable(rows)))


class RowStore(Store):
    """Plain facts that were loaded together. Until one changes, they are just a table.

    Calls and both Datalog evaluators share the indexes of that table, so a large file of facts is
    converted and indexed once. Its clauses are made only if something asks for them.
    """

    def __init__(self, name: str, rows: list[Row]) -> None:
        self.name, self.rows, self.count = name, rows, len(rows)
        self.table = Facts(len(rows[0]), rows)
        self.gone, self.indexes, self.lapsed = {}, {}, None

    @cached_property
    def all(self) -> _ClauseRun:  # type: ignore[override]
        return _ClauseRun(self._clauses(self.rows))

    def _clauses(self, rows: Iterable[Row]) -> Iterator[Clause]:
        return map(Clause, map(add, repeat((self.name,)), rows))

    def copy(self) -> Store:
        return RowStore(self.name, self.rows) if self.table else Store(self)

    def add(self, clause: Clause, first: bool = False) -> None:
        super().add(clause, first)
        self._leave_table()

    def remove(self, clause: Clause) -> None:
        super().remove(clause)
        self._leave_table()

    def _leave_table(self) -> None:
        if self.table:
            self.table.indexes = {}  # a call may still be reading these, so they must not change
            self.table, self.rows = None, []

    def to_call(self, args: Sequence[Any]) -> Iterator[Clause]:
        if (table := self.table) is None or len(table.rows) < self.count:  # it has no repeats
            return self.matching(args)
        columns: Columns = ()
        values: Row = ()
        for column, arg in enumerate(map(deref, args)):
            if type(arg) is int or isinstance(arg, str):
                columns, values = (*columns, column), (*values, arg)
            elif type(arg) is not Ref:
                return iter(())
        if not columns:
            return self._clauses(self.rows)
        if len(columns) == table.arity:
            return self._clauses([values] if values in table.rows else [])
        rests = table.index(columns).get(values if len(values) > 1 else values[0], ())
        rests = zip(rests) if len(columns) == table.arity - 1 else rests
        heads = map(add, repeat((self.name, *values)), rests)
        return map(Clause, map(_in_place(columns, table.arity), heads))


@cache
def _in_place(columns: Columns, arity: int) -> Callable[[Row], Any]:
    """From a name, the values in these columns and then the rest, to a head."""
    order = columns + others(columns, arity)
    return picker((0, *(order.index(column) + 1 for column in range(arity))))
