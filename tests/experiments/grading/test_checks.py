"""Each ready check passes a right answer, and shows a small input for a typical wrong one."""

from functools import partial
from itertools import pairwise, product
from math import prod

import pytest

from peaslab.agents.search import algorithms
from peaslab.environments import GridWorld, RouteWorld, SlidingPuzzle
from peaslab.experiments import grading
from peaslab.probability import BayesNet


def actions_of(method):
    def find(problem):
        node, path = method(problem), []
        while node and node[3]:
            path, node = [node[2], *path], node[3]
        return node and path

    return find


@pytest.mark.parametrize(
    ("ours", "method"),
    [
        (algorithms.astar, "astar"),
        (algorithms.uniform_cost, "uniform-cost"),
        (algorithms.breadth_first, "breadth-first"),
        (algorithms.depth_first, "any"),
    ],
)
def test_a_right_search_passes(ours, method):
    grading.check_search(actions_of(ours), RouteWorld(), method=method, expansions=True)


def circling(problem):
    while True:
        problem.successors(problem.initial)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (actions_of(algorithms.greedy), r"but the best plan costs \d+.\nThe input was:"),
        (actions_of(algorithms.uniform_cost), r"expansions, but this search needs at most"),
        (lambda problem: None, "returned None, but there is a plan"),
        (lambda problem: [], "which is not a goal"),
        (circling, "over 1,000 times"),
    ],
)
def test_a_wrong_search_fails_on_a_small_graph(function, message):
    with pytest.raises(AssertionError, match=message) as caught:
        grading.check_search(function, expansions=True)
    assert "'D'" not in str(caught.value)


def test_a_heuristic_is_checked_in_every_state():
    world = RouteWorld()
    grading.check_heuristic(world.heuristic, world, expansions=5)
    for change, options, message in [
        ({"Craiova": 240}, {}, "not admissible. It gives 240 for 'Craiova'.* costs 239"),
        ({"Sibiu": 0}, {}, "not consistent.* to 0 in 'Sibiu'"),
        ({"Timisoara": 0}, {"consistent": False, "expansions": 5}, "expands 6 states"),
    ]:
        with pytest.raises(AssertionError, match=message):
            guesses = {city: world.heuristic(city) for city in world.actions} | change
            grading.check_heuristic(guesses.get, world, **options)
    with pytest.raises(AssertionError, match=r"gives 1 for \(1, 2, 3, 0\).* costs 0"):
        grading.check_heuristic(lambda tiles: 1, SlidingPuzzle("1203"))


def negamax(game, state, alpha=-99, beta=99, prunes=True, sign=-1):
    if game.terminal(state):
        return game.utility(state, game.to_move(state)), None
    best = -99, None
    for move in game.moves(state):
        value = sign * negamax(game, game.result(state, move), -beta, -alpha, prunes, sign)[0]
        best, alpha = max(best, (value, move), key=lambda pair: pair[0]), max(alpha, value)
        if prunes and alpha >= beta:
            break
    return best


def test_minimax_is_checked_for_values_and_for_pruning():
    grading.check_minimax(negamax, prunes=True)
    grading.check_minimax(partial(negamax, prunes=False))
    with pytest.raises(AssertionError, match="which alpha-beta prunes"):
        grading.check_minimax(partial(negamax, prunes=False), prunes=True)
    with pytest.raises(AssertionError, match=r"GameTree\(\[-?\d\]\)"):
        grading.check_minimax(partial(negamax, sign=1))


def q_values(moves, discount, sweeps=200):
    q = {state: {} for state in moves}
    for _ in range(sweeps):
        v = {state: max(row.values(), default=0) for state, row in q.items()}
        q = {
            state: {a: sum(p * (r + discount * v[s]) for p, s, r in row[a]) for a in row}
            for state, row in moves.items()
        }
    return q


def test_values_and_policies_are_checked_against_the_solved_mdp():
    def values(*mdp, sweeps=200):
        return {s: max(row.values(), default=0) for s, row in q_values(*mdp, sweeps).items()}

    def policy(*mdp, sweeps=200):
        return {s: max(row, key=row.get) for s, row in q_values(*mdp, sweeps).items() if row}

    grading.check_values(values, GridWorld())
    grading.check_policy(policy, GridWorld())
    with pytest.raises(AssertionError, match="for 'A', but the answer is"):
        grading.check_values(partial(values, sweeps=10))
    with pytest.raises(AssertionError, match="which is worth"):
        grading.check_policy(partial(policy, sweeps=1))


def from_the_joint(net, variable, evidence):
    found = {}
    for states in product(*(next(iter(table.values())) for _, table in net.values())):
        world = dict(zip(net, states, strict=True))
        if evidence.items() <= world.items():
            p = prod(t[tuple(map(world.get, ps))][world[name]] for name, (ps, t) in net.items())
            found[world[variable]] = found.get(world[variable], 0) + p
    return {state: p / sum(found.values()) for state, p in found.items()}


def test_posteriors_are_checked_against_exact_ones():
    flu = BayesNet({"Flu": 0.1, "Fever": (["Flu"], {True: 1.0, False: 0.0})})
    grading.check_posterior(from_the_joint, flu)
    with pytest.raises(AssertionError, match=r"evidence = {'[AB]'") as caught:
        grading.check_posterior(lambda net, variable, _: from_the_joint(net, variable, {}))
    assert "'C'" not in str(caught.value)


def test_a_filter_is_checked_against_the_sum_over_paths():
    def paths(start, moves, sensor, percepts):
        ends = dict.fromkeys(start, 0)
        for path in product(start, repeat=len(percepts)):
            steps = prod(moves[a][b] for a, b in pairwise(path))
            fits = prod(sensor[s][e] for s, e in zip(path, percepts, strict=True))
            ends[path[-1]] += start[path[0]] * steps * fits
        return {state: p / sum(ends.values()) for state, p in ends.items()}

    grading.check_filter(paths)
    with pytest.raises(AssertionError, match=r"percepts = \['.', '.'\]"):
        grading.check_filter(lambda *model: paths(*model[:3], model[3][-1:]))


def test_formulas_are_compared_by_meaning():
    grading.check_formula(["~Q => ~P", "R"], "(~P | Q) & R")
    for formula, message in [
        ("P & Q", "false, but should be true, when P is false and Q is false"),
        ("p => Q", r"unknown symbol p \(did you mean 'P'"),
        ("P =>", "cannot be read"),
    ]:
        with pytest.raises(AssertionError, match=message):
            grading.check_formula(formula, "P => Q")


def test_a_prolog_failure_keeps_only_the_facts_that_it_needs():
    facts = ["parent(ann, bob)", "parent(ann, cy)", "parent(bob, di)", "parent(cy, ed)"]
    rule = "sibling(X, Y) :- parent(P, X), parent(P, Y)"
    check = partial(grading.check_prolog, facts=facts)
    right = rule + r", X \= Y."
    check(rule + ", dif(Y, X)", right, "sibling(X, Y)")
    with pytest.raises(AssertionError) as caught:
        check(rule + ".", right, "sibling(X, Y)")
    assert str(caught.value) == (
        "The query sibling(X, Y) wrongly gives X = ed, Y = ed.\nThe input was:\n    parent(cy, ed)."
    )
    with pytest.raises(AssertionError, match="cannot be loaded: line 1"):
        check(rule + " (", right, "sibling(X, Y)")
    with pytest.raises(AssertionError, match="does not end"):
        check("sibling(X, Y) :- sibling(s(X), Y).", right, "sibling(X, Y)")


def test_an_error_in_a_function_shows_the_input_as_it_was_before_the_call():
    with pytest.raises(IndexError) as caught:
        grading.check_function(lambda xs: (xs.pop(), xs.pop()), list, [[1, 2, 3], [7]])
    assert caught.value.__notes__ == ["The input was:\n    xs = [7]"]
