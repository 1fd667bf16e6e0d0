"""A student's posteriors, in Bayes nets and over time, against exact ones."""

from itertools import product
from random import Random
from typing import Any

from peaslab.experiments.grading.checks.answers import Function, answer, named, require_numbers
from peaslab.probability.bayes.network import BayesNet
from peaslab.probability.bayes.textbook import enumeration
from peaslab.probability.filtering import forward


def check_posterior(
    function: Function, *nets: BayesNet, tolerance: float = 1e-6, seed: int = 0
) -> None:
    """Check `function(net, variable, evidence)` on 60 small nets, and with 5 queries in `nets`.

    `net[name]` is (parents, table), with parents before their children, and
    `table[the parents' states][state]` is a probability. It returns a dict with the probability of
    each state of the variable, to within `tolerance`.

    `seed` is the random seed that generates the small nets and the queries.
    """
    rng = Random(seed)
    small = [_random_net(rng, size) for size in (1, 2, 3, 4, 5) for _ in range(12)]
    for net in (*sorted(small, key=lambda net: len(repr(_as_dicts(net)))), *nets * 5):
        variable, *others = rng.sample(list(net.nodes), len(net.nodes))
        tables, drawn = _as_dicts(net), dict[str, Any]()
        for name, (parents, table) in tables.items():  # evidence from a sample is never impossible
            row = table[tuple(drawn[parent] for parent in parents)]
            [drawn[name]] = rng.choices(list(row), list(row.values()))
        evidence = {name: drawn[name] for name in others if rng.random() < 0.5}
        is_small = net in small
        exact = (
            enumeration(net, variable, evidence).distribution
            if is_small
            else net.query(variable, evidence)
        )
        right = {state: exact.probability(state) for state in net.nodes[variable].states}
        shown = named(variable=variable, evidence=evidence, net=tables)
        given = answer(function, (tables, variable, evidence), shown)
        require_numbers(function, given, right, tolerance, shown)


def check_filter(
    function: Function, *, steps: int = 4, tolerance: float = 1e-6, seed: int = 0
) -> None:
    """Check `function(start, moves, sensor, percepts)` on 60 small models.

    `start[state]` holds at the first percept; `moves[state][next]` and `sensor[state][percept]`
    are probabilities too. There are up to `steps` percepts. It returns a dict with the probability
    of each state after the last, to within `tolerance`.

    `seed` is the random seed that generates the models and the percepts.
    """
    rng = Random(seed)
    for number in range(60):
        states = ["A", "B", "C"][: 2 + number % 6 // 3]
        start, percepts = _row(rng, states), rng.choices(["x", "y"], k=1 + number * steps // 60)
        moves = {state: _row(rng, states) for state in states}
        sensor = {state: _row(rng, ["x", "y"]) for state in states}
        belief = forward(start, moves, sensor, percepts)[-1]
        shown = named(start=start, moves=moves, sensor=sensor, percepts=percepts)
        given = answer(function, (start, moves, sensor, percepts), shown)
        right = {state: belief.probability(state) for state in states}
        require_numbers(function, given, right, tolerance, shown)


def _row(rng: Random, states: list[Any]) -> dict[Any, float]:
    """Probabilities in tenths, none of them 0."""
    cuts = [0, *sorted(rng.sample(range(1, 10), len(states) - 1)), 10]
    return {state: (cuts[i + 1] - cuts[i]) / 10 for i, state in enumerate(states)}


def _random_net(rng: Random, size: int) -> BayesNet:
    states: dict[str, list[Any]] = {}
    tables: dict[str, Any] = {}
    for name in "ABCDE"[:size]:
        parents = [other for other in states if rng.random() < 0.7][-2:]
        states[name] = rng.choice([[True, False]] * 4 + [["low", "mid", "high"]])
        rows = {key: _row(rng, states[name]) for key in product(*map(states.__getitem__, parents))}
        tables[name] = (parents, rows) if parents else rows[()]
    return BayesNet(tables)


def _as_dicts(net: BayesNet) -> dict[str, Any]:
    tables = {}
    for name, node in net.nodes.items():
        keys = product(*(net.nodes[parent].states for parent in node.parents))
        numbers = node.table.reshape(-1, len(node.states)).round(15).tolist()
        rows = [dict(zip(node.states, row, strict=True)) for row in numbers]
        tables[name] = node.parents, dict(zip(keys, rows, strict=True))
    return tables
