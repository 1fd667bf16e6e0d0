"""What the searches for one question share: a budget, finished tables and a view of the facts.

No program can tell every endless query from a long one, but there is a good sign. A search with
finitely many branches at each step can go on for ever only by going ever deeper (König's lemma),
while most real work soon reaches its full depth and stays there. So the steps that lead to a new
record of depth or size cost extra, and an endless query spends its budget early.
"""

from collections import defaultdict
from typing import Any

from peaslab.common import BudgetError
from peaslab.logic.store import FactSnapshot

MAX_STEPS = 10_000_000
SURCHARGE = 4  # more steps for each that leads to a record
SMALL = 16  # a depth or size up to this is no record
RUN_UP = 30  # times the record: the most steps that count so, lest one late record cost too much


class OrderMatters(Exception):
    """A goal that commits was reached after equalities had been moved, perhaps ahead of it."""


class Inquiry:
    def __init__(
        self, max_steps: int = MAX_STEPS, *, fix: str = "", wants_all: bool = False
    ) -> None:
        self.wants_all = wants_all  # if so, a goal with endlessly many answers cannot help
        self.max_steps, self.steps, self.fix = max_steps, 0, fix
        self.may_reorder, self.reordered = False, False  # whether equalities may go first, and have
        self.snapshot = FactSnapshot()
        self.tables: dict[Any, Any] = {}
        self.embedded: dict[int, Any] = {}  # see State.embed
        self.records: dict[str, int] = defaultdict(lambda: SMALL)
        self.billed = 0  # the steps at the last record
        self.suspect: Any = None  # the relation that set it, if one did

    @property
    def is_deep(self) -> bool:
        """Whether it has set any record, which a small finite puzzle never does."""
        return self.billed > 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.max_steps:
            fix = self.fix
            if self.billed > 0.9 * self.max_steps:  # it was still growing
                fix = (
                    f"see whether {self.suspect} recurses for ever without a base case or a table"
                    if self.suspect
                    else "ask for fewer answers, or put a bound on a goal that has endlessly many"
                )
            raise BudgetError("The query", self.max_steps, "steps", "max_steps", fix)

    def reach(self, measure: str, value: int, relation: Any = None) -> None:
        """Note how far something has come that an endless query would take beyond any bound."""
        if value > self.records[measure]:
            self.records[measure] = value
            self.steps += SURCHARGE * min(self.steps - self.billed, RUN_UP * value)
            self.billed, self.suspect = self.steps, relation
