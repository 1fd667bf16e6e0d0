"""The budget of a query, and a guess at which predicate is using it up."""

from collections import Counter, deque
from typing import Any

from peaslab.common import BudgetError
from peaslab.logic.terms.terms import Spend

MAX_STEPS = 10_000_000
RENT = 4  # steps for each call, choice or binding that is still open, as those hold memory


class Budget:
    """A step is a call, a return or a retry. Work on a large term costs a step for each part."""

    def __init__(self, max_steps: int = MAX_STEPS, outer: Spend | None = None) -> None:
        self.max_steps, self.outer = max_steps, outer
        self.steps = 0
        self.rented = 0  # the most calls and choices that have been paid for
        self.next_census = 50_000
        self.running: deque[Any] = deque(maxlen=32)  # the predicates last seen at work

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.max_steps:
            raise BudgetError("The query", self.max_steps, "steps", "max_steps", self._advice())
        if self.outer:
            self.outer(steps)

    def inspect(self, frame: Any, choices: int) -> None:
        """Look at a machine between two slices of its work."""
        if (procedure := _owner(frame)) is not None:
            self.running.append(procedure)
        if self.steps > self.next_census:  # ever more seldom, so that counting costs little
            self.next_census = self.steps * 5 // 4
            held = choices
            while frame := frame[-1]:
                held += 1
            unpaid, self.rented = held - self.rented, max(held, self.rented)
            self.spend(RENT * max(unpaid, 0))

    def blame(self, frame: Any) -> None:
        """If a few large steps used it all before any look, name the predicate that made them."""
        if not self.running and self.steps > self.max_steps and (procedure := _owner(frame)):
            self.running.append(procedure)
            self.spend(0)

    def _advice(self) -> str:
        ranked = [procedure for procedure, _ in Counter(self.running).most_common()]
        for procedure in ranked:
            if procedure.database.is_recursive(procedure):
                return f"see whether {procedure} recurses for ever without a base case or a table"
        where = f" in {ranked[0]}" if ranked else ""
        return f"ask for fewer answers, or put a bound on a goal{where} that has endlessly many"


def _owner(frame: Any) -> Any:
    """The program's predicate that a frame, or one soon after it, was compiled from."""
    for _ in range(20):
        if not frame:
            break
        if (procedure := getattr(frame[0], "__globals__", {}).get("OWNER")) is not None:
            return procedure
        frame = frame[-1]
    return None
