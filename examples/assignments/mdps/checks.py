from itertools import product

import pytest

from peaslab.agents.mdp.textbook import MDP, policy_evaluation
from peaslab.environments import GridWorld
from peaslab.experiments.grading import check_function, check_policy, check_values

GRID = GridWorld(discount=0.95)
CAR = {
    "cool": {"slow": [(1.0, "cool", 1)], "fast": [(0.5, "cool", 2), (0.5, "warm", 2)]},
    "warm": {"slow": [(0.5, "cool", 1), (0.5, "warm", 1)], "fast": [(1.0, "broken", -10)]},
    "broken": {},
}


@pytest.mark.points(2)
def test_policy_evaluation_gives_a_policys_values(student):
    def exact(moves, discount, policy):
        return policy_evaluation(MDP(moves, discount), policy)

    policies = [{"cool": a, "warm": b} for a, b in product(["slow", "fast"], repeat=2)]
    inputs = product([CAR], [0.5, 0.9], policies)
    check_function(student.policy_evaluation, exact, inputs, tolerance=1e-3)


@pytest.mark.points(4)
def test_value_iteration_gives_the_best_values(student):
    check_values(student.value_iteration, GRID)


@pytest.mark.points(3)
def test_best_policy_takes_a_best_action_everywhere(student):
    check_policy(student.best_policy, GRID, tolerance=2e-3)


@pytest.mark.hidden
def test_other_processes(student, variant):
    check_values(student.value_iteration, MDP(CAR, 0.99), seed=variant)
