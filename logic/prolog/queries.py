"""Running a goal on a database."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from peaslab.common.memory import collector_paused
from peaslab.logic.prolog.budget import Budget
from peaslab.logic.prolog.cells import functor, symbols
from peaslab.logic.prolog.cleanups import clean_up
from peaslab.logic.prolog.database import PYTHON, Database
from peaslab.logic.prolog.machine import STOP, Machine, call
from peaslab.logic.prolog.observers import Observer
from peaslab.logic.prolog.procedures import Procedure
from peaslab.logic.prolog.waiting import ANSWER

# These leave a goal to be woken, which has to run before the very next goal.
WAKING = (("freeze", 2), ("when", 2), ("prime", 1), ("next_prime", 2), ("factors", 2))
LONG_RUN = 20_000  # slices of work, after which the garbage collector has a turn


class Query:
    """A goal, and the machine that answers it. At an answer, the goal's variables are bound."""

    def __init__(
        self, database: Database, goal: Any, budget: Budget, observer: Observer | None = None
    ) -> None:
        self.goal, self.started = goal, False
        if observer is None and _may_wake_goals(database, goal):
            observer = Observer()
        self.machine = Machine(database, budget, observer)
        self.is_pure = self.machine.distinct = not database.analysis.has_effects(goal)

    def run(self) -> Iterator[bool]:
        """Give True at each answer, and False now and then in between."""
        self.started = True
        m = self.machine
        try:
            yield from m.run((call, self.goal, ANSWER))
        except GeneratorExit:  # no more answers are wanted, which is like a cut
            while due := clean_up(m, 0, STOP, quietly=True):
                any(m.run(due))
            raise

    def answers(self, pause: bool = False) -> Iterator[bool]:
        """Give True at each answer. Deep recursion is some times quicker with no collector.

        With `pause`, give False too, each time that the work without an answer has grown fourfold.
        """
        turns, slices = self.run(), 2 if pause else LONG_RUN
        while True:
            with collector_paused():
                found = any(islice(turns, slices))
            if found:
                yield True
            elif turns.gi_frame is None:  # type: ignore[attr-defined]
                return
            elif slices < LONG_RUN:
                slices *= 4
                yield False

    def may_yet_call(self, procedure: Procedure) -> bool:
        is_open = self.machine.choices or not self.started
        return bool(is_open) and self.machine.database.analysis.reaches(self.goal, procedure)


def _may_wake_goals(database: Database, goal: Any) -> bool:
    names = {functor(part)[0] for part in symbols(goal)}
    return PYTHON in database.mentioned or any(
        (name in names or name in database.mentioned) and not database.defines(name, arity)
        for name, arity in WAKING
    )
