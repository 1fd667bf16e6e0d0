"""Deriving the consequences of rules, on demand, and keeping them up to date.

A view holds the answers to one kind of question (a predicate, with some columns given) for the
seeds asked so far. It grows by semi-naive evaluation: each round joins only the rows that are new.
When facts change it uses delete and rederive: remove all that rested on what is gone, put back
what still has another proof, and carry on from there and from what was added.

A view reads lower predicates through views of their own, which are complete for the keys that it
asks about. That is what makes stratified negation safe.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Protocol

from peaslab.logic.datalog import demand
from peaslab.logic.datalog.joins import JoinPlan
from peaslab.logic.datalog.rules import Atom, Blank, isvar
from peaslab.logic.datalog.tables import Derived
from peaslab.logic.store import Changes, Columns, Facts, Index, Row

News = dict[Any, Derived]  # by source: the rows to join in this round


class Owner(Protocol):
    """What a view needs of its evaluator."""

    version: int
    size: int
    max_facts: int

    def allow(self, rows: int) -> None: ...

    def view(self, predicate: Any, columns: Columns, keys: Iterable[Any]) -> "View": ...


class View:
    def __init__(self, evaluator: Owner, rewritten: demand.Rewritten) -> None:
        self.evaluator, self.allow = evaluator, evaluator.allow
        self.rules, self.seeds, self.answers = rewritten
        self.version = evaluator.version
        self.inputs: dict[Any, tuple[Any, Changes]] = {}  # a table: its source, and its changes
        self.lower: dict[View, None] = {}
        self.lost: News = {}  # while deleting, the rows that the inputs had until now
        self.forgiving = False
        self.plans: dict[Any, list[JoinPlan]] = {}
        self.own = list(dict.fromkeys(rule.head.source for rule in self.rules))

    def tables(self, source: Any, columns: Columns, keys: Iterable[Any]) -> list[Any]:
        if type(source) is Derived:
            return [source]
        table = source
        if type(source) is not Facts:
            view = self.evaluator.view(source, columns, keys)
            self.lower[view], table = None, view.answers
        if table not in self.inputs:
            self.inputs[table] = source, Changes()
            table.followers.append(self.inputs[table][1])
        return [table, self.lost[source]] if source in self.lost else [table]

    def unfollow(self) -> None:
        for table, (_, changes) in self.inputs.items():
            table.followers[:] = [each for each in table.followers if each is not changes]
        self.inputs = {}

    def ask(self, keys: Iterable[Any]) -> None:
        """Become complete for more keys."""
        width = self.seeds.arity
        seeds = Derived.of(
            width, width - 1, [()] if not width else zip(keys) if width == 1 else keys
        )
        news: Index = {}
        if self.seeds.add(seeds.groups.items(), news):
            self._grow({self.seeds: self.seeds.like(news)})

    def _plans(self, source: Any, negated: bool, deleting: bool) -> list[JoinPlan]:
        """The plans that start from news about a source."""
        if (source, negated, deleting) not in self.plans:
            plans = self.plans[source, negated, deleting] = []
            for head, body in self.rules:
                for atom in body:
                    if isinstance(atom, Atom) and (atom.source, atom.negated) == (source, negated):
                        # Deleting may overshoot, so it can leave out negations, which would
                        # need the old facts. Adding checks even the negation that it starts from.
                        rest = [
                            literal
                            for literal in body
                            if (not deleting if _is_negation(literal) else literal is not atom)
                        ]
                        column = getattr(source, "column", len(atom.args) - 1)
                        first = Atom(source, _renamed(atom) if negated else atom.args)
                        plans.append(JoinPlan(head, first, rest, column))
        return self.plans[source, negated, deleting]

    def _add(self, plan: JoinPlan, news: Derived, found: dict[Derived, Index]) -> None:
        evaluator = self.evaluator
        room = evaluator.max_facts - evaluator.size
        evaluator.size += plan.head.add(plan.run(news, self), found[plan.head], room)
        if evaluator.size > evaluator.max_facts:
            self.allow(0)

    def _grow(self, news: News, added: Changes | None = None) -> None:
        """Semi-naive evaluation, from some new rows until nothing more follows."""
        while news:
            if added is not None and self.answers in news:
                for row in news[self.answers]:
                    added.note(row, True)
            found: dict[Derived, Index] = defaultdict(dict)
            for source, rows in news.items():
                for plan in self._plans(source, False, False):
                    self._add(plan, rows, found)
            news = {table: table.like(groups) for table, groups in found.items() if groups}

    def refresh(self) -> None:
        """Catch up with the facts, and tell the views above what changed."""
        if self.version == self.evaluator.version:
            return
        self.version = self.evaluator.version
        for view in self.lower:
            view.refresh()
        gained, lost = self._take_changes(True), self._take_changes(False)
        for _, changes in self.inputs.values():
            changes.clear()
        if not gained and not lost:
            return
        report = Changes() if self.answers.followers else None
        doomed = self._overdelete(gained, lost)
        if report is not None:
            gone = self.answers if doomed is None else doomed.get(self.answers, ())
            report.update(dict.fromkeys(gone, False))
        if doomed is None:  # so much is in doubt that it is quicker to start again
            for table in self.own:
                self.evaluator.size -= len(table)
                table.groups, table.indexes = {}, {}
            self._grow({self.seeds: self.seeds}, report)
        else:
            self._grow(self._rederive(doomed, gained, lost), report)
        for changes in self.answers.followers:
            for row, added in (report or {}).items():
                changes.note(row, added)

    def _take_changes(self, added: bool) -> News:
        rows: dict[Any, list[Row]] = defaultdict(list)
        for source, changes in self.inputs.values():
            rows[source] += (row for row, new in changes.items() if new == added)
        return {s: Derived.of(len(r[0]), len(r[0]) - 1, r) for s, r in rows.items() if r}

    def _overdelete(self, gained: News, lost: News) -> News | None:
        """The rows with a proof that used something lost, or the absence of something gained."""
        doomed: News = {}
        work = [(p, rows) for s, rows in lost.items() for p in self._plans(s, False, True)]
        work += [(p, rows) for s, rows in gained.items() for p in self._plans(s, True, True)]
        self.lost, self.forgiving, count, limit = lost, True, 0, 1000
        while work:
            found: dict[Derived, Index] = defaultdict(dict)
            for plan, rows in work:
                have = plan.head.groups
                present = [
                    (k, have[k].intersection(v)) for k, v in plan.run(rows, self) if k in have
                ]
                table = doomed.setdefault(plan.head, plan.head.like({}))
                count += table.add([pair for pair in present if pair[1]], found[plan.head])
            if count > limit and count > (limit := sum(map(len, self.own)) // 4):
                break
            work = [
                (plan, table.like(groups))
                for table, groups in found.items()
                for plan in (self._plans(table, False, True) if groups else ())
            ]
        self.lost, self.forgiving = {}, False
        return None if work else doomed

    def _rederive(self, doomed: News, gained: News, lost: News) -> News:
        """Remove the doomed rows, then add what follows in one step from the facts as they are."""
        for table, rows in doomed.items():
            table.remove(rows)
            self.evaluator.size -= len(rows)
        work = [(p, rows) for s, rows in gained.items() for p in self._plans(s, False, False)]
        work += [(p, rows) for s, rows in lost.items() for p in self._plans(s, True, False)]
        for table, rows in doomed.items():
            if table not in self.plans:
                rules = [rule for rule in self.rules if rule.head.source is table]
                self.plans[table] = [
                    JoinPlan(head, head, body, table.column) for head, body in rules
                ]
            work += [(plan, rows) for plan in self.plans[table] if rows.groups]
        found: dict[Derived, Index] = defaultdict(dict)
        for plan, rows in work:
            self._add(plan, rows, found)
        return {table: table.like(groups) for table, groups in found.items() if groups}


def _is_negation(literal: Any) -> bool:
    return isinstance(literal, Atom) and literal.negated


def _renamed(negation: Atom) -> tuple[Any, ...]:
    """Its arguments, with new variables for its own, which must stay unbound in the negation."""
    return tuple(Blank() if isvar(a) and a not in negation.needs else a for a in negation.args)
