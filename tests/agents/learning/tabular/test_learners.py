import math
from collections import Counter

import pytest

from peaslab.agents import (
    ByReversals,
    ByVisits,
    ExpectedSarsaAgent,
    ExponentialDecay,
    LinearDecay,
    MonteCarloAgent,
    QLearningAgent,
    SarsaAgent,
)
from peaslab.agents.learning.tabular.greedy import GreedyAgent
from peaslab.common import InputError
from peaslab.environments import Bandit, CliffWalking, Environment, GridWorld, ParkingLot
from peaslab.experiments import compare, evaluate, optimum, train
from peaslab.probability.streams import Stream

LEARNERS = [QLearningAgent, SarsaAgent, ExpectedSarsaAgent, MonteCarloAgent]


class Corridor(Environment):
    actions, discount = ("on", "back"), 0.9

    def __init__(self, end):
        self.end = end

    def start(self):
        return 0

    def transition(self, state, action):
        return state + 1 if action == "on" else max(0, state - 1)

    def terminal(self, state):
        return state == self.end

    def reward(self, state, action, next_state):
        return self.terminal(next_state)


class OneStep(Corridor):
    actions = ("on",)

    def reward(self, state, action, next_state):
        return 1


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(("end", "target"), [(5, 10), (1, 1)])
def test_bootstraps_through_truncation_but_not_termination(learner, end, target, compiled):
    trained = train(OneStep(end), learner(alpha=1, initial=10), 1, steps=1, compiled=compiled)
    assert trained.agent.q[0]["on"] == pytest.approx(target)


def test_ties_break_at_random_so_a_sparse_reward_is_found():
    world = Corridor(6)
    world.actions = ("back", "on")
    agent = train(world, QLearningAgent(epsilon=0), 100).agent
    assert evaluate(world, agent).score == pytest.approx(0.9**5)


@pytest.mark.parametrize("episodes", [pytest.param(None, marks=pytest.mark.slow), 5000])
@pytest.mark.parametrize(
    ("world", "slack"),
    [
        (GridWorld(), 0.01),
        (ParkingLot(), 0),
        (ParkingLot.generate(), 0),
        (ParkingLot.from_text("*#@\n..."), 0),
        (ParkingLot.from_text("*#@\n.!."), 0),
    ],
)
def test_q_learning_reaches_the_optimum_with_default_settings(world, slack, episodes):
    best = optimum(world, 100).score
    agents = [train(world, QLearningAgent(), episodes, seed=seed).agent for seed in range(20)]
    assert sum(evaluate(world, agent, 100).score >= best - slack - 1e-9 for agent in agents) >= 19


def test_on_the_cliff_q_learning_learns_the_edge_and_sarsa_earns_more_meanwhile():
    world = CliffWalking()
    bold, *careful = (train(world, kind(alpha=0.1, epsilon=0.1), 2000) for kind in LEARNERS[:3])
    assert evaluate(world, bold.agent, 100).score == optimum(world).score == -13
    for other in careful:
        assert evaluate(world, other.agent, 100).score in (-15, -17)
        assert other.curve[-1000:].mean() > bold.curve[-1000:].mean() + 10


def test_monte_carlo_learns_the_discounted_return():
    q = train(OneStep(3), MonteCarloAgent(alpha=ByVisits()), 2).agent.q
    assert [q[state]["on"] for state in range(3)] == pytest.approx([2.71, 1.9, 1])


@pytest.mark.parametrize("way", [{"epsilon": 0.1}, {"temperature": 0.2}, {"ucb": 1}])
def test_each_way_of_exploring_finds_the_best_arm(way):
    learner = QLearningAgent(alpha=ByVisits(), discount=0, **way)
    values = train(Bandit(), learner, 1, steps=3000).agent.q[()]
    assert max(values, key=values.get) == 2
    assert values[2] == pytest.approx(0.8, abs=0.04)
    assert compare(Bandit(), [learner], 20, steps=300).summary[0]["low"] > 300 * 0.6


@pytest.mark.parametrize(
    ("way", "amount", "weights"),
    [
        ("epsilon", 0.3, [0.1, 0.45, 0.45]),
        ("temperature", 2.0, [math.exp(0.5), math.exp(1.5), math.exp(1.5)]),
        ("temperature", 0.0, [0, 1, 1]),
        ("ucb", 1.0, [0, 0, 1]),
        ("ucb", 9.0, [1, 0, 0]),
    ],
)
def test_choices_and_their_expectation_follow_the_formula(way, amount, weights):
    learner, q = SarsaAgent(**{way: amount}), [[1.0, 3.0, 3.0]]
    learner.tries, learner.draw = [[1, 9, 4]], ((i + 0.5) / 1000 for i in range(1000)).__next__
    shares = [weight / sum(weights) for weight in weights]
    chosen = Counter(learner.choose(q, 0) for _ in range(1000))
    assert [chosen[action] / 1000 for action in range(3)] == pytest.approx(shares, abs=0.002)
    assert learner.expected(q, 0) == pytest.approx(3 - 2 * shares[0])


def test_the_step_size_falls_only_after_the_error_changes_sign():
    learner, seen = QLearningAgent(ByReversals(0.5)), []
    learner.begin(Bandit(), None, Stream())
    learner._legal = lambda: ("pull",)
    for reward in (8, 8, 2, 1):
        learner.learn((), "pull", reward, (), True)
        seen.append(learner.q[()]["pull"])
    assert seen == [4, 6, 4, 3.25]


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        (LinearDecay(1, 0), [1, 0.5, 0]),
        ("lineardecay(1, 0, 1)", [1, 0, 0]),
        (ExponentialDecay(1, 0.01), [1, 0.1, 0.01]),
        (lambda episode: 1 / (episode + 1), [1, 1 / 2, 1 / 3]),
    ],
)
def test_schedules_span_the_training(schedule, expected):
    learner = SarsaAgent(alpha=schedule, epsilon=schedule)
    learner.prepare(3)
    assert [values.tolist() for values in learner.scheduled(0, 3)] == [pytest.approx(expected)] * 2


@pytest.mark.parametrize(
    "bad",
    [{"alpha": 2}, {"epsilon": -1}, {"epsilon": "high"}, {"ucb": 1, "epsilon": 0}, {"discount": 9}],
)
def test_bad_settings_are_refused_by_name(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        QLearningAgent(**bad)


def test_a_frozen_agent_takes_the_best_of_the_actions_that_are_legal():
    agent = GreedyAgent({"here": {"fly": 9, "run": 5, "walk": 1}})
    assert agent.decide("here", ("walk", "run"))[0] == "run"
    assert agent.decide("here", ("swim",))[0] == "swim"
