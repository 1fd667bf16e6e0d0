"""The tabular methods of Sutton and Barto's textbook, each written as its update rule."""

from typing import Any

from peaslab.agents.learning.tabular.exploring import best
from peaslab.agents.learning.tabular.learners import TabularLearner
from peaslab.agents.learning.tabular.rules import Table
from peaslab.agents.learning.tabular.schedules import ByVisits, HarmonicDecay
from peaslab.common.checks import require_counts, require_probabilities

FAINT = 1e-6  # an eligibility trace below this is dropped
PATIENCE = 50  # as in ByVisits, for the mean that is the worth of a state
TESTED = 30  # tries with one outcome, after which an action is taken to have no other


class QLearningAgent(TabularLearner):
    """Learns the values of the best policy, whatever it does to explore.

    Given an `alpha`, it is the textbook's algorithm. Without one it uses `tuned_update`.
    The options are those of `TabularLearner`.
    """

    default_alpha = ByVisits(1.5, power=0.75)
    tables: tuple[str, ...] = ("last_reward", "last_after")
    state_tables = ("worth", "samples")
    last_reward: Table
    last_after: Table
    worth: list[float]
    samples: list[float]
    met_chance = False  # whether any action has had two outcomes

    def update(self, q: Table, state: int, action: int, reward: float, after: int) -> None:
        if self.tuned:
            self.met_chance = self.met_chance or self.differs(state, action, reward, after)
            self.tuned_update(q, state, action, reward, after, self.alpha)
        else:
            target = reward + self.discount * max(q[after])
            q[state][action] += self.alpha * (target - q[state][action])

    def tuned_update(
        self, q: Table, state: int, action: int, reward: float, after: int, alpha: float
    ) -> None:
        """The default rule. `q`, `state`, `action`, `reward` and `after` are as in `update`.

        Until the world shows any chance, there is no noise to average, so the step size is 1. After
        that it is `alpha`. The highest of many noisy values is too high, and the error grows as it
        passes from state to state. So a state is worth the mean of what its best-looking action
        earned.
        """
        ahead = self.worth[after] if self.samples[after] else max(q[after])
        target = reward + self.discount * ahead
        if not self.met_chance:
            q[state][action] = target
            return
        if q[state][action] == max(q[state]):
            share = PATIENCE / (PATIENCE + self.samples[state])
            self.worth[state] += share * (target - self.worth[state])
            self.samples[state] += 1
        q[state][action] += alpha * (target - q[state][action])

    def differs(self, state: int, action: int, reward: float, after: int) -> bool:
        """Whether `action` in `state` gave another `reward` or state `after` than the last time."""
        same = self.last_reward[state][action] == reward and self.last_after[state][action] == after
        self.last_reward[state][action], self.last_after[state][action] = reward, after
        return self.tries[state][action] > 1 and not same


class OnPolicyLearner(TabularLearner):
    """Learns the values of its exploring policy, so most of its training needs a small ε."""

    default_alpha = ByVisits(8, power=0.75)
    default_epsilon = HarmonicDecay(1, 0.005)


class SarsaAgent(OnPolicyLearner):
    """Learns the values of its own exploring policy, from the action that it takes next.

    The options are those of `TabularLearner`.
    """

    def update(self, q: Table, state: int, action: int, reward: float, after: int) -> None:
        target = reward + self.discount * q[after][self.next_action(q, after)]
        q[state][action] += self.alpha * (target - q[state][action])


class ExpectedSarsaAgent(OnPolicyLearner):
    """Learns the values of its own exploring policy, from the mean over its next actions.

    The options are those of `TabularLearner`.
    """

    def update(self, q: Table, state: int, action: int, reward: float, after: int) -> None:
        target = reward + self.discount * self.expected(q, after)
        q[state][action] += self.alpha * (target - q[state][action])


class MonteCarloAgent(TabularLearner):
    """Waits for the episode's end, then learns at every visit from the return that followed.

    Given an `alpha`, it is the textbook's algorithm. Without one, a return stops at the next
    exploring action, and the best value there stands for the rest, as in Watkins's Q(λ) with λ = 1.
    So exploring does not spoil the values, and it can explore enough to find a long, safe route.
    The options are those of `TabularLearner`.
    """

    def _default_exploration(self) -> Any:
        return self.default_epsilon if self.tuned else HarmonicDecay(1, 0.015)

    def finish(self, q: Table, after: int) -> None:
        # This is 0, unless the step limit cut the episode short.
        following = max(q[after]) if self.tuned else self.expected(q, after)
        for time in range(len(self.history) - 1, -1, -1):
            state, action, reward = self.history[time]
            following = reward + self.discount * following
            explored = self.tuned and q[state][action] < max(q[state])
            q[state][action] += self.step_size(state, action) * (following - q[state][action])
            if explored:
                following = max(q[state])


class DoubleQLearningAgent(TabularLearner):
    """Q-learning on two tables: one picks the best next action, and the other values it.

    That removes the bias of taking the highest of noisy values. It acts on the mean of the two.
    The options are those of `TabularLearner`.
    """

    default_alpha = ByVisits(10, power=0.75)  # each table gets only half of the updates
    value_tables = ("first", "second")
    first: Table
    second: Table

    def update(self, q: Table, state: int, action: int, reward: float, after: int) -> None:
        one, other = (self.first, self.second) if self.draw() < 0.5 else (self.second, self.first)
        target = reward + self.discount * other[after][best(one[after], self.draw())]
        one[state][action] += self.alpha * (target - one[state][action])
        q[state][action] = (one[state][action] + other[state][action]) / 2


class SarsaLambdaAgent(OnPolicyLearner):
    """SARSA(λ) with replacing traces: each error also corrects the earlier steps of the episode.

    A step that was k steps ago gets the share (γλ)^k, where λ is `trace_decay`. With 0 this is
    SARSA, and near 1 it is like Monte Carlo. The other options are those of `TabularLearner`.
    """

    tables = ("last_taken", "last_alpha")
    last_taken: Table
    last_alpha: Table

    def __init__(
        self,
        alpha: Any = None,
        epsilon: Any = None,
        discount: float | None = None,
        *,
        trace_decay: float = 0.3,
        temperature: Any = None,
        ucb: Any = None,
        initial: float = 0.0,
    ) -> None:
        super().__init__(
            alpha, epsilon, discount, temperature=temperature, ucb=ucb, initial=initial
        )
        require_probabilities(trace_decay=trace_decay)
        self.trace_decay = float(trace_decay)

    def update(self, q: Table, state: int, action: int, reward: float, after: int) -> None:
        error = reward + self.discount * q[after][self.next_action(q, after)] - q[state][action]
        time, trace = len(self.history) - 1, 1.0
        self.last_taken[state][action], self.last_alpha[state][action] = time, self.alpha
        while time >= 0 and trace > FAINT:
            state, action, _ = self.history[time]
            if self.last_taken[state][action] == time:  # or a later trace has replaced this one
                q[state][action] += self.last_alpha[state][action] * error * trace
            time, trace = time - 1, trace * self.discount * self.trace_decay


class DynaQAgent(QLearningAgent):
    """Q-learning that remembers where each action last led, and practises on those memories.

    `planning` is the number of remembered steps that it replays after each real one. One memory
    says little about an action with several outcomes, so unless `alpha` is given, it replays only
    the actions that seem certain. The other options are those of `TabularLearner`.
    """

    tables = ("varies",)
    varies: Table

    def __init__(
        self,
        alpha: Any = None,
        epsilon: Any = None,
        discount: float | None = None,
        *,
        planning: int = 5,
        temperature: Any = None,
        ucb: Any = None,
        initial: float = 0.0,
    ) -> None:
        super().__init__(
            alpha, epsilon, discount, temperature=temperature, ucb=ucb, initial=initial
        )
        require_counts(0, planning=planning)
        self.planning = int(planning)

    def update(self, q: Table, state: int, action: int, reward: float, after: int) -> None:
        if self.differs(state, action, reward, after):
            self.varies[state][action], self.met_chance = 1, True
        super().update(q, state, action, reward, after)
        for _ in range(self.planning):
            state, action = self.recall()
            reward, after = self.last_reward[state][action], int(self.last_after[state][action])
            if not self.tuned:
                super().update(q, state, action, reward, after)
            elif self.seems_certain(state, action):
                self.tuned_update(q, state, action, reward, after, 1.0)

    def seems_certain(self, state: int, action: int) -> bool:
        """Whether `action` in `state` always had one outcome, and was tried often enough."""
        is_tested = not self.met_chance or self.tries[state][action] >= TESTED
        return is_tested and not self.varies[state][action]

    def recall(self) -> tuple[int, int]:
        """A random state in which it has acted, and a random action that it took there."""
        state = int(self.draw() * len(self.visits))
        while not self.visits[state]:
            state = int(self.draw() * len(self.visits))
        tries = self.tries[state]
        action = int(self.draw() * len(tries))
        while not tries[action]:
            action = int(self.draw() * len(tries))
        return state, action
