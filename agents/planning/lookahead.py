"""Looking a little way ahead, for worlds with too many states or beliefs to solve whole."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from peaslab.environments.core.contract import Environment, no_actions
from peaslab.environments.derived.beliefs import BeliefWorld, Forecast, Tracker
from peaslab.probability.beliefs import Belief

NEAR_BELIEFS, NEAR_WORK = 100, 30_000  # how far `Neighbourhood` goes, whichever comes first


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


class Neighbourhood(BeliefWorld):
    """The beliefs near one belief, as a small world that can be solved.

    Stepping out of it pays `estimate(state)`, as if the state were then revealed. Inside it nothing
    is revealed, so waiting is a loop that is worth only what it earns. That is why this agent goes
    to look, where one that expects to be told the state after any step would wait for ever.
    """

    def __init__(
        self,
        world: Environment,
        forecast: Callable[[Belief, Any], Forecast],
        centre: Belief,
        estimate: Callable[[Any], float],
        discount: float,
    ) -> None:
        self.world, self.actions, self.discount = world, world.actions, discount
        self.centre, self.estimate = centre, estimate
        self.inside: dict[Belief, dict[Any, Forecast]] = {}
        queue, work = [centre], 0
        for belief in queue:
            if belief not in self.inside and len(self.inside) < NEAR_BELIEFS and work < NEAR_WORK:
                self.inside[belief] = {
                    action: forecast(belief, action) for action in self.legal(belief)
                }
                for found in self.inside[belief].values():
                    queue += [future for future, _ in found.beliefs]
                    work += found.work

    def start(self) -> Any:
        return self.centre

    def forecast(self, belief: Any, action: Any) -> Forecast:
        return self.inside[belief][action]

    def reward(self, state: Any, action: Any, next_state: Any) -> float:
        leaving = isinstance(next_state, Belief) and next_state not in self.inside
        beyond = sum(p * self.estimate(s) for s, p in next_state.items()) if leaving else 0
        return self.forecast(state, action).reward + self.discount * beyond  # type: ignore[no-any-return]

    def terminal(self, state: Any) -> bool:
        return state not in self.inside


def coarse(belief: Belief) -> Belief:
    """The belief to two figures, without its faintest states, so that near ones share work."""
    least = max(belief.values()) / 1000
    return Belief({s: float(f"{p:.1e}") for s, p in belief.items() if p >= least}, belief.salt)


def coarse_forecast(tracker: Tracker, belief: Belief, action: Any) -> Forecast:
    found = tracker.forecast(belief, action)
    return found._replace(beliefs=tuple((coarse(future), p) for future, p in found.beliefs))


def best(utilities: dict[Any, float], legal: Sequence[Any]) -> Any:
    """The legal action of highest utility, or the first of those that differ only by rounding."""
    allowed = {action: utilities[action] for action in legal if action in utilities}
    top = max(allowed.values(), default=0.0)
    return next((a for a, u in allowed.items() if u >= top - 1e-11 * (1 + abs(top))), legal[0])
