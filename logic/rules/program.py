"""A database that picks a method for each predicate. No choice changes an answer that Prolog gives.

    plain search         almost everything
    a check for loops    recursion that builds no terms and has no cuts or side effects
    tables               what is declared with `:- table`

The last two hand a call of Datalog to the bottom-up evaluator, but only where the order of its
answers is open: it has no variables, or it is tabled, or Prolog would never come to its end.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import filterfalse
from typing import Any

from peaslab.common import BudgetError, InputError
from peaslab.logic.datalog import DatalogRule, Evaluator, is_transitive
from peaslab.logic.datalog.evaluator import MAX_FACTS
from peaslab.logic.prolog.analysis import Group
from peaslab.logic.prolog.cells import (
    Ref,
    arguments,
    deref,
    fresh,
    from_row_key,
    row_key,
    variables,
)
from peaslab.logic.prolog.clauses import Clause
from peaslab.logic.prolog.database import Database
from peaslab.logic.prolog.loops import LoopCheck
from peaslab.logic.prolog.machine import Code, Frame, Machine
from peaslab.logic.prolog.observers import observe
from peaslab.logic.prolog.procedures import Procedure
from peaslab.logic.prolog.store import Store, are_plain
from peaslab.logic.prolog.tabling import TableSpace, replay
from peaslab.logic.prolog.waiting import ANSWER
from peaslab.logic.rules.translating import rules_of
from peaslab.logic.store import Facts, Row, others

MAX_LAYERS = 40  # of Datalog on Datalog; each takes some of Python's stack
DIRECT = "direct"  # in a machine's tables: the variables of a query that is a single call


class RestIsInTable(Exception):
    """Ends a query whose other answers are just rows of the evaluator's, which need no machine."""

    def __init__(self, predicate: Any, columns: tuple[int, ...], values: Row) -> None:
        self.predicate, self.columns, self.values = predicate, columns, values


class Program(Database):
    def __init__(self) -> None:
        super().__init__()
        self.max_facts = MAX_FACTS
        self.evaluator = Evaluator()
        self._layers: dict[Group, int] = {}  # more than MAX_LAYERS for one that is not Datalog
        self._rules: dict[Clause, list[DatalogRule] | None] = {}
        self._facts: dict[Procedure, Facts] = {}  # for the evaluator, each once
        self._shuffled: set[Procedure] = set()  # those whose facts there may be out of order

    def link(self, procedure: Procedure, watched: bool) -> Code:
        if not procedure.rules and procedure.table is None:
            return super().link(procedure, watched)
        group = self.analysis.group(procedure)
        if procedure.table is None and not self._may_check_loops(group):
            return super().link(procedure, watched)
        code = self.search(procedure, watched)
        for_tables = (watched and self._one_step_at_a_time(procedure)) or code
        if procedure.table is not None:
            return partial(self._tabled, procedure, for_tables, group.stratified)
        return LoopCheck(procedure, group, code, for_tables, self._derived).enter

    def _may_check_loops(self, group: Group) -> bool:
        plain = not (group.builds or group.cuts or group.effects) and group.stratified
        if not group.recursive or not plain or any(p.table is not None for p in group.members):
            return False
        return not group.grows or self.is_datalog(group)

    def _tabled(
        self, procedure: Procedure, code: Code, stratified: bool, m: Machine, frame: Frame
    ) -> Frame | None:
        rows = None if any(procedure.table or ()) else self._derived(m, procedure, frame)
        if rows is not None:
            wanted = "answer", *variables(("args", *frame[1:-1]))
            return replay(m, wanted, ((row, None) for row in rows), frame[-1])
        if TableSpace not in m.tables:
            m.tables[TableSpace] = TableSpace()
        return m.tables[TableSpace].call(m, procedure, code, frame, stratified)  # type: ignore[no-any-return]

    def _one_step_at_a_time(self, procedure: Procedure) -> Code | None:
        """p(X, Z) :- p(X, Y), p(Y, Z) proves a path of n steps in n ways. For a proof one is
        enough: that in which the first premise is a single step."""
        group = self.analysis.group(procedure)
        if len(group.members) > 1 or not self.is_datalog(group):
            return None
        calls = self.analysis.calls
        loops = [c for c in procedure.rules if any(p is procedure for p, _, _ in calls(c.body))]
        rules = self._rules[loops[0]] if len(loops) == 1 else None
        if not rules or len(rules) > 1 or not is_transitive(rules[0]):
            return None
        step = Procedure(*procedure.key, self)
        step.clauses = Store(clause for clause in procedure.clauses if clause is not loops[0])
        step.defined, step.rules = True, dict.fromkeys(procedure.rules.keys() - loops)
        step.watched = self.search(step, watched=True)

        def longer(m: Machine, frame: Frame) -> Frame:
            _, start, end, k = frame
            m.observer.clause(m, loops[0])
            return observe, step, start, (middle := fresh()), (observe, procedure, middle, end, k)

        def enter(m: Machine, frame: Frame) -> Frame | None:
            m.push((longer, *frame[1:]))
            return step.watched(m, frame)

        procedure.restless = False  # so that any change to its facts comes back here
        return enter

    # ---- the evaluator

    def is_datalog(self, top: Group) -> bool:
        stack = [top]
        while stack:
            group = stack[-1]
            if group in self._layers:
                stack.pop()
            elif not self._translates(group):
                self._layers[group] = MAX_LAYERS + 1
            elif below := [each for each in _own(group.below) if each not in self._layers]:
                stack += below
            else:
                self._layers[group] = 1 + max(map(self._layers.get, _own(group.below)), default=0)  # type: ignore[type-var,operator]
        return self._layers[top] <= MAX_LAYERS

    def _translates(self, group: Group) -> bool:
        odd = (p.python or p.system or not p.defined or any(p.table or ()) for p in group.members)
        if group.effects or not group.stratified or any(odd):
            return False
        clauses = [clause for member in group.members for clause in member.rules]
        for clause in clauses:
            if clause not in self._rules:
                self._rules[clause] = rules_of(self, clause, group.recursive)
        return all(self._rules[clause] is not None for clause in clauses)

    def hand_over(self, group: Group) -> None:
        """Give the evaluator a group, and all that it rests on."""
        if group.members[0].key not in self.evaluator.groups:
            for each in _own(group.below):
                self.hand_over(each)
            self.evaluator.define({p.key: list(self._parts(p)) for p in group.members})

    def _parts(self, procedure: Procedure) -> Iterator[Facts | list[DatalogRule]]:
        has_facts = len(procedure.clauses) > len(procedure.rules) or not procedure.rules
        if has_facts and procedure not in self._facts:
            store, is_rule = procedure.clauses, procedure.rules.__contains__
            self._facts[procedure] = store.table or as_table(procedure, filterfalse(is_rule, store))
        if procedure in self._facts:
            yield self._facts[procedure]
        yield from map(self.translated, procedure.rules)

    def facts_in_order(self, procedure: Procedure) -> Facts:
        """The table of a predicate that has no rules, and that the evaluator has been given."""
        if procedure in self._shuffled:
            return as_table(procedure, procedure.clauses)
        return self._facts[procedure]

    def translated(self, clause: Clause) -> list[DatalogRule]:
        return self._rules[clause] or []

    def _derived(self, m: Machine, procedure: Procedure, frame: Frame) -> list[Row] | None:
        """The answers to a call from the evaluator, as keys of the values of its variables."""
        group, args = self.analysis.group(procedure), list(map(deref, frame[1:-1]))
        if (m.observer and m.observer.records) or not self.is_datalog(group):
            return None
        self.hand_over(group)
        self.evaluator.max_facts = self.max_facts
        columns = tuple(n for n, arg in enumerate(args) if not variables(arg))
        values = row_key([args[n] for n in columns], {})
        unknown = [args[n] for n in others(columns, len(args))]
        free = variables(("unknown", *unknown))
        is_plain = len(free) == len(unknown) and all(type(each) is Ref for each in unknown)
        try:
            self.evaluator.table(procedure.key, columns, values)
        except (InputError, BudgetError) as problem:
            if isinstance(problem, BudgetError) and free:
                raise
            return None  # a search may never come to what went wrong
        if is_plain and frame[-1] is ANSWER and m.tables.get(DIRECT) == (procedure, free):
            raise RestIsInTable(procedure.key, columns, values)
        rows = self.evaluator.match(procedure.key, columns, values)
        m.spend(10)
        return rows if is_plain else list(_matching(m, unknown, free, rows))

    def changed(self, procedure: Procedure, clause: Clause, added: bool) -> None:
        super().changed(procedure, clause, added)
        if not clause.is_row:
            return
        if (facts := self._facts.get(procedure)) is None:
            if procedure.key in self.evaluator.groups:  # its first fact
                self.start_afresh()
            return
        self._shuffled.add(procedure)
        if added or not procedure.find(clause):
            (facts.add if added else facts.remove)(_row(clause))
            self.evaluator.version += 1

    def redefined(self, procedure: Procedure) -> None:
        super().redefined(procedure)
        self._facts.pop(procedure, None)

    def start_afresh(self) -> None:
        super().start_afresh()
        self.evaluator.forget()
        self.evaluator, self._layers, self._rules = Evaluator(), {}, {}


def _own(groups: list[Group]) -> list[Group]:
    """Those that are the program's. In Datalog, the built-in ones have become tests."""
    return [group for group in groups if not group.members[0].system]


def as_table(procedure: Procedure, facts: Iterable[Clause]) -> Facts:
    rows = [fact.head[1:] if type(fact.head) is tuple else () for fact in facts]
    return Facts(procedure.arity, rows if are_plain(rows) else [row_key(row, {}) for row in rows])


def _row(clause: Clause) -> Row:
    return row_key(arguments(clause.head), {})


def _matching(m: Machine, args: list[Any], free: list[Ref], rows: list[Row]) -> Iterator[Row]:
    """For arguments such as (X, X) or (f(X),): the keys of the variables in each row that fits."""
    for row in rows:
        mark = len(m.trail)
        if m.unify(("row", *args), ("row", *from_row_key(row))):
            yield row_key(free, {})
        m.undo(mark)
