"""An agent that optimises its whole routine of actions beforehand, and then follows it."""

from collections.abc import Sequence
from typing import Any

from peaslab.agents.core.contract import PureAgent
from peaslab.agents.isolation.snapshots import Cache
from peaslab.agents.isolation.steadiness import Guard
from peaslab.agents.planning.trials import Trials
from peaslab.agents.search.candidates import Choices
from peaslab.agents.search.local import find_method, optimise
from peaslab.common import AgentError
from peaslab.common.checks import require_counts
from peaslab.environments.core.contract import Environment, require_rules
from peaslab.probability.streams import episode_key

LENGTH = 30


class Routines(Choices):
    """A routine is a tuple of actions, done over and over. It costs minus its score."""

    def __init__(self, world: Environment, length: int, steps: int, keys: Sequence[int]) -> None:
        super().__init__(world.actions, length)
        self.trials, self.keys = Trials(world, steps, None), keys

    def cost(self, candidate: tuple[Any, ...]) -> float:
        def preferences(time: int) -> list[float]:
            wanted = candidate[time % len(candidate)]
            return [action == wanted for action in self.values]

        return 0 - self.trials.score(preferences, self.keys)


class OptimisingAgent(PureAgent):
    """Tries routines of `length` actions in its head, each for up to `horizon` steps.

    A *routine* is a list of actions, which is repeated for as long as the episode lasts. The agent
    never looks at a percept, so it suits worlds with little chance.

    - `method`: "annealing", "hill-climbing" or "genetic". Its `options` are as in `optimise`.
    - `length`: the actions in a routine. The default is 30, or the episode's steps if they are
      fewer. An action that is not legal is replaced by the first one that is.
    - `evaluations`: the most routines to try.
    - `horizon`: the most steps for which a routine is tried.
    - `trials`: in a world with chance, a routine's score is its mean over this many episodes.
    - `seed`: the search's own random seed. The agent plans once, for all the episodes of a run.
    """

    def __init__(
        self,
        method: str = "annealing",
        *,
        length: int | None = None,
        evaluations: int = 3000,
        horizon: int = 200,
        trials: int = 5,
        seed: int = 0,
        **options: Any,
    ) -> None:
        find_method(method, options)
        require_counts(evaluations=evaluations, horizon=horizon, trials=trials)
        require_counts(length=LENGTH if length is None else length)
        self.name, self.length, self.horizon, self.trials = method, length, horizon, trials
        self.seed, self.options, self._found = seed, options | {"evaluations": evaluations}, Cache()

    def first_memory(self, world: Any, steps: int | None) -> int:
        if (world, steps) not in self._found:
            if require_rules(world, type(self).__name__).secret:
                raise AgentError(world.secret)
            ahead = min(self.horizon, steps or self.horizon)
            length = self.length or min(LENGTH, ahead, world.enough_steps)
            keys = [episode_key(self.seed, -1 - i) for i in range(self.trials)]  # unseen seeds
            self._found[world, steps] = Guard(world).run(
                lambda: optimise(
                    Routines(world, length, ahead, keys), self.name, seed=self.seed, **self.options
                )
            )
        found = self._found[world, steps]
        self.routine, self.actions = found.best, tuple(world.actions)
        self._how = f"that scored {0 - found.cost:.6g}, the best of {found.evaluations:,} tried"
        return -1

    def remember(self, memory: int, last_action: Any, percept: Any) -> int:
        return (memory + 1) % len(self.routine)

    def decide(self, memory: int, legal: Sequence[Any]) -> tuple[Any, str]:
        reason = f"step {memory + 1} of a routine of {len(self.routine)} {self._how}"
        action = self.routine[memory]
        return action if action in legal else min(legal, key=self.actions.index), reason
