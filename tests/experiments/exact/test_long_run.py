"""Average reward and reach-avoid, against every policy of small random worlds."""

from functools import partial
from itertools import product
from math import comb

import numpy as np
import pytest
from pytest import approx

from peaslab.common import InputError
from peaslab.environments import Environment, GridWorld, VacuumWorld, uniform, weighted
from peaslab.experiments import evaluate, optimum, regret, simulate, verify
from peaslab.experiments.exact import verifying
from peaslab.experiments.exact.certainty import sure_agent
from peaslab.experiments.exact.reaching import Fate, quest


class Listed(Environment):
    """`moves[state][action]` is a reward and a dict of next states. Other states are terminal."""

    actions = (0, 1)

    def __init__(self, moves, first=0):
        self.moves, self.first = moves, first

    def start(self):
        return self.first

    def transition(self, state, action):
        return weighted(self.moves[state][action][1])

    def reward(self, state, action, next_state):
        return self.moves[state][action][0]

    def terminal(self, state):
        return state not in self.moves


SIZE = 7  # the last state is terminal


def random_world(seed):
    """Most moves are certain and near, so many of these are periodic or have several classes."""
    rng = np.random.default_rng(seed)

    def move(state):
        nexts = np.clip(
            state + rng.integers(-1, 4, rng.choice([1, 1, 2, 3])), 0, SIZE - seed % 2 - 1
        )
        weights = np.bincount(nexts, rng.integers(1, 4, len(nexts)))
        return int(rng.integers(-3, 4)), {s: w / weights.sum() for s, w in enumerate(weights) if w}

    return Listed({s: [move(s), move(s)] for s in range(SIZE - 1)})


def limit(world, policy, stop=()):
    """The long-run share of time in each state. Waiting half the time removes any period."""
    matrix = np.eye(SIZE)
    for state in set(world.moves) - set(stop):
        after = world.moves[state][policy[state]][1]
        matrix[state] = (matrix[state] + [after.get(s, 0) for s in range(SIZE)]) / 2
    for _ in range(30):
        matrix = matrix @ matrix
        matrix /= matrix.sum(axis=1, keepdims=True)
    return matrix[0]


POLICIES = list(product((0, 1), repeat=SIZE - 1))


@pytest.mark.parametrize("seed", range(30))
def test_the_average_is_the_best_of_every_policy(seed):
    world = random_world(seed)
    gains = [
        limit(world, policy)[:-1] @ [world.moves[s][a][0] for s, a in enumerate(policy)]
        for policy in POLICIES
    ]
    best, policy = optimum(world, average=True), POLICIES[seed % 64]
    assert best.score == approx(max(gains), abs=1e-9)
    assert regret(world, best.agent, average=True) == 0
    found = evaluate(world, lambda state: policy[state], average=True)
    assert found.score == approx(gains[seed % 64], abs=1e-9)


class Queue(Environment):
    """Sutton and Barto's access-control task. A state is the free servers and a priority."""

    actions = ("reject", "accept")

    def start(self):
        return uniform([(10, priority) for priority in (1, 2, 4, 8)])

    def legal(self, state):
        return self.actions if state[0] else ["reject"]

    def transition(self, state, action):
        busy = 10 - state[0] + (action == "accept")
        freed = {k: comb(busy, k) * 0.06**k * 0.94 ** (busy - k) for k in range(busy + 1)}
        return weighted({(10 - busy + k, p): freed[k] / 4 for k in freed for p in (1, 2, 4, 8)})

    def reward(self, state, action, next_state):
        return state[1] * (action == "accept")


def test_the_access_control_queue():
    best = optimum(Queue(), average=True)
    assert str(best) == "The best possible score per step in the long run is 2.74764."
    assert best.score == approx(optimum(Queue(), 2001).score - optimum(Queue(), 2000).score)
    step = simulate(Queue(), best.agent, steps=1).steps[0]
    assert step.reason.values[step.action] == approx(best.score)


def test_a_long_period_and_a_rare_switch_keep_their_digits():
    ring = Listed({s: [(s == 0, {(s + 1) % 3000: 1})] * 2 for s in range(3000)})
    assert optimum(ring, average=True).score == approx(1 / 3000, rel=1e-9)
    rare = Listed({0: [(0, {0: 1 - 1e-12, 1: 1e-12})] * 2, 1: [(1, {1: 1 - 3e-12, 0: 3e-12})] * 2})
    assert optimum(rare, average=True).score == approx(0.25, rel=1e-9)


def test_the_average_where_state_is_hidden():
    world = VacuumWorld(move_cost=1)
    assert optimum(world, average=True).score == approx(2)
    assert regret(world, lambda percept: "Suck", average=True) == approx(0.5)


def test_an_average_takes_no_step_limit():
    for ask in (
        lambda: optimum(Queue(), 5, average=True),
        lambda: regret(Queue(), min, 5, average=True),
    ):
        with pytest.raises(InputError, match="no step limit"):
            ask()


@pytest.mark.parametrize("seed", range(30))
def test_reaching_and_avoiding_is_the_best_of_every_policy(seed):
    world, policy = random_world(seed), POLICIES[seed % 64]
    bad, goal = 1 + seed % 3, 4 + seed % 2
    never, eventually = {"never": lambda s: s == bad}, {"eventually": lambda s: s == goal}
    for question, stop, pick in [
        (never | eventually, [goal, bad], max),
        (eventually, [goal], max),
        (never, [bad], min),
    ]:
        chances = [limit(world, each, stop)[stop[0]] for each in POLICIES]
        for agent, right in [(None, pick(chances)), (lambda s: policy[s], chances[seed % 64])]:
            verdict = verify(world, agent, **question)
            assert verdict.probability == approx(right, abs=1e-9)
            assert verdict.holds == (right == approx(pick(0, 1), abs=1e-9))


@pytest.mark.parametrize("seed", range(20))
def test_reaching_within_some_steps_agrees_with_looking_at_every_future(seed):
    world, steps = random_world(seed), seed % 6

    def chance(state, left):
        if state in (2, 4) or not left or world.terminal(state):
            return float(state == 4)
        moves = world.moves[state]
        return max(sum(p * chance(s, left - 1) for s, p in after.items()) for _, after in moves)

    verdict = verify(world, never=lambda s: s == 2, eventually=lambda s: s == 4, steps=steps)
    assert verdict.probability == approx(chance(0, steps))


@pytest.mark.parametrize("steps", [None, 5])
def test_a_tiny_risk_is_not_taken_when_there_is_a_sure_way(steps):
    risky, fatal = (0, {"home": 1.0, "pit": 1e-30}), (0, {"pit": 0.5, "home": 0.5})
    world = Listed({0: [risky, (0, {1: 1})], 1: [fatal, (0, {"home": 1})]})
    world.first = uniform([0, "home"])
    pit, home = (lambda s: s == "pit"), (lambda s: s == "home")
    assert verify(world, never=pit, steps=steps)
    assert verify(world, never=pit, eventually=home, steps=steps)
    assert not verify(world, never=pit, eventually=home, steps=1)


def test_the_best_agent_cannot_use_what_it_does_not_see():
    class Glimpsed(Listed):
        def percept(self, state):
            return weighted({state: 0.8, 1 - state: 0.2}) if state in self.moves else state

    win, lose = (0, {"prize": 1}), (0, {"tiger": 1})
    world = Glimpsed({0: [win, lose], 1: [lose, win]}, uniform([0, 1]))
    assert verify(world, eventually=lambda s: s == "prize").probability == approx(0.8)
    assert verify(world, never=lambda s: s == "tiger").probability == approx(0.2)
    assert verify(world, eventually=lambda s: s == "prize", start=1)


class Doors(Listed):
    """Listening is a little informative, so the beliefs are without number."""

    actions = (0, 1, 2)

    def percept(self, state):
        return weighted(HINTS[state]) if state in HINTS else state


HINTS = {0: {"a": 0.5, "b": 0.3, "c": 0.2}, 1: {"a": 0.31, "b": 0.42, "c": 0.27}}


def test_being_sure_is_decided_even_where_the_beliefs_are_too_many():
    win, miss, listen = (0, {"prize": 1}), (0, {0: 0.3, 1: 0.7}), (0, {0: 0.9, 1: 0.1})
    moves = {0: [win, miss, listen], 1: [miss, (0, {"prize": 0.1, "tiger": 0.9}), listen]}
    world = Doors(moves, uniform([0, 1]))
    verdict = verify(world, never=lambda s: s == "tiger", eventually=lambda s: s == "prize")
    assert verdict.holds
    for seed in range(10):
        assert simulate(world, verdict.agent, 500, seed=seed).steps[-1].next_state == "prize"


@pytest.mark.parametrize("seed", range(40))
def test_being_sure_without_percepts_agrees_with_trying_every_sequence(seed):
    class Blind(Listed):
        def percept(self, state):
            return "dark"

    world, steps = Blind(random_world(seed).moves, uniform([0, 1])), 1 + seed % 4

    def possible(actions, stop):
        states = {0, 1}
        for a in actions:
            live = (states & world.moves.keys()) - {stop}
            states = states - live | {after for s in live for after in world.moves[s][a][1]}
        return states

    for fate, to_reach, wanted in [(5, True, {5}.__eq__), (3, False, {3}.isdisjoint)]:
        right = any(wanted(possible(each, fate)) for each in product((0, 1), repeat=steps))
        bad, goal = (lambda s: False, fate.__eq__) if to_reach else (fate.__eq__, None)
        end = Fate.WON if to_reach else Fate.LOST
        agent = sure_agent(quest(world, bad, goal, None), end, to_reach, steps)
        assert (agent is not None) == right
        assert verify(world, never=bad, eventually=goal, steps=steps).holds == right


@pytest.mark.parametrize("question", ["never", "eventually"])
def test_bounds_on_the_best_chance_hold_the_exact_one(question, monkeypatch):
    win, lose = (0, {"prize": 1}), (0, {"tiger": 1})
    listens = [(0, {s: 0.9, 1 - s: 0.09, "tiger": 0.01}) for s in (0, 1)]
    moves = {0: [win, lose, listens[0]], 1: [lose, win, listens[1]]}
    world = Doors(moves, uniform([0, 1, "prize", "tiger"]))
    wanted = "tiger" if question == "never" else "prize"
    asked = {question: lambda state: state == wanted, "steps": 6}
    right = verify(world, **asked).probability
    monkeypatch.setattr(verifying, "optimum", partial(optimum, max_work=1))
    rough = verify(world, **asked)
    low, high = sorted([rough.probability, rough.bound])
    assert not rough and low < high and low - 1e-9 <= right <= high + 1e-9


def test_a_tuple_in_round_brackets_is_not_taken_for_a_state_that_never_comes():
    assert verify(GridWorld(), never="state([4, 2])", eventually="state([4, 3])")
    with pytest.raises(InputError, match="as a list"):
        verify(GridWorld(), never="state((4, 2))")


def test_a_percept_may_depend_on_the_action():
    class Peek(Listed):
        actions = (0, 1, 2)

        def percept(self, state, action=None):
            return state if action == 2 else "dark"

    win, lose = (0, {"prize": 1}), (0, {"tiger": 1})
    world = Peek({0: [win, lose, (0, {0: 1})], 1: [lose, win, (0, {1: 1})]}, uniform([0, 1]))
    prize = {"eventually": lambda s: s == "prize"}
    assert verify(world, **prize, steps=1).probability == approx(0.5)
    assert verify(world, **prize, steps=2)
    assert verify(world, lambda seen: 2 if seen == "dark" else seen, **prize)
    wrong = verify(world, lambda seen: 2 if seen == "dark" else 1 - seen, **prize)
    assert [step.percept for step in wrong.counterexample.steps] == ["dark", 0]


def test_the_counterexample_meets_what_is_to_be_avoided():
    pit, home = (lambda s: s == (4, 2)), (lambda s: s == (4, 3))
    verdict = verify(GridWorld(), optimum(GridWorld()).agent, never=pit, eventually=home)
    assert verdict.probability == approx(1 - 0.013699, abs=1e-6)
    assert verdict.counterexample.steps[-1].next_state == (4, 2)
    assert verify(GridWorld(), never=pit, eventually=home)
    assert not verify(GridWorld(), never=home, eventually=home)


def test_the_best_agent_can_be_run_on_after_it_has_arrived():
    verdict = verify(VacuumWorld(), eventually=lambda state: not state.dirt)
    assert str(verdict) == "The best agent always gets there."
    for seed in range(8):
        assert not simulate(VacuumWorld(), verdict.agent, 20, seed=seed).steps[-1].state.dirt
