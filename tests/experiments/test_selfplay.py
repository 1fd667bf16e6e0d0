import random
from collections import defaultdict

import pytest

from peaslab.agents import LinearSarsaAgent, NeatAgent, QLearningAgent, RandomAgent, load_agent
from peaslab.common import AgentError
from peaslab.environments import KuhnPoker, MatrixGame, Nim, Walkers
from peaslab.experiments import evaluate, exploitability, simulate, train


def test_self_play_masters_a_small_nim(tmp_path):
    game = Nim((1, 2, 4))
    training = train(game, QLearningAgent(), 3000)
    assert exploitability(game, training.agent) == 0
    training.save(tmp_path / "nim.json")
    assert evaluate(game, load_agent(tmp_path / "nim.json", game)).score == pytest.approx(1)


def test_a_learner_finds_the_best_response_to_a_fixed_player():
    training = train(KuhnPoker(), [RandomAgent(), QLearningAgent()], 6000)
    assert evaluate(KuhnPoker(), training.agents).scores["second"] == pytest.approx(5 / 12)
    assert training.curve[-1500:].mean() > 0.2  # the learner's own score


class Averager:
    """Takes no notice of its percept, so two seats would spoil one table."""

    def __init__(self):
        self.rewards, self.epsilon, self.rng = defaultdict(list), 1.0, random.Random()

    def act(self, percept):
        if self.rng.random() < self.epsilon:
            return self.rng.randrange(2)
        return max(self.rewards, key=lambda a: sum(self.rewards[a]) / len(self.rewards[a]))

    def learn(self, percept, action, reward, next_percept, terminated):
        self.rewards[action].append(reward)


def test_each_seat_gets_its_own_copy_of_a_users_learner():
    game, learner = MatrixGame([[1, 1], [0, 0]], [[0, 9], [0, 9]]), Averager()
    training = train(game, learner, 50)
    episode = simulate(game, [training.agent] * 2)
    assert episode.last_state == (0, 1) and not learner.rewards
    again, other = (train(game, learner, 50, seed=seed).curve.tolist() for seed in (0, 1))
    assert training.curve.tolist() == again != other


def test_training_goes_on_from_the_learner():
    game = MatrixGame([[1, 1], [0, 0]])
    more = train(game, train(game, Averager(), 20).learner, 30)
    assert sum(map(len, more.agents["row"].rewards.values())) == 50


def test_a_fixed_player_starts_every_episode_afresh():
    seen = []

    def grows_bolder(percept):
        seen.append(percept)
        return min(len(seen) - 1, 1)

    training = train(MatrixGame([[0, 5], [0, 5]]), [QLearningAgent(), grows_bolder], 20)
    assert not training.curve.any()


@pytest.mark.parametrize(("learner", "episodes"), [(LinearSarsaAgent(), 200), (NeatAgent(), 2)])
def test_learners_with_a_fit_take_turns(learner, episodes):
    game = MatrixGame([[(3, 3), (0, 5)], [(5, 0), (1, 1)]])
    assert exploitability(game, train(game, learner, episodes).agent) == 0


def test_a_crowd_that_can_only_be_run_learns_too():
    world = Walkers(2, 2, 1)
    trained = train(world, QLearningAgent(), 300, steps=5).agent
    assert sum(simulate(world, trained, 5, seed).score for seed in range(20)) > sum(
        simulate(world, RandomAgent(), 5, seed).score for seed in range(20)
    )


def test_somebody_must_learn():
    with pytest.raises(AgentError, match="learn"):
        train(KuhnPoker(), RandomAgent())
