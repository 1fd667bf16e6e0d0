import pickle
import random
from dataclasses import dataclass

import networkx as nx
import pytest

from peaslab.agents import GoalBasedAgent, RandomAgent, UtilityBasedAgent
from peaslab.common import AgentError, InputError, WorldError
from peaslab.environments import (
    PEAS,
    Environment,
    GridWorld,
    ParkingLot,
    RouteWorld,
    Simulator,
    SlidingPuzzle,
    VacuumWorld,
    chance,
    check,
    weighted,
)
from peaslab.experiments import catalog, simulate

VARIANTS = {
    "vacuum, everything": lambda: VacuumWorld(
        (2, 2), noise=0.1, bump_sensor=True, dirt_return=0.1, suction_failure=0.2, battery=3
    ),
    "vacuum, large": lambda: VacuumWorld((20, 20), dirt_return=0.01, obstacles=[(3, 3)]),
    "vacuum, rooms": lambda: VacuumWorld(nx.path_graph(4)),
    "vacuum, blind rooms": lambda: VacuumWorld(nx.path_graph(3), location_sensor=False),
    "parking, limited": lambda: ParkingLot(slip=0.2, view=1, preset="book"),
    "grid, diagonal": lambda: GridWorld(diagonal=True),
    "route, one way": lambda: RouteWorld(nx.DiGraph([(0, 1), (0, 2), (1, 3)]), 0, 3),
    "sliding, 15": lambda: SlidingPuzzle([*range(1, 15), 0, 15][::-1]),
}


@pytest.mark.parametrize("name", [*catalog.WORLDS, *VARIANTS])
def test_every_built_in_world_keeps_the_contract(name):
    world = VARIANTS[name]() if name in VARIANTS else catalog.make_world(name)
    if isinstance(world, Environment):
        assert check(world, max_states=60).states > 0
    assert world.peas.actuators == tuple(world.actions)
    assert world.peas.performance and world.peas.environment
    first, again = (simulate(world, RandomAgent(), 20, seed=3) for _ in range(2))
    assert [step[2:4] for step in first.steps] == [step[2:4] for step in again.steps]
    if isinstance(world, Environment):
        assert pickle.loads(pickle.dumps(first.steps[0].percept)) == first.steps[0].percept


class Line(Environment):
    """Walk right."""

    actions = ("go", "stay")

    def start(self):
        return 0

    def transition(self, state, action):
        return min(state + (action == "go"), 5)


@dataclass(unsafe_hash=True)
class Box:
    size: int


class Opaque:
    pass


def grow(self, state, action):
    state.size += 1
    return state


def drift(self, state, action):
    self.calls = getattr(self, "calls", 0) + 1
    return min(state + 1, 9) + self.calls // 20


MISTAKES = [
    ({"start": lambda self: [0]}, r"Broken.start gave \[0\], which is not hashable"),
    ({"transition": lambda self, s, a: [s]}, r"Broken.transition gave \[0\], which is not hash"),
    ({"transition": lambda self, s, a: chance(0.5, [1], [2])}, "transition.*not hashable"),
    ({"transition": lambda self, s, a: None}, "transition gave None"),
    ({"transition": lambda self, s, a: weighted({0: 0.5, 1: 0.4})}, "sum to 0.9, not 1"),
    ({"transition": lambda self, s, a: chance(1.5, 0, 1)}, "probability 1.5"),
    ({"transition": lambda self, s, a: random.random()}, "instead of drawing random numbers"),
    ({"transition": lambda self, s, a: int(random.random() < 1e-9)}, "draws its own random"),
    ({"transition": drift}, "keep all that changes in the state"),
    ({"start": lambda self: Box(0), "transition": grow}, "transition changed the state"),
    ({"start": lambda self: Opaque()}, "has no =="),
    ({"reward": lambda self, s, a, n: None}, r"reward\(0, 'go', 1\) gave None"),
    ({"reward": lambda self, s, a, n: float("nan")}, "finite number"),
    ({"cost": lambda self, s, a, n: -1}, "not negative"),
    ({"legal": lambda self, s: ("fly",)}, "one or more of its actions"),
    (
        {"legal": lambda self, s: ("go", "stay")[: 1 + s % 2], "percept": lambda self, s: 0},
        "same percept",
    ),
    ({"terminal": lambda self, s: chance(0.5, True, False)}, "must be certain"),
    ({"actions": "go"}, "tuple of the actions"),
    ({"discount": 2}, "discount is 2"),
]


@pytest.mark.parametrize(("methods", "message"), MISTAKES)
def test_check_names_the_mistake(methods, message):
    with pytest.raises(WorldError, match=message):
        check(type("Broken", (Line,), methods)())


def test_check_says_whether_it_saw_everything():
    assert (check(Line()).states, check(Line()).complete) == (6, True)
    assert not check(Line(), max_states=3).complete


@pytest.mark.parametrize(
    "agent", [RandomAgent(), GoalBasedAgent(lambda s: s == 9), UtilityBasedAgent()]
)
def test_a_list_for_a_state_is_named_without_check(agent):
    class Broken(Line):
        def transition(self, state, action):
            return [state] if state == 2 else state + 1

    with pytest.raises(WorldError, match=r"Broken.transition gave \[2\]"):
        simulate(Broken(), agent)


def test_bad_probabilities_name_the_method():
    class Leaky(Line):
        def transition(self, state, action):
            return weighted({0: 0.6, 1: 0.3})

    with pytest.raises(WorldError, match=r"Leaky.transition \(.*line \d+\).*sum to 0.9"):
        simulate(Leaky(), RandomAgent())


def test_peas_is_read_from_the_code():
    assert Line().peas == PEAS(
        "The sum of the rewards.", "Walk right.", ("go", "stay"), ("percept",)
    )
    assert VacuumWorld(location_sensor=False, bump_sensor=True).peas.sensors == ("dirty", "bump")


def test_the_measure_is_swapped_on_a_copy():
    world = Line()
    swapped = world.with_performance(lambda state: state, "How far along")
    whole_step = world.with_performance(lambda state, action, after: after - state)
    assert [simulate(w, lambda p: "go", 3).score for w in (world, swapped, whole_step)] == [0, 6, 3]
    assert swapped.peas.performance == "How far along"
    with pytest.raises(InputError, match="must be a function of"):
        world.with_performance(lambda state, action: 0)


def test_a_simulator_runs_but_cannot_be_planned_in():
    class Clock(Simulator):
        actions = ("tick",)

        def reset(self, key, start=None):
            self.state = 0
            return 0, False

        def step(self, action):
            self.state += 1
            return self.state, 2, self.state == 3

    assert simulate(Clock(), RandomAgent()).score == 6
    with pytest.raises(WorldError, match="needs a world's rules"):
        simulate(Clock(), UtilityBasedAgent())


def test_an_agent_that_needs_a_missing_sensor_never_acts():
    def agent(percept):
        raise AssertionError

    agent.peas = PEAS(sensors=["location"])
    with pytest.raises(AgentError, match="needs the sensor 'location'"):
        simulate(VacuumWorld(location_sensor=False), agent)


def test_a_hint_is_dropped_with_the_rules_that_it_rests_on_whoever_wrote_it():
    class Template(Environment):
        def heuristic(self, state):
            return 7

    class Line(Template):
        actions = (1,)

        def start(self):
            return 0

        def transition(self, state, action):
            return state + action

        def goal(self, state):
            return state == 9

    class Hinted(Line):
        def heuristic(self, state):
            return 9 - state

    class Nearer(Hinted):
        def goal(self, state):
            return state == 2

    class Free(Hinted):
        def cost(self, state, action, next_state):
            return 0

    class Kept(Nearer):
        heuristic = Hinted.heuristic

    class Renamed(Hinted):
        name = "Another"

    guesses = [kind().heuristic(0) for kind in (Line, Hinted, Nearer, Free, Kept, Renamed)]
    assert guesses == [7, 9, 0, 0, 9, 9]
