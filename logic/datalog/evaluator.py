"""The Datalog predicates of a program, and which view answers each kind of question."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from peaslab.common import BudgetError
from peaslab.logic.datalog import demand
from peaslab.logic.datalog.rules import Atom, Rule
from peaslab.logic.datalog.tables import Derived
from peaslab.logic.datalog.views import View
from peaslab.logic.goals.store import Columns, Facts, Row, in_order, picker
from peaslab.logic.terms.terms import vars

MAX_FACTS = 20_000_000


class Evaluator:
    """The Datalog predicates of a program, and their views."""

    def __init__(self) -> None:
        self.written: dict[Any, demand.Group] = {}
        self.groups: dict[Any, demand.Group] = {}  # the same, with transitivity made linear
        self.facts: dict[Any, Facts] = {}  # the predicates that are just a table
        self.alternatives: dict[Any, list[Any]] = {}
        self.views: dict[tuple[Any, Columns], View] = {}
        self.wider: dict[Any, list[Columns]] = {}
        self.recent: list[Row] = []
        self.version = 0  # goes up whenever a fact changes
        self.size, self.max_facts = 0, MAX_FACTS

    def define(self, group: Mapping[Any, Sequence[Facts | list[Rule]]], recursive: bool) -> None:
        """Add predicates that are defined through each other, after all those that they call."""
        rules = {}
        for predicate, parts in group.items():
            if len(parts) == 1 and isinstance(parts[0], Facts):
                self.facts[predicate] = parts[0]
            each = [self._rules(predicate, part) for part in parts]
            rules[predicate] = [rule for part in each for rule in part]
            self.alternatives[predicate] = [predicate]
            if not recursive and len(parts) > 1:  # asked clause by clause, to keep their order
                self.alternatives[predicate] = [(*predicate, n) for n in range(len(parts))]
                for name, part in zip(self.alternatives[predicate], each, strict=True):
                    renamed = [r._replace(head=r.head._replace(source=name)) for r in part]
                    self.groups[name] = {name: renamed}
        self.written |= dict.fromkeys(group, rules)
        linear = {p: demand.linear(rules[p], p) for p in group} if len(group) == 1 else rules
        self.groups |= dict.fromkeys(group, linear)

    def _rules(self, predicate: Any, part: Facts | list[Rule]) -> list[Rule]:
        if isinstance(part, Facts):
            names = tuple(vars(part.arity))
            return [Rule(Atom(predicate, names), (Atom(part, names),))]

        def direct(literal: Any) -> Any:
            told = isinstance(literal, Atom) and literal.source in self.facts
            return literal._replace(source=self.facts[literal.source]) if told else literal

        return [Rule(rule.head, tuple(map(direct, rule.body))) for rule in part]

    def view(self, predicate: Any, columns: Columns, keys: Iterable[Any]) -> View:
        """A view that is up to date, and complete for these keys."""
        if len(columns) == predicate[1] > 1 and self._wider(predicate):
            return self._wider_view(predicate, list(keys))
        if (predicate, columns) not in self.views:
            rules = demand.rewrite(self.groups[predicate], predicate, predicate[1], columns)
            new = View(self, rules) if rules else self.view(predicate, (), ())
            self.views[predicate, columns] = new
        view = self.views[predicate, columns]
        view.refresh()
        view.ask(keys)
        return view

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
        recent, self.recent = rows + self.recent, rows[-1:]

        def cost(columns: Columns) -> tuple[int, int]:
            view = self.views.get((predicate, columns))
            seeds = {tuple(row[c] for c in columns) for row in rows}
            new = sum(seed not in view.seeds for seed in seeds) if view else len(seeds)
            return new, len({picker(columns)(row) for row in recent if len(row) == predicate[1]})

        columns = min(self._wider(predicate), key=cost)
        return self.view(predicate, columns, map(picker(columns), rows))

    def tables(self, predicate: Any, columns: Columns, values: Row) -> list[Derived]:
        """Tables that have all the rows with these values, and maybe more."""
        key = values[0] if len(values) == 1 else values
        try:
            return [self.view(p, columns, [key]).answers for p in self.alternatives[predicate]]
        except BaseException:  # a view may be half done
            self.forget()
            raise

    def match(self, predicate: Any, columns: Columns, values: Row) -> list[list[Any]]:
        """For each table, the rests of the rows with these values, sorted to be repeatable."""
        tables = self.tables(predicate, columns, values)
        if len(columns) == predicate[1]:
            return [[()] if any(values in table for table in tables) else []]
        if not columns and predicate[1] > 1:
            return [
                [row for k in in_order(t.groups) for row in t.rows(k, in_order(t.groups[k]))]
                for t in tables
            ]
        key = values[0] if len(values) == 1 else values
        return [in_order(table.index(columns).get(key, ())) for table in tables]

    def allow(self, rows: int) -> None:
        if self.size + rows > self.max_facts:
            mend = "give the query more of its arguments"
            raise BudgetError("Deriving facts", self.max_facts, "rows", "max_facts", mend)

    def forget(self) -> None:
        for view in self.views.values():
            view.unfollow()
        self.views, self.size = {}, 0
