import random
import statistics

import networkx as nx
import pytest

from peaslab.environments import Stream, VacuumWorld, outcomes
from peaslab.experiments import simulate


def test_the_start_is_uniform_over_eight_configurations():
    assert [p for _, p in outcomes(VacuumWorld().start())] == [1 / 8] * 8


def test_an_obstacle_is_felt_by_the_bump_sensor():
    world = VacuumWorld("*#\n.d", bump_sensor=True)
    ((start, _),) = outcomes(world.start())
    assert world.percept(world.transition(start, "Right")) == ((0, 0), False, True)
    assert world.percept(world.transition(start, "Down")) == ((1, 0), False, False)


def test_rooms_are_joined_by_the_graph():
    world = VacuumWorld(nx.Graph([("hall", "den"), ("hall", "study")]))
    assert world.legal(world.state("den")) == ("hall", "Suck", "NoOp")


def test_noise_failing_suction_and_returning_dirt_have_their_odds():
    world = VacuumWorld(noise=0.1, suction_failure=0.25, dirt_return=0.2)
    state = world.state("A", ["A"])
    assert world.percept(state).probability(("A", False)) == pytest.approx(0.1)
    after = world.transition(state, "Suck")
    assert after.probability(world.state("A")) == pytest.approx(0.75 * 0.8 * 0.8)
    assert after.probability(state) == pytest.approx((0.25 + 0.75 * 0.2) * 0.8)


def test_dirt_returns_at_the_same_rate_on_a_large_floor():
    world, stream = VacuumWorld((30, 30), dirt_return=0.02), Stream(0)
    after = world.transition(world.state((0, 0)), "NoOp")
    fallen = [after.sample(stream).dirt for _ in range(400)]
    assert statistics.mean(map(len, fallen)) == pytest.approx(18, abs=0.7)
    assert all(any(corner in dirt for dirt in fallen) for corner in ((0, 0), (29, 29)))


def test_a_flat_battery_stops_the_robot_until_it_charges():
    world = VacuumWorld(battery=2, charger="A", location="A", dirt=[], move_cost=1)
    script = ["Right", "Left", "Right", "NoOp", "Right"]
    steps = simulate(world, lambda percept: script.pop(0), 5).steps
    assert [(s.next_state.location, s.next_state.battery, s.reward) for s in steps] == [
        ("B", 1, 1),
        ("A", 0, 1),
        ("A", 0, 2),
        ("A", 2, 2),
        ("B", 1, 1),
    ]


def test_a_large_floors_dirt_behaves_as_a_set():
    world, rng = VacuumWorld((40, 40)), random.Random(0)
    dirt, plain = world.floor.set_of(), set()
    for _ in range(300):
        some = set(rng.sample(world.floor.squares[::7], 3))
        dirt, plain = (
            (dirt | some, plain | some) if rng.random() < 0.6 else (dirt - some, plain - some)
        )
        assert len(dirt) == len(plain) and all((s in dirt) == (s in plain) for s in some)
    assert set(dirt) == plain
    assert {dirt} == {world.floor.set_of(plain)}


@pytest.mark.parametrize("obstacles", [0, 0.2, 0.6, 0.9])
def test_a_random_floor_is_in_one_piece_and_has_the_shares_asked_for(obstacles):
    floors = set()
    for seed in range(10):
        world = VacuumWorld.generate(seed, 10, 8, obstacles, dirt=0.5)
        free = world.floor.squares
        assert nx.is_connected(nx.grid_2d_graph(10, 8).subgraph(free))
        assert len(free) == 2 * len(world.dirt) == 80 - round(80 * obstacles)
        assert world.start() == VacuumWorld.generate(seed, 10, 8, obstacles, dirt=0.5).start()
        floors.add((free, world.dirt))
    assert len(floors) == 10
