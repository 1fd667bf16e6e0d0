"""Joining the literals of a rule, a set at a time.

Between literals, the solutions so far are a batch: a dict from the values of most variables to the
set of values of one more, the carried variable. A literal that ignores the carried variable hands
the whole set on untouched, and sets that meet are united by Python's own set operations. So the
interpreter does work for each group of rows, where the plain method does it for each row.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, compress, filterfalse, repeat
from operator import eq, itemgetter, not_
from typing import Any, Protocol

from peaslab.common import InputError
from peaslab.logic.datalog.rules import (
    Atom,
    Literal,
    Test,
    binds,
    isvar,
    mentions,
    ordered,
    variables,
)
from peaslab.logic.datalog.tables import Derived, group
from peaslab.logic.store import Columns, Row, others, picker

Batch = dict[Row, Collection[Any]]
Groups = Iterable[tuple[Any, Collection[Any]]]
NOTHING = ((),)  # what a batch carries when it has no carried variable
ROW_COST = 4  # a row of its own takes the room of this many members of a set


class Context(Protocol):
    forgiving: bool  # whether a test that cannot be worked out just fails

    def tables(self, source: Any, columns: Columns, keys: Iterable[Any]) -> list[Any]:
        """Tables that together have all the source's rows with these keys."""

    def allow(self, rows: int) -> None:
        """Raise BudgetError if there is no room for so many more rows."""


Step = Callable[[Batch, Any, Context], Batch]  # the second argument is the table of news


class JoinPlan:
    """How to find the heads that follow from news about one atom, given the rest of a body."""

    def __init__(self, head: Atom, first: Atom, rest: Sequence[Literal], column: int) -> None:
        self.column = column  # the one that the news is grouped on
        self.head: Derived = head.source
        self.steps: list[Step] = []
        self.names: list[Any] = []  # the variables in a batch's keys
        self.carried: Any = None
        self.wanted = head.args[self.head.column] if head.args else None
        order = [first, *ordered(rest, binds(first))]
        mentioned = list(map(mentions, [*order, head]))
        for number, literal in enumerate(order):
            later = set(chain(*mentioned[number + 1 :]))
            if isinstance(literal, Test):
                self._test(literal)
            else:
                self._atom(literal._replace(source=None) if number == 0 else literal, later)
        self.finish = self._finisher(head)

    def run(self, news: Any, context: Context) -> Groups:
        batch: Batch = {(): NOTHING}
        for step in self.steps:
            batch = step(batch, news, context)
            if not batch:
                return ()
        return self.finish(batch)

    def _getter(self, terms: Sequence[Any], bare: bool = False) -> Callable[[Row], Any]:
        """From a batch's key to these variables and constants; `bare` leaves one unwrapped."""
        constants = tuple(term for term in terms if not isvar(term))
        spare = iter(range(len(self.names), len(self.names) + len(constants)))
        places = tuple(self.names.index(t) if isvar(t) else next(spare) for t in terms)
        pick = picker(places)
        if len(places) == 1 and not bare:
            pick = itemgetter(slice(places[0], places[0] + 1))
        return (lambda key: pick(key + constants)) if constants else pick

    def _keep(self, later: set[Any]) -> Callable[[Row], Row]:
        """Drop the variables that nothing later needs."""
        kept = [name for name in dict.fromkeys(self.names) if name in later]
        getter, self.names = self._getter(kept), kept
        return getter

    def _flatten(self) -> None:
        """Stop carrying: give each value of the carried variable a key of its own."""

        def flatten(batch: Batch, news: Any, context: Context) -> Batch:
            context.allow(ROW_COST * sum(map(len, batch.values())))
            return {key + one: NOTHING for key, values in batch.items() for one in zip(values)}

        if self.carried is not None:
            self.steps.append(flatten)
            self.names, self.carried = [*self.names, self.carried], None

    def _turn_round(self) -> None:
        """Carry the wanted variable instead, under the one that was carried, and drop the rest."""
        member = self._getter([self.wanted], bare=True)
        self.names, self.carried = [self.carried], self.wanted

        def step(batch: Batch, news: Any, context: Context) -> Batch:
            context.allow(sum(map(len, batch.values())))
            groups = defaultdict(set)
            for other, values in zip(map(member, batch), batch.values(), strict=True):
                for value in values:
                    groups[value].add(other)
            return dict(zip(zip(groups), groups.values(), strict=True))

        self.steps.append(step)

    def _test(self, test: Test) -> None:
        if self.carried in test.needs and not test.result and _distinct([*test.needs]):
            return self._test_carried(test)
        if self.carried in mentions(test):
            self._flatten()
        inputs = self._getter(test.needs)
        assigns = any(name not in self.names for name in variables(test.result))
        expected = self._getter(test.result, bare=True) if test.result and not assigns else None
        if assigns:
            self.names = [*self.names, *test.result]

        def step(batch: Batch, news: Any, context: Context) -> Batch:
            results = _function(test, context)(map(inputs, batch))
            if assigns:
                pairs = zip(batch.items(), results, strict=True)
                return {(*key, r): values for (key, values), r in pairs if r is not None}
            passes = map(eq, results, map(expected, batch)) if expected else results
            return dict(compress(batch.items(), passes))

        return self.steps.append(step)

    def _test_carried(self, test: Test) -> None:
        place = test.needs.index(self.carried)
        inputs = self._getter(test.needs[:place] + test.needs[place + 1 :])

        def step(batch: Batch, news: Any, context: Context) -> Batch:
            context.allow(sum(map(len, batch.values())))
            function = _function(test, context)
            passed: Batch = {}
            for key, values in batch.items():
                columns: list[Any] = [*map(repeat, inputs(key))]
                columns.insert(place, values)
                if kept := set(compress(values, function(zip(*columns)))):  # noqa: B905
                    passed[key] = kept
            return passed

        self.steps.append(step)

    def _atom(self, atom: Atom, later: set[Any]) -> None:
        known = {*self.names, self.carried}
        columns = tuple(i for i, arg in enumerate(atom.args) if not isvar(arg) or arg in known)
        given = [atom.args[i] for i in columns]
        new = [atom.args[i] for i in others(columns, len(atom.args))]
        by_carried = self.carried is not None and given == [self.carried]
        if by_carried and (atom.negated or not later.intersection(new)) and _distinct(new):
            return self._sift(atom, columns)
        if by_carried and len(new) == 1 and self.carried not in later:
            return self._follow(atom, columns, new[0], later)
        if not new and variables(given).count(self.carried) == 1:
            return self._meet(atom, columns)
        if self.carried in variables(given) or (self.wanted in new and not atom.negated):
            self._flatten()
        if atom.negated or (not later.intersection(new) and _distinct(new)):
            return self._filter(atom, columns)
        if self.carried is None and len(new) == 1:
            return self._start_carrying(atom, columns, new[0], later)
        if not (columns or self.names) and self.carried is None and len(new) > 1 and _distinct(new):
            return self._scan(atom)
        return self._extend(atom, columns, new, later)

    def _scan(self, atom: Atom) -> None:
        """A whole table, grouped, is a batch as it stands. The news is grouped already."""
        column = self.column if atom.source is None else len(atom.args) - 1
        keys = others((column,), len(atom.args))
        self.names, self.carried = [atom.args[i] for i in keys], atom.args[column]

        def step(batch: Batch, news: Any, context: Context) -> Batch:
            first, *more = (t.index(keys) for t in _tables(atom, (), [()], news, context))
            for index in more:
                first = first | {k: {*first.get(k, ()), *v} for k, v in index.items()}
            return {(k,): v for k, v in first.items()} if len(keys) == 1 else dict(first)

        self.steps.append(step)

    def _sift(self, atom: Atom, columns: Columns) -> None:
        """Keep the carried values that match a row or, for a negation, that match none."""

        def step(batch: Batch, news: Any, context: Context) -> Batch:
            has = _tester(context.tables(atom.source, columns, _carried(batch)), columns)
            sift = filterfalse if atom.negated else filter
            return {key: kept for key, values in batch.items() if (kept := set(sift(has, values)))}

        self.steps.append(step)

    def _meet(self, atom: Atom, every: Columns) -> None:
        """The same for an atom that has other arguments, all of them known."""
        place = atom.args.index(self.carried)
        columns = others((place,), len(every))
        probe = self._getter([atom.args[i] for i in columns], bare=True)
        before, after = self._getter(atom.args[:place]), self._getter(atom.args[place + 1 :])
        sift = filterfalse if atom.negated else filter

        def step(batch: Batch, news: Any, context: Context) -> Batch:
            rows = ((*before(key), v, *after(key)) for key, values in batch.items() for v in values)
            indexes = [table.index(columns) for table in context.tables(atom.source, every, rows)]
            passed: Batch = {}
            for key, values in batch.items():
                there = indexes[0].get(probe(key), ())
                for index in indexes[1:]:
                    there = {*there, *index.get(probe(key), ())}
                if type(values) is set is type(there):
                    kept = values - there if atom.negated else values & there
                else:
                    kept = set(sift(there.__contains__, values))
                if kept:
                    passed[key] = kept
            return passed

        self.steps.append(step)

    def _filter(self, atom: Atom, columns: Columns) -> None:
        probe = self._getter([atom.args[i] for i in columns], bare=True)

        def step(batch: Batch, news: Any, context: Context) -> Batch:
            tables = _tables(atom, columns, keys := list(map(probe, batch)), news, context)
            if len(tables) == 1 and type(tables[0]) is Derived:
                found = tables[0].has(columns, keys)
            else:
                found = map(_tester(tables, columns), keys)
            return dict(compress(batch.items(), map(not_, found) if atom.negated else found))

        self.steps.append(step)

    def _follow(self, atom: Atom, columns: Columns, new: Any, later: set[Any]) -> None:
        """Replace the carried values by everything that they lead to."""
        keep, self.carried = self._keep(later), new

        def step(batch: Batch, news: Any, context: Context) -> Batch:
            parts: dict[Row, list[Collection[Any]]] = defaultdict(list)
            for table in context.tables(atom.source, columns, _carried(batch)):
                get = table.index(columns).get
                for key, values in batch.items():
                    parts[keep(key)] += filter(None, map(get, values))
            return _unite(parts, context)

        self.steps.append(step)

    def _start_carrying(self, atom: Atom, columns: Columns, new: Any, later: set[Any]) -> None:
        probe = self._getter([atom.args[i] for i in columns], bare=True)
        keep, self.carried = self._keep(later), new

        def step(batch: Batch, news: Any, context: Context) -> Batch:
            pairs: list[Groups] = []
            for table in _tables(atom, columns, map(probe, batch), news, context):
                matches = list(map(table.index(columns).get, map(probe, batch)))
                pairs.append(compress(zip(map(keep, batch), matches, strict=True), matches))
            return _gather(chain(*pairs), context)

        self.steps.append(step)

    def _extend(self, atom: Atom, columns: Columns, new: list[Any], later: set[Any]) -> None:
        """The general case: a key for each matching row."""
        probe = self._getter([atom.args[i] for i in columns], bare=True)
        self.names = [*self.names, *new]
        keep, single = self._keep(later), len(new) == 1
        carries, keeps_only_new = self.carried is not None, self.names == new
        repeats = None if _distinct(new) else picker(tuple(map(new.index, new)))

        def step(batch: Batch, news: Any, context: Context) -> Batch:
            groups: list[Any] = []
            plain: list[Iterable[Row]] = []
            for table in _tables(atom, columns, map(probe, batch), news, context):
                matches = list(map(table.index(columns).get, map(probe, batch), repeat(())))
                context.allow(ROW_COST * sum(map(len, matches)))
                if keeps_only_new and not (carries or single):  # so a match is a key as it stands
                    plain += matches
                elif not (carries or single or repeats):  # so there are no sets to unite
                    pairs = zip(batch, matches, strict=True)
                    plain.append(map(keep, [key + rest for key, rests in pairs for rest in rests]))
                else:
                    groups += [
                        (keep(key + rest), values)
                        for (key, values), rests in zip(batch.items(), matches, strict=True)
                        for rest in (zip(rests) if single else rests)
                        if repeats is None or repeats(rest) == rest
                    ]
            return dict.fromkeys(chain(*plain), NOTHING) if plain else _gather(groups, context)

        self.steps.append(step)

    def _finisher(self, head: Atom) -> Callable[[Batch], Groups]:
        """From the last batch to groups of the head's rows."""
        keys = [head.args[i] for i in self.head.keys]
        if self.carried is not None and self.carried not in mentions(head):
            self.steps.append(lambda batch, news, context: dict.fromkeys(batch, NOTHING))
            self.carried = None
        if self.carried is not None and keys == [self.carried] and self.wanted in self.names:
            self._turn_round()
        if self.carried is not None and self.carried == self.wanted and self.carried not in keys:
            key = self._getter(keys, bare=True)
            return lambda batch: zip(map(key, batch), batch.values(), strict=True)
        self._flatten()
        row = self._getter(head.args)
        return lambda batch: group(map(row, batch), self.head.keys, len(head.args)).items()


def _function(test: Test, context: Context) -> Callable[[Iterable[Row]], Iterable[Any]]:
    def forgiving(row: Row) -> Any:
        with suppress(InputError):
            return next(iter(test.function([row])))

    return partial(map, forgiving) if context.forgiving else test.function


def _distinct(names: list[Any]) -> bool:
    return len(set(names)) == len(names)


def _carried(batch: Batch) -> Iterator[Any]:
    return chain.from_iterable(batch.values())


def _tables(atom: Atom, columns: Columns, keys: Any, news: Any, context: Context) -> list[Any]:
    return [news] if atom.source is None else context.tables(atom.source, columns, keys)


def _tester(tables: list[Any], columns: Columns) -> Callable[[Any], bool]:
    """A function that says whether any row of these tables has a key."""
    if len(tables) > 1:
        testers = [_tester([table], columns) for table in tables]
        return lambda key: any(has(key) for has in testers)
    (table,) = tables
    if len(columns) < table.arity:
        return table.index(columns).__contains__  # type: ignore[no-any-return]
    if len(columns) != 1:
        return table.__contains__  # type: ignore[no-any-return]
    return table.index(()).get((), ()).__contains__  # type: ignore[no-any-return]


def _gather(groups: Groups, context: Context) -> Batch:
    """A batch of these groups, in which a key seldom comes twice."""
    batch: Batch = {}
    parts: dict[Row, list[Collection[Any]]] = {}
    for key, values in groups:
        if (first := batch.setdefault(key, values)) is not values:
            parts.setdefault(key, [first]).append(values)
    batch |= _unite(parts, context)
    return batch


def _unite(parts: dict[Row, list[Collection[Any]]], context: Context) -> Batch:
    batch: Batch = {}
    made = 0
    for key, sets in parts.items():
        if len(sets) == 1:
            batch[key] = sets[0]
        elif sets:
            batch[key] = united = set().union(*sets)
            if (made := made + len(united)) > 100_000:
                context.allow(made)
    return batch
