"""Each kind of large process takes its own route through the solver. NumPy checks them all."""

import itertools
import random

import numpy as np
import pytest
from scipy.sparse import csr_array

from peaslab.agents import RandomAgent
from peaslab.agents.mdp import solve
from peaslab.agents.mdp.tuned import bellman, factorising, linear
from peaslab.agents.mdp.tuned.elimination import eliminate
from peaslab.agents.mdp.tuned.graphs import can_end
from peaslab.agents.mdp.tuned.horizon import Horizon
from peaslab.agents.mdp.tuned.krylov import bicgstab
from peaslab.agents.mdp.tuned.process import Process
from peaslab.environments import GridWorld, tabulate
from peaslab.experiments.exact.certainty import sure_policy
from peaslab.experiments.exact.chains import closed_loop
from tests.agents.mdp.test_solving import Listed, random_world


def tangle(size, discount, exits, outcomes=3):
    """Each action leads to a few random states. With `exits`, one state in fifty is terminal."""
    rng = random.Random(size)

    def choice():
        return -rng.random(), dict.fromkeys(rng.sample(range(size), outcomes), 1 / outcomes)

    rules = {s: {a: choice() for a in "ab"} for s in range(size) if s % 50 != 49 or not exits}
    return Listed(rules, discount)


def lattice(side, dimensions):
    """A random walk from one corner to the other."""
    rules = {}
    for place in itertools.product(range(side), repeat=dimensions):
        near = [
            (*place[:axis], place[axis] + step, *place[axis + 1 :])
            for axis in range(dimensions)
            for step in (-1, 1)
            if 0 <= place[axis] + step < side
        ]
        rules[place] = {"walk": (-1, dict.fromkeys(near, 1 / len(near)))}
    del rules[place]
    return Listed(rules)


def require_best(world):
    """The policy's own values, by a dense solve, are the solution's, and no action beats them."""
    solution = solve(world)
    index, size = solution.tables.index, len(solution.tables.states)
    matrix, rewards = np.eye(size), np.zeros(size)
    live = [state for state in index if state in world.rules]
    for state in live:
        rewards[index[state]], afters = world.rules[state][solution.action(state)]
        for after, p in afters.items():
            matrix[index[state], index[after]] -= world.discount * p
    values = np.linalg.solve(matrix, rewards)
    assert solution.values == pytest.approx(values, rel=1e-10, abs=1e-9)
    for state in live:
        for reward, afters in world.rules[state].values():
            later = sum(p * values[index[after]] for after, p in afters.items())
            assert reward + world.discount * later <= values[index[state]] + 1e-8


@pytest.mark.parametrize(("discount", "exits"), [(0.99, False), (0.99, True), (1.0, True)])
def test_a_random_process_needs_no_factorisation(discount, exits, monkeypatch):
    monkeypatch.delattr(linear._Equations, "_factorised")
    require_best(tangle(900, discount, exits))


def test_a_walk_on_a_map():
    require_best(lattice(30, 2))


def test_a_walk_in_many_dimensions_needs_no_factorisation(monkeypatch):
    monkeypatch.delattr(linear._Equations, "_factorised")
    require_best(lattice(5, 5))


@pytest.mark.parametrize("scale", [1e-200, 1.0, 1e200])
def test_bicgstab_solves_equations_of_any_scale(scale):
    rng = np.random.default_rng(0)
    matrix, constant = np.eye(50) - rng.random((50, 50)) / 26, rng.random(50) * scale
    found, done = bicgstab(matrix.dot, constant, 0.0, 100)
    assert done and found == pytest.approx(np.linalg.solve(matrix, constant), rel=1e-9, abs=0)
    assert not bicgstab(matrix.dot, constant, 0.0, 1)[1]


def test_sweeps_find_the_states_that_can_end():
    for seed in range(100):
        world = random_world(seed, [0], size=6)
        tables = tabulate(world)
        ending = {6}
        for _, state in itertools.product(range(6), world.rules):
            if any(ending & set(afters) for _, afters in world.rules[state].values()):
                ending.add(state)
        assert can_end(Process.of(tables)).tolist() == [s in ending for s in tables.states]


def test_a_long_step_limit_stops_at_a_row_that_repeats(monkeypatch):
    monkeypatch.setattr(Horizon, "_trend_holds", lambda *_: False)
    world = random_world(3, [-1, -0.3, -0.7], discount=0.9)
    assert solve(world, 10**9).score == pytest.approx(solve(world).score, abs=1e-9)


def test_merging_outcomes_changes_no_value():
    process = Process.of(tabulate(GridWorld()))
    merged, values = process.merged(), np.random.default_rng(0).random(process.size)
    assert len(merged.next_state) <= len(process.next_state)
    assert merged.q_values(values) == pytest.approx(process.q_values(values))
    chain = closed_loop(GridWorld(), RandomAgent()).process
    assert len(chain.merged().next_state) < len(chain.next_state) / 2
    assert chain.merged().q_values(values) == pytest.approx(chain.q_values(values))


def test_the_states_that_can_avoid_another_for_ever_are_those_that_can_for_long():
    for seed in range(100):
        process = Process.of(tabulate(random_world(seed, [0], size=6)))
        bad = np.arange(process.size) == seed % process.size
        sure, policy = sure_policy(process, bad, False, None)
        assert sure.tolist() == sure_policy(process, bad, False, 10)[0].tolist()
        assert not process.chances_into(~sure)[policy[sure & process.live]].any()


def rows_of(matrix):
    sparse = csr_array(matrix)
    return sparse.indptr.astype(np.uint32), sparse.indices.astype(np.uint32), sparse.data


@pytest.mark.parametrize("seed", range(20))
def test_bypassing_states_changes_no_value(seed, monkeypatch):
    """Steps go one way or both, and some states have none in or none out."""
    monkeypatch.setattr(factorising, "MANY", 2)
    rng = np.random.default_rng(seed)
    moves = rng.random((60, 60)) * (rng.random((60, 60)) < rng.uniform(0.01, 0.1))
    moves += moves.T * (seed % 2)
    np.fill_diagonal(moves, 0)
    moves /= moves.sum(axis=1, keepdims=True) + 1e-3
    constant = rng.normal(size=60)
    found = factorising.factorised(rows_of(moves))(constant)
    assert found == pytest.approx(np.linalg.solve(np.eye(60) - moves, constant), rel=1e-9)


def test_a_long_fair_walk_takes_the_square_of_its_length():
    assert solve(lattice(15_000, 1)).score == pytest.approx(-(14_999**2), rel=1e-13)


@pytest.mark.parametrize(("discount", "exits"), [(0.9999, False), (1.0, True)])
def test_a_random_process_is_solved_by_sweeps_that_correct_their_level(
    discount, exits, monkeypatch
):
    monkeypatch.delattr(linear._Equations, "_krylov")
    require_best(tangle(900, discount, exits, outcomes=6))


@pytest.mark.parametrize("moves", [(-1, 1), (1, -1)])
def test_a_long_walk_whose_choices_tie_in_floats_takes_few_eliminations(moves, monkeypatch):
    """Far from 0 the risk is too small for a float, and turning back there dawdles for ever."""
    top, calls = 3000, []

    def counted(*arguments):
        calls.append(1)
        return eliminate(*arguments)

    def choice(state, move):
        afters = {state + move: 0.9, state - move: 0.1}
        return afters.get(top, 0), afters

    monkeypatch.setattr(bellman, "eliminate", counted)
    solution = solve(Listed({s: {m: choice(s, m) for m in moves} for s in range(top)[::-1][:-1]}))
    assert solution.value(1) == pytest.approx(8 / 9, abs=1e-9)
    assert {solution.action(state) for state in range(1, top)} == {1} and len(calls) <= 2


def test_a_chain_that_only_seems_to_mix_is_solved_in_the_order_that_it_flows(monkeypatch):
    monkeypatch.delattr(linear._Equations, "_factorised")
    order = np.random.default_rng(0).permutation(1000)
    after = np.empty(1000, np.uint32)
    after[order] = np.r_[order[1:], 1000]
    first = np.arange(1002, dtype=np.uint32).clip(max=1000)
    chain = Process(first, first[:-1], after, np.ones(1000), np.ones(1000), 1.0)
    assert linear.chain_values(chain, mixing=True)[order].tolist() == list(range(1000, 0, -1))


def test_one_long_leap_does_not_keep_a_map_from_being_factorised():
    world = lattice(40, 2)
    world.rules[39, 38] = {"walk": (-1, {(0, 0): 0.5, (39, 39): 0.5})}
    linear.chain_values(chain := Process.of(tabulate(world)))
    assert chain.memo[linear._Equations].direct
    require_best(world)
