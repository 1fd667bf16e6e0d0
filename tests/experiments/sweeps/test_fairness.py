import math
import random
import sys
from collections import defaultdict

import pytest

from peaslab.agents import Agent, QLearningAgent, RandomAgent, SimpleReflexAgent
from peaslab.common import NotExactError
from peaslab.environments import CliffWalking, Environment, GridWorld, chance, uniform
from peaslab.experiments import analyze, compare, evaluate, load_results, optimum, sweep, train


class Ledge(Environment):
    """One step, which pays 500. Hurrying pays a little more, and very rarely costs a fortune."""

    actions = ("walk", "hurry")

    def start(self):
        return "top"

    def transition(self, state, action):
        return chance(1e-4, "fallen", "early") if action == "hurry" else "home"

    def reward(self, state, action, after):
        return {"fallen": -1e6, "early": 501, "home": 500}[after]

    def terminal(self, state):
        return state != "top"


HURRYING = 501 * (1 - 1e-4) - 100


def hurry(state):
    return "hurry"


def walk(state):
    return "walk"


class Hurrier(Agent):
    def act(self, state):
        return "hurry"


class Student(Agent):
    """Q-learning as a student writes it, with no `frozen`."""

    def __init__(self):
        self.q = defaultdict(float)

    def explores(self):
        return random.random() < 0.1

    def act(self, state):
        if self.explores():
            return random.choice(self.legal_actions())
        return max(self.legal_actions(), key=lambda action: self.q[state, action])

    def learn(self, state, action, reward, after, terminated):
        later = 0 if terminated else max(self.q[after, a] for a in self.legal_actions())
        self.q[state, action] += 0.5 * (reward + later - self.q[state, action])


class WithEpsilon(Student):
    epsilon = 0.1

    def explores(self):
        return random.random() < self.epsilon


class Decaying(Student):
    def __init__(self):
        super().__init__()
        self.eps, self.min_eps, self.eps_decay = 1.0, 0.1, 0.5

    def begin(self, world, steps, rng):
        self.eps = max(self.min_eps, self.eps * self.eps_decay)

    def explores(self):
        return random.random() < self.eps


class Optimist(Student):
    def explores(self):
        return False


def race(mine):
    agents = {"mine": mine, "built in": QLearningAgent(0.5, 0.1)}
    return sweep(CliffWalking(3, 5), agents, train=120, episodes=40, seeds=4)


@pytest.mark.parametrize("kind", [WithEpsilon, Decaying, Optimist])
def test_a_users_learner_stops_exploring_as_ours_does(kind):
    assert [row["mean"] for row in race(kind()).summary] == [-6, -6]


def test_if_one_learner_must_go_on_exploring_then_all_do():
    results = race(Student())
    (lead,) = results.differences
    assert all(row["mean"] < -10 for row in results.summary)
    assert lead["low"] < 0 < lead["high"]
    assert "mine cannot be told to stop exploring" in str(results)


def test_evaluate_says_what_a_trained_learner_lacks():
    class Finished(Student):
        def frozen(self):
            q, actions = dict(self.q), CliffWalking().actions
            return lambda state: max(actions, key=lambda action: q.get((state, action), 0))

    world = CliffWalking(3, 5)
    with pytest.raises(NotExactError, match=r"frozen\(self\)"):
        evaluate(world, train(world, Student(), 1).agent)
    assert evaluate(world, train(world, Finished(), 120).agent).score == -6


def test_a_learner_is_trained_several_times_by_default():
    results = sweep(GridWorld(), [QLearningAgent(0.5, 0.1)], train=5, episodes=5, steps=30)
    assert results.about["seeds"] == list(range(10))
    trainings = [train(GridWorld(), QLearningAgent(0.5, 0.1), 5, 30, seed) for seed in range(40)]
    truth = sum(evaluate(GridWorld(), each.agent, 30).score for each in trainings) / 40
    assert results.summary[0]["low"] < truth < results.summary[0]["high"]
    assert sweep(GridWorld(), [RandomAgent()], train=5, episodes=2).about["seeds"] == [0]


def test_a_learners_interval_does_not_grow_with_a_constant_added_to_every_score(tmp_path):
    class Paid(Ledge):
        def __init__(self, wage):
            self.wage = wage

        def transition(self, state, action):
            return action

        def reward(self, state, action, after):
            return self.wage + 10 * (after == "hurry")

    def row(wage, **options):
        return sweep(Paid(wage), [QLearningAgent()], train=50, episodes=2, **options).summary[0]

    poor, rich = row(100), row(10_000, file=tmp_path / "r.db")
    assert rich["mean"] - rich["low"] == pytest.approx(poor["mean"] - poor["low"])
    assert 10_005 < rich["low"] < rich["mean"] == 10_010  # random play scores 10,005
    assert load_results(tmp_path / "r.db").summary[0]["low"] == rich["low"]


def test_a_sweep_shows_how_far_a_training_has_got(monkeypatch, capsys):
    monkeypatch.setattr(sys.modules["peaslab.common.progress"], "LOG_EVERY", -1)
    sweep(Ledge(), [QLearningAgent()], train=5, episodes=2, seeds=1)
    assert "Episodes: 0/2, training 3/5\n" in capsys.readouterr().err


def test_one_training_gives_no_interval():
    results = sweep(GridWorld(), [QLearningAgent()], train=5, episodes=20, seeds=1)
    assert math.isnan(results.summary[0]["low"])
    assert "give more seeds" in str(results)


@pytest.mark.parametrize("wrap", [lambda rule: rule, SimpleReflexAgent])
@pytest.mark.parametrize(
    "run",
    [
        lambda agents: compare(Ledge(), agents, 50),
        lambda agents: compare(Ledge(), agents, 50, starts="all"),
        lambda agents: sweep(Ledge(), agents, seeds=2, episodes=25),
    ],
)
def test_an_interval_takes_in_the_exact_score(run, wrap):
    results = run({"hurry": wrap(hurry), "walk": wrap(walk)})
    rash, steady = results.summary
    assert (rash["low"], rash["high"]) == pytest.approx((HURRYING, 501))
    assert (steady["low"], steady["high"]) == (500, 500)  # which is proved
    assert results.differences[0]["low"] == pytest.approx(HURRYING - 500)
    assert "widened to its exact 400.95" in str(results)


def test_a_trained_agents_interval_takes_in_its_exact_score():
    learner = QLearningAgent(1, 0.5)
    (row,) = sweep(Ledge(), [learner], train=30, episodes=5, seeds=3).summary
    assert row["mean"] == 501
    assert row["low"] <= HURRYING


def test_a_results_file_keeps_the_wider_interval(tmp_path):
    for _ in range(2):
        sweep(Ledge(), [hurry], episodes=20, file=tmp_path / "r.db")
        assert load_results(tmp_path / "r.db").summary[0]["low"] == pytest.approx(HURRYING)


def test_equal_scores_have_an_interval_of_no_width_only_without_chance():
    (row,) = compare(Ledge(), [Hurrier()], 10).summary
    assert row["low"] == pytest.approx(501 * 0.025 ** (1 / 10))

    class Safe(Ledge):
        def transition(self, state, action):
            return "home"

    (row,) = compare(Safe(), [Hurrier()], 10).summary
    assert row["low"] == row["high"] == 500


def test_the_exact_check_leaves_nothing_in_a_log():
    log = []
    sweep(Ledge(), [lambda state: log.append(state) or "walk"], episodes=7)
    assert log == ["top"] * 7


def test_a_learners_interval_allows_for_a_failed_training():
    (row,) = sweep(GridWorld(), [QLearningAgent()], train=200, episodes=50).summary
    assert row["low"] <= row["mean"] - 0.3


class Boxes(Environment):
    """One of two boxes always pays, and nothing but the rewards shows which."""

    actions = (0, 1)

    def start(self):
        return uniform(self.actions)

    def transition(self, full, box):
        return full

    def percept(self, full):
        return None

    def reward(self, full, box, after):
        return box == full


class StaysIfPaid(Agent):
    box = 0

    def act(self, percept):
        return self.box

    def learn(self, percept, box, reward, after, terminated):
        self.box = box if reward else 1 - box


def test_each_agent_is_held_to_the_optimum_for_what_it_hears():
    results = compare(Boxes(), {"blind": RandomAgent(), "learner": StaysIfPaid()}, 20, 10)
    blind, learner = results.summary
    assert (blind["optimum"], blind["regret"], learner["optimum"]) == pytest.approx((5, 0, 9.5))
    assert "9.5 percepts and rewards" in " ".join(str(results).split())


def test_both_optima_are_named_only_where_they_differ():
    assert "is 5. That is from the percepts alone" in str(optimum(Boxes(), 10))
    assert optimum(Boxes(), 10).with_rewards.score == analyze(Boxes(), steps=10).with_rewards == 9.5
    assert optimum(Boxes(), 1).with_rewards is None
    assert optimum(GridWorld()).with_rewards is None
