"""Planning one step at a time by simulation, for worlds whose states cannot be listed."""

from functools import lru_cache, partial
from math import ceil, hypot, inf, log
from random import Random
from statistics import fmean

from peaslab.agents.isolation.steadiness import Guard
from peaslab.agents.planning.solvers.contract import Utilities, UtilitySolver, UtilityTask
from peaslab.agents.pomdp.sampling import Sampler
from peaslab.agents.pomdp.tuned.baseline import (
    ROUNDING,
    beats,
    error,
    fixed_returns,
    heuristic_returns,
    repeat,
)
from peaslab.agents.pomdp.tuned.online import Baseline, Estimate, advise
from peaslab.common.checks import require_counts
from peaslab.probability.beliefs import Belief

HORIZON = 100
FAR = 1000  # the horizon where the best fixed action pays only after the usual one
SURVEY = 20  # steps for each simulation, to find the best fixed action


class OnlineSolver(UtilitySolver):
    """Runs POMCP from each belief, with up to this many `simulations` of `horizon` steps each.

    Give it to `UtilityBasedAgent` as `solver=partial(OnlineSolver, simulations=10_000)`. It first
    tries each fixed action over whole episodes, and leaves the best only for a clearly better plan.
    The world's heuristic takes the place of the rollouts, unless following it scores less than that
    action. By default the horizon is 100, or up to 1,000 if the best fixed action needs it.

    `task` holds the world and the limits on the work. The agent passes it in.
    """

    def __init__(
        self, task: UtilityTask, simulations: int = 1000, horizon: int | None = None
    ) -> None:
        super().__init__(task)
        require_counts(simulations=simulations, horizon=HORIZON if horizon is None else horizon)
        discount = self.world.discount
        felt = ceil(log(0.01, discount)) if 0 < discount < 1 else inf
        far = int(min(horizon or FAR, felt, task.steps or inf))
        self.simulations, self.sampler = simulations, Sampler(self.world)
        self.horizon, self.guard = horizon or HORIZON, Guard(self.world)
        self.basis = self.guard.run(lambda: self._survey(far))
        self.plan = lru_cache(maxsize=5000)(self._plan)

    def utilities(self, belief: Belief, steps_left: int | None) -> Utilities:
        return self.plan(belief, min(self.horizon, steps_left or self.horizon))

    def _survey(self, far: int) -> Baseline | Estimate:
        """What the search is to build on, judged by plays of `far` steps. It sets the horizon."""
        sampler, work = self.sampler, SURVEY * self.simulations
        draw, self.horizon = sampler.starts(), min(self.horizon, far)
        returns = fixed_returns(sampler, draw, far, work)
        best = max(returns, key=lambda action: fmean(returns[action]))
        stakes = max(0.0, sampler.highest - sampler.lowest)
        if self.task.guided:
            guided = heuristic_returns(sampler, draw, far)
            noise = 2 * hypot(error(guided), error(returns[best])) + ROUNDING
            if fmean(guided) >= fmean(returns[best]) - noise:
                return lambda place, left: -self.world.heuristic(place.state)
        if far > self.horizon:
            soon = fixed_returns(sampler, draw, self.horizon, work // 4)
            hasty = max(soon, key=lambda action: fmean(soon[action]))
            new, old = (partial(repeat, sampler, action, far) for action in (best, hasty))
            if hasty != best and beats(sampler, new, old, draw, work, 0.0, Random(0)):
                self.horizon = far
        return Baseline(best, stakes)

    def _plan(self, belief: Belief, depth: int) -> Utilities:
        job = partial(advise, self.sampler, belief, depth, self.simulations, self.basis)
        values, count = self.guard.run(job)
        method = f"POMCP, {count:,} simulations of up to {depth} steps ahead"
        method += "" if isinstance(self.basis, Baseline) else ", ending in the heuristic"
        best = max(values, key=values.__getitem__)
        return Utilities(method, values.copy, count, preferred=best, belief=belief)
