import itertools
import math
import runpy
from pathlib import Path
from random import Random

import numpy as np
import pytest
from scipy.optimize import linprog, lsq_linear

from peaslab.agents import OptimisingAgent, Problem, Queens, optimise
from peaslab.agents.search.local import METHODS
from peaslab.common import InputError
from peaslab.environments import Pet, QueensWorld
from peaslab.environments.builtin.puzzles.queens import attacks
from peaslab.experiments import evaluate, optimum, simulate


def clashes(rows):
    pairs = itertools.combinations(enumerate(rows), 2)
    return sum(abs(r - s) in (0, d - c) for (c, r), (d, s) in pairs)


class Tour(Problem):
    """Towns on a circle, so the shortest tour goes round it."""

    towns = [complex(math.cos(i), math.sin(i)) for i in np.linspace(0, 2 * math.pi, 9)[:-1]]

    def random(self, rng):
        return rng.sample(range(8), 8)

    def cost(self, order):
        assert sorted(order) == list(range(8))
        return sum(abs(self.towns[order[i]] - self.towns[order[i - 1]]) for i in range(8))

    def neighbours(self, order):
        for i, j in itertools.combinations(range(9), 2):
            yield order[:i] + order[i:j][::-1] + order[j:]


def test_attacks_are_counted_as_by_brute_force():
    for size in range(9):
        for seed in range(20):
            rows = Random(seed).choices(range(8), k=size)
            assert attacks(rows) == clashes(rows)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_solves_queens_and_a_tour(method):
    found = optimise(Queens(8), method, seed=1)
    assert found.solved and clashes(found.best) == 0
    assert found == optimise(Queens(8), method, seed=1) != optimise(Queens(8), method, seed=2)
    tour = optimise(Tour(), method, evaluations=1500)
    assert tour.cost == pytest.approx(16 * math.sin(math.pi / 8))
    assert (tour.evaluations, tour.solved) == (1500, False)


def test_hill_climbing_succeeds_as_often_as_russell_and_norvig_report():
    for sideways, runs, share in ((0, 400, 0.14), (100, 100, 0.94)):
        options = {"restarts": 0, "sideways": sideways}
        solved = [
            optimise(Queens(), "hill-climbing", seed=i, **options).solved for i in range(runs)
        ]
        assert np.mean(solved) == pytest.approx(share, abs=0.05)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("n", "least"), [(1, 0), (3, 1)])
def test_a_board_with_no_solution_is_not_called_solved(method, n, least):
    found = optimise(Queens(n), method, evaluations=500)
    assert (found.cost, found.solved) == (least, least == 0)


@pytest.mark.parametrize("method", METHODS)
def test_as_an_agent_it_is_scored_like_any_other(method):
    world, agent = QueensWorld(5), OptimisingAgent(method, evaluations=1000)
    assert evaluate(world, agent).score == optimum(world).score == 0


def test_a_routine_lives_as_long_as_was_foreseen():
    episode = simulate(Pet(), OptimisingAgent(length=8, evaluations=500))
    assert episode.score > 89 and f"scored {episode.score:.0f}," in episode.steps[0].reason


def test_mistakes_are_named():
    broken = type("Broken", (Queens,), {"cost": lambda self, rows: math.nan})
    with pytest.raises(InputError, match="is nan"):
        optimise(broken())
    with pytest.raises(InputError, match="did you mean 'annealing'"):
        optimise(Queens(), "anealing")
    with pytest.raises(InputError, match="no option 'restarts'"):
        optimise(Queens(), "genetic", restarts=3)


@pytest.mark.parametrize("target", [(175, 359, 101), (20, 10, 100), (0, 0, 0), (8.8, 0, 0)])
def test_the_diet_agrees_with_scipy(target):
    diet = runpy.run_path(str(Path(__file__).parents[3] / "examples" / "diet.py"))
    table, bounds, target = diet["NUTRIENTS"], (diet["LEAST"], diet["MOST"]), np.array(target)
    nearest = lsq_linear(table, target, bounds, method="bvls").x
    assert table @ diet["descend"](table, target, *bounds) == pytest.approx(
        table @ nearest, abs=1e-3
    )
    grams, met = diet["plan"](target)
    limits = np.vstack([table, -table]), np.r_[target + 1, 1 - target]
    assert met == linprog(np.zeros(7), *limits, bounds=np.transpose(bounds)).success
    assert met == (np.abs(table @ grams - target).max() < 1.001) == (target[0] == 175)
    assert grams.min() >= 0 and 35 <= grams[3] <= 155
