import networkx as nx
import pytest

from peaslab.agents import GoalBasedAgent
from peaslab.common import InputError, WorldError
from peaslab.environments import GridWorld, ParkingLot, RouteWorld, VacuumWorld, check
from peaslab.experiments import simulate


@pytest.mark.parametrize(
    "world",
    [
        RouteWorld(nx.path_graph(300), 0, 299),
        GridWorld("*" + "." * 200 + "+"),
        ParkingLot("*" + "." * 200 + "@"),
    ],
)
def test_the_default_step_limit_lets_a_large_world_end(world):
    assert simulate(world, GoalBasedAgent()).terminated


def test_a_vacuum_worlds_start_follows_its_options():
    world = VacuumWorld()
    world.start()
    world.dirt, world.location = ["B"], "A"
    assert world.start().likeliest() == world.state("A", ["B"])


@pytest.mark.parametrize(("world", "name"), [(VacuumWorld(), "bump_sensor"), (ParkingLot(), "car")])
def test_an_option_that_would_be_ignored_cannot_be_set_later(world, name):
    with pytest.raises(InputError, match="make another"):
        setattr(world, name, 1)


def test_a_misspelt_weight_is_not_taken_for_roads_of_length_one():
    with pytest.raises(InputError, match="miles"):
        RouteWorld(nx.Graph([(0, 1, {"miles": 5})]), 0, 1, weight="mile")


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"is_terminal": lambda self, state: True}, "name it terminal"),
        ({"reward": lambda self, state: 1}, r"def reward\(self, state, action, next_state\)"),
    ],
)
def test_check_finds_a_rule_with_the_wrong_name_or_arguments(members, message):
    with pytest.raises(WorldError, match=message):
        check(type("Mine", (VacuumWorld,), members)())


@pytest.mark.parametrize("kind", [VacuumWorld, GridWorld, ParkingLot])
def test_what_a_subclass_says_in_its_body_is_kept(kind):
    class Mine(kind):
        discount, enough_steps = 0.5, 2

        def reward(self, state, action, next_state):
            """One a step."""
            return 1

    assert simulate(Mine(), GoalBasedAgent()).score == 1.5
    assert Mine().peas.performance == "One a step."
    assert Mine(discount=1).discount == 1
