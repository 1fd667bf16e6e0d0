"""How the goal-based agent follows a plan that is sure to succeed.

An "and-or" plan has a step for each state that may come up, so the agent looks up where it is. A
"sensorless" plan is one list of actions for all the starts, so the agent only counts.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from peaslab.agents.planning.goal_fallbacks import Pursuit
from peaslab.agents.planning.intentions import Intention
from peaslab.agents.search.contingent import ContingentPlan, and_or_search
from peaslab.agents.search.plans import Plan, search
from peaslab.common import AgentError, NoPlanError
from peaslab.environments.core.contract import defines
from peaslab.environments.derived.beliefs import MOST_STATES
from peaslab.environments.derived.possibilities import Possible, Sensorless
from peaslab.probability.beliefs import Belief

DONE = "the goal is reached"


class Commitment(NamedTuple):
    """The agent's memory and reason: a contingent plan, and the state that it is `at`."""

    belief: Belief
    plan: ContingentPlan
    at: Any
    new: bool

    @property
    def action(self) -> Any:
        return self.plan.action(self.at)

    @property
    def expanded(self) -> int:
        return self.plan.expanded if self.new else 0

    def __str__(self) -> str:
        plan, at = self.plan, self.at
        step = f"step {plan.steps[at].number} of the plan: {self.action}, then {plan.after(at)}"
        cost = "with loops" if plan.cyclic else f"cost at most {plan.cost:g}"
        return f"new plan ({cost}, and-or expanded {plan.expanded:,}); {step}" if self.new else step


def commit(
    pursuit: Pursuit, belief: Belief, last: Any, recall: Callable[..., Any]
) -> Intention | Commitment:
    """The agent's next memory. `recall` keeps a plan for the later episodes of a run."""

    def sure_plan(at: Any) -> ContingentPlan | Plan | str:
        world, goal, most = pursuit.world, pursuit.goal, pursuit.max_nodes
        try:
            if pursuit.method == "and-or":
                return and_or_search(world, start=at, goal=goal, max_nodes=most)
            guess: Any = pursuit.heuristic
            return search(Sensorless(world, goal, at, guess), max_nodes=most)
        except NoPlanError as error:
            if last is None and (pursuit.method == "sensorless" or pursuit.start_is_certain()):
                raise
            return str(error)

    if pursuit.method == "sensorless":
        if last is None:
            # The world's starts, and the true one in case the run began somewhere else.
            starts = Possible(Sensorless(pursuit.world, pursuit.goal).start() | set(belief))
            plan = recall(sure_plan, starts)
            return Intention(belief, plan, note="new plan") if len(plan) else _done(belief)
        going = last.plan and last.done + 1 < len(last.plan)
        return Intention(belief, last.plan, last.done + 1) if going else _done(belief)

    if belief.salt:
        raise AgentError(
            f"An and-or plan needs every possible state listed, up to {MOST_STATES:,}, but here "
            "they can only be sampled; use a smaller world or another search."
        )
    if all(map(pursuit.is_goal, belief)):
        return _done(belief)
    at = Possible(belief) if defines(pursuit.world, "percept") else belief.likeliest()
    if last and last.plan and at in last.plan.steps:
        return Commitment(belief, last.plan, at, new=False)
    if isinstance(plan := recall(sure_plan, at), str):
        return Intention(belief, None, note=plan)
    return Commitment(belief, plan, at, new=True)


def _done(belief: Belief) -> Intention:
    return Intention(belief, None, note=DONE)
