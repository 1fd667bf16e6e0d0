"""Relations that are simply lists of facts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from peaslab.logic.goals.goals import Applied, Eq, Goal, Outcome
from peaslab.logic.goals.state import State
from peaslab.logic.store import Columns, Facts, Row
from peaslab.logic.terms.keys import freeze, thaw
from peaslab.logic.terms.terms import KINDS, PLAIN, VARIABLE, isvar

FEW_ROWS = 8


def known_columns(state: State, args: Sequence[Any]) -> tuple[Columns, Row, list[Any]]:
    """Which arguments are fully known, their frozen values, and the other arguments."""
    columns, values, unknown = [], [], []
    for column, arg in enumerate(args):
        arg = state.walk(arg)
        if type(arg) not in PLAIN:
            if isvar(arg) or state.unknowns(arg):
                unknown.append(arg)
                continue
            arg = freeze(state.resolve(arg))
        columns.append(column)
        values.append(arg)
    return tuple(columns), tuple(values), unknown


def each_of(unknown: list[Any], rests: list[Any]) -> Outcome:
    """Give the unknown arguments the values in each of these rests of rows in turn."""
    if not rests or not unknown:
        return bool(rests)
    if len(unknown) == 1:
        goals: Iterator[Goal] = map(Eq, repeat(unknown[0]), map(thaw, rests))
    else:
        goals = map(Eq, repeat(tuple(unknown)), (tuple(map(thaw, rest)) for rest in rests))
    return next(goals) if len(rests) == 1 else goals


class Lookup(Applied):
    """The arguments match a row of a table."""

    __slots__ = ("facts",)

    def __init__(self, facts: Facts, args: Sequence[Any]) -> None:
        self.facts, self.args = facts, args

    def step(self, state: State) -> Outcome:
        snapshot = state.query.snapshot
        if len(self.facts) <= FEW_ROWS and any(
            KINDS[type(state.walk(arg))] > VARIABLE for arg in self.args
        ):
            # Making a key reads the whole argument, which the base case of a recursion, such as
            # length([], 0), must not do at every step down a long list.
            return each_of(list(self.args), self.facts.match((), (), snapshot))
        columns, values, unknown = known_columns(state, self.args)
        return each_of(unknown, self.facts.match(columns, values, snapshot))


class _WithPatterns(Lookup):
    """The same, or they match a fact that has variables, each use of which gets new ones."""

    __slots__ = ("patterns",)
    patterns: Facts

    def step(self, state: State) -> Outcome:
        if not self.patterns.rows:
            return Lookup.step(self, state)
        keys = self.patterns.match((), (), state.query.snapshot)
        return [Lookup(self.facts, self.args), *(Eq(self.args, thaw(key)) for key in keys)]


class Relation:
    """A set of facts, with a `name` to print. Calling it gives a goal.

    >>> from peaslab.logic import run, var
    >>> parent, x = Relation("parent"), var()
    >>> facts(parent, ("Homer", "Bart"), ("Homer", "Lisa"))
    >>> run(0, x, parent("Homer", x))
    ('Bart', 'Lisa')
    """

    def __init__(self, name: str = "relation") -> None:
        self.name = name
        self._tables: dict[int, Facts] = {}
        self._patterns = Facts(1)

    def _table(self, arity: int) -> Facts:
        if arity not in self._tables:
            self._tables[arity] = Facts(arity)
        return self._tables[arity]

    def _place(self, args: tuple[Any, ...]) -> tuple[Facts, Row]:
        variables: dict[Any, int] = {}
        row = tuple([freeze(arg, variables) for arg in args])
        return (self._patterns, (freeze(args),)) if variables else (self._table(len(row)), row)

    def add_fact(self, *args: Any) -> None:
        """Add the fact with these `args`."""
        table, row = self._place(args)
        table.add(row)

    def remove_fact(self, *args: Any) -> None:
        """Remove the fact with these `args`, if it is there."""
        table, row = self._place(args)
        if row in table.rows:
            table.remove(row)

    @property
    def facts(self) -> list[tuple[Any, ...]]:
        """A list of all the facts, as tuples."""
        rows = [tuple(map(thaw, row)) for table in self._tables.values() for row in table]
        return rows + [thaw(key) for (key,) in self._patterns]

    def __call__(self, *args: Any) -> Goal:
        goal = _WithPatterns(self._table(len(args)), args)
        goal.patterns = self._patterns
        return goal

    def __repr__(self) -> str:
        return f"Relation({self.name!r})"


def fact(relation: Relation, *args: Any) -> None:
    """Add the fact with these `args` to a `relation`, ours or kanren's."""
    relation.add_fact(*args)


def facts(relation: Relation, *rows: Iterable[Any]) -> None:
    """Add a fact to the `relation` for each of the `rows`, which are tuples."""
    for row in rows:
        relation.add_fact(*row)
