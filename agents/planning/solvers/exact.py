"""Solving a world whole: over its states or, where they are hidden, over its beliefs."""

from bisect import bisect_right
from functools import cached_property, lru_cache, partial
from math import inf
from typing import Any

from peaslab.agents.mdp import RewardLoopError, Solution, solve
from peaslab.agents.planning.solvers.contract import Utilities, UtilitySolver, UtilityTask
from peaslab.environments.core.contract import defines
from peaslab.environments.derived.tables import Tables
from peaslab.probability.beliefs import Belief


class ExactSolver(UtilitySolver):
    """Reads the utilities from the solution over the `beliefs`, or if none, over the `states`."""

    def __init__(self, task: UtilityTask, states: Tables, beliefs: Tables | None = None) -> None:
        super().__init__(task)
        self.states, self.hidden = states, beliefs is not None
        self.solution = solve(beliefs or states, task.steps)
        self.method = f"solved over {'beliefs' if self.hidden else 'states'}"
        self.cheapest = lru_cache(maxsize=5000)(self._cheapest)

    def utilities(self, belief: Belief, steps_left: int | None) -> Utilities:
        here = belief if self.hidden else next(iter(belief))
        action = self.cheapest(belief, self.solution.action(here, steps_left))
        values = partial(self.solution.q_values, here, steps_left)
        seen = partial(self._seen_value, belief, steps_left) if len(belief) > 1 else None
        return Utilities(self.method, values, 0, True, action, belief, seen)

    def covers(self, belief: Belief, steps_left: int | None) -> bool:
        """Whether all that can follow this belief in the steps left has been listed."""
        tables = self.solution.tables
        number = tables.index.get(belief if self.hidden else next(iter(belief)))
        if number is None or tables.depth is None:
            return number is not None
        return bisect_right(self._levels, number) + (steps_left or 1) <= tables.depth

    def _seen_value(self, belief: Belief, steps_left: int | None) -> float:
        try:
            return sum(p * self._seen.value(state, steps_left) for state, p in belief.items())
        except RewardLoopError:
            return inf

    @cached_property
    def _seen(self) -> Solution:
        return solve(self.states, self.task.steps)

    @cached_property
    def _levels(self) -> list[int]:
        """How many of the listed states lie within 0, 1, 2... steps of the first ones."""
        tables = self.solution.tables
        ends, done = [int(tables.start.max()) + 1], 0
        while ends[-1] < len(tables.states):
            first, last = tables.first_outcome[tables.first_choice[[done, ends[-1]]]]
            done = ends[-1]
            ends.append(int(tables.next_state[first:last].max()) + 1)
        return ends

    def _cheapest(self, belief: Belief, action: Any) -> Any:
        """If the action changes nothing, the least effort with the same reward: NoOp, not Suck."""
        world = self.world

        def idles(other: Any) -> bool:
            return all(
                world.transition(s, other) == s
                and world.reward(s, other, s) == world.reward(s, action, s)
                for s in belief
            )

        if not (defines(world, "cost") and idles(action)):
            return action
        state = next(iter(belief))
        return min(filter(idles, world.legal(state)), key=lambda a: world.cost(state, a, state))
