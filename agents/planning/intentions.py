"""A plan that is under way, and the test of whether to go on with it."""

from typing import Any, NamedTuple

from peaslab.agents.search.plans import Plan
from peaslab.common.text import listing
from peaslab.probability.beliefs import Belief

RESUMED = "surprised, so from "


class Intention(NamedTuple):
    """The goal-based agent's memory, which is also its reason: a plan, and how much is done."""

    belief: Belief
    plan: Plan | None
    done: int = 0
    note: str = ""

    def on_course(self, belief: Belief, guess: Any) -> bool:
        """Whether the state that the plan expected next is at least half as likely as `guess`."""
        if self.plan is None:
            return True
        return belief.get(self.plan.states[self.done + 1], 0) >= belief[guess] / 2

    def continued(self, belief: Belief, guess: Any) -> "Intention | None":
        """The intention one step later, or None if the plan is of no more use.

        `guess` is the likeliest state in which work remains.
        """
        plan = self.plan
        if plan is None:
            return None
        if self.done + 1 < len(plan) and self.on_course(belief, guess):
            return Intention(belief, plan, self.done + 1)
        if len(belief) == 1 and guess in plan.states[:-1]:  # a slip, but along the plan
            return Intention(belief, plan, plan.states.index(guess), RESUMED)
        return None

    @property
    def action(self) -> Any:
        return self.plan and self.plan.actions[self.done]

    @property
    def expanded(self) -> int:
        """The nodes searched at this step, which is none unless the plan is new."""
        return self.plan.expanded if self.plan and not self.done and self.note != RESUMED else 0

    def __str__(self) -> str:
        if self.plan is None:
            return self.note
        ahead = listing(self.plan.actions[self.done :], str, most=6)
        if self.plan.purposes:
            ahead = f"this {self.plan.purposes[self.done]}"
        if self.done or self.note == RESUMED:
            return f"{self.note}action {self.done + 1} of {len(self.plan)} of the plan: {ahead}"
        work = f"cost {self.plan.cost:g}, {self.plan.method} expanded {self.plan.expanded:,}"
        return f"{self.note}: {ahead} ({work})"
