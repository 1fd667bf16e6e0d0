"""The Datalog predicates of a program, and which view answers each kind of question."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf, prod
from typing import Any

from peaslab.common import BudgetError
from peaslab.logic.datalog import demand
from peaslab.logic.datalog.rules import Atom, DatalogRule, blanks
from peaslab.logic.datalog.tables import Derived
from peaslab.logic.datalog.views import View
from peaslab.logic.store import Columns, Facts, Row, in_order, picker

MAX_FACTS = 20_000_000
# Asked about so many keys, it is quicker to derive a whole relation than to track what is needed.
MANY_KEYS, FACTS_PER_KEY = 100, 10


class Evaluator:
    """The Datalog predicates of a program, and their views."""

    def __init__(self) -> None:
        self.groups: dict[Any, demand.Group] = {}  # with transitivity made linear
        self.facts: dict[Any, Facts] = {}  # the predicates that are just a table
        self.aliases: dict[Any, list[DatalogRule]] = {}  # those that only rename tables
        self.narrow: set[Any] = set()  # those that are always derived whole
        self.views: dict[tuple[Any, Columns], View] = {}
        self.wider: dict[Any, list[Columns]] = {}
        self.recent: list[Row] = []
        self.version = 0  # goes up whenever a fact changes
        self.size, self.max_facts = 0, MAX_FACTS

    def define(self, group: Mapping[Any, Sequence[Facts | list[DatalogRule]]]) -> None:
        """Add a `group` of predicates that call each other, after all the others that they call."""
        rules = {}
        for predicate, parts in group.items():
            if len(parts) == 1 and isinstance(parts[0], Facts):
                self.facts[predicate] = parts[0]
            written = [rule for part in parts for rule in self._rules(predicate, part)]
            rules[predicate] = [
                each for rule in written for each in demand.unfold(rule, self.aliases)
            ]
            if predicate not in self.facts and written and all(map(demand.is_alias, written)):
                self.aliases[predicate] = written
        linear = {p: demand.linear(rules[p], p) for p in group} if len(group) == 1 else rules
        self.groups |= dict.fromkeys(group, linear)
        if demand.is_narrow(linear):
            self.narrow.update(group)

    def _rules(self, predicate: Any, part: Facts | list[DatalogRule]) -> list[DatalogRule]:
        if isinstance(part, Facts):
            names = blanks(part.arity)
            return [DatalogRule(Atom(predicate, names), (Atom(part, names),))]

        def direct(literal: Any) -> Any:
            told = isinstance(literal, Atom) and literal.source in self.facts
            return literal._replace(source=self.facts[literal.source]) if told else literal

        return [DatalogRule(rule.head, tuple(map(direct, rule.body))) for rule in part]

    def view(self, predicate: Any, columns: Columns, keys: Iterable[Any]) -> View:
        """An up-to-date view of `predicate`, complete for these `keys` in these `columns`."""
        whole = self.views.get((predicate, ()))
        if predicate in self.narrow or (whole and whole.version == self.version):
            columns, keys = (), [()]
        keys = list(keys)
        if len(columns) == predicate[1] > 1 and self._wider(predicate):
            return self._wider_view(predicate, keys)
        if len(keys) > MANY_KEYS:
            keys = list(set(keys))
            many = len(keys) * FACTS_PER_KEY > sum(map(len, self.facts.values())) + MANY_KEYS
            if many or len(keys) > max(MANY_KEYS, self._starts(predicate, columns)):
                columns, keys = (), [()]
        if (predicate, columns) not in self.views:
            rules = demand.rewrite(self.groups[predicate], predicate, predicate[1], columns)
            new = View(self, rules) if rules else self.view(predicate, (), ())
            self.views[predicate, columns] = new
        view = self.views[predicate, columns]
        view.refresh()
        view.ask(keys)
        return view

    def _starts(self, predicate: Any, columns: Columns) -> float:
        """How many searches the whole relation needs, if each key would need one of its own."""
        group = self.groups[predicate]
        if not demand.factored(group, predicate, predicate[1], columns):
            return inf
        bodies = [[x.source for x in r.body if isinstance(x, Atom)] for r in group[predicate]]
        return sum(
            prod(len(source) if isinstance(source, Facts) else inf for source in sources)
            for sources in bodies
            if predicate not in sources
        )

    def _wider(self, predicate: Any) -> list[Columns]:
        """path(a, b) costs as much as path(a, Y) or path(X, b), which answer more questions."""
        if predicate not in self.wider:
            group, every = self.groups[predicate], tuple(range(predicate[1]))
            half = len(every) // 2
            halves = (every[:half], every[half:])
            self.wider[predicate] = [
                columns
                for columns in halves
                if demand.factored(group, predicate, len(every), columns)
            ]
        return self.wider[predicate]

    def _wider_view(self, predicate: Any, rows: list[Row]) -> View:
        """Of those, the one that needs the fewest new seeds, or whose seed was just asked about."""
        recent, self.recent = self.recent, rows[-1:]
        seeds = {columns: set(map(picker(columns), rows)) for columns in self._wider(predicate)}

        def cost(columns: Columns) -> tuple[int, int]:
            view = self.views.get((predicate, columns))
            keys = seeds[columns]
            old = sum(view.seeds.has(tuple(range(len(columns))), list(keys))) if view else 0
            last = {picker(columns)(row) for row in recent if len(row) == predicate[1]}
            return len(keys) - old, len(keys | last)

        columns = min(seeds, key=cost)
        return self.view(predicate, columns, seeds[columns])

    def table(self, predicate: Any, columns: Columns, values: Row) -> Derived:
        """A table with every row of `predicate` that has `values` in `columns`, and maybe more."""
        return self.table_for(predicate, columns, [values[0] if len(values) == 1 else values])

    def table_for(self, predicate: Any, columns: Columns, keys: Iterable[Any]) -> Derived:
        """A table with every row of `predicate` that has one of the `keys` in `columns`.

        A key of one column is a bare value.
        """
        try:
            return self.view(predicate, columns, keys).answers
        except BaseException:  # a view may be half done
            self.forget()
            raise

    def match(self, predicate: Any, columns: Columns, values: Row) -> list[Row]:
        """The rest of each row of `predicate` that has `values` in `columns`, in a fixed order."""
        table = self.table(predicate, columns, values)
        if len(columns) == table.arity:
            return [()] if values in table else []
        if not columns and table.arity > 1:
            groups = table.groups
            return [row for k in in_order(groups) for row in table.rows(k, in_order(groups[k]))]
        rests = in_order(table.index(columns).get(values[0] if len(values) == 1 else values, ()))
        return list(zip(rests)) if len(columns) == table.arity - 1 else rests

    def allow(self, rows: int) -> None:
        """Raise `BudgetError` if this many more `rows` would pass the limit."""
        if self.size + rows > self.max_facts:
            fix = "give the query more of its arguments"
            raise BudgetError("Deriving facts", self.max_facts, "rows", "max_facts", fix)

    def forget(self) -> None:
        """Drop all that has been derived."""
        for view in self.views.values():
            view.unfollow()
        self.views, self.size = {}, 0
