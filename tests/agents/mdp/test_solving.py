import itertools
import random
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from peaslab.agents.mdp import RewardLoopError, policy_iteration, solve, value_iteration
from peaslab.agents.mdp.tuned import horizon
from peaslab.common import BudgetError, InputError
from peaslab.common.compiling import Kernel
from peaslab.environments import Environment, tabulate, weighted

METHODS = [solve, value_iteration, policy_iteration]


class Listed(Environment):
    """rules[state][action] = (reward, {next state: probability}). Other states are terminal."""

    def __init__(self, rules, discount=1.0):
        self.rules, self.discount = rules, discount
        self.actions = tuple(dict.fromkeys(action for row in rules.values() for action in row))

    def start(self):
        return next(iter(self.rules))

    def legal(self, state):
        return tuple(self.rules[state])

    def transition(self, state, action):
        return weighted(self.rules[state][action][1])

    def reward(self, state, action, next_state):
        return self.rules[state][action][0]

    def terminal(self, state):
        return state not in self.rules


def random_world(seed, rewards, discount=1.0, size=4):
    rng = random.Random(seed)

    def choice():
        odds = rng.choice([[1.0], [1.0], [0.5, 0.5], [0.25, 0.75]])
        return rng.choice(rewards), dict(zip(rng.sample(range(size + 1), 2), odds, strict=False))

    return Listed({s: {a: choice() for a in "ab"} for s in range(size)}, discount)


def long_run(world, policy):
    """The score of a policy after 2**20 steps, by squaring its matrix."""
    size = len(world.rules) + 1
    moves, total = np.zeros((size, size)), np.zeros(size)
    for state, action in enumerate(policy):
        total[state], afters = world.rules[state][action]
        moves[state, list(afters)] = [world.discount * p for p in afters.values()]
    for _ in range(20):
        total, moves = total + moves @ total, moves @ moves
    return total


def own_policy(world, solution):
    return [solution.action(s) if s in solution else "a" for s in world.rules]


@pytest.fixture(autouse=True)
def _plain_python(monkeypatch):
    monkeypatch.setattr(Kernel, "start_up", lambda _: 1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("discount", [0, 0.9, 1])
@pytest.mark.parametrize("rewards", [(0, 0, 0, -1), (0, 0, 0, 0, -1, -2.7, 1.3), (-1, -2, 1)])
def test_values_and_actions_match_the_best_of_all_policies(method, discount, rewards):
    for seed in range(40 if discount == 1 else 5):
        world = random_world(seed, rewards, discount)
        best = np.max([long_run(world, p) for p in itertools.product("ab", repeat=4)], axis=0)
        try:
            solution = method(world)
        except RewardLoopError as error:
            assert (best[0] > 1000) == error.pays
            continue
        attained = long_run(world, own_policy(world, solution))
        for state in solution.tables.states:
            if best[state] < -1000:
                assert solution.value(state) == -np.inf
            else:
                assert solution.value(state) == pytest.approx(best[state], abs=1e-8), seed
                assert attained[state] == pytest.approx(best[state], abs=1e-8), seed


@pytest.mark.parametrize("discount", [0.5, 0.99, 1])
@pytest.mark.parametrize("room", [horizon.ROOM, 2000])
def test_a_step_limit_matches_plain_induction(discount, room, monkeypatch):
    monkeypatch.setattr(horizon, "ROOM", room)
    for seed in range(12):
        world = random_world(seed, (0, 0, 1, -1, 0.3), discount)
        solution, rows = solve(world, 70), [[0] * 5]

        def worth(state, action, row, world=world):
            reward, afters = world.rules[state][action]
            return reward + discount * sum(p * row[after] for after, p in afters.items())

        for _ in range(70):
            rows.append([max(worth(s, a, rows[-1]) for a in "ab") for s in range(4)] + [0])
        for left, state in itertools.product(range(70, 0, -1), world.rules):
            if state in solution:
                expected = {a: worth(state, a, rows[left - 1]) for a in "ab"}
                assert solution.value(state, left) == pytest.approx(rows[left][state], abs=1e-9)
                assert solution.q_values(state, left) == pytest.approx(expected, abs=1e-9)
                assert expected[solution.action(state, left)] >= rows[left][state] - 1e-9


def test_a_steady_trend_carries_a_billion_steps():
    world = Listed({0: {"take": (40, {1: 1}), "work": (1, {0: 1})}})
    solution = solve(world, 10**9)
    assert solution.score == 10**9 + 39
    assert (solution.action(0, 1), solution.action(0, 2), solution.settled) == ("take", "work", 2)


def test_a_late_change_of_policy_is_not_mistaken_for_a_trend():
    world = Listed({0: {"take": (500, {2: 1}), "job": (0, {1: 1})}, 1: {"work": (1, {1: 1})}})
    assert solve(world, 1000).score == 999


@pytest.mark.parametrize("steps", [None, 50])
@pytest.mark.parametrize("discount", [1, 0.5])
def test_of_equal_actions_the_one_that_ends_soonest_is_taken(steps, discount):
    row = {"wait": (0, {0: 1}), "dawdle": (0, {0: 0.9, 1: 0.1}), "go": (0, {1: 1})}
    assert solve(Listed({0: row}, discount), steps).action(0) == "go"


@pytest.mark.parametrize("odds", [1e-6, 1e-12, 1e-18, 1e-200])
def test_a_rare_prize_is_worth_waiting_for(odds):
    wait = (0, {1: 1 - odds, "won": odds})
    rules = {0: {"quit": (1, {"end": 1}), "wait": wait}, 1: {"wait": (0, {0: 1})}}
    solution = solve(Listed(rules | {"won": {"quit": (2, {"end": 1})}}))
    assert (solution.score, solution.action(0)) == (pytest.approx(2, abs=1e-9), "wait")


def test_a_hundred_heads_in_a_row_come_in_the_end():
    rules = {s: {"quit": (1, {"end": 1}), "toss": (0, {s + 1: 0.5, 0: 0.5})} for s in range(100)}
    assert solve(Listed(rules | {100: {"quit": (2, {"end": 1})}})).score == pytest.approx(2)
    tosses = {s: {"toss": (-1, {s + 1: 0.5, 0: 0.5})} for s in range(100)}
    assert solve(Listed(tosses)).score == pytest.approx(2 - 2**101, rel=1e-12)


@pytest.mark.parametrize("discount", [0.999, 1 - 1e-7, 1 - 1e-13])
def test_a_discount_near_one(discount):
    world = Listed({0: {"a": (1, {1: 1}), "b": (0.49, {0: 1})}, 1: {"a": (0, {0: 1})}}, discount)
    exact = 1 / (1 - Fraction(discount) ** 2)
    assert solve(world).score == pytest.approx(float(exact), rel=1e-13)


def test_value_iteration_does_not_stop_because_sweeps_differ_little():
    slow = Listed({0: {"a": (1e-13, {1: 1 - 1e-13, 2: 1e-13})}, 1: {"a": (0, {0: 1})}})
    with pytest.raises(BudgetError, match="max_sweeps"):
        value_iteration(slow, max_sweeps=500)
    assert solve(slow).score == pytest.approx(1, abs=1e-9)


def test_a_reward_loop_shows_its_cycle():
    rules = {0: {"on": (3, {1: 1}), "out": (9, {2: 1})}, 1: {"back": (-2, {0: 1})}}
    with pytest.raises(RewardLoopError, match="'on' in 0, 'back' in 1") as caught:
        solve(Listed(rules))
    assert caught.value.cycle == [(0, "on"), (1, "back")]


def test_rewards_that_cancel_round_a_loop_are_not_a_reward_loop():
    rules = {0: {"on": (0.1, {1: 1})}, 1: {"on": (0.2, {2: 1})}}
    rules[2] = {"on": (-0.3, {0: 1}), "out": (1, {3: 1})}
    solution = solve(Listed(rules))
    assert (solution.score, solution.action(2)) == (pytest.approx(1.3), "out")
    del rules[2]["out"]
    with pytest.raises(RewardLoopError, match="swings"):
        solve(Listed(rules))


@pytest.mark.parametrize("discount", [0.999, 1])
def test_compiled_loops_and_sparse_solvers_agree_with_a_closed_form(discount, monkeypatch):
    monkeypatch.setattr(Kernel, "start_up", lambda _: 0)
    size = 1500
    rules = {s: {"walk": (1, {s - 1: 0.5, s + 1: 0.5})} for s in range(1, size)}
    tables = tabulate(Listed(rules, discount))
    x = np.array(tables.states)
    if discount == 1:
        expected = x * (size - x)
    else:
        rate = np.arccosh(1 / discount)
        expected = (1 - np.cosh(rate * (x - size / 2)) / np.cosh(rate * size / 2)) / (1 - discount)
    assert solve(tables).values == pytest.approx(expected, rel=1e-11, abs=1e-9)


def test_bad_arguments_are_named():
    world = Listed({0: {"a": (1, {1: 1})}})
    for call, word in [
        (lambda: solve(world, -1), "steps"),
        (lambda: solve(world, discount=1.5), "discount"),
        (lambda: solve(world).value(7), "not among the states"),
        (lambda: solve(world, 3).action(0, 4), "steps_left"),
    ]:
        with pytest.raises(InputError, match=word):
            call()


def test_a_small_job_imports_neither_numba_nor_scipy():
    program = (
        "import sys; from peaslab.agents.mdp import solve;"
        "from peaslab.environments import GridWorld;"
        "solve(GridWorld()).policy; solve(GridWorld(), 1000);"
        "print(sorted({'numba', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


@pytest.mark.parametrize("method", METHODS)
def test_the_textbook_grid(method):
    from peaslab.environments import GridWorld

    solution = method(GridWorld())
    values = [solution.value(square) for square in [(1, 1), (3, 3), (4, 1)]]
    assert values == pytest.approx([0.745308, 0.957808, 0.427925], abs=1e-6)
