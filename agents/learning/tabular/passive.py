"""Passive learners, after Russell and Norvig: they follow a policy, and learn what it is worth."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from peaslab.agents.core.contract import Agent
from peaslab.agents.core.learner import Learner
from peaslab.agents.learning.adapters import as_agent
from peaslab.agents.learning.tabular.greedy import as_key
from peaslab.agents.mdp.model import MDP
from peaslab.agents.mdp.textbook import policy_evaluation
from peaslab.common import AgentError, brief
from peaslab.common.checks import require_probabilities
from peaslab.probability.streams import Stream

PATIENCE = 10  # the default step size is PATIENCE / (PATIENCE + n) after n updates
_ENDED = ("the end", None)  # the state of ADP's model in which the world has ended


class PassiveLearner(Learner):
    """Acts as `policy` does, which is an agent, a function, or a dict from percept to action."""

    def __init__(self, policy: Any, discount: float | None = None) -> None:
        require_probabilities(discount=discount or 0)
        self.policy = as_agent(_looking_up(policy) if isinstance(policy, Mapping) else policy)
        self.given_discount, self.discount = discount, 1.0

    def begin(self, world: Any, steps: int | None, rng: Stream) -> None:
        super().begin(world, steps, rng)
        self.policy.begin(world, steps, rng)
        self.discount = world.discount if self.given_discount is None else self.given_discount

    def act(self, percept: Any) -> Any:
        return self.policy.act(percept)

    def frozen(self) -> Agent:
        return self.policy


class PassiveTDAgent(PassiveLearner):
    """TD(0): moves a percept's utility towards the reward plus the utility of the next percept.

    `policy` is an agent, a function, or a dict from percept to action. `alpha` is the step size,
    which by default falls with the visits. `discount` is the world's unless given. After training,
    the estimates are in `learner.utility`.
    """

    def __init__(self, policy: Any, alpha: float | None = None, discount: float | None = None):
        super().__init__(policy, discount)
        require_probabilities(alpha=alpha or 0)
        self.alpha = alpha
        self.utility: dict[Any, float] = {}
        self.visits: Counter[Any] = Counter()

    def learn(
        self, percept: Any, action: Any, reward: float, next_percept: Any, terminated: bool
    ) -> None:
        """U(s) ← U(s) + α (r + γ U(s') − U(s))."""
        state = as_key(percept)
        alpha = PATIENCE / (PATIENCE + self.visits[state]) if self.alpha is None else self.alpha
        ahead = 0.0 if terminated else self.utility.get(as_key(next_percept), 0.0)
        old = self.utility.get(state, 0.0)
        self.utility[state] = old + alpha * (reward + self.discount * ahead - old)
        self.visits[state] += 1


class PassiveADPAgent(PassiveLearner):
    """Adaptive dynamic programming: counts where the policy leads, and solves that model.

    `policy` is an agent, a function, or a dict from percept to action. `discount` is the world's
    unless given. After training, the estimates are in `learner.utility`.
    """

    def __init__(self, policy: Any, discount: float | None = None) -> None:
        super().__init__(policy, discount)
        self.counts: dict[Any, Counter[tuple[Any, float]]] = defaultdict(Counter)

    def learn(
        self, percept: Any, action: Any, reward: float, next_percept: Any, terminated: bool
    ) -> None:
        self.counts[as_key(percept)][_ENDED if terminated else as_key(next_percept), reward] += 1

    @property
    def model(self) -> MDP:
        """The counts as probabilities. A percept at which it has not acted counts as an end."""
        moves: dict[Any, Any] = {after: {} for met in self.counts.values() for after, _ in met}
        for state, met in self.counts.items():
            total = met.total()
            moves[state] = {"follow": [(n / total, after, r) for (after, r), n in met.items()]}
        return MDP(moves or {_ENDED: {}}, self.discount)

    @property
    def utility(self) -> dict[Any, float]:
        """The solution of U(s) = Σ P(s' | s) [R + γ U(s')] in the model."""
        solved = policy_evaluation(self.model, dict.fromkeys(self.counts, "follow"))
        return {state: solved[state] for state in self.counts}


def _looking_up(table: Mapping[Any, Any]) -> Any:
    def policy(percept: Any) -> Any:
        if as_key(percept) not in table:
            raise AgentError(f"The policy has no action for {brief(percept)}; add one.")
        return table[as_key(percept)]

    return policy
