"""A trace: the four ports through which the search enters and leaves each goal."""

from collections.abc import Callable
from typing import Any, NamedTuple

from peaslab.logic.prolog.cells import Ref, compound
from peaslab.logic.prolog.convert import from_cells
from peaslab.logic.prolog.machine import Frame, Machine
from peaslab.logic.prolog.observers import Observer
from peaslab.logic.prolog.procedures import Procedure
from peaslab.logic.rules.proving import is_internal
from peaslab.logic.terms.terms import Var
from peaslab.logic.terms.writing import write

MAX_TEXT, MAX_INDENT = 300, 30
PORT_COST = 500  # in steps, so that the trace of an endless query ends after some thousand lines


class Port(NamedTuple):
    """One line of a trace. `kind` is Call, Exit, Redo or Fail, and a query's `depth` is 1."""

    kind: str
    depth: int
    goal: str

    def __str__(self) -> str:
        return f"{'  ' * min(self.depth - 1, MAX_INDENT)}{self.kind}: ({self.depth}) {self.goal}"


class Tracer(Observer):
    """As in SWI-Prolog, a goal with no other way to succeed shows no Redo or Fail after Exit."""

    records = True

    def __init__(self, names: dict[Ref, Any], listen: Callable[[Port], Any]) -> None:
        self.names = {cell: name for cell, name in names.items() if type(name) is Var}
        self.labels: dict[Any, str] = {}  # so that a variable keeps its name from line to line
        self.listen, self.depth = listen, 0

    def text(self, m: Machine, term: Any) -> str:
        text = write(from_cells(term, self.names), names=self.labels, syntax=m.database.syntax)
        m.spend(len(text))
        return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"

    def report(self, m: Machine, port: Port) -> None:
        m.spend(PORT_COST)
        self.listen(port)

    def call(self, m: Machine, procedure: Procedure, args: Frame, k: Frame) -> Frame | None:
        if is_internal(procedure):
            return procedure.watched, *args, k
        goal = compound(procedure.name, args)
        self.report(m, called := Port("Call", self.depth + 1, self.text(m, goal)))
        height = m.push((self._backtracked, called._replace(kind="Fail"), k))
        m.assign(self, "depth", called.depth)
        return procedure.watched, *args, (self._exit, goal, called, height, k)

    def _exit(self, m: Machine, frame: Frame) -> Any:
        _, goal, called, height, k = frame
        if len(m.choices) == height + 1:
            m.choices.pop()
        else:
            m.push((self._backtracked, called._replace(kind="Redo"), k))
        m.assign(self, "depth", called.depth - 1)
        self.report(m, Port("Exit", called.depth, self.text(m, goal)))
        return k

    def _backtracked(self, m: Machine, frame: Frame) -> None:
        self.report(m, frame[1])
