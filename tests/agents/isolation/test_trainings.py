"""Trainings that share a variable, draw their first weights, or reach into their world."""

import functools
import os
import random

import numpy as np
import pytest

from peaslab.agents import Agent
from peaslab.common import AgentError
from peaslab.environments import Environment, from_gymnasium
from peaslab.experiments import simulate, sweep, train


class Pays(Environment):
    actions, prize = tuple(range(100)), 1

    def start(self):
        return 0

    def transition(self, state, action):
        return 0

    def reward(self, state, action, next_state):
        return action * self.prize


class Fixed(Agent):
    def __init__(self):
        self.action = random.randrange(50) + int(np.random.default_rng().integers(50))

    def act(self, percept):
        return self.action

    def learn(self, *step):
        pass


def test_each_seed_of_a_sweep_draws_its_own_first_weights_whoever_else_is_there():
    def scores(agents, **options):
        frame = sweep(Pays(), agents, train=1, seeds=6, episodes=1, steps=1, **options).frame
        return frame[frame.agent == "a"].score.tolist()

    before, found = random.getstate(), scores({"a": Fixed})
    assert len(set(found)) > 3 and random.getstate() == before
    assert found == scores({"b": Fixed, "a": Fixed}) == scores({"a": Fixed}, jobs=2)


def test_a_trained_agent_has_its_own_table_when_another_calls_it():
    table = np.zeros(100)

    class Marks(Fixed):
        def act(self, percept):
            return int(table.argmax())

        def learn(self, *step):
            table[self.action] += 1

    learners = Marks(), Marks()
    learners[0].action, learners[1].action = 7, 9
    one, other = (train(Pays(), learner, 1, 1).agent for learner in learners)
    assert simulate(Pays(), lambda percept: one.act(percept), 1).score == 7 and table[9] == 1
    with pytest.raises(AgentError, match=r"trained apart.*table"):
        simulate(Pays(), lambda percept: max(one.act(percept), other.act(percept)), 1)


def test_a_learner_that_edits_its_world_is_refused():
    world = Pays()

    class Teaches(Fixed):
        def learn(self, *step):
            world.prize = 5

    with pytest.raises(AgentError, match=r"learner changes Pays\.prize"):
        train(world, Teaches(), 2, 1)
    assert world.prize == 1


def test_a_wrapper_that_remembers_earlier_episodes_is_named():
    gymnasium = pytest.importorskip("gymnasium")
    world = from_gymnasium(gymnasium.wrappers.NormalizeReward(gymnasium.make("CartPole-v1")))
    simulate(world, lambda percept: 1)
    with pytest.raises(AgentError, match="NormalizeReward"):
        for _ in range(2):
            simulate(world, lambda percept: 1)


def test_a_cache_follows_its_argument_and_the_environment(monkeypatch):
    class Options:
        action = 1

    @functools.cache
    def choose(options):
        return options.action + int(os.environ["EXTRA"])

    def score():
        return simulate(Pays(), lambda percept: choose(options), 1).score

    options = Options()
    for options.action, extra in (1, 0), (2, 0), (2, 10):
        monkeypatch.setenv("EXTRA", str(extra))
        assert score() == options.action + extra


def test_a_cached_loader_reads_its_file_again_only_after_an_edit(tmp_path, capsys):
    @functools.cache
    def load(name):
        print("loading")
        with open(name) as file:
            return int(file.read())

    name = str(tmp_path / "action")
    for action in 1, 22:
        (tmp_path / "action").write_text(str(action))
        assert [simulate(Pays(), lambda p: load(name), 1).score for _ in range(3)] == [action] * 3
    assert capsys.readouterr().out.count("loading") == 2


def test_a_stored_training_writes_to_its_log_file_only_as_it_trains(tmp_path):
    name = str(tmp_path / "log")

    class Writes(Fixed):
        def learn(self, *step):
            with open(name, "a") as file:
                file.write("x")

    for _ in range(2):
        sweep(Pays(), Writes, train=3, seeds=2, episodes=2, steps=1, file=tmp_path / "r.db")
    assert (tmp_path / "log").read_text() == "x" * 6
