"""REINFORCE, the policy gradient of sections 13.3 and 13.4 of Sutton and Barto's textbook."""

import math
from typing import Any

from peaslab.agents.learning.approximate.linear import (
    Active,
    Extractor,
    LinearAgent,
    LinearLearner,
    Weights,
    softmax,
)
from peaslab.agents.learning.approximate.policy import Outputs
from peaslab.agents.learning.tabular.schedules import LinearDecay, Schedule
from peaslab.environments.core.worlds import name_of
from peaslab.probability.distributions import Distribution
from peaslab.probability.streams import Stream

DEFAULT_ALPHA = LinearDecay(0.2, 0.02)
BASELINE_ALPHA = 0.1
MEMORY = 1000  # the steps over which the usual size of an advantage is averaged
# The pull towards equal chances starts this strong, and is gone after this share of the training.
PULL, PULL_LASTS = 0.1, 0.4


class Situation:
    """Features that an episode has met. The policy stays the same until the episode ends."""

    def __init__(self, active: Active, chances: dict[Any, float]) -> None:
        self.active, self.reason = active, Outputs("chances", chances)
        self.policy = Distribution(tuple(chances.items()))
        self.visits, self.advantages = 0, dict.fromkeys(chances, 0.0)  # summed for each action


class ReinforceAgent(LinearLearner):
    """Learns a policy directly: it makes an action likelier if the return after it was high.

    The policy is the softmax of a weighted sum of `features`, which are as for `LinearSarsaAgent`,
    but by default with `singly=True`. With `baseline`, a return is compared with the percept's
    learned value. `discount` is the world's, or 0.99 if that is 1.

    Given a step size `alpha`, a number or a schedule, it is the textbook's algorithm. Without one:

    - Returns are measured in their usual size, so that one default suits any rewards.
    - Early in training, the policy is pulled towards equal chances. Otherwise it learns to avoid
      penalties by standing still, and never finds a distant goal.
    - If the step limit ends an episode, the last percept's value stands for the rest.
    """

    _singly = True
    alpha: float

    def __init__(
        self,
        alpha: Schedule | None = None,
        discount: float | None = None,
        *,
        baseline: bool = True,
        features: Extractor | None = None,
    ) -> None:
        super().__init__(features, discount, alpha=DEFAULT_ALPHA if alpha is None else alpha)
        self.tuned, self.baseline, self.worth = alpha is None, baseline, Weights()
        self.mean_square, self.count = 0.0, 0

    def begin(self, world: Any, steps: int | None, rng: Stream) -> None:
        super().begin(world, steps, rng)
        self.met: dict[Any, Situation] = {}
        self.history: list[tuple[Situation, Any, float]] = []

    def policy(self, active: Active, legal: tuple[Any, ...]) -> dict[Any, float]:
        """π(a | s) for each `legal` action, given the `active` features of the percept."""
        chances = softmax([self.weights.value(active, action) for action in legal])
        return dict(zip(legal, chances, strict=True))

    def act(self, percept: Any) -> Any:
        active, legal = self.sense(percept), tuple(self.legal_actions())
        now = self.met.get(key := (legal, *active, *active.values()))
        if now is None:
            now = self.met[key] = Situation(active, self.policy(active, legal))
        self.now, self.reason = now, now.reason
        return now.policy.sample(self.rng)

    def learn(
        self, percept: Any, action: Any, reward: float, next_percept: Any, terminated: bool
    ) -> None:
        self.history.append((self.now, action, reward))
        if terminated or len(self.history) == self.limit:
            goes_on = self.tuned and not terminated
            self.find_advantages(self.worth.value(self.sense(next_percept), None) if goes_on else 0)
            self.improve_policy()

    def find_advantages(self, rest: float) -> None:
        """γ^t (G − v(s)) for each step, where `rest` is the return after the last one."""
        returns = [rest]
        for _, _, reward in reversed(self.history):
            returns.append(reward + self.discount * returns[-1])
        for time, (situation, taken, _) in enumerate(self.history):
            advantage = returns.pop() - self.worth.value(situation.active, None)
            if self.baseline:
                self.worth.move(situation.active, None, BASELINE_ALPHA * advantage)
            advantage = self.scaled(advantage) if self.tuned else advantage * self.discount**time
            situation.advantages[taken] += advantage
            situation.visits += 1

    def improve_policy(self) -> None:
        """θ ← θ + α Σ advantage ∇ ln π(a | s), where the sum is over the episode's steps."""
        pull = self.tuned * PULL * max(0.0, 1 - self.episodes / (PULL_LASTS * self.planned or 1))
        for situation in self.met.values():
            # The pull is the same as a small advantage for every action, at every visit.
            bonus = pull * situation.visits / len(situation.advantages)
            total = sum(situation.advantages.values()) + pull * situation.visits
            for action, chance in situation.reason.values.items():
                gradient = situation.advantages[action] + bonus - total * chance
                self.weights.move(situation.active, action, self.alpha * gradient)

    def scaled(self, advantage: float) -> float:
        """An advantage, divided by the root of the recent ones' mean square."""
        self.count = min(self.count + 1, MEMORY)
        self.mean_square += (advantage**2 - self.mean_square) / self.count
        return advantage / math.sqrt(self.mean_square) if self.mean_square else 0.0

    def frozen(self) -> LinearAgent:
        return LinearAgent(self.weights, super().frozen().features, name_of(self), is_random=True)
