"""Looking a little way ahead, for worlds with too many states or beliefs to solve whole."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from peaslab.agents.planning.solvers.contract import Utilities, UtilitySolver, UtilityTask
from peaslab.environments.core.contract import no_actions
from peaslab.environments.derived.beliefs import Tracker
from peaslab.probability.beliefs import Belief

DEPTH = 3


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
    """Expectimax for a few steps, ending in minus the world's heuristic if that applies."""

    def __init__(self, task: UtilityTask) -> None:
        super().__init__(task)
        self.tracker, self.depth = Tracker(task.world), task.depth or DEPTH
        self._look = lru_cache(maxsize=5000)(self.look)

    def utilities(self, belief: Belief, steps_left: int | None) -> Utilities:
        near_end = steps_left is not None and steps_left <= self.depth
        belief = belief if self.task.depth else coarse(belief)
        return self._look(belief, steps_left if near_end else None)

    def look(self, belief: Belief, steps_left: int | None) -> Utilities:
        """`steps_left` is None unless the episode ends within the depth."""
        depth = steps_left or self.depth
        estimate = self.estimate if steps_left is None else lambda state: 0.0
        few = belief if self.task.depth else belief.thinned(10)
        values, expanded = expectimax(self.tracker, few, depth, estimate)
        return Utilities(f"looking {depth} ahead", values.copy, expanded)

    def estimate(self, state: Any) -> float:
        """What a state is worth beyond the horizon."""
        return -self.world.heuristic(state) if self.task.guided else 0.0


def coarse(belief: Belief) -> Belief:
    """The belief to two figures, without its faintest states, so that near ones share work."""
    least = max(belief.values()) / 1000
    return Belief({s: float(f"{p:.1e}") for s, p in belief.items() if p >= least}, belief.salt)
