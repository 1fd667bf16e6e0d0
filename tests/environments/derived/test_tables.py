import random

import networkx
import pytest
import sympy

from peaslab.agents.mdp import solve
from peaslab.common import BudgetError, InputError, NotExactError, WorldError
from peaslab.environments import Environment, GridWorld, VacuumWorld, chance, outcomes, tabulate


class Counter(Environment):
    actions = ("up", "stay")

    def start(self):
        return 0

    def transition(self, state, action):
        return chance(0.5, state + 1, state) if action == "up" else state

    def reward(self, state, action, next_state):
        return next_state - state

    def terminal(self, state):
        return state == 3


def counter(**methods):
    return type("Odd", (Counter,), methods)()


def test_tables_keep_the_worlds_outcomes_in_its_order():
    world = GridWorld()
    tables = tabulate(world)
    assert len(tables.states) == 11
    for number, state in enumerate(tables.states):
        assert list(tables.moves(number)) == [
            (action, after, p, world.reward(state, action, after))
            for action in (() if world.terminal(state) else world.actions)
            for after, p in outcomes(world.transition(state, action))
        ]


def test_the_state_graph_joins_equal_outcomes():
    graph = tabulate(GridWorld()).to_networkx()
    assert graph[1, 1][1, 1]["south"]["probability"] == pytest.approx(0.9)
    assert graph.nodes[1, 1] == {"terminal": False, "start": 1.0}
    assert graph.nodes[4, 3]["terminal"] and graph.out_degree((4, 3)) == 0
    assert networkx.shortest_path_length(graph, (1, 1), (4, 3)) == 5


def test_a_depth_lists_part_of_a_world_with_no_end_of_states():
    tables = tabulate(counter(terminal=lambda self, state: False), depth=10)
    assert tables.states == list(range(11))
    assert solve(tables, 10).score == 5
    with pytest.raises(InputError, match="stop after 10 steps"):
        solve(tables)


@pytest.mark.parametrize("budget", ["max_states", "max_transitions"])
def test_a_budget_is_named_when_it_is_spent(budget):
    with pytest.raises(BudgetError, match=budget):
        tabulate(counter(terminal=lambda self, state: False), **{budget: 500})


@pytest.mark.parametrize(
    ("methods", "words"),
    [
        ({"transition": lambda self, s, a: [s]}, r"Odd.transition gave \[0\], which is not hash"),
        ({"transition": lambda self, s, a: None}, "Odd.transition gave None"),
        ({"reward": lambda self, s, a, n: None}, "Odd.reward gave None"),
        ({"reward": lambda self, s, a, n: "1"}, "Odd.reward gave '1'"),
        ({"reward": lambda self, s, a, n: float("nan")}, "Odd.reward gave nan"),
        ({"legal": lambda self, s: ()}, r"Odd.legal gave \(\) for 0"),
        ({"legal": lambda self, s: ["down"]}, r"Odd.legal gave \['down'\]"),
        ({"transition": lambda self, s, a: s + (random.random() < 2)}, "own random numbers"),
        ({"start": lambda self: random.choice([0, 0])}, "own random numbers"),
    ],
)
def test_a_contract_mistake_names_its_method(methods, words):
    with pytest.raises(WorldError, match=words):
        tabulate(counter(**methods))


def test_a_world_that_keeps_state_or_its_own_generator_is_refused():
    calls = iter(range(1000))
    lucky = counter(transition=lambda self, s, a: s + (self.rng.random() < 2))
    lucky.rng = random.Random(0)
    for world in (lucky, counter(reward=lambda self, s, a, n: next(calls))):
        with pytest.raises(NotExactError, match=r"draws its own|keep all that changes"):
            tabulate(world)


def test_chance_that_is_not_numbers_is_refused():
    with pytest.raises(NotExactError, match="only be sampled"):
        tabulate(VacuumWorld((5, 5)))
    with pytest.raises(NotExactError, match="give the symbol a number"):
        tabulate(GridWorld(slip=sympy.Symbol("p")))
