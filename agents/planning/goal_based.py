"""The goal-based agent: searches for a plan, follows it, and plans again when surprised."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from peaslab.agents.planning.planner import PlanningAgent
from peaslab.agents.search.plans import MAX_NODES, Plan, method_named, no_plan, require_goal, search
from peaslab.common import BudgetError, NoPlanError
from peaslab.common.text import listing
from peaslab.environments.core.peas import PEAS
from peaslab.probability.beliefs import Belief
from peaslab.probability.distributions import some_outcomes

SURE = 0.99  # how likely the goal must be before the agent stops
GUESSES = 5  # how many of the likeliest states it tries to plan from
# If no search was chosen, A* gets this many nodes before greedy takes over. A plan made from a
# guess at the state will probably be dropped, so it is worth fewer.
PATIENCE, PATIENCE_FOR_A_GUESS = 250_000, 2_000
RESUMED = "surprised, so from "


class Intention(NamedTuple):
    """The agent's memory, which is also its reason: the plan, and how far along it is."""

    belief: Belief
    plan: Plan | None
    done: int = 0
    note: str = ""

    @property
    def expanded(self) -> int:
        return self.plan.expanded if self.plan and not self.done and self.note != RESUMED else 0

    def __str__(self) -> str:
        if self.plan is None:
            return self.note
        ahead = listing(self.plan.actions[self.done :], str, most=6)
        if self.done or self.note == RESUMED:
            return f"{self.note}step {self.done + 1} of {len(self.plan)} of the plan: {ahead}"
        work = f"cost {self.plan.cost:g}, {self.plan.method} expanded {self.plan.expanded:,}"
        return f"{self.note}: {ahead} ({work})"


class GoalBasedAgent(PlanningAgent):
    """Reaches a goal in any world, from its rules. The goal and heuristic default to the world's.

    Where the state is hidden it plans from the likeliest state in which work remains. The default
    search is A*, giving way to greedy search in a world too large for it. Raises `NoPlanError` if
    the goal is out of reach from a world's only start; otherwise it waits, and says so.
    """

    def __init__(
        self,
        goal: Callable[[Any], bool] | None = None,
        search: str | None = None,
        heuristic: Callable[[Any], float] | None = None,
        *,
        max_nodes: int = MAX_NODES,
        peas: PEAS | None = None,
    ) -> None:
        super().__init__()
        self.goal, self.heuristic, self.max_nodes, self.peas = goal, heuristic, max_nodes, peas
        self.search = search and method_named(search)

    def first_memory(self, world: Any, steps: int | None) -> None:
        require_goal(world, self.goal, "GoalBasedAgent")
        super().first_memory(world, steps)

    def remember(self, memory: Intention | None, last_action: Any, percept: Any) -> Intention:
        belief = self.believe(memory, last_action, percept)
        guesses = self.recall(self._unfinished, belief)
        if not guesses:
            return Intention(belief, None, note="the goal is reached")

        note, patience = "new plan", PATIENCE if len(belief) == 1 else PATIENCE_FOR_A_GUESS
        if memory and memory.plan:
            plan, done = memory.plan, memory.done + 1
            on_course = belief.get(plan.states[done], 0) >= belief[guesses[0]] / 2
            if on_course and done < len(plan):
                return Intention(belief, plan, done)
            if len(belief) == 1 and guesses[0] in plan.states[:-1]:  # a slip, but along the plan
                return Intention(belief, plan, plan.states.index(guesses[0]), RESUMED)
            note = note if on_course else "surprised, so a new plan"
            patience = 0 if plan.method == "greedy" else patience

        for state in guesses:
            if found := self.recall(self._plan, state, patience):
                return Intention(belief, found, note=note)
        if memory is None and len(belief) == 1 and self._start_is_certain():
            raise no_plan(self.world, state, self.goal)
        return Intention(belief, None, note="no plan: the goal cannot be reached from here")

    def decide(self, memory: Intention, legal: Sequence[Any]) -> tuple[Any, Any]:
        if memory.plan and memory.plan.actions[memory.done] in legal:
            return memory.plan.actions[memory.done], memory
        return self.recall(self._wait, memory.belief, tuple(legal)), memory

    def _start_is_certain(self) -> bool:
        """If luck or a rival chooses the start, one bad start must not end a whole comparison."""
        starts = {state for state, _ in some_outcomes(self.world.start(), 8)}
        return len(starts) == 1 and not getattr(self.world, "contested", False)

    def _is_goal(self, state: Any) -> bool:
        return (self.goal or self.world.goal)(state)

    def _unfinished(self, belief: Belief) -> list[Any]:
        """The likeliest states that are not goals, or none if the goal is as good as certain."""
        states = [state for state in belief.ranked() if not self._is_goal(state)]
        return states[:GUESSES] if sum(belief[state] for state in states) > 1 - SURE else []

    def _plan(self, state: Any, patience: int) -> Plan | None:
        if self.search or not patience:
            return self._search(state, self.search or "greedy", self.max_nodes)
        try:
            return self._search(state, "astar", min(patience, self.max_nodes))
        except BudgetError:
            return self._search(state, "greedy", self.max_nodes)

    def _search(self, state: Any, method: str, max_nodes: int) -> Plan | None:
        options: dict[str, Any] = {"goal": self.goal, "heuristic": self.heuristic, "start": state}
        for lucky in (False, True):  # if the likeliest outcomes never get there, others may
            try:
                return search(self.world, method, lucky=lucky, max_nodes=max_nodes, **options)
            except NoPlanError:
                continue
        return None

    def _wait(self, belief: Belief, legal: Sequence[Any]) -> Any:
        """The action that best keeps the goal, then the episode, then the state, at least cost."""
        world, state = self.world, belief.ranked()[0]

        def merit(action: Any) -> list[float]:
            kept = alive = same = cost = 0.0
            for after, p in some_outcomes(world.transition(state, action), 8):
                kept += p * self._is_goal(after)
                alive += p * (not world.terminal(after))
                same += p * (after == state)
                cost += p * world.cost(state, action, after)
            return [round(value, 9) for value in (kept, alive, same, -cost)]

        return max(legal, key=merit)
