"""What the goal-based agent does when the textbook's assumptions fail.

The textbook has a known state, certain actions, and a search that finishes. Here the state may be
hidden, the likeliest outcomes may never reach the goal, A* may be too slow, or no plan may exist.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from peaslab.agents.planning.intentions import Intention
from peaslab.agents.search.names import Method
from peaslab.agents.search.plans import Plan, has_schemas, hopeful_search, no_plan
from peaslab.common import BudgetError, NoPlanError
from peaslab.environments.core.contract import Environment
from peaslab.probability.beliefs import Belief
from peaslab.probability.distributions import some_outcomes

SURE = 0.99  # how likely the goal must be before the agent stops
GUESSES = 5  # how many of the likeliest states it tries to plan from
# If no search was chosen, A* gets this many nodes before greedy takes over. A plan made from a
# guess at the state will probably be dropped, so it is worth fewer.
PATIENCE, PATIENCE_FOR_A_GUESS = 250_000, 2_000
# A heuristic from action schemas goes through every action, so there each node is dearer.
PATIENCE_IN_ACTIONS = 20_000_000


def patience_for(belief: Belief, last: Intention | None) -> int:
    """How many nodes A* gets. It gets none if it was too slow for the last plan."""
    if last and last.plan and last.plan.method == "greedy":
        return 0
    return PATIENCE if len(belief) == 1 else PATIENCE_FOR_A_GUESS


@dataclass(frozen=True)
class Pursuit:
    """A goal in a world, and the way to search for it. None means the default."""

    world: Environment
    goal: Callable[[Any], bool] | None
    method: Method | None
    heuristic: Callable[[Any], float] | str | None
    max_nodes: int

    def is_goal(self, state: Any) -> bool:
        return (self.goal or self.world.goal)(state)

    def unfinished(self, belief: Belief) -> list[Any]:
        """The likeliest states that are not goals, or none if the goal is as good as certain."""
        states = [state for state in belief.ranked() if not self.is_goal(state)]
        return states[:GUESSES] if sum(belief[state] for state in states) > 1 - SURE else []

    def plan_from(self, state: Any, patience: int) -> Plan | None:
        """A plan by the chosen search. The default is A* for `patience` nodes, and then greedy."""
        if self.method or not patience:
            return self._search(state, self.method or "greedy", self.max_nodes)
        if has_schemas(self.world):
            patience = min(patience, PATIENCE_IN_ACTIONS // len(self.world.actions))
        try:
            return self._search(state, "astar", min(patience, self.max_nodes))
        except BudgetError:
            return self._search(state, "greedy", self.max_nodes)

    def give_up(self, belief: Belief, first_step: bool) -> Intention:
        """An intention with no plan. Raises `NoPlanError` if no episode could ever have one."""
        if first_step and len(belief) == 1 and self.start_is_certain():
            raise no_plan(self.world, next(iter(belief)), self.goal, self.method)
        if callable(self.method):
            return Intention(belief, None, note="no plan: the search found none from here")
        return Intention(belief, None, note="no plan: the goal cannot be reached from here")

    def wait(self, belief: Belief, legal: Sequence[Any]) -> Any:
        """The action that best keeps the goal, then the episode, then the state, at least cost."""
        world, state = self.world, belief.ranked()[0]

        def merit(action: Any) -> list[float]:
            kept = alive = same = cost = 0.0
            for after, p in some_outcomes(world.transition(state, action), 8):
                kept += p * self.is_goal(after)
                alive += p * (not world.terminal(after))
                same += p * (after == state)
                cost += p * world.cost(state, action, after)
            return [round(value, 9) for value in (kept, alive, same, -cost)]

        return max(legal, key=merit)

    def _search(self, state: Any, method: Method, max_nodes: int) -> Plan | None:
        options: dict[str, Any] = {"goal": self.goal, "heuristic": self.heuristic, "start": state}
        try:
            return hopeful_search(self.world, method, max_nodes=max_nodes, **options)
        except NoPlanError:
            return None

    def start_is_certain(self) -> bool:
        """If chance or a rival chooses the start, one bad start must not end a whole comparison."""
        starts = {state for state, _ in some_outcomes(self.world.start(), 8)}
        return len(starts) == 1 and not getattr(self.world, "contested", False)
