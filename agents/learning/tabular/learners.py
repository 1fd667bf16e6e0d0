"""Q-learning, SARSA, expected SARSA and Monte Carlo control, on a table with a row a percept."""

import math
from typing import Any, NamedTuple

from peaslab.agents.core.learner import Learner
from peaslab.agents.learning.tabular import rules, schedules
from peaslab.agents.learning.tabular.greedy import ActionValues, GreedyAgent, as_key
from peaslab.agents.learning.tabular.schedules import ByReversals, ByVisits, LinearDecay, Schedule
from peaslab.common import AgentError, InputError, brief
from peaslab.common.checks import require_probabilities
from peaslab.environments.core.worlds import name_of
from peaslab.probability.streams import Stream

_AHEAD = 256  # episodes whose settings are worked out together


class Row(NamedTuple):
    """The actions that are legal at one percept, their values, and how often each was tried."""

    actions: tuple[Any, ...]
    q: list[float]
    tries: list[int]
    swings: list[int]


class TabularLearner(Learner):
    """Learns the value of each action at each percept.

    `alpha` is the step size. To explore, give one of `epsilon` (ε-greedy, the default),
    `temperature` (softmax) and `ucb` (the weight of the bonus). Each is a number or a schedule.
    `discount` is the world's unless given, and `initial` is the value of an untried action.
    """

    method: int
    _self_contained = True
    default_episodes = 10_000
    default_alpha: Any = ByVisits(10)
    default_epsilon: Any = LinearDecay(1.0, 0.1)

    def __init__(
        self,
        alpha: Schedule | ByVisits | ByReversals | None = None,
        epsilon: Schedule | None = None,
        discount: float | None = None,
        *,
        temperature: Schedule | None = None,
        ucb: Schedule | None = None,
        initial: float = 0.0,
    ) -> None:
        ways = {"epsilon": epsilon, "temperature": temperature, "ucb": ucb}
        given = [
            (name, schedules.parsed(amount)) for name, amount in ways.items() if amount is not None
        ]
        if len(given) > 1:
            raise InputError("Give only one way to explore: epsilon, temperature or ucb.")
        if discount is not None:
            require_probabilities(discount=discount)
        if not isinstance(initial, int | float) or not math.isfinite(initial):
            raise InputError(f"initial must be a number, not {brief(initial)}.")
        self.way, self.amount = given[0] if given else ("epsilon", self.default_epsilon)
        self.exploration = list(ways).index(self.way)
        self.alpha = self.default_alpha if alpha is None else schedules.parsed(alpha)
        self.discount, self.initial = discount, float(initial)
        self.table: dict[Any, Row] = {}
        self.episodes = 0  # begun so far
        self.planned: int | None = None
        self._coming: list[tuple[float, float]] = []
        self._row: Row | None = None
        self._foreseen: tuple[Any, Row] | None = None  # the next percept's row, if learn found it
        self.scheduled(0, 1)  # so that a bad setting is refused here

    def prepare(self, episodes: int) -> None:
        """Hear how long the training will be, which sets the pace of the schedules."""
        self.planned, self._coming = self.episodes + episodes, []

    def scheduled(self, first: int, end: int) -> tuple[Any, Any]:
        """The step size and the amount of exploration in each of these episodes."""
        alpha = 1.0 if isinstance(self.alpha, ByVisits) else self.alpha
        alpha = alpha.start if isinstance(alpha, ByReversals) else alpha
        most = 1 if self.way == "epsilon" else math.inf
        return (
            schedules.values("alpha", alpha, first, end, self.planned, 1),
            schedules.values(self.way, self.amount, first, end, self.planned, most),
        )

    def settings_for(self, world: Any, alpha: float, amount: float) -> rules.Settings:
        discount = float(world.discount if self.discount is None else self.discount)
        patience = float(self.alpha.patience) if isinstance(self.alpha, ByVisits) else 0.0
        pace = alpha, patience, isinstance(self.alpha, ByReversals)
        return rules.Settings(self.method, discount, *pace, self.exploration, amount)

    def begin(self, world: Any, steps: int | None, rng: Stream) -> None:
        super().begin(world, steps, rng)
        if not self._coming:
            end = max(self.episodes + 1, min(self.episodes + _AHEAD, self.planned or 0))
            alphas, amounts = self.scheduled(self.episodes, end)
            self._coming = list(zip(alphas.tolist(), amounts.tolist(), strict=True))[::-1]
        self.settings = self.settings_for(world, *self._coming.pop())
        self.episodes += 1
        self.steps, self.rng = steps, rng
        self._promised: int | None = None  # SARSA picks its next action while it learns
        self._foreseen = None
        self._visited: list[tuple[Row, int, float]] = []

    def act(self, percept: Any) -> Any:
        foreseen, self._foreseen = self._foreseen, None
        self._row = row = foreseen[1] if foreseen and foreseen[0] is percept else self.row(percept)
        self._action = self.choose(row) if self._promised is None else self._promised
        self._seen, self._promised = row.q.copy(), None
        return row.actions[self._action]

    def learn(
        self, percept: Any, action: Any, reward: float, next_percept: Any, terminated: bool
    ) -> None:
        """Move the value of the action towards the reward plus the worth of what follows."""
        target = rules.target(float(reward), self.outlook(next_percept, terminated), self.settings)
        row = self.table.get(as_key(percept)) or self.row(percept)
        rules.update(row.q, row.tries, row.swings, row.actions.index(action), target, self.settings)

    def outlook(self, percept: Any, terminated: bool) -> float:
        """Nothing follows the end of the world, but life would go on past a step limit."""
        if terminated:
            return 0.0
        row = self.row(percept)
        self._foreseen = percept, row
        if self.method == rules.SARSA:
            self._promised = self.choose(row)
        return rules.outlook(row.q, row.tries, self._promised or 0, self.settings)

    def choose(self, row: Row) -> int:
        return rules.choose(row.q, row.tries, self.rng.random(), self.settings)

    def row(self, percept: Any) -> Row:
        """The table's row for what is perceived now."""
        key, legal = as_key(percept), tuple(self.legal_actions())
        row = self.table.get(key)
        if row is None or (legal and row.actions != legal):  # as behind a new shield
            if not legal:
                raise AgentError(f"{name_of(self)} needs a world; run it with train or simulate.")
            row = self.table[key] = self._new_row(legal, row)
        return row

    def _new_row(self, legal: tuple[Any, ...], old: Row | None) -> Row:
        """A row for these actions, which keeps whatever the old row knew about them."""
        count = len(legal)
        new = Row(legal, [self.initial] * count, [0] * count, [0] * count)
        for i, action in enumerate(legal):
            if old and action in old.actions:
                j = old.actions.index(action)
                new.q[i], new.tries[i], new.swings[i] = old.q[j], old.tries[j], old.swings[j]
        return new

    @property
    def reason(self) -> Any:
        return self._row and Choice(self._row.actions, self._seen, self._action)

    @property
    def q(self) -> dict[Any, dict[Any, float]]:
        """`q[percept][action]`, for the percepts at which it has acted."""
        return {
            percept: dict(zip(row.actions, row.q, strict=True))
            for percept, row in self.table.items()
            if any(row.tries)
        }

    def frozen(self) -> GreedyAgent:
        return GreedyAgent(self.q, name_of(self))


class QLearningAgent(TabularLearner):
    """Learns the values of the best policy, whatever it does to explore."""

    method = rules.Q_LEARNING
    default_alpha = ByReversals()
    default_epsilon = LinearDecay(0.8, 0.2)  # never low, since exploring does not bias its values


class SarsaAgent(TabularLearner):
    """Learns the values of its own exploring policy, from the action that it takes next."""

    method = rules.SARSA


class ExpectedSarsaAgent(TabularLearner):
    """Learns the values of its own exploring policy, from the mean over its next actions."""

    method = rules.EXPECTED_SARSA


class MonteCarloAgent(TabularLearner):
    """Waits for the episode's end, then learns at every visit from the return that followed."""

    method = rules.MONTE_CARLO

    def learn(
        self, percept: Any, action: Any, reward: float, next_percept: Any, terminated: bool
    ) -> None:
        row = self.table.get(as_key(percept)) or self.row(percept)
        self._visited.append((row, row.actions.index(action), float(reward)))
        if terminated or len(self._visited) == self.steps:
            following = self.outlook(next_percept, terminated)
            for row, taken, earned in reversed(self._visited):
                following = rules.target(earned, following, self.settings)
                rules.update(row.q, row.tries, row.swings, taken, following, self.settings)
            self._visited = []


class Choice(NamedTuple):
    """A learner's reason: the values as they stood, and whether it went against them."""

    actions: tuple[Any, ...]
    q: list[float]
    taken: int

    def __str__(self) -> str:
        values = ActionValues(zip(self.actions, self.q, strict=True))
        return str(values) if self.q[self.taken] == max(self.q) else f"exploring; {values}"
