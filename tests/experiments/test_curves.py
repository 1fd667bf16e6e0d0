import numpy as np
import pytest

from peaslab.agents import ByVisits, QLearningAgent, RandomAgent, SarsaAgent, TextbookSarsaAgent
from peaslab.common import InputError
from peaslab.environments import Bandit, CliffWalking, GridWorld
from peaslab.experiments import evaluate, optimum, sweep, train

KINDS = [(c, by) for c in ("score", "length", "best", "regret") for by in ("episode", "step")]


@pytest.mark.parametrize(("curve", "by"), KINDS)
def test_every_curve_is_the_same_when_compiled(curve, by):
    fast, plain = (
        train(GridWorld(discount=0.9), SarsaAgent(), 40, 9, curve=curve, by=by, compiled=compiled)
        for compiled in (True, False)
    )
    assert fast.curve.tolist() == plain.curve.tolist()
    assert len(plain.curve) == (plain.steps if by == "step" else 40)
    assert f"{len(plain.curve)} {by}s" in repr(plain)


@pytest.mark.parametrize("steps", [20, None])
def test_in_a_certain_world_regret_is_the_optimum_less_the_score(steps):
    world, learner = CliffWalking(3, 4), TextbookSarsaAgent(0.5)
    scores, regrets = (train(world, learner, 30, steps, curve=c).curve for c in ("score", "regret"))
    assert regrets == pytest.approx(optimum(world, steps).score - scores)


def test_the_mean_regret_of_random_play_is_what_exact_evaluation_gives():
    world = GridWorld(discount=0.9)
    regrets = train(world, SarsaAgent(epsilon=1), 20_000, 30, curve="regret", compiled=True).curve
    exact = optimum(world, 30).score - evaluate(world, RandomAgent(), 30).score
    assert regrets.mean() == pytest.approx(exact, abs=4 * regrets.std() / len(regrets) ** 0.5)


def test_a_pull_of_the_worse_arm_costs_the_difference_in_means():
    learner = QLearningAgent(ByVisits(), 0.5, discount=0)
    best, regret, reward = (
        train(Bandit([0.25, 1]), learner, 1, 200, curve=curve, by="step").curve
        for curve in ("best", "regret", "score")
    )
    assert regret == pytest.approx(0.75 * (1 - best))
    assert reward[best == 1].all()
    assert train(Bandit([0.25, 1]), learner, 1, 200, curve="best").curve == pytest.approx(
        [best.mean()]
    )


def test_a_curve_that_does_not_exist_is_named():
    with pytest.raises(InputError, match="regret"):
        train(Bandit(), SarsaAgent(), 1, curve="regrets")


def test_the_length_of_training_can_be_swept(tmp_path):
    world, options = CliffWalking(3, 4), {"curve": "length", "by": "step", "episodes": 1}
    results = sweep(world, "q-learning", train=[2, 60], seeds=2, file=tmp_path / "r.db", **options)
    assert [row["train"] for row in results.summary] == [2, 60]
    assert results.summary[1]["mean"] == optimum(world).score
    alone = train(world, QLearningAgent(), 60, seed=1, curve="length", by="step")
    assert np.array_equal(results.curves.query("train == 60 and seed == 1").length, alone.curve)
    assert results.plot_curves().axes[0].get_ylabel() == "episode length"
    with pytest.warns(UserWarning, match="other code or settings"):  # another kind of curve
        again = sweep(
            world, "q-learning", {"train": [2, 60]}, seeds=1, episodes=1, file=tmp_path / "r.db"
        )
    assert len(again.curves.score) == 62
