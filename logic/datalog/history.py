"""Evaluation that notes when each row was first derived, which is all that a proof needs.

Some rule derives each row from earlier rows alone. Following such rules back from a row can never
go round in a circle, and needs no search.
"""

from typing import Any

from peaslab.logic.datalog import demand
from peaslab.logic.datalog.evaluator import Evaluator
from peaslab.logic.datalog.joins import ROW_COST, Plan
from peaslab.logic.datalog.tables import Derived
from peaslab.logic.datalog.views import View
from peaslab.logic.goals.store import Columns, Index, Row, in_order, others, picker


class History(View):
    def __init__(self, evaluator: Evaluator, predicate: Any, *, linear: bool) -> None:
        group = (evaluator.groups if linear else evaluator.written)[predicate]
        self.columns, rewritten = demand.for_proofs(group, predicate)
        super().__init__(evaluator, rewritten)
        self.members, self.size = rewritten.members, 0
        self.times: dict[tuple[Any, Row], int] = {}

    def reach(self, row: Row) -> None:
        """Derive a row, and everything that its proof could use."""
        try:
            self.ask([picker(self.columns)(row)])
        except BaseException:
            self.evaluator.forget()
            raise
        finally:
            self.unfollow()  # it serves one question, so it is not kept up to date

    def _add(self, plan: Plan, news: Derived, found: dict[Derived, Index]) -> None:
        # Copies, because a plan shares sets with the very table that it adds to.
        groups = [(key, set(values)) for key, values in plan.run(news, self)]
        new = plan.head.like({})
        self.size += plan.head.add(groups, new.groups)
        self.allow(ROW_COST * self.size)
        plan.head.like(found[plan.head]).add(new.groups.items(), {})
        if plan.head in self.members:
            now = len(self.times)
            for row in new:
                self.times.setdefault((self.members[plan.head], row), now)

    def earlier(self, predicate: Any, columns: Columns, values: Row, time: int) -> list[Row]:
        """The rows with these values that were derived before a time, the earliest first."""
        rows = {values}
        if free := others(columns, predicate[1]):
            key = values[0] if len(values) == 1 else values
            tables = [table for table, member in self.members.items() if member == predicate]
            rests = [rest for table in tables for rest in table.index(columns).get(key, ())]
            arrange = picker(tuple(map((columns + free).index, range(predicate[1]))))
            joined = [values + ((rest,) if len(free) == 1 else rest) for rest in rests]
            rows = set(joined if predicate[1] == 1 else map(arrange, joined))
        early = [row for row in in_order(rows) if self.times.get((predicate, row), time) < time]
        return sorted(early, key=lambda row: self.times[predicate, row])
