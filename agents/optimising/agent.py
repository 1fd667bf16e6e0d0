"""An agent that optimises its whole routine of actions beforehand, and then follows it."""

from collections.abc import Sequence
from typing import Any

from peaslab.agents.base import Agent
from peaslab.agents.evolution.trials import Trials
from peaslab.agents.optimising.methods import find_method, optimise
from peaslab.agents.optimising.problems import Choices
from peaslab.common import AgentError
from peaslab.common.checks import require_counts
from peaslab.environments.contract import Environment, require_rules
from peaslab.environments.streams import Stream

LENGTH = 30


class Routines(Choices):
    """A routine is a tuple of actions, done over and over. It costs minus its score."""

    def __init__(self, world: Environment, length: int, steps: int, keys: Sequence[int]) -> None:
        super().__init__(world.actions, length)
        self.trials, self.keys = Trials(world, steps, clock=True), keys

    def cost(self, candidate: tuple[Any, ...]) -> float:
        return 0 - self.trials.score(lambda time, legal: _at(candidate, time, legal), self.keys)


class OptimisingAgent(Agent):
    """Tries routines of `length` actions in its head, each for up to `horizon` steps.

    It never looks at a percept, so it suits worlds with little chance. Where there is some, a
    routine's score is its mean over `trials` imagined episodes.
    """

    def __init__(
        self,
        method: str = "annealing",
        *,
        length: int | None = None,
        evaluations: int = 3000,
        horizon: int = 200,
        trials: int = 5,
        **options: Any,
    ) -> None:
        find_method(method, options)
        require_counts(evaluations=evaluations, horizon=horizon, trials=trials)
        require_counts(length=1 if length is None else length)
        self.name, self.length, self.evaluations = method, length, evaluations
        self.horizon, self.trials, self.options = horizon, trials, options

    def begin(self, world: Any, steps: int | None, rng: Stream) -> None:
        require_rules(world, type(self).__name__)
        if world.secret:
            raise AgentError(world.secret)
        steps = max(
            1, min(self.horizon, steps or self.horizon, getattr(world, "enough_steps", 10**9))
        )
        keys = [rng.getrandbits(64) for _ in range(self.trials)]
        routines = Routines(world, self.length or min(steps, LENGTH), steps, keys)
        seed, self.time = rng.getrandbits(64), 0
        self.found = optimise(
            routines, self.name, evaluations=self.evaluations, seed=seed, **self.options
        )

    def act(self, percept: Any) -> Any:
        found = self.found
        self.reason = (
            f"step {self.time % len(found.best) + 1} of a routine of {len(found.best)} that scored "
            f"{0 - found.cost:.6g}, the best of {found.evaluations:,} tried"
        )
        self.time += 1
        return _at(found.best, self.time - 1, self.legal_actions())


def _at(routine: tuple[Any, ...], time: int, legal: Sequence[Any]) -> Any:
    action = routine[time % len(routine)]
    return action if action in legal else legal[0]
