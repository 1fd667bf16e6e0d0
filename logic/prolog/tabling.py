"""`:- table`: each different call is worked out once, and keeps each different answer once.

A call that meets itself takes the answers found so far. The oldest call of such a circle, its
leader, then runs again until a round finds nothing new (this is known as linear tabling). The
circles are found as in Tarjan's method for strongly connected components.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from peaslab.logic.prolog.cells import Ref, compare, copy, fresh, from_key, from_row_key, row_key
from peaslab.logic.prolog.convert import show
from peaslab.logic.prolog.errors import forbidden
from peaslab.logic.prolog.machine import Code, Frame, Machine
from peaslab.logic.prolog.procedures import Procedure
from peaslab.logic.prolog.waiting import conditions, settle

Row = tuple[Any, ...]
Answer = tuple[Row, Any]  # the keys of the values of a call's variables, and what an observer kept

# For `:- table path(_, _, min)`: whether a new value takes the place of the old.
MODES: dict[str, Any] = {
    "min": lambda new, old: compare(new, old) < 0,
    "max": lambda new, old: compare(new, old) > 0,
    "first": lambda new, old: False,
    "-": lambda new, old: False,
    "last": lambda new, old: compare(new, old) != 0,
}


@dataclass(eq=False)
class Table:
    code: Code
    modes: list[str]  # of the last few of the call's variables
    answers: list[Answer] = field(default_factory=list)
    best: dict[Row, Answer] = field(default_factory=dict)  # by the values that have no mode
    complete: bool = False
    visited: bool = False  # in this round
    read_early: bool = False  # by a call that may have missed answers
    number: int = 0  # its place on the stack of unfinished tables
    low: int = 0  # the lowest such place that it depends on


class TableSpace:
    def __init__(self) -> None:
        self.by_call: dict[Any, Table] = {}
        self.unfinished: list[Table] = []
        self.found = 0

    def call(
        self, m: Machine, procedure: Procedure, code: Code, frame: Frame, stratified: bool = True
    ) -> Frame | None:
        """Answer the call in a frame from its table. `code` runs the procedure's clauses."""
        args, k = list(frame[1:-1]), frame[-1]
        moded = [(n, mode) for n, mode in enumerate(procedure.table or ()) if mode]
        for position, _ in moded:
            args[position] = "moded"
        free: dict[Ref, int] = {}
        call = procedure, row_key(args, free)
        wanted = "answer", *free, *(frame[position + 1] for position, _ in moded)
        if call not in self.by_call:
            self.by_call[call] = Table(code, [mode for _, mode in moded])
        table = self.by_call[call]
        if m.filling is None:  # an error may have broken off some earlier work
            self._forget_round(0)
        if table.complete:
            return replay(m, wanted, iter(table.answers), k)
        if table.visited:
            if not stratified:
                raise _own_negation(procedure, frame)
            table.read_early = True
            m.filling.low = min(m.filling.low, table.number)
            return replay(m, wanted, iter(table.answers), k)  # which sees those that come later too
        for position, _ in moded:
            args[position] = fresh()
        work = copy(("work", ("answer", *free, *(args[n] for n, _ in moded)), *args), m.spend)
        return self._fill(m, table, work, wanted, k)

    def _fill(self, m: Machine, table: Table, work: Any, wanted: Any, k: Frame) -> Frame:
        table.visited, table.read_early = True, False
        table.number = table.low = len(self.unfinished)
        self.unfinished.append(table)
        height = m.push((self._filled, table, work, wanted, self.found, k))
        m.assign(m, "filling", table)
        m.spend(10)
        return table.code, *work[2:], (self._add, table, work[1], height, k)

    def _add(self, m: Machine, frame: Frame) -> Frame | None:
        _, table, values, height, _ = frame
        if m.waits and (owed := settle(m, height, frame)):
            return owed
        row = answer_row(m, values[1:])
        split = len(row) - len(table.modes)
        if old := table.best.get(row[:split]):
            pairs = zip(table.modes, row[split:], old[0][split:], strict=True)
            row = row[:split] + tuple(
                new if MODES[mode](from_key(new), from_key(held)) else held
                for mode, new, held in pairs
            )
        if not old or row != old[0]:
            table.best[row[:split]] = answer = row, m.observer and m.observer.remember(m)
            table.answers.append(answer)
            self.found += 1
        return None

    def _filled(self, m: Machine, frame: Frame) -> Frame | None:
        _, table, work, wanted, found_before, k = frame
        circle = self.unfinished[table.number :] if table.low == table.number else []
        if not circle:
            m.filling.low = min(m.filling.low, table.low)
        elif self.found > found_before and any(each.read_early for each in circle):
            self._forget_round(table.number)
            return self._fill(m, table, work, wanted, k)
        for each in circle:
            each.complete, each.answers = True, list(each.best.values())
        del self.unfinished[len(self.unfinished) - len(circle) :]
        return replay(m, wanted, iter(table.answers), k)

    def _forget_round(self, start: int) -> None:
        while len(self.unfinished) > start:
            table = self.unfinished.pop()
            table.visited, table.answers = False, list(table.best.values())


def answer_row(m: Machine, values: Any) -> Row:
    """The keys of an answer that is to be kept."""
    free: dict[Ref, int] = {}
    row = row_key(values, free)
    m.spend(2 + sum(len(each) for each in row if type(each) is tuple))
    if free and (waiting := conditions(m, ("answer", *free))):
        message = f"A table cannot keep {show(waiting[0])}; bind its variables inside the rule."
        raise forbidden("table", "constraint", waiting[0], message)
    return row


def replay(m: Machine, wanted: Any, answers: Iterator[Answer], k: Frame) -> Frame | None:
    """Give `wanted`, a compound of a call's variables, the values of each answer in turn."""
    return _next_answer(m, (_next_answer, wanted, answers, k))


def _next_answer(m: Machine, frame: Frame) -> Frame | None:
    _, wanted, answers, k = frame
    if (answer := next(answers, None)) is None:
        return None
    m.push(frame)
    if m.observer:
        m.observer.recall(m, answer[1])
    return k if m.unify(wanted, ("answer", *from_row_key(answer[0]))) else None


def _own_negation(procedure: Procedure, frame: Frame) -> Exception:
    goal = show((procedure.name, *frame[1:-1]) if procedure.arity else procedure.name)
    message = (
        f"The tabled rules are not stratified, since {goal} comes back to itself and {procedure} "
        "depends on its own negation (a condition or a findall counts as one); "
        "negate only predicates that are defined without it."
    )
    return forbidden("table", "procedure", procedure.indicator, message)
