"""Recursive relations, and tabling, which makes them end on left recursion and on cycles.

A table holds the answers to one call. The first such call starts a branch that fills the table;
every call, the recursive ones too, only reads it. A reader that has caught up sleeps until there
is another answer. When every branch is asleep, no more can come, and the tables are complete.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, overload

from peaslab.common import InputError
from peaslab.logic.goals.goals import Eq, Goal, GoalLike, Outcome, as_goal
from peaslab.logic.goals.machine import PAUSE, GoalSearch
from peaslab.logic.goals.query import Inquiry
from peaslab.logic.goals.state import SearchTask, State
from peaslab.logic.terms.keys import freeze, size, thaw
from peaslab.logic.terms.terms import CONS, KINDS, VARIABLE

MAX_NESTING = 100  # tables that wait, through negation, for other tables to be complete
TABLE_COST = 40  # in steps

# How deep the calls are that a relation's body is now building. It cannot be passed as an
# argument, since the body is the user's own function.
DEPTH = ContextVar("depth", default=0)


class RelationCall(Goal):
    """A relation applied to arguments. Its body is not built until the search reaches it."""

    __slots__ = ("args", "body", "depth")

    def __init__(self, body: Callable[..., GoalLike], args: tuple[Any, ...], depth: int) -> None:
        self.body, self.args, self.depth = body, args, depth

    def step(self, state: State) -> Outcome:
        query, depth = state.query, self.depth
        query.steps += 4  # building a body is the work of several steps
        if depth > query.records["calls"]:
            state.descend(depth, getattr(self.body, "__name__", None), self.args)
        # A cell of a list stays behind its variable, so that a body sees only ordinary values.
        values, bindings = [], state.bindings
        for value in self.args:
            arg = value
            while (kind := KINDS[type(value)]) == VARIABLE and value in bindings:
                value = bindings[value]
            values.append(arg if kind == CONS else value)
        outer = DEPTH.set(depth + 1)
        try:
            return as_goal(self.body(*values))
        finally:
            DEPTH.reset(outer)

    def terms(self) -> Sequence[Any]:
        return self.args


class AnswerTable(Goal):
    """The answers to one call. As a goal, it is the last step of the branch that fills it."""

    def __init__(self, name: str, args: tuple[Any, ...]) -> None:
        self.name, self.args = name, args
        self.answers: list[Any] = []
        self.seen: set[Any] = set()
        self.sleepers: list[State] = []

    def step(self, state: State) -> Outcome:
        key = freeze(state.resolve(self.args))
        if state.waiting and state.unknowns(self.args):
            raise InputError(
                f"An answer of the tabled relation {self.name} has a constraint on a variable "
                "with no value, which a table cannot keep; bind the variable inside the relation."
            )
        state.spend(size(key))
        if key not in self.seen:
            self.seen.add(key)
            self.answers.append(key)
            for sleeper in self.sleepers:
                state.search.add(sleeper)
            self.sleepers.clear()
        return False


class Tabled(Goal):
    """A call that is answered from a table, which the relation's `body` fills."""

    def __init__(self, body: Callable[..., GoalLike], args: tuple[Any, ...]) -> None:
        self.name, self.body, self.args = body.__name__, body, args
        self.inside = DEPTH.get()

    def step(self, state: State) -> Outcome:
        search = state.search
        key = self.body, freeze(state.resolve(self.args))
        state.spend(size(key[1]))
        if table := search.query.tables.get(key):
            return (Eq(self.args, thaw(answer)) for answer in table.answers)
        if search.parent is None or state.conditions:
            return self._fill_apart(search, key)
        return _Read(search.tables.get(key) or self._open(search, key), self.args, 0)

    def _open(self, search: GoalSearch, key: Any) -> AnswerTable:
        search.query.spend(TABLE_COST)
        table = search.tables[key] = AnswerTable(self.name, thaw(key[1]))
        search.start(RelationCall(self.body, table.args, self.inside), last=table)
        return table

    def _fill_apart(self, outer: GoalSearch, key: Any) -> Iterator[SearchTask]:
        """A caller that cannot sleep, such as a negation, drives a search of its own."""
        above, depth = outer, 0
        while above.parent is not None:
            if next(iter(above.tables)) == key or (depth := depth + 1) > MAX_NESTING:
                raise InputError(
                    f"The tabled relation {self.name} depends on its own negation, or on more "
                    f"than {MAX_NESTING} nested ones; negate only relations defined without it."
                )
            above = above.parent
        search = GoalSearch(outer.query, outer)
        table, given = self._open(search, key), 0
        for _ in search.turns():
            while given < len(table.answers):
                yield Eq(self.args, thaw(table.answers[given]))
                given += 1
            yield PAUSE
        for finished in search.tables.values():
            finished.sleepers.clear()
        outer.query.tables.update(search.tables)

    def terms(self) -> Sequence[Any]:
        return self.args


class _Read(Goal):
    """Take a table's answers from a given one on, and sleep at the end."""

    __slots__ = ("args", "start", "table")

    def __init__(self, table: AnswerTable, args: tuple[Any, ...], start: int) -> None:
        self.table, self.args, self.start = table, args, start

    def step(self, state: State) -> Outcome:
        if self.start < len(self.table.answers):
            return self._answers(state.query)
        state.spend(4 + len(state.bindings) // 8)
        self.table.sleepers.append(state.copy((self, state.todo)))
        return False

    def _answers(self, query: Inquiry) -> Iterator[Goal]:
        answers, given, rounds = self.table.answers, self.start, 0
        while given < len(answers):  # each round has the answers that the last one led to
            query.reach("rounds", rounds := rounds + 1, self.table.name)
            for answer in answers[given:]:
                yield Eq(self.args, thaw(answer))
                given += 1
        yield _Read(self.table, self.args, given)


Body = Callable[..., GoalLike]


@overload
def relation(body: Body, /) -> Callable[..., Goal]: ...
@overload
def relation(*, tabled: bool = ...) -> Callable[[Body], Callable[..., Goal]]: ...
def relation(body: Body | None = None, /, *, tabled: bool = False) -> Any:
    """Let a function that returns a goal call itself. With `tabled=True`, cycles end too.

    Use it as a decorator on the function, which is its `body`.

    >>> from peaslab.logic import conde, membero, run, var
    >>> roads = [("a", "b"), ("b", "a"), ("b", "c")]
    >>> @relation(tabled=True)
    ... def reach(x, z):
    ...     y = var()
    ...     return conde([reach(x, y), membero((y, z), roads)], [membero((x, z), roads)])
    >>> z = var()
    >>> run(0, z, reach("a", z))
    ('b', 'a', 'c')
    """
    if body is None:
        return functools.partial(relation, tabled=tabled)

    @functools.wraps(body)
    def goal(*args: Any) -> Goal:
        return Tabled(body, args) if tabled else RelationCall(body, args, DEPTH.get())

    return goal
