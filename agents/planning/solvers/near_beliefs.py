"""For hidden state with too many beliefs to list: solve only the beliefs near the present one."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from peaslab.agents.mdp import solve
from peaslab.agents.planning.solvers.contract import Utilities, UtilityTask
from peaslab.agents.planning.solvers.lookahead import LookAhead, coarse
from peaslab.environments.core.contract import Environment
from peaslab.environments.derived.beliefs import BeliefWorld, Forecast, Tracker
from peaslab.environments.derived.tables import Tables
from peaslab.probability.beliefs import Belief

NEAR_BELIEFS, NEAR_WORK = 100, 30_000  # how far `Neighbourhood` goes, whichever comes first


class NearBeliefs(LookAhead):
    """Beyond the near beliefs, it estimates a value by assuming that the state becomes visible."""

    def __init__(self, task: UtilityTask, states: Tables) -> None:
        super().__init__(task)
        # A chance of stopping stands in for the step limit, so one plan serves throughout.
        self.discount = self.world.discount * (1 - 1 / (task.steps + 1) if task.steps else 1)
        revealed = solve(states, discount=self.discount)
        self.values = dict(zip(states.states, revealed.values.tolist(), strict=True))
        self.forecast = lru_cache(maxsize=5000)(partial(coarse_forecast, self.tracker))

    def covers(self, belief: Belief, steps_left: int | None) -> bool:
        return next(iter(belief)) in self.values

    def estimate(self, state: Any) -> float:
        return self.values.get(state, 0.0)  # type: ignore[no-any-return]

    def look(self, belief: Belief, steps_left: int | None) -> Utilities:
        if steps_left is not None:
            return super().look(belief, steps_left)
        centre = belief.thinned(300)
        near = Neighbourhood(self.world, self.forecast, centre, self.estimate, self.discount)
        values, count = solve(near).q_values(centre), len(near.inside)
        return Utilities(f"looking over {count} near beliefs", values.copy, count)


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


def coarse_forecast(tracker: Tracker, belief: Belief, action: Any) -> Forecast:
    found = tracker.forecast(belief, action)
    return found._replace(beliefs=tuple((coarse(future), p) for future, p in found.beliefs))
