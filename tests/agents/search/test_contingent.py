import itertools
import math
import pickle
import random

import networkx as nx
import pytest

from peaslab.agents import GoalBasedAgent
from peaslab.agents.search import and_or_search, search
from peaslab.common import BudgetError, NoPlanError
from peaslab.environments import (
    Environment,
    ErraticVacuum,
    GridWorld,
    Sensorless,
    SlipperyVacuum,
    VacuumWorld,
    check,
    uniform,
)
from peaslab.environments.derived.walks import reachable_states
from peaslab.experiments import evaluate, simulate, verify


class Tangle(Environment):
    """State 0 is the goal. Each action has one or two outcomes."""

    actions = ("a", "b")

    def __init__(self, seed, starts=(5,), most=2):
        rng, self.starts = random.Random(seed), starts
        pairs = list(itertools.product(range(6), self.actions))
        self.leads = {pair: rng.sample(range(6), rng.randint(1, most)) for pair in pairs}
        self.prices = {pair: rng.randint(0, 3) for pair in pairs}

    def start(self):
        return uniform(self.starts)

    def transition(self, state, action):
        return uniform(self.leads[state, action])

    def cost(self, state, action, next_state):
        return self.prices[state, action]

    def goal(self, state):
        return state == 0

    def terminal(self, state):
        return state == 0


def worst_case(world, policy):
    """The dearest run of a policy: infinite if it has loops, and None if it may never arrive."""
    graph = nx.DiGraph()
    for state, action in policy.items():
        graph.add_edges_from((state, to) for to in world.leads[state, action])
    graph = graph.subgraph({5} | nx.descendants(graph, 5))
    if 0 not in graph or not all(nx.has_path(graph, state, 0) for state in graph):
        return None
    if not nx.is_directed_acyclic_graph(graph):
        return math.inf
    paths = nx.all_simple_paths(graph, 5, 0)
    return max(sum(world.prices[s, policy[s]] for s in path[:-1]) for path in paths)


@pytest.mark.parametrize("seed", range(80))
def test_and_or_search_agrees_with_trying_every_policy(seed):
    world = Tangle(seed)
    every = (dict(enumerate(p, start=1)) for p in itertools.product("ab", repeat=5))
    costs = [cost for policy in every if (cost := worst_case(world, policy)) is not None]
    for options in ({}, {"cyclic": False}, {"depth_first": True}):
        if not costs or (options and min(costs) == math.inf):
            with pytest.raises(NoPlanError):
                and_or_search(world, **options)
            continue
        plan = and_or_search(world, **options)
        assert worst_case(world, {s: plan.action(s) for s in plan.steps}) == plan.cost
        assert plan.cyclic == (min(costs) == math.inf)
        assert plan.cost == min(costs) or "depth_first" in options


@pytest.mark.parametrize("seed", range(40))
def test_a_plan_over_beliefs_is_sure_by_exact_analysis(seed):
    class Dim(Tangle):
        def percept(self, state):
            return state % 2

    world = Dim(seed, starts=(3, 5))
    try:
        and_or_search(world)
    except NoPlanError:
        return
    assert verify(world, GoalBasedAgent(search="and-or"), eventually=world.goal).holds


@pytest.mark.parametrize("seed", range(40))
def test_a_sensorless_plan_is_as_short_as_any_that_always_works(seed):
    world = Tangle(seed, starts=(1, 3, 5), most=1 + seed % 2)

    def works(actions):
        states = set(world.starts)
        for action in actions:
            states = {to for state in states for to in world.leads[state, action]} - {0}
        return not states

    tries = (p for n in range(9) for p in itertools.product("ab", repeat=n))
    shortest = next(filter(works, tries), None)
    try:
        plan = search(Sensorless(world), "bfs")
    except NoPlanError:
        assert shortest is None
    else:
        assert works(plan.actions) and (len(plan) == len(shortest) if shortest else len(plan) > 8)


@pytest.mark.parametrize("depth_first", [False, True])
def test_the_textbook_plan_for_the_erratic_vacuum(depth_first):
    plan = and_or_search(ErraticVacuum(location="A", dirt="AB"), depth_first=depth_first)
    assert [step.action for step in plan.steps.values()] == ["Suck", "Right", "Suck"]
    assert plan.after(("A", ("A", "B"))) == "done or step 2"


def test_the_slippery_vacuum_needs_a_loop():
    world = SlipperyVacuum(location="A", dirt="AB")
    with pytest.raises(NoPlanError, match="without loops"):
        and_or_search(world, cyclic=False)
    assert and_or_search(world).after(("A", ("B",))) == "step 2 or step 3"
    assert evaluate(world, GoalBasedAgent(search="and-or")).score == pytest.approx(-4)


def test_the_textbook_sensorless_vacuum():
    blind = Sensorless(VacuumWorld())
    assert len(list(reachable_states(blind, 1, 1))) == 12
    assert search(blind).actions == ("Left", "Suck", "Right", "Suck")
    world = VacuumWorld((2, 3), noise=0.3, location_sensor=False)
    for seed in range(3):
        episode = simulate(world, GoalBasedAgent(search="sensorless"), 20, seed)
        assert not episode.steps[-1].state.dirt


@pytest.mark.parametrize(
    "world", [ErraticVacuum((2, 2)), GridWorld(), VacuumWorld((1, 3), suction_failure=0.3)]
)
def test_the_agent_is_certain_to_arrive(world):
    assert verify(world, GoalBasedAgent(search="and-or"), eventually=world.goal).holds


def test_a_loop_that_only_one_hidden_state_can_leave_is_no_plan():
    class Lock(Environment):
        actions = ("try",)

        def start(self):
            return uniform(["stiff", "jammed"])

        def transition(self, state, action):
            return uniform(["stiff", "open"]) if state == "stiff" else state

        def goal(self, state):
            return state == "open"

        def percept(self, state):
            return state == "open"

    with pytest.raises(NoPlanError, match="jammed"):
        and_or_search(Lock())


def test_it_is_counted_traced_and_stopped():
    plan = and_or_search(ErraticVacuum(), trace=True)
    assert plan.expanded == len(plan.trace) == 6
    with pytest.raises(BudgetError, match="5 nodes"):
        and_or_search(ErraticVacuum(), max_nodes=5)


@pytest.mark.parametrize(
    "world", [ErraticVacuum(), SlipperyVacuum((2, 2)), Sensorless(GridWorld("*.+", slip=0))]
)
def test_the_worlds_keep_the_contract(world):
    check(world)
    assert verify(world, GoalBasedAgent(), eventually=world.goal).holds


def test_a_sensorless_world_can_be_sent_to_a_worker_after_use():
    blind = Sensorless(VacuumWorld())
    plan = search(blind)
    assert search(pickle.loads(pickle.dumps(blind))) == plan
