"""Every planner against an interpreter of ADL that shares no code with them."""

import math
from functools import cache

import pytest

from benchmarks.pddl_problems import OddProblem, blocks, delivery
from peaslab.agents import GoalBasedAgent, satplan
from peaslab.agents.search import METHODS, search
from peaslab.agents.search.planning import h_add, h_ff, h_max, lm_cut
from peaslab.agents.search.planning.tuned import loop
from peaslab.common import BudgetError, InputError, NoPlanError
from peaslab.environments import ActionSchema, AirCargo, BlocksWorld, PlanningWorld, RouteWorld
from peaslab.experiments import simulate


@cache
def odd(seed):
    problem = OddProblem(seed)
    return problem, PlanningWorld.from_text(*problem.texts()), problem.least_cost()


def solvable(count):
    return [odd(seed) for seed in range(count) if odd(seed)[2] is not None]


@pytest.fixture(params=["python", "numba"])
def either_way(request, monkeypatch):
    """Runs the tuned search as plain Python, and then compiled."""
    compiled = request.param == "numba"
    monkeypatch.setattr(loop.best_first, "start_up", lambda: 0 if compiled else 1)


def test_astar_finds_the_least_cost_or_shows_that_there_is_no_plan(either_way):
    for problem, world, least in map(odd, range(90)):
        if least is None:
            for method in ("astar", "greedy"):
                with pytest.raises(NoPlanError):
                    search(world, method)
        else:
            plan = search(world)
            assert plan.cost == least
            assert problem.accepts(plan.actions) and problem.accepts(
                search(world, "greedy").actions
            )
    assert sum(len(search(world)) > 2 for _, world, _ in solvable(90)) > 10


def test_the_plain_search_and_heuristics_agree_with_the_true_cost():
    for _, world, least in solvable(90):
        start = world.start()
        assert h_max(world, start) <= lm_cut(world, start) <= least
        assert lm_cut(world, start) <= h_ff(world, start) <= h_add(world, start) < math.inf
        assert search(world, trace=True).cost == search(world, heuristic="hmax").cost == least


def test_satplan_is_valid_and_with_one_action_a_step_is_shortest():
    for problem, world, _ in solvable(90):
        shortest = satplan(world, parallel=False)
        assert len(shortest) == problem.least_cost(unit=True)
        assert problem.accepts(shortest.actions) and problem.accepts(satplan(world).actions)


def test_validation_agrees_on_plans_with_a_step_left_out():
    for problem, world, _ in solvable(90):
        actions = list(search(world).actions)
        for gap in range(len(actions) + 1):
            plan = actions[:gap] + actions[gap + 1 :]
            assert bool(world.validate(plan)) == problem.accepts(plan)


@pytest.mark.parametrize("texts", [blocks(5, 1), blocks(5, 2), delivery(3, 1), delivery(3, 2)])
def test_inherited_landmarks_lose_no_cheapest_plan_on_longer_problems(texts, either_way):
    world = PlanningWorld.from_text(*texts)
    assert search(world).cost == search(world, "uniform-cost").cost


def test_python_and_numba_expand_the_same_nodes(monkeypatch):
    world, plans = PlanningWorld.from_text(*blocks(7, 3)), []
    for wait in (1, 0):
        monkeypatch.setattr(loop.best_first, "start_up", lambda wait=wait: wait)
        plans.append((search(world), search(world, "greedy")))
    assert plans[0] == plans[1]


def test_the_four_heuristics_on_a_problem_worked_by_hand():
    # Both goals need the key, at 3. One then costs 1 and the other 2. There is no cheaper way.
    actions = [
        ActionSchema("Fetch", "", "Key", cost=3),
        ActionSchema("Open", "Key", "Door", cost=1),
        ActionSchema("Start", "Key", "Engine", cost=2),
    ]
    world = PlanningWorld(actions, goal="Door & Engine")
    assert [h(world, world.start()) for h in (h_max, h_add, h_ff, lm_cut)] == [5, 9, 6, 6]


@pytest.mark.parametrize(
    "costs", [(0, 0, 1), (0.1, 0.2, 0.31), (math.pi, math.e, 6), (1e9, 1, 2e9)]
)
def test_any_costs_give_the_cheapest_plan(costs):
    effects = [("First", "", "Half"), ("Second", "Half", "Done"), ("Direct", "", "Done")]
    actions = [ActionSchema(*each, cost) for each, cost in zip(effects, costs, strict=True)]
    assert search(PlanningWorld(actions, goal="Done")).actions == ("First", "Second")


def test_a_cost_that_depends_on_the_state_is_counted():
    world = PlanningWorld.from_text(
        """(define (domain d) (:predicates (wet) (done))
          (:action dry :effect (and (not (wet)) (increase (total-cost) 2)))
          (:action paint :effect (and (done) (when (wet) (increase (total-cost) 5)))))
        (define (problem p) (:domain d) (:init (wet)) (:goal (done))
          (:metric minimize (total-cost)))"""
    )
    assert search(world).actions == ("(dry)", "(paint)")
    assert world.validate("(paint)").cost == 5


@pytest.mark.parametrize("method", METHODS)
def test_every_search_works_on_schemas(method):
    world = BlocksWorld()
    assert world.validate(search(world, method))


def test_a_users_search_is_given_a_heuristic():
    guesses = []

    def look(problem):
        guesses.append(problem.heuristic(problem.initial))

    with pytest.raises(NoPlanError):
        search(BlocksWorld(), look)
    assert 0 < guesses[0] <= 6


def test_a_subclass_that_changes_the_rules_is_searched_by_them():
    class FreeHand(BlocksWorld):
        def cost(self, state, action, next_state):
            return 0 if action.startswith("P") else 1

    assert search(FreeHand()).cost == 3
    with pytest.raises(InputError, match="changed their rules"):
        search(FreeHand(), heuristic="ff")


def test_another_start_or_goal():
    world = BlocksWorld()
    assert len(search(world, start=frozenset(search(world).states[2]))) == 4
    assert search(world, goal=lambda state: "Holding(A)" in state).cost == 3
    with pytest.raises(InputError, match=r"did you mean 'Clear\(A\)'"):
        search(world, start=frozenset({"clear(A)"}))


def test_no_plan_names_the_goal_that_is_out_of_reach():
    drive = ActionSchema("Drive(a, b)", "At(a) & Road(a, b)", "~At(a) & At(b)")
    for goal in ("At(Moon)", "Road(Shop, Home)", "~Road(Home, Shop)"):
        world = PlanningWorld([drive], "At(Home) & Road(Home, Shop)", f"At(Shop) & {goal}")
        for planner in (search, satplan):
            with pytest.raises(NoPlanError) as error:
                planner(world)
            assert f"makes {goal} true" in str(error.value)


def test_budgets():
    for method in ("astar", "greedy"):
        with pytest.raises(BudgetError, match="3 nodes"):
            search(AirCargo(4), method, max_nodes=3)
    with pytest.raises(BudgetError, match="max_steps"):
        satplan(BlocksWorld(), max_steps=2)


def test_the_agent_turns_to_greedy_search_sooner_where_there_are_more_actions(monkeypatch):
    monkeypatch.setattr("peaslab.agents.planning.goal_fallbacks.PATIENCE_IN_ACTIONS", 1000)
    for world, method in ((AirCargo(), "astar"), (AirCargo(6, 3, 4), "greedy")):
        episode = simulate(world, GoalBasedAgent(), steps=100)
        assert episode.terminated and episode.steps[0].reason.plan.method == method


def test_bad_choices_are_named():
    with pytest.raises(InputError, match="did you mean 'lm-cut'"):
        search(BlocksWorld(), heuristic="lm-cat")
    with pytest.raises(InputError, match="only for a PlanningWorld"):
        search(RouteWorld(), heuristic="ff")
    with pytest.raises(InputError, match="needs action schemas"):
        satplan(RouteWorld())


def test_the_agent_says_what_each_action_is_for_and_the_replay_what_it_changes():
    from peaslab.views.replays.episodes import episode_track

    episode = simulate(BlocksWorld(), GoalBasedAgent())
    assert "Clear(A) for action 5, PickUp(A)" in str(episode.steps[0].reason)
    assert str(episode.steps[-1].reason).endswith("gives On(A, B) for the goal")
    parts = episode_track(episode).frame(0).parts
    assert parts["Adds"] == {"Holding(C)", "Clear(A)"}
    assert parts["Deletes"] == {"On(C, A)", "Clear(C)", "HandEmpty"}


def test_astar_tours_a_grid_without_trying_other_tours(either_way):
    """Each square is a landmark of its own, unless ties between goals are broken badly."""
    squares = {(x, y): f"S{x}{y}" for x in range(5) for y in range(5)}
    doors = [
        f"Door({name}, {squares[x + dx, y + dy]})"
        for (x, y), name in squares.items()
        for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0))
        if (x + dx, y + dy) in squares
    ]
    move = ActionSchema("Move(a, b)", "At(a) & Door(a, b)", "~At(a) & At(b) & Seen(b)")
    seen = " & ".join(f"Seen({name})" for name in squares.values())
    world = PlanningWorld([move], " & ".join(["At(S22) & Seen(S22)", *doors]), goal=seen)
    assert search(world, max_nodes=500).cost == 24
