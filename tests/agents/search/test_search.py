import itertools
import random

import networkx as nx
import pytest

from peaslab.agents import GoalBasedAgent
from peaslab.agents.search import METHODS, search
from peaslab.common import AgentError, BudgetError, InputError, NoPlanError, WorldError
from peaslab.environments import GridWorld, RouteWorld, SlidingPuzzle
from peaslab.experiments import simulate
from peaslab.experiments.running.loop import runner
from peaslab.views import replay_search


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


def my_breadth_first(problem):
    paths = {problem.initial: []}
    queue = [problem.initial]
    for state in queue:
        if problem.is_goal(state):
            return paths[state]
        for action, child, _ in problem.successors(state):
            if child not in paths:
                paths[child] = [*paths[state], action]
                queue.append(child)
    return None


def test_a_users_search_is_counted_traced_and_priced():
    world = RouteWorld()
    plan = search(world, my_breadth_first, trace=True)
    assert plan.states == ("Arad", "Sibiu", "Fagaras", "Bucharest")
    assert (plan.cost, plan.method) == (450, "my_breadth_first")
    neighbours = ("Sibiu", "Timisoara", "Zerind")
    assert {state for state, _ in plan.trace[1:4]} == set(plan.trace[0][1]) == set(neighbours)
    assert plan.expanded == len(plan.trace)
    assert "my_breadth_first" in repr(replay_search(world, plan, search(world, trace=True)))
    with pytest.raises(BudgetError, match="100 nodes"):
        search(SlidingPuzzle("867254301"), my_breadth_first, max_nodes=100)


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        (["Sibiu", "Bucharest"], AgentError, "Step 2 .* in 'Sibiu' the actions are"),
        (["Arad", "Sibiu"], AgentError, "not the states"),
        (["Sibiu"], AgentError, "ends in 'Sibiu', which is not a goal"),
        (["Sibiu", "Fagaras", "Bucharest", "Giurgiu"], AgentError, "the world has ended"),
        (itertools.cycle(["Sibiu", "Arad"]), AgentError, "not a goal"),
        (False, AgentError, "return a list of actions"),
        (None, NoPlanError, "found no plan from 'Arad'"),
    ],
)
def test_a_wrong_plan_is_refused(answer, error, message):
    with pytest.raises(error, match=message):
        search(RouteWorld(), lambda problem: answer, max_nodes=50)


def test_the_goal_based_agent_follows_a_users_search_under_chance():
    episode = simulate(GridWorld(), GoalBasedAgent(search=my_breadth_first))
    assert episode.terminated
    assert "my_breadth_first expanded" in str(episode.steps[0].reason)


def test_a_random_search_is_run_afresh_in_each_episode():
    def wander(problem):
        state, actions = problem.initial, []
        while not problem.is_goal(state):
            action, state, _ = random.choice(problem.successors(state))
            actions.append(action)
        return actions

    world, agent = RouteWorld(), GoalBasedAgent(search=wander)
    with runner(world, agent, 1000) as run:
        together = [run(0, number).score for number in range(4)]
    assert together == [simulate(world, agent, 1000, episode=n).score for n in range(4)]
    assert len(set(together)) > 1
