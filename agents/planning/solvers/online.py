"""Planning one step at a time by simulation, for worlds whose states cannot be listed."""

from functools import lru_cache
from math import ceil, log

from peaslab.agents.planning.solvers.contract import Utilities, UtilitySolver, UtilityTask
from peaslab.agents.pomdp.sampling import Place, Sampler
from peaslab.agents.pomdp.tuned.online import advise
from peaslab.common.checks import require_counts
from peaslab.probability.beliefs import Belief

HORIZON = 100


class OnlineSolver(UtilitySolver):
    """Runs POMCP from each belief, with up to so many `simulations` of `horizon` steps each.

    Give it to `UtilityBasedAgent` as `solver=partial(OnlineSolver, simulations=10_000)`. If the
    world has a heuristic, that takes the place of the rollouts.
    """

    def __init__(self, task: UtilityTask, simulations: int = 1000, horizon: int = HORIZON) -> None:
        super().__init__(task)
        require_counts(simulations=simulations, horizon=horizon)
        discount = self.world.discount
        self.horizon = min(horizon, ceil(log(0.01, discount))) if 0 < discount < 1 else horizon
        self.simulations, self.sampler = simulations, Sampler(self.world)
        self.plan = lru_cache(maxsize=5000)(self._plan)

    def utilities(self, belief: Belief, steps_left: int | None) -> Utilities:
        return self.plan(belief, min(self.horizon, steps_left or self.horizon))

    def _plan(self, belief: Belief, depth: int) -> Utilities:
        guess = self._guess if self.task.guided else None
        values, count = advise(self.sampler, belief, depth, self.simulations, guess)
        method = f"POMCP, {count:,} simulations of up to {depth} steps ahead"
        best = max(values, key=values.__getitem__)
        return Utilities(method, values.copy, count, preferred=best, belief=belief)

    def _guess(self, place: Place, left: int) -> float:
        return -self.world.heuristic(place.state)
