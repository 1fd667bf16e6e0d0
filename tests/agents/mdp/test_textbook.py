import random

import pytest

from peaslab.agents.mdp import RewardLoopError, solve
from peaslab.agents.mdp.textbook import MDP, policy_evaluation, policy_iteration, value_iteration
from peaslab.common import BudgetError, InputError
from peaslab.environments import CliffWalking, Environment, GridWorld, ParkingLot, uniform, weighted

METHODS = [value_iteration, policy_iteration]


class Made(Environment):
    """Five states and an end, with moves and rewards made up from a seed."""

    actions = ("a", "b")

    def __init__(self, seed, rewards, discount):
        rng, self.discount = random.Random(seed), discount
        pairs = [(state, action) for state in range(5) for action in self.actions]
        odds = [[1.0], [0.5, 0.5], [0.25, 0.75]]
        self.ways = {
            pair: dict(zip(rng.sample(range(6), 2), rng.choice(odds), strict=False))
            for pair in pairs
        }
        self.pay = {pair: rng.choice(rewards) for pair in pairs}

    def start(self):
        return uniform(range(5))

    def transition(self, state, action):
        return weighted(self.ways[state, action])

    def reward(self, state, action, next_state):
        return self.pay[state, action]

    def terminal(self, state):
        return state == 5


def agree(method, world, **options):
    mdp = MDP.of(world)
    found, tuned = method(mdp, **options), solve(world)
    assert found.utility == pytest.approx({s: tuned.value(s) for s in mdp.moves}, abs=1e-8)
    assert policy_evaluation(mdp, found.policy) == pytest.approx(found.utility, abs=1e-8)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("world", [GridWorld(), CliffWalking(), ParkingLot()], ids=type)
def test_the_tuned_solver_agrees_on_built_in_worlds(method, world):
    agree(method, world)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("discount", [0, 0.5, 0.9])
def test_the_tuned_solver_agrees_with_a_discount(method, discount):
    for seed in range(10):
        agree(method, Made(seed, (0, 0, -1, -2.7, 1.3), discount))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("rewards", [(0, 0, 0, -1), (0, 0, 0, -1, -2.7, 1.3), (-1, -2, 1)])
def test_with_no_discount_the_answer_is_right_or_refused(method, rewards):
    options, answered = {"max_sweeps": 600} if method is value_iteration else {}, 0
    for seed in range(30):
        try:
            agree(method, Made(seed, rewards, 1), **options)
            answered += 1
        except (InputError, BudgetError) as error:
            assert "solve" in str(error)
        except RewardLoopError as error:
            assert not error.pays
    assert answered >= 5


@pytest.mark.parametrize("method", METHODS)
def test_a_free_loop_does_not_trap_the_policy(method):
    moves = {"here": {"wait": [(1, "here", 0)], "go": [(1, "end", 1)]}, "end": {}}
    assert method(MDP(moves)).policy == {"here": "go"}
    moves["here"]["go"] = [(1, "end", -1)]
    with pytest.raises(InputError, match="for ever from 'here'"):
        method(MDP(moves))


def test_each_sweep_is_the_best_score_in_that_many_steps():
    trace = value_iteration(MDP.of(GridWorld()), trace=True).trace
    for steps, (_, utility) in enumerate(trace[:6], 1):
        tuned = solve(GridWorld(), steps)
        assert utility == pytest.approx({state: tuned.value(state) for state in utility})


def test_policy_iteration_starts_where_it_is_told():
    moves = {"in": {"quit": [(1, "out", 10)], "stay": [(0.75, "in", 4), (0.25, "out", 4)]}}
    found = policy_iteration(MDP(moves | {"out": {}}), {"in": "quit"}, trace=True)
    assert [row["in"] for _, row in found.trace] == ["quit", 10, "stay", 16]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: MDP({0: {"a": [(0.9, 0, 1)]}}), "sum to 0.9"),
        (lambda: MDP({0: {"a": [(1, 1, 1)]}}), "leads to 1"),
        (lambda: MDP({0: {"a": (1, 0, 1)}}), "must list"),
        (lambda: MDP({0: {}}, 2), "discount"),
        (lambda: MDP(GridWorld()), "MDP.of"),
        (lambda: value_iteration(GridWorld()), "MDP.of"),
        (lambda: policy_iteration(MDP.of(GridWorld()), {}), "does not fit"),
    ],
)
def test_mistakes_are_named(call, words):
    with pytest.raises(InputError, match=words):
        call()
