"""Expectimax: weighing every outcome of the next few steps, for a user who gives a depth."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from peaslab.agents.isolation.steadiness import Guard
from peaslab.agents.planning.solvers.contract import Utilities, UtilitySolver, UtilityTask
from peaslab.environments.core.contract import no_actions
from peaslab.environments.derived.beliefs import Tracker
from peaslab.probability.beliefs import Belief


def expectimax(
    tracker: Tracker, belief: Belief, depth: int, estimate: Callable[[Any], float]
) -> tuple[dict[Any, float], int]:
    """Each action's expected utility over `depth` steps, and how many nodes that took.

    `estimate(state)` stands for all that lies beyond. With nothing hidden, a belief is one state.
    """
    world = tracker.world
    forecast, estimate = cache(tracker.forecast), cache(estimate)

    @cache  # many orders of the same actions lead to the same place
    def utilities(belief: Belief, depth: int) -> dict[Any, float]:
        found, state = {}, next(iter(belief))
        for action in world.legal(state) or no_actions(world, state):
            if depth == 1:  # no choice follows, so it does not matter what is perceived
                weights, _, reward, _ = tracker.predict(belief, action, rewarded=True)
                later = sum(p * estimate(after) for after, p in weights.items())
            else:
                reward, futures, _, _ = forecast(belief, action)
                later = sum(p * max(utilities(b, depth - 1).values()) for b, p in futures)
            found[action] = reward + world.discount * later
        return found

    return utilities(belief, depth), utilities.cache_info().currsize


class LookAhead(UtilitySolver):
    """Expectimax to the task's depth, ending in minus the world's heuristic if that applies."""

    def __init__(self, task: UtilityTask) -> None:
        super().__init__(task)
        self.tracker, self.depth = Tracker(task.world), task.depth or 1
        self.guard = Guard(task.world)
        self._look = lru_cache(maxsize=5000)(self.look)

    def utilities(self, belief: Belief, steps_left: int | None) -> Utilities:
        near_end = steps_left is not None and steps_left <= self.depth
        return self._look(belief, steps_left if near_end else None)

    def look(self, belief: Belief, steps_left: int | None) -> Utilities:
        """`steps_left` is None unless the episode ends within the depth."""
        depth, guided = steps_left or self.depth, self.task.guided and steps_left is None
        estimate = lambda state: -self.world.heuristic(state) if guided else 0.0  # noqa: E731
        values, expanded = self.guard.run(lambda: expectimax(self.tracker, belief, depth, estimate))
        return Utilities(f"looking {depth} ahead", values.copy, expanded, belief=belief)
