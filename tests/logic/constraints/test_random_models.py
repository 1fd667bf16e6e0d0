"""Every route to the solutions of a random model agrees with brute force.

Each random constraint is written once, as a function, and run twice: on unknowns to build the
model, and on plain numbers, with Python's own arithmetic, for the brute force.
"""

import operator
import os
import random
from functools import reduce
from itertools import pairwise, product
from operator import lt, ne

import pytest

from peaslab.logic import constraints as fd, membero, run
from peaslab.logic.constraints import problem, routes
from peaslab.logic.constraints.tuned import network, propagators, search, turns

SEEDS = range(int(os.environ.get("PEASLAB_TEST_MODELS", 120)))
COMPARE = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
DOMAINS = [range(4), range(-2, 3), range(1, 6), (0, 1), (False, True), (7, -3, 2), range(6, 0, -2)]


def symbolic(values):
    return isinstance(values[0], fd.Unknown)


def random_term(rng, size, depth):
    i, k = rng.randrange(size), rng.randint(-3, 3)
    kind = rng.randrange(10) if depth else rng.randrange(2)
    if kind < 2:
        return [lambda v: v[i], lambda v: v[i] + k][kind]
    if kind == 2:
        inner = random_rule(rng, size, depth - 1)
        return lambda v: inner(v) * k
    a, b = random_term(rng, size, depth - 1), random_term(rng, size, depth - 1)
    power, divide = rng.randrange(4), rng.choice([operator.floordiv, operator.mod])
    return [
        lambda v: a(v) + k * b(v),
        lambda v: k - a(v) - b(v),
        lambda v: a(v) * b(v),
        lambda v: divide(a(v), b(v)),
        lambda v: abs(a(v) - b(v)),
        lambda v: a(v) ** power,
        lambda v: (fd.max_of if symbolic(v) else max)(a(v), k, b(v)),
    ][kind - 3]


def random_rule(rng, size, depth):
    kind = rng.randrange(10) if depth else rng.randrange(7)
    terms = [random_term(rng, size, rng.randint(0, depth)) for _ in range(rng.randint(2, 4))]
    compare, k = rng.choice(COMPARE), rng.randint(-2, 6)
    rows = {tuple(rng.randint(0, 3) for _ in terms) for _ in range(4 ** len(terms))}
    columns = rng.sample(range(size), min(len(terms), size))
    parts = [random_rule(rng, size, depth - 1) for _ in range(2)] if kind > 6 else []

    def lucky(*values):
        return sum(values) % 3 != 1

    def rule(v):
        if kind > 6:
            first, second = (part(v) for part in parts)
            if kind == 7:
                return ~first if symbolic(v) else not first
            return reduce([operator.or_, operator.and_, operator.xor][k % 3], (first, second))
        if kind == 6:
            chosen, short = [v[i] for i in columns], {row[: len(columns)] for row in rows}
            return fd.table(chosen, short) if symbolic(v) else tuple(chosen) in short
        values = [term(v) for term in terms[: 2 - kind if kind < 2 else None]]
        if kind < 3:
            return compare(*[values, (values[0], k), (sum(values), k)][kind])
        if kind < 5:
            return fd.all_different(values) if symbolic(v) else len(set(values)) == len(values)
        return fd.predicate(lucky, values) if symbolic(v) else lucky(*values)

    def guarded(v):
        try:
            return rule(v)
        except ZeroDivisionError:
            return False

    return guarded


def random_model(seed):
    rng = random.Random(seed)
    domains = [rng.choice(DOMAINS) for _ in range(rng.randint(2, 5))]
    if seed % 7 == 0:
        domains[0] = (-5000, 1, 2, 10**9)
    rules = [random_rule(rng, len(domains), rng.randrange(3)) for _ in range(rng.randint(1, 3))]
    xs = fd.unknowns(len(domains))
    model = fd.Model(map(fd.domain, xs, domains), [rule(xs) for rule in rules])
    truth = [v for v in product(*domains) if all(rule(v) for rule in rules)]
    return xs, model, truth, domains, rules


def agrees(seed, /, **options):
    xs, model, truth, _, _ = random_model(seed)
    found = list(model.solve(xs, **options))
    assert sorted(map(repr, found)) == sorted(map(repr, truth)), (seed, model.constraints)
    return len(truth)


@pytest.mark.parametrize("rules", ["", "mrv", "lcv", "backjump", "mrv lcv backjump"])
@pytest.mark.parametrize("strategy", ["backtracking", "forward", "arc"])
def test_textbook_strategies(strategy, rules):
    options = dict.fromkeys(rules.split(), True)
    assert sum(agrees(seed, strategy=strategy, **options) > 0 for seed in SEEDS[:50]) > 20


ROUTES = {
    "default": [],
    "intervals and halving": [(propagators, "MAX_TRIALS", 1), (search, "HALVE", 1)],
    "restarts": [(search, "PATIENCE", 2), (search, "REWARD", 0)],
    "PySAT at once": [(search, "WIDE", 0)],
    "helpers": [(network, "FEW_COMBINATIONS", 0), (problem, "FEW_VALUES", 0)],
    "no helpers": [(network, "FEW_VALUES", 0), (propagators, "MAX_TRIALS", 1)],
    "CP-SAT after a dead end": [
        (search, "PATIENCE", 2),
        (search, "REWARD", -1),
        (turns, "FIRST_TURN", 0),
        (turns, "SHARE", 10**6),
    ],
    "CP-SAT alone": [(routes, "SMALL", 0.5), (routes.Route, "_suits_cpsat", lambda *_: True)],
}


@pytest.mark.parametrize("route", ROUTES)
def test_fast_solver(route, monkeypatch):
    """Small models reach the routes meant for large ones when the thresholds are lowered."""
    for setting in ROUTES[route]:
        monkeypatch.setattr(*setting)
    assert sum(agrees(seed) > 0 for seed in SEEDS) > len(SEEDS) / 3


def random_sums(rng, size):
    """Rules in the forms that have a propagator of their own."""
    i, j, k = rng.sample(range(size), 3)
    compare, n = rng.choice(COMPARE), rng.randint(-3, 3)
    weights = [rng.randint(-4, 6) for _ in range(size)]
    return rng.choice(
        [
            lambda v: compare(v[i] + n, v[j]),
            lambda v: abs(v[i] - v[j]) == n,
            lambda v: v[i] + v[j] + n == v[k],
            lambda v: v[i] - v[j] == v[k] + n,
            lambda v: (v[i] + n * v[j]) * (v[k] - v[j] + 1) == sum(map(operator.mul, weights, v)),
            lambda v: (v[i] - v[j] - v[k] == n) | (v[j] > v[k]),
            *[lambda v: compare(sum(map(operator.mul, weights, v)), 3 * n)] * 4,
        ]
    )


@pytest.mark.parametrize("route", ["default", "restarts", "helpers", "CP-SAT alone"])
def test_gaps_and_sums(route, monkeypatch):
    for setting in ROUTES[route]:
        monkeypatch.setattr(*setting)
    solvable = 0
    for seed in SEEDS:
        rng, xs = random.Random(seed), fd.unknowns(4)
        domains = [rng.choice([*DOMAINS, (-900, 1, 2, 900)]) for _ in xs]
        rules = [random_sums(rng, 4) for _ in range(rng.randint(1, 3))]
        truth = sorted(v for v in product(*domains) if all(rule(v) for rule in rules))
        model = fd.Model(map(fd.domain, xs, domains), [rule(xs) for rule in rules])
        assert sorted(model.solve(xs)) == truth, (seed, model.constraints)
        weights = [rng.randint(-5, 5) for _ in xs]
        costs = {v: sum(map(operator.mul, weights, v)) for v in truth}
        model.add(fd.minimise(sum(map(operator.mul, weights, xs))))
        assert sorted(model.solve(xs)) == [v for v in truth if costs[v] == min(costs.values())]
        solvable += bool(truth)
    assert solvable > len(SEEDS) / 3


@pytest.mark.parametrize("size", [30, 60])
@pytest.mark.parametrize("worth", ["unrelated", "weight", "weight and ten"])
def test_knapsacks_agree_with_dynamic_programming_on_a_small_budget(size, worth):
    rng, xs = random.Random(size), fd.unknowns(size)
    weights = [rng.randint(5, 100) for _ in xs]
    values = [{"weight": w, "weight and ten": w + 10}.get(worth) for w in weights]
    values = [value or rng.randint(5, 100) for value in values]
    room = sum(weights) // 2
    best = [0] * (room + 1)
    for weight, value in zip(weights, values, strict=True):
        for left in range(room, weight - 1, -1):
            best[left] = max(best[left], best[left - weight] + value)
    load, gain = (sum(map(operator.mul, each, xs)) for each in (weights, values))
    model = fd.Model(fd.domain(xs, (0, 1)), load <= room, fd.maximise(gain))
    assert model.solve(gain, max_steps=300_000).first() == best[room]


def test_as_goals_of_run():
    for seed in SEEDS[:40]:
        xs, model, truth, domains, _ = random_model(seed)
        goals = [*model.constraints, membero(xs[1], tuple(domains[1]))]
        random.Random(seed).shuffle(goals)
        assert sorted(run(0, xs, *goals)) == sorted(truth)


def test_counts_and_shuffled_orders():
    for seed in SEEDS[:40]:
        assert random_model(seed)[1].solve().count() == agrees(seed, seed=seed)


def test_min_conflicts_finds_a_solution():
    for seed in SEEDS[:50]:
        xs, model, truth, _, _ = random_model(seed)
        if truth:
            assert model.solve(xs, strategy="min-conflicts", seed=seed).first() in truth


@pytest.mark.parametrize(("strategy", "small"), [("auto", 10**9), ("auto", 1), ("forward", 1)])
def test_best_solutions(strategy, small, monkeypatch):
    monkeypatch.setattr(routes, "SMALL", small)
    for seed in SEEDS[:30]:
        xs, model, truth, _, _ = random_model(seed)
        most = max((v[0] * v[1] - v[-1] for v in truth), default=None)
        best = model.add(fd.maximise(xs[0] * xs[1] - xs[-1])).solve(xs, strategy=strategy)
        assert sorted(best) == sorted(v for v in truth if v[0] * v[1] - v[-1] == most)


def test_conflicts_are_minimal():
    sizes = []
    for seed in SEEDS[:60]:
        rng, xs = random.Random(seed), fd.unknowns(3)
        rules = {str(i): random_rule(rng, 3, 0) for i in range(7)}
        clues = [fd.clue(name, rule(xs)) for name, rule in rules.items()]
        conflict = [
            rules[str(c)] for c in fd.Model(fd.domain(xs, range(4)), clues).solve().conflict()
        ]

        def possible(some):
            return any(all(rule(v) for rule in some) for v in product(range(4), repeat=3))

        assert possible(conflict) == possible(rules.values()) == (not conflict)
        assert all(possible([r for r in conflict if r is not dropped]) for dropped in conflict)
        sizes.append(len(conflict))
    assert {0, 1, 2} < set(sizes)


def test_a_conflict_is_the_one_that_leaving_out_constraints_one_by_one_gives():
    sizes = set()
    for seed in range(40):
        rng, xs = random.Random(seed), fd.unknowns(6)
        rules = [(rng.choice((lt, ne, ne)), *rng.sample(range(6), 2)) for _ in range(14)]
        clues = [fd.clue(str(n), test(xs[i], xs[j])) for n, (test, i, j) in enumerate(rules)]
        values = list(product(range(3), repeat=6))
        allowed = [{v for v in values if test(v[i], v[j])} for test, i, j in rules]
        kept = [] if set.intersection(*allowed) else list(range(14))
        for n in kept[::-1]:
            if not set.intersection(*(allowed[k] for k in kept if k != n)):
                kept.remove(n)
        conflict = fd.Model(fd.domain(xs, range(3)), clues).solve().conflict()
        assert [int(str(clue)) for clue in conflict] == kept
        sizes.add(len(kept))
    assert max(sizes) >= 5


def test_a_long_conflict_does_not_take_a_search_for_each_constraint():
    xs = fd.unknowns(120)
    chain = [a < b for a, b in pairwise(xs)]
    solutions = fd.Model(fd.domain(xs, range(119)), chain).solve(max_steps=400_000)
    assert list(map(str, solutions.conflict())) == list(map(str, chain))
