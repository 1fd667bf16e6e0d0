import pytest

from peaslab.agents import GoalBasedAgent, RandomAgent
from peaslab.common import InputError
from peaslab.environments import Bandit, CliffWalking, from_gymnasium, uniform
from peaslab.experiments import evaluate, optimum, simulate


def test_the_cliff_is_the_same_as_gymnasiums():
    ours, theirs = CliffWalking(), from_gymnasium("CliffWalking-v1")
    scores = [evaluate(world, RandomAgent(), 50).score for world in (ours, theirs)]
    assert scores[0] == pytest.approx(scores[1])
    assert simulate(ours, GoalBasedAgent()).score == -13


def test_an_arm_is_a_chance_or_a_distribution():
    world = Bandit([0.25, uniform([0, 4]), 1])
    assert evaluate(world, RandomAgent(), 12).score == pytest.approx(13)
    assert optimum(world, 12).score == pytest.approx(24)
    with pytest.raises(InputError, match="arms"):
        Bandit([0.5, 7])
