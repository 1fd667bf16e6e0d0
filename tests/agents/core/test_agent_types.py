import statistics

import networkx as nx
import pytest

from peaslab.agents import (
    GoalBasedAgent,
    ModelBasedAgent,
    RandomAgent,
    Rule,
    SimpleReflexAgent,
    TableDrivenAgent,
    UtilityBasedAgent,
    model_based_driver,
    model_based_vacuum,
    reflex_driver,
    reflex_vacuum,
)
from peaslab.common import AgentError, InputError, NoPlanError
from peaslab.environments import (
    Environment,
    GridWorld,
    ParkingLot,
    RouteWorld,
    SlidingPuzzle,
    VacuumWorld,
    chance,
    outcomes,
    uniform,
)
from peaslab.experiments import simulate
from peaslab.experiments.running.loop import runner


def over_all_starts(world, agent, steps):
    with runner(world, agent, steps) as run:
        return sum(p * run(0, 0, start).score for start, p in outcomes(world.start()))


def mean_score(world, agent, steps, episodes):
    with runner(world, agent, steps) as run:
        return statistics.mean(run(0, number).score for number in range(episodes))


@pytest.mark.parametrize(
    ("agent", "free", "costly"),
    [
        (reflex_vacuum(), 1999.25, 1000.25),
        (model_based_vacuum(), 1999.25, 1998.25),
        (GoalBasedAgent(), 1999.25, 1998.25),
        (UtilityBasedAgent(), 1999.25, 1998.25),
    ],
)
def test_the_two_square_scores(agent, free, costly):
    assert over_all_starts(VacuumWorld(), agent, 1000) == free
    assert over_all_starts(VacuumWorld(move_cost=1), agent, 1000) == costly


@pytest.mark.parametrize(
    "agent", [GoalBasedAgent(), UtilityBasedAgent(), UtilityBasedAgent(depth=4)]
)
@pytest.mark.parametrize(("lot", "best"), [("*#@\n...", 497), ("*#@\n.!.", 400)])
def test_the_best_parking_scores(agent, lot, best):
    assert simulate(ParkingLot.from_text(lot), agent).score == best


@pytest.mark.parametrize(("discount", "fetched"), [(0.79, True), (0.81, False)])
def test_the_books_rewards_pay_for_circling_above_a_discount_of_08(discount, fetched):
    lot = ParkingLot("*#@\n...", preset="book", discount=discount)
    assert (simulate(lot, UtilityBasedAgent(), steps=300).length < 10) == fetched


@pytest.mark.parametrize(
    ("square", "value"), [((1, 1), 0.745308), ((3, 3), 0.957808), ((4, 1), 0.427925)]
)
def test_the_4x3_utilities(square, value):
    reason = simulate(GridWorld(), UtilityBasedAgent(), None, start=square).steps[0].reason
    assert max(reason.values.values()) == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    "make", [reflex_driver, model_based_driver, GoalBasedAgent, UtilityBasedAgent]
)
@pytest.mark.parametrize("options", [{}, {"slip": 0.1}, {"view": 1}, {"view": 1, "slip": 0.1}])
def test_all_four_types_fetch_the_owner_and_say_why(make, options):
    episode = simulate(ParkingLot("*..#..\n.#....\n...!.@", **options), make(), steps=200)
    assert episode.terminated
    assert all(len(str(step.reason)) > 10 for step in episode.steps)


def test_memory_gets_a_driver_out_of_a_dead_end():
    lot = ParkingLot("*..#@\n.###.\n.....")
    assert not simulate(lot, reflex_driver(), 100).terminated
    assert simulate(lot, model_based_driver(), 100).score > 400


@pytest.mark.parametrize(
    "make", [model_based_vacuum, lambda world: GoalBasedAgent(), lambda world: UtilityBasedAgent()]
)
@pytest.mark.parametrize("floor", [(2, 3), "..#\n#..", nx.star_graph(3)], ids=str)
def test_hidden_dirt_is_all_found(make, floor):
    world = VacuumWorld(floor, move_cost=1)
    last = simulate(world, make(world), 60, seed=1).steps[-1]
    assert (last.action, len(last.next_state.dirt)) == ("NoOp", 0)


def test_a_floor_too_large_to_list_is_cleaned_from_a_sample_of_beliefs():
    assert not simulate(VacuumWorld((5, 5)), GoalBasedAgent(), 150).last_state.dirt
    episode = simulate(VacuumWorld((4, 4)), UtilityBasedAgent(), 50)
    assert not episode.last_state.dirt and "ahead" in str(episode.steps[0].reason)


def test_a_robot_that_cannot_tell_where_it_is_still_cleans_up():
    world = VacuumWorld((2, 2), location_sensor=False, bump_sensor=True)
    for agent in (GoalBasedAgent(), UtilityBasedAgent()):
        assert not simulate(world, agent, 30, start=world.state((1, 1), [(0, 0)])).last_state.dirt


def test_with_too_many_beliefs_it_goes_to_look_rather_than_wait():
    world = VacuumWorld((3, 3), move_cost=2)
    episode = simulate(world, UtilityBasedAgent(), 300, start=world.state((0, 0), [(2, 2)]))
    assert "point-based" in str(episode.steps[0].reason)
    assert not episode.last_state.dirt


def test_it_patrols_only_as_often_as_returning_dirt_pays_for():
    world = VacuumWorld(move_cost=1, dirt_return=0.02)
    assert mean_score(world, UtilityBasedAgent(), 200, 10) > 1.5 * 200


class Tiger(Environment):
    """Listening costs 1 and is right 85% of the time. One door costs 100, the other pays 10."""

    actions = ("listen", "left", "right")

    def start(self):
        return uniform([("left", None), ("right", None)])

    def transition(self, state, action):
        return state[0], action

    def percept(self, state):
        other = "left" if state[0] == "right" else "right"
        return chance(0.85, state[0], other) if state[1] else "silence"

    def reward(self, state, action, next_state):
        return -1 if action == "listen" else -100 if action == state[0] else 10

    def terminal(self, state):
        return state[1] in ("left", "right")


def test_it_pays_to_listen_and_the_steps_left_matter():
    # Three steps: listen twice, open if the two agree, and otherwise listen out the clock.
    by_hand = -2 + 0.85**2 * 10 - 0.15**2 * 100 - 2 * 0.85 * 0.15
    for agent in (UtilityBasedAgent(), UtilityBasedAgent(depth=3)):
        first = simulate(Tiger(), agent, steps=3).steps[0]
        assert first.reason.values["listen"] == pytest.approx(by_hand)


def test_the_goal_based_agent_replans_when_surprised():
    episodes = [simulate(GridWorld(), GoalBasedAgent(), seed=seed) for seed in range(10)]
    for episode in episodes:
        for before, after in zip(episode.steps, episode.steps[1:], strict=False):
            expected = before.reason.plan.states[before.reason.done + 1]
            assert ("surprised" in str(after.reason)) == (after.state != expected)
    assert any("surprised" in str(step.reason) for e in episodes for step in e.steps)


def test_a_goal_that_needs_luck_is_still_pursued():
    world = VacuumWorld(suction_failure=0.8, dirt=1)
    assert not simulate(world, GoalBasedAgent(), 200).last_state.dirt


def test_goals_and_utilities_can_be_the_users_own():
    trip = simulate(RouteWorld(goal="Neamt"), GoalBasedAgent(lambda city: city == "Craiova"), 3)
    assert trip.last_state == "Craiova"
    daring = UtilityBasedAgent(lambda square: square == (4, 2))
    assert simulate(GridWorld(slip=0), daring).last_state == (4, 2)


def test_a_start_that_the_rules_never_give_is_planned_for():
    lot = ParkingLot("*@..")
    assert simulate(lot, UtilityBasedAgent(), start=(0, 3)).score == 499
    assert simulate(ParkingLot(view=1), GoalBasedAgent(), start=(4, 0)).terminated


def test_an_edited_world_is_planned_afresh():
    lot, agent = ParkingLot("*#@\n..."), UtilityBasedAgent()
    assert simulate(lot, agent).score == 497
    lot.rewards["car"] = 0
    assert simulate(lot, agent).score == 500


def test_no_goal_and_no_plan_are_errors():
    with pytest.raises(NoPlanError, match="no plan"):
        simulate(SlidingPuzzle("213456780"), GoalBasedAgent())
    with pytest.raises(InputError, match="needs a goal"):
        simulate(Tiger(), GoalBasedAgent())


def test_rules_fire_in_order_and_a_gap_is_an_error():
    agent = SimpleReflexAgent([Rule("dirt", lambda p: p.dirty, "Suck")])
    world = VacuumWorld(dirt=1)
    assert str(simulate(world, agent, 1).steps[0].reason) == "rule: dirt"
    with pytest.raises(AgentError, match="No rule"):
        simulate(world, agent, 2)


def test_a_mutated_memory_starts_afresh_and_is_recorded_as_it_was():
    def update(memory, last_action, percept):
        memory.append(last_action)
        return memory

    agent = ModelBasedAgent([], update, lambda memory: "NoOp")
    for _ in range(2):
        assert [s.belief for s in simulate(VacuumWorld(), agent, 2).steps] == [
            "[None]",
            "[None, 'NoOp']",
        ]


def test_the_baselines():
    world = VacuumWorld(location="A", dirt=["A"])
    table = TableDrivenAgent({(("A", True),): "Suck", (("A", True), ("A", False)): "Right"}, "NoOp")
    assert [s.action for s in simulate(world, table, 4).steps] == ["Suck", "Right", "NoOp", "NoOp"]
    assert {s.action for s in simulate(world, RandomAgent(), 100).steps} == set(world.actions)
