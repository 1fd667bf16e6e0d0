"""Action values that are weighted sums of features, after chapter 10 of Sutton and Barto."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from peaslab.agents.core.contract import PureAgent
from peaslab.agents.core.learner import Play
from peaslab.agents.core.saved_tables import actions_by_plain_form
from peaslab.agents.learning.approximate.features import survey
from peaslab.agents.learning.approximate.policy import Outputs, Trainee, counted
from peaslab.agents.learning.approximate.tiles import TileCoding
from peaslab.agents.learning.tabular import exploring, schedules
from peaslab.agents.learning.tabular.schedules import ExponentialDecay, LinearDecay, Schedule
from peaslab.common import AgentError, InputError, brief
from peaslab.common.checks import require_probabilities
from peaslab.common.plain import from_plain, to_plain
from peaslab.environments.core.worlds import name_of
from peaslab.probability.distributions import Distribution
from peaslab.probability.streams import Stream

Active = Mapping[Any, float]  # the value of each feature, by name; one that is left out is 0
Extractor = Callable[[Any], Any]  # from a percept to such a dict, or to a list of numbers

DEFAULT_ALPHA, DEFAULT_EPSILON = ExponentialDecay(0.5, 0.05), LinearDecay(0.2, 0)
HORIZON = 0.99  # the default discount in a world that has none
FEWER_EPISODES = 1000


class Weights(dict[Any, dict[Any, float]]):
    """`weights[action][feature]`, which is 0 until it is learned."""

    def value(self, active: Active, action: Any) -> float:
        """q(s, a) = Σ w(a, i) x(s, i)"""
        own = self.get(action, {})
        return sum([own.get(feature, 0.0) * x for feature, x in active.items()])

    def move(self, active: Active, action: Any, change: float) -> None:
        """Take the step along the gradient that changes `value(active, action)` by this much."""
        own, size = self.setdefault(action, {}), sum([x * x for x in active.values()])
        if not math.isfinite(change):
            raise AgentError("The weights grew until they overflowed; lower alpha.")
        for feature, x in active.items() if size else ():
            own[feature] = own.get(feature, 0.0) + change * x / size


def active_in(features: Extractor, percept: Any) -> Active:
    found = features(percept)
    if isinstance(found, Mapping):
        return found
    try:
        return dict(enumerate(map(float, found)))
    except (TypeError, ValueError):
        raise AgentError(
            f"features(percept) gave {brief(found)}; return a list or a dict of numbers."
        ) from None


def softmax(preferences: Sequence[float]) -> list[float]:
    top = max(preferences)
    shares = [math.exp(preference - top) for preference in preferences]
    return [share / sum(shares) for share in shares]


class LinearAgent(PureAgent):
    """What training a linear learner gives. It takes the action whose weighted sum is highest.

    `weights[action][feature]` multiplies that entry of `features(percept)`. With `is_random`, the
    sums are preferences, and it draws its action from their softmax.

    `name` is what results call it.
    """

    def __init__(
        self, weights: Mapping[Any, Active], features: Extractor, name: str, is_random: bool = False
    ) -> None:
        self.weights = _FixedWeights({action: dict(own) for action, own in weights.items()})
        self.features, self.name, self.is_random = features, name, is_random

    def decide(self, memory: Any, legal: Sequence[Any]) -> tuple[Any, Any]:
        active, legal = active_in(self.features, memory), legal or list(self.weights)
        values = [self.weights.value(active, action) for action in legal]
        if not self.is_random:
            reason = Outputs("Q", dict(zip(legal, values, strict=True)))
            return legal[values.index(max(values))], reason
        chances = dict(zip(legal, softmax(values), strict=True))
        possible = tuple(pair for pair in chances.items() if pair[1])
        return Distribution(possible), Outputs("chances", chances)

    def to_data(self) -> dict[str, Any]:
        """The agent as plain data, for a JSON file. Its features must be a `TileCoding`."""
        if type(self.features) is not TileCoding:
            raise InputError(
                "This agent's features are a function, and an agent file holds only data; "
                "put the function in the world's percept method, and train with tiles."
            )
        rows = tuple((action, tuple(own.items())) for action, own in self.weights.items())
        return {
            "name": self.name,
            "random": self.is_random,
            "widths": list(self.features.widths.items()),
            "tilings": self.features.tilings,
            "singly": self.features.singly,
            "weights": to_plain(rows),
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any], world: Any) -> Self:
        """The agent whose `to_data` gave this `data`, with the actions of `world`."""
        actions = actions_by_plain_form(world)
        weights = {
            actions[action]: {tile: float(weight) for tile, weight in own}
            for action, own in from_plain(data["weights"])
        }
        tiles = TileCoding(dict(data["widths"]), data["tilings"], bool(data.get("singly")))
        return cls(weights, tiles, str(data["name"]), bool(data["random"]))


class _FixedWeights(Weights):
    __shared__ = True  # nothing changes them, so an episode needs no copy


class LinearLearner(Trainee):
    """What the linear learners share: features, weights, and settings for each episode."""

    _singly = False  # of the default TileCoding

    def __init__(self, features: Extractor | None, discount: float | None, **plan: Any) -> None:
        if features is not None and not callable(features):
            raise InputError(f"features must be a function of the percept, not {brief(features)}.")
        require_probabilities(discount=discount or 0)
        self.features, self.given_discount, self.weights = features, discount, Weights()
        self.plan = {name: schedules.parsed(schedule) for name, schedule in plan.items()}
        self.episodes, self.planned = 0, 0
        self._follow_plan()

    def episodes_for(self, world: Any, steps: int | None) -> int:
        """Fewer episodes with tiles or the user's features, which spread what is learned."""
        if world.single_agent:
            features = self._features_for(world, steps, 0)
            if not isinstance(features, TileCoding) or features.widths:
                return min(self.default_episodes, FEWER_EPISODES)
        return self.default_episodes

    def _features_for(self, world: Any, steps: int | None, seed: int) -> Extractor:
        return self.features or TileCoding.fit(survey(world, steps, seed).percepts, self._singly)

    def fit(
        self, world: Any, *, episodes: int, steps: int | None, seed: int, play: Play
    ) -> tuple[LinearAgent, list[float]]:
        self.features = self._features_for(world, steps, seed)
        self.planned = self.episodes + episodes
        learned, curve = self.resumed((vars(self), list[float]()))
        vars(self).update(learned)
        for number in counted("Training", episodes, len(curve)):
            self._follow_plan()
            curve.append(play(self, number).score)
            self.episodes += 1
            self.checkpoint((vars(self), curve))
        return self.frozen(), curve

    def _follow_plan(self) -> None:
        for name, schedule in self.plan.items():
            now = schedules.values(
                name, schedule, self.episodes, self.episodes + 1, self.planned, 1
            )
            setattr(self, name, float(now[0]))

    def begin(self, world: Any, steps: int | None, rng: Stream) -> None:
        super().begin(world, steps, rng)
        self.rng, self.limit, self.discount = rng, steps, self.given_discount or 0.0
        if self.given_discount is None:
            self.discount = world.discount if world.discount < 1 else HORIZON

    def sense(self, percept: Any) -> Active:
        """The features of `percept` that are not 0."""
        if self.features is None:
            Trainee.act(self, percept)  # which says that it must be trained first
        assert self.features is not None
        return active_in(self.features, percept)

    def frozen(self) -> LinearAgent:
        return LinearAgent(self.weights, self.features or TileCoding([]), name_of(self))


class LinearSarsaAgent(LinearLearner):
    """Semi-gradient SARSA, with a weight for each action and feature.

    `features` is a function from a percept to a list or a dict of numbers; by default, a
    `TileCoding` that is fitted to random play. `alpha` is the share of each error that is
    corrected, so with 8 tilings it is the textbook's α times 8. `epsilon` is the chance of
    exploring. Both are numbers or schedules. `discount` is the world's, or 0.99 if that is 1.
    """

    alpha: float
    epsilon: float

    def __init__(
        self,
        alpha: Schedule = DEFAULT_ALPHA,
        epsilon: Schedule = DEFAULT_EPSILON,
        discount: float | None = None,
        *,
        features: Extractor | None = None,
    ) -> None:
        super().__init__(features, discount, alpha=alpha, epsilon=epsilon)

    def begin(self, world: Any, steps: int | None, rng: Stream) -> None:
        super().begin(world, steps, rng)
        self.active: Active | None = None  # from the second step on, `learn` has chosen already

    def choose(self, percept: Any) -> None:
        """Find the features of `percept`, each legal action's value, and an ε-greedy action."""
        self.active, legal = self.sense(percept), self.legal_actions()
        values = [self.weights.value(self.active, action) for action in legal]
        self.values = dict(zip(legal, values, strict=True))
        self.action = legal[exploring.epsilon_greedy(values, self.epsilon, self.rng.random())]

    def act(self, percept: Any) -> Any:
        if self.active is None:
            self.choose(percept)
        self.reason = Outputs("Q", self.values)
        return self.action

    def learn(
        self, percept: Any, action: Any, reward: float, next_percept: Any, terminated: bool
    ) -> None:
        active, target = self.active or self.sense(percept), reward
        if not terminated:
            self.choose(next_percept)
            target += self.discount * self.ahead()
        error = target - self.weights.value(active, action)
        self.weights.move(active, action, self.alpha * error)

    def ahead(self) -> float:
        """What the next percept is taken to be worth."""
        return self.values[self.action]


class LinearQAgent(LinearSarsaAgent):
    """Semi-gradient Q-learning. The options are those of `LinearSarsaAgent`."""

    def ahead(self) -> float:
        return max(self.values.values())
