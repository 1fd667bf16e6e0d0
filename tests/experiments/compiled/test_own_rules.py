"""A user's update rule is compiled, frozen, saved and scored as a built-in one is."""

import math
import random

import numpy as np
import pytest

from peaslab.agents import QLearningAgent, SarsaAgent, TabularLearner, load_agent
from peaslab.common import AgentError, NotExactError
from peaslab.environments import CliffWalking, GridWorld
from peaslab.experiments import evaluate, train
from peaslab.experiments.compiled import stand_ins

SHARPNESS = 2.0


def soft_maximum(values):
    return math.log(sum([math.exp(SHARPNESS * value) for value in values])) / SHARPNESS


class Mine(TabularLearner):
    def update(self, q, state, action, reward, after):
        target = reward + self.discount * max(q[after])
        q[state][action] += self.alpha * (target - q[state][action])


class Everything(SarsaAgent):
    """Tables, sums and settings of its own, helpers, lists, NumPy, chance, history and super()."""

    tables, state_tables = "bonus", ("seen",)

    def __init__(self):
        super().__init__(0.3, 0.2)
        self.total, self.weights, self.mix = 0, np.array([0.5, 0.25]), (0.5, 0.5)

    def update(self, q, state, action, reward, after):
        super().update(q, state, action, reward, after)
        self.seen[state] += q[after].index(max(q[after]))
        self.bonus[state][action] = self.mix[0] * soft_maximum(q[after]) + np.argmax(q[state])
        self.total += reward * self.weights[1]

    def choose(self, q, state):
        return 0 if self.draw() < 0.1 else super().choose(q, state)

    def finish(self, q, after):
        _, _, reward = self.history[-1]
        self.weights[0] += reward + len(self.history)


def test_a_rule_of_two_lines_is_q_learning_and_is_saved_and_scored(tmp_path):
    world = CliffWalking()
    mine, ours = (train(world, kind(0.5, 0.1), 300) for kind in (Mine, QLearningAgent))
    assert mine.agent.q == ours.agent.q
    mine.save(tmp_path / "mine.json")
    assert evaluate(world, load_agent(tmp_path / "mine.json", world), 100).score == -13


@pytest.mark.parametrize("kind", [Mine, pytest.param(Everything, marks=pytest.mark.slow)])
def test_it_learns_the_same_when_compiled(kind):
    fast, plain = (train(GridWorld(), kind(), 200, compiled=c).learner for c in (True, False))
    for name in ("q", "bonus", "seen", "total", "episodes"):
        assert getattr(fast, name, None) == getattr(plain, name, None)
    assert list(getattr(fast, "weights", ())) == list(getattr(plain, "weights", ()))


def test_a_bare_subclass_shares_the_built_in_loop():
    class Bare(QLearningAgent):
        pass

    ours = train(GridWorld(), QLearningAgent(), 50, compiled=True)
    loops = len(stand_ins._LOOPS)
    assert train(GridWorld(), Bare(), 50, compiled=True).agent.q == ours.agent.q
    assert len(stand_ins._LOOPS) == loops


def test_a_short_training_does_not_wait_for_a_new_rule_to_compile():
    class Halved(TabularLearner):
        def update(self, q, state, action, reward, after):
            q[state][action] += (reward + max(q[after]) - q[state][action]) / 2

    loops = len(stand_ins._LOOPS)
    train(GridWorld(), Halved(), 1000)
    assert len(stand_ins._LOOPS) == loops


class Dicey(Mine):
    def update(self, q, state, action, reward, after):
        q[state][action] += random.random()


class Logging(Mine):
    def __init__(self):
        super().__init__()
        self.log = {}

    def update(self, q, state, action, reward, after):
        self.log[state] = reward


class Slicing(Mine):
    def update(self, q, state, action, reward, after):
        row = q[state][:]  # a copy of a list, but a view of an array
        row[action] = reward


@pytest.mark.parametrize("kind", [Dicey, Logging, pytest.param(Slicing, marks=pytest.mark.slow)])
def test_a_rule_that_would_not_compile_to_the_same_thing_is_refused(kind):
    with pytest.raises(NotExactError, match=kind.__name__):
        train(GridWorld(), kind(), 20, compiled=True)
    assert len(train(GridWorld(), kind(), 20).curve) == 20


@pytest.mark.slow
def test_an_error_in_a_compiled_rule_is_raised_from_its_own_line():
    class Late(Mine):
        def update(self, q, state, action, reward, after):
            q[state][action + 4 * (self.episodes > 200)] = reward

    with pytest.raises(IndexError) as caught:
        train(GridWorld(), Late(), 300, compiled=True)
    assert caught.traceback[-1].name == "update"


def test_mistakes_in_a_rule_are_named():
    class Lost(Mine):
        def choose(self, q, state):
            return "north"

    class Short(TabularLearner):
        def update(self, state, action, reward, after):
            pass

    class Misnamed(TabularLearner):
        def updates_q(self, q, state, action, reward, after):
            pass

    with pytest.raises(AgentError, match="position in q"):
        train(GridWorld(), Lost(), 1)
    for kind in (Short, Misnamed):
        with pytest.raises(AgentError, match=r"update\(self, q, state, action, reward, after\)"):
            train(GridWorld(), kind(), 1)
