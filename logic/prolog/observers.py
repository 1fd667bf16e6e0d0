"""Watching a query run: how proofs, explanations of failure and traces are made.

The compiler makes a second version of each predicate for a machine that has an observer. It has
the same meaning, but takes no short cuts: each goal is a call of its own, and tells the observer.
Goals inside the library are not reported, except those that it calls for the program.

An observer sees the other three ports by giving a call frames of its own: a continuation is
reached at each exit, a choice pushed at the call is reached when it fails, and a choice pushed at
an exit is reached on redo. What it keeps with `machine.assign` follows the current branch.
"""

from typing import Any

from peaslab.logic.prolog.clauses import Clause
from peaslab.logic.prolog.machine import Frame, Machine
from peaslab.logic.prolog.procedures import Procedure


class Observer:
    """One that notes nothing. It is used by itself when woken goals must run at once."""

    records = False  # if so, no answer is taken from an evaluator that it cannot watch

    def call(self, m: Machine, procedure: Procedure, args: Frame, k: Frame) -> Frame | None:
        """A goal is about to be called. Returns the frame that calls it."""
        return procedure.watched, *args, k

    def clause(self, m: Machine, clause: Clause) -> None:
        """The head of one of the program's clauses has matched the latest call."""

    def fork(self, m: Machine) -> None:
        """The latest choice is the right side of a `;` that has no condition."""

    def cut(self, m: Machine, height: int, kind: str) -> None:
        """A "!" or a "->" is about to remove `m.choices[height:]`."""

    def otherwise(self, m: Machine, condition: Any) -> None:
        """A condition has failed, so the branch after it is taken."""

    def remember(self, m: Machine) -> Any:
        """The latest call has an answer that goes into a table. Returns what to keep beside it."""

    def recall(self, m: Machine, kept: Any) -> None:
        """The latest call takes an answer from a table."""


def observe(m: Machine, frame: Frame) -> Frame | None:
    """(observe, procedure, *arguments, k) calls a goal through the observer."""
    return m.observer.call(m, frame[1], frame[2:-1], frame[-1])  # type: ignore[no-any-return]
