"""A wrapper that forwards begin, act and learn behaves as the agent inside it does."""

import random

import numpy as np
import pytest

from peaslab import agents
from peaslab.agents import Agent, GoalBasedAgent, Learner, QLearningAgent, RandomAgent
from peaslab.environments import (
    CliffWalking,
    GridWorld,
    RouteWorld,
    TicTacToe,
    Timed,
    VacuumWorld,
    WumpusWorld,
)
from peaslab.experiments import compare, simulate, train
from peaslab.experiments.grading import Assignment, always, grade


class Plain:
    def __init__(self, inner):
        self.inner = inner

    def begin(self, world, steps, rng):
        self.inner.begin(world, steps, rng)

    def act(self, percept):
        return self.inner.act(percept)

    def learn(self, *step):
        self.inner.learn(*step)


class Subclassed(Plain, Agent):
    pass


class Late(Subclassed):
    """Makes its agent only when the episode begins."""

    def __init__(self, inner):
        self.make = lambda: inner

    def begin(self, world, steps, rng):
        self.inner = self.make()
        super().begin(world, steps, rng)


def nested(agent):
    return Subclassed(Plain(agent))


def story(episode):
    return episode.score, [(step.action, str(step.reason)) for step in episode.steps]


CASES = [
    (RouteWorld(), RandomAgent()),
    (RouteWorld(), agents.SarsaAgent()),
    (RouteWorld(), agents.MonteCarloAgent()),
    (GridWorld(), GoalBasedAgent()),
    (GridWorld(), agents.UtilityBasedAgent()),
    (GridWorld(), agents.OptimisingAgent(evaluations=20)),
    (VacuumWorld(), agents.logic_vacuum(VacuumWorld())),
    (VacuumWorld(), agents.model_based_vacuum(VacuumWorld())),
    (WumpusWorld(), agents.WumpusAgent()),
    (TicTacToe(), agents.AlphaBetaAgent(depth=2)),
    (TicTacToe(), agents.MCTSAgent(20)),
    (TicTacToe(), QLearningAgent()),
    (Timed(RouteWorld(), per_node=1, until=7), GoalBasedAgent()),
]


@pytest.mark.parametrize("wrap", [Plain, Subclassed, Late, nested])
@pytest.mark.parametrize(("world", "agent"), CASES)
def test_a_wrapped_agent_acts_and_explains_as_it_does_alone(world, agent, wrap):
    assert story(simulate(world, wrap(agent), 15, 3)) == story(simulate(world, agent, 15, 3))


def test_a_comparison_cannot_tell_them_apart():
    team = {"alone": QLearningAgent(), "wrapped": Plain(QLearningAgent())}
    table = compare(RouteWorld(), team, episodes=5, steps=20).frame
    alone, wrapped = (list(table[table.agent == name].score) for name in team)
    assert alone == wrapped


@pytest.mark.parametrize("wrap", [Plain, Subclassed, nested])
@pytest.mark.parametrize(
    "learner",
    [QLearningAgent(), agents.DeepQAgent(hidden=4), agents.ImitationAgent(rounds=2)],
)
def test_a_wrapped_learner_trains_as_it_does_alone(learner, wrap):
    world = GridWorld()
    alone, wrapped = (train(world, agent, 20, 20) for agent in (learner, wrap(learner)))
    assert np.array_equal(alone.curve, wrapped.curve)
    assert story(simulate(world, wrapped.agent, 20)) == story(simulate(world, alone.agent, 20))


def test_a_wrapper_is_neither_explained_nor_charged_by_a_part_that_it_did_not_follow():
    class Once(Subclassed):
        asked = 0

        def act(self, percept):
            self.asked += 1
            return super().act(percept) if self.asked == 1 else "east"

    world = Timed(CliffWalking(), per_node=1)
    first, second, third = simulate(world, Once(GoalBasedAgent()), 3).steps
    assert "new plan" in str(first.reason)
    assert second.reason == "Once.act(percept) returned it"
    assert third.next_state.time - second.next_state.time == 1 < first.next_state.time
    assert second.next_state.time - first.next_state.time == 1


def test_a_users_own_agent_knows_the_legal_actions_inside_a_wrapper():
    class Restless(Agent):
        def begin(self, world, steps, rng):
            self.rng = rng

        def act(self, percept):
            return self.rng.choice(self.legal_actions())

    class OwnLuck(Subclassed):
        def begin(self, world, steps, rng):
            self.inner.begin(world, steps, random.Random(0))

    assert simulate(RouteWorld(), OwnLuck(Restless()), 2).length == 2


@pytest.mark.parametrize("base", [object, Agent, Learner])
def test_training_hooks_are_found_whatever_the_base_class(base):
    class Counting(base):
        default_episodes, heard, planned = 3, 0, 0

        def act(self, percept):
            return "north"

        def learn(self, *step):
            self.heard += 1

        def prepare(self, episodes):
            self.planned = episodes

    class Fitting(base):
        def act(self, percept):
            return "north"

        def fit(self, world, *, episodes, steps, seed, play):
            return RandomAgent(), [play(self, number).score for number in range(episodes)]

    class Freezing(Counting):
        def frozen(self):
            return self.planned, self.heard

    world = CliffWalking()
    assert train(world, Freezing(), steps=2).agent == (3, 6)
    deaf = train(world, Counting(), steps=2).agent
    deaf.learn(None, None, 0, None, False)
    assert deaf.heard == 6
    assert list(train(world, Fitting(), 2, 4).curve) == [-4, -4]


SUBMISSION = """
from peaslab.agents import GoalBasedAgent

class agent:
    def __init__(self):
        self.inner = GoalBasedAgent()
    def begin(self, world, steps, rng):
        self.inner.begin(world, steps, rng)
    def act(self, percept):
        return self.inner.act(percept)
    def learn(self, *step):
        self.inner.learn(*step)
"""


def test_the_grader_runs_a_wrapper_as_the_agent_inside_it(tmp_path):
    (tmp_path / "ann.py").write_text(SUBMISSION)
    alone = story(simulate(RouteWorld(), GoalBasedAgent()))
    same = always("acts as it does alone", lambda episode: story(episode) == alone, points=1)
    assignment = Assignment("Drive", RouteWorld(), [same], seeds=1, rules=True)
    assert grade(assignment, tmp_path)["ann"].score == 1
