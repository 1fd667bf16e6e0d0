import itertools
import random

import networkx as nx
import pytest

from peaslab.agents.search import METHODS, search
from peaslab.common import BudgetError, InputError, NoPlanError, WorldError
from peaslab.environments import GridWorld, RouteWorld, SlidingPuzzle


@pytest.mark.parametrize("method", ["astar", "ida-star"])
@pytest.mark.parametrize(("board", "moves"), [("724506831", 20), ("867254301", 31)])
def test_the_8_puzzle_takes_the_known_number_of_moves(method, board, moves):
    world = SlidingPuzzle(board)
    plan, state = search(world, method), world.start()
    for action in plan.actions:
        state = world.transition(state, action)
    assert (len(plan), state) == (moves, (1, 2, 3, 4, 5, 6, 7, 8, 0))


@pytest.mark.parametrize("method", METHODS)
def test_no_plan_comes_promptly(method):
    with pytest.raises(NoPlanError, match="no plan"):
        search(SlidingPuzzle("213456780"), method, max_nodes=1)
    walled = GridWorld(["*" + "." * 11 + "#+"] + ["." * 12 + "##"] * 11, slip=0)
    with pytest.raises(NoPlanError):
        search(walled, method, max_nodes=20_000)


def test_the_parity_test_agrees_with_searching():
    for tiles in itertools.permutations(range(4)):
        world = SlidingPuzzle(tiles)
        try:
            solvable = bool(search(world, "bfs", goal=world.goal))
        except NoPlanError:
            solvable = False
        assert solvable != world.hopeless(tiles)


@pytest.mark.parametrize("seed", range(25))
def test_every_search_agrees_with_networkx(seed):
    rng, graph = random.Random(seed), nx.gnp_random_graph(25, 0.1, seed, directed=True)
    for edge in graph.edges.values():
        edge["weight"] = rng.choice([0, 0.1, 0.2, 0.7, 1, 4])
    true = nx.single_source_dijkstra_path_length(graph.reverse(), 24)
    # Admissible, but not consistent, so that A* has to reopen nodes.
    world = RouteWorld(graph, 0, 24, heuristic={n: d * rng.random() for n, d in true.items()})
    for method in METHODS:
        if 0 not in true:
            with pytest.raises(NoPlanError):
                search(world, method)
            continue
        plan = search(world, method)
        assert plan.cost == pytest.approx(nx.path_weight(graph, list(plan.states), "weight"))
        if method in ("uniform-cost", "astar", "ida-star"):
            assert plan.cost == pytest.approx(true[0])
        if method in ("breadth-first", "iterative-deepening"):
            assert len(plan) == nx.shortest_path_length(graph, 0, 24)


def test_the_textbook_routes_and_the_order_of_expansion():
    plan = search(RouteWorld(), "A*", trace=True)
    order = ["Arad", "Sibiu", "Rimnicu Vilcea", "Fagaras", "Pitesti"]
    assert ([state for state, _ in plan.trace], plan.expanded, plan.cost) == (order, 5, 418)
    assert search(RouteWorld(), "greedy").cost == 450


def test_a_spent_budget_is_not_a_no():
    with pytest.raises(BudgetError, match=r"100 nodes.*max_nodes"):
        search(SlidingPuzzle("867254301"), max_nodes=100)


def test_mistakes_are_named():
    class Downhill(SlidingPuzzle):
        def cost(self, state, action, next_state):
            return -1

    with pytest.raises(WorldError, match="never negative"):
        search(Downhill())
    with pytest.raises(InputError, match="did you mean 'greedy'"):
        search(RouteWorld(), "gredy")
