"""An agent that follows conditional plans. Its whole memory is the number of the present plan."""

from collections.abc import Sequence
from typing import Any

from peaslab.agents.core.contract import PureAgent
from peaslab.agents.pomdp.tuned.plans import Plans
from peaslab.common import AgentError, brief
from peaslab.common.plain import hashable
from peaslab.probability.distributions import uniform


class ControllerAgent(PureAgent):
    """A finite-state controller. It keeps no belief, so `evaluate` can score it exactly.

    `firsts` has the plan to begin with after each of the model's first percepts.
    """

    name = "optimal"

    def __init__(self, plans: Plans, firsts: list[int]) -> None:
        percepts = [percept for percept, _, _ in plans.model.firsts]
        self.plans, self.first_plans = plans, dict(zip(percepts, firsts, strict=True))

    def remember(self, memory: int | None, last_action: Any, percept: Any) -> int:
        seen = self.plans.model.percepts.get(hashable(percept), -1)
        plan = self.first_plans.get(seen) if memory is None else self.plans.after(memory, seen)
        if plan is None:
            raise AgentError(
                f"The optimal agent did not plan for the percept {brief(percept)} here; "
                "call optimum with the world, steps and start that it is to run with."
            )
        return self.plans.current(plan)

    def decide(self, memory: int, legal: Sequence[Any]) -> tuple[Any, str]:
        actions = self.plans.model.tables.world.actions
        if memory == self.plans.random:
            return uniform(legal), "its plan is to act at random from here on"
        if made := self.plans.made.get(memory):
            action = actions[made.block.moves.actions[made.row]]
            return action, f"plan {memory} of its controller, which the percepts so far led to"
        action = actions[memory] if actions[memory] in legal else min(legal, key=actions.index)
        return action, f"its plan is {actions[memory]} from here on, whatever it perceives"
