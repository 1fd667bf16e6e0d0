"""Mistakes that show only far from the start or in a later call, and sound code like them."""

import functools
from dataclasses import dataclass, field
from typing import NamedTuple

import networkx
import pytest

from peaslab.agents import GoalBasedAgent, LRTAStarAgent, UtilityBasedAgent, alphabeta, minimax
from peaslab.agents.search import search
from peaslab.common import WorldError
from peaslab.environments import Environment, WinLoseGame, tabulate
from peaslab.experiments import evaluate, optimum, simulate, verify


def world_of(first, step, done, actions=(1, 2), **more):
    """A new class of world. Each step costs 1."""
    rules = {
        "__module__": __name__,
        "actions": actions,
        "start": lambda self: first,
        "transition": lambda self, state, action: step(state, action),
        "reward": lambda self, state, action, after: -1,
        "terminal": lambda self, state: done(state),
        "goal": lambda self, state: done(state),
    }
    return type("Mine", (Environment,), rules | more)()


JOBS = [
    search,
    tabulate,
    lambda world: optimum(world, 30),
    lambda world: evaluate(world, lambda percept: 1, 30),
    lambda world: verify(world, lambda percept: 1, never=world.goal),
    lambda world: verify(world, never=world.goal),
    lambda world: simulate(world, GoalBasedAgent(), 30),
    lambda world: simulate(world, UtilityBasedAgent(), 30),
    lambda world: simulate(world, LRTAStarAgent(), 30),
]


@dataclass(frozen=True)
class Car:
    x: int
    fuel: object = field(compare=False)
    parent: object = field(default=None, compare=False)


class Row(NamedTuple):
    x: int
    fuel: int
    parent: object = None

    def __eq__(self, other):
        return self.x == other.x

    def __hash__(self):
        return self.x


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("kind", [Car, Row])
@pytest.mark.parametrize(
    ("full", "burn", "is_empty"),
    [(10**9, lambda n: n - 1, lambda n: n == 0), ("", lambda t: t + ".", lambda t: len(t) > 10**5)],
)
def test_what_is_counted_outside_equality_is_named(job, kind, full, burn, is_empty):
    step = lambda s, a: kind((s.x + a) % 5, burn(s.fuel), s)  # noqa: E731
    with pytest.raises(WorldError, match=rf"make == compare {kind.__name__}\.fuel,"):
        job(world_of(kind(0, full), step, lambda s: is_empty(s.fuel)))


class Keyed:
    """Equal if `key(value)` is."""

    def __init__(self, value, key):
        self.value, self._key, self._hash = value, key, None

    def __eq__(self, other):
        return self._key(self.value) == other._key(other.value)

    def __hash__(self):
        if self._hash is None:
            self._hash = hash(self._key(self.value))
        return self._hash


@pytest.mark.parametrize("job", JOBS)
def test_a_rounded_position_is_refused(job):
    step = lambda s, a: Keyed(s.value + a / 1000, round)  # noqa: E731
    with pytest.raises(WorldError, match="do not behave alike"):
        job(world_of(Keyed(0.0, round), step, lambda s: s.value > 3))


def test_equality_may_ignore_what_makes_no_difference():
    def timed(value):
        return value[0], value[1] % 3

    def wait(state, action):
        x, time = state.value
        return Keyed((x + (action == 1 and time % 3 == 2), time + 1), timed)

    assert search(world_of(Keyed((0, 0), timed), wait, lambda s: s.value[0] == 4)).cost == 12

    def pick(state, action):
        return Keyed([*(x for x in state.value if x != action), action], frozenset)

    boxes = world_of(Keyed([], frozenset), pick, lambda s: len(s.value) == 8, range(8))
    assert search(boxes, "bfs").cost == 8

    noise = functools.partial(round, ndigits=6)
    tenths = lambda s, a: Keyed(s.value + a / 10, noise)  # noqa: E731
    assert search(world_of(Keyed(0.0, noise), tenths, lambda s: s.value > 2.95)).cost == 15


LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


@dataclass(frozen=True)
class Position:
    cells: str = "." * 9
    last: int = field(default=0, compare=False)


class Noughts(WinLoseGame):
    """It looks for a line only through the last move."""

    players, actions = ("X", "O"), range(9)

    def start(self):
        return Position()

    def to_move(self, state):
        return "OX"[state.cells.count(".") % 2]

    def moves(self, state):
        return [move for move in self.actions if state.cells[move] == "."]

    def result(self, state, move):
        return Position(state.cells[:move] + self.to_move(state) + state.cells[move + 1 :], move)

    def winner(self, state):
        lines = ({state.cells[i] for i in line} for line in LINES if state.last in line)
        return next((marks.pop() for marks in lines if marks in ({"X"}, {"O"})), None)

    def terminal(self, state):
        return "." not in state.cells or self.winner(state) is not None


@pytest.mark.parametrize("method", [minimax, alphabeta])
def test_a_game_may_look_at_the_last_move_to_save_work(method):
    assert method(Noughts(), Position("X...O....", 4)).value == 0
    assert vars(Noughts)["result"].__code__.co_name == "result"


class Node:
    def __init__(self, x):
        self.x, self.g, self.h = x, 0, -1

    def __eq__(self, other):
        return self.x == other.x

    def __hash__(self):
        return self.x


def test_a_heuristic_or_a_search_may_write_notes_on_a_state():
    def guess(state):
        state.h = (9 - state.x) // 2
        return state.h

    def greedy(problem):
        state, actions = problem.initial, []
        while not problem.is_goal(state):
            action, state, _ = problem.successors(state)[-1]
            state.g = len(actions := [*actions, action])
        return actions

    world = world_of(Node(0), lambda s, a: Node(s.x + a), lambda s: s.x >= 9)
    assert search(world, heuristic=guess).cost == search(world, greedy).cost == 5


def test_a_rule_may_change_a_state_that_it_has_just_made():
    def windy(self, state, action):
        if action == 1:
            return Node(state.x + 1)
        (after := self.transition(state, 1)).x += 1
        return after

    assert search(world_of(Node(0), None, lambda s: s.x >= 9, transition=windy)).cost == 5


def test_a_cached_rule_keeps_only_real_states():
    step = functools.cache(lambda s, a: Car((s.x + a) % 9, s.fuel + 1))
    world = world_of(Car(0, 0), step, lambda s: s.x == 8)
    assert search(world, "bfs").cost == 4
    assert {type(step(Car(x, 0), a).fuel) for x in range(9) for a in (1, 2)} == {int}


class Mine(Environment):
    """Stepping on 500 opens the wall at 503."""

    actions = (1, -1)

    def __init__(self):
        self.grid = [["#" if x == 503 else "."] * 50 for x in range(600)]
        self.graph = networkx.path_graph(600)

    def start(self):
        return 0

    def reward(self, state, action, after):
        return action


def dig(rows, x):
    rows[x][0] = "."


@pytest.mark.parametrize(
    "opens",
    [
        lambda world: dig(world.grid, 503),
        lambda world: world.grid[503].insert(0, "."),
        lambda world: world.graph.remove_edge(503, 504) if world.graph.degree(503) > 1 else None,
    ],
)
@pytest.mark.parametrize("is_new", [False, True])
def test_a_large_world_is_watched_in_every_call_if_its_code_can_change_it(opens, is_new):
    class Digs(Mine):
        def transition(self, state, action):
            if state == 500:
                opens(self)
            is_shut = self.grid[state + action][0] == "#" and self.graph.degree(503) > 1
            return state if is_shut else max(0, state + action)

    world = Digs()
    for goal in range(1, 5):
        assert search(world, goal=goal.__eq__).cost == goal
    with pytest.raises(WorldError, match=r"Digs\.(grid|graph).* changes"):
        search(Digs() if is_new else world, start=499, goal=(505).__eq__)


class Keeps(Environment):
    actions, key = (1, -1), False

    def start(self):
        return 0

    def transition(self, state, action):
        if state == -200:
            self.key = True
        return state if state + action == 300 and not self.key else state + action

    def reward(self, state, action, after):
        return action


def test_a_key_that_one_search_takes_does_not_open_the_door_for_the_next():
    world = Keeps()
    assert search(world, start=-199, goal=(-202).__eq__).cost == 3
    with pytest.raises(WorldError, match=r"Keeps\.key changes"):
        search(world, start=299, goal=(301).__eq__)
    (world := Keeps()).key = True  # but the user may
    assert search(world, start=299, goal=(301).__eq__).cost == 2


def test_a_key_that_an_agent_only_thinks_of_taking_does_not_open_the_door():
    with pytest.raises(WorldError, match=r"Keeps\.key changes"):
        simulate(Keeps(), UtilityBasedAgent(depth=3), 600, start=-199)


def test_a_table_that_a_world_fills_when_first_asked_is_not_made_again_in_later_calls():
    made = []

    def table():
        made.append(1)
        return {x: x + 1 for x in range(200)}

    class Lazy(Keeps):
        after = None

        def transition(self, state, action):
            self.after = self.after or table()
            return self.after[state]

    world = Lazy()
    assert search(world, goal=(9).__eq__).cost == 9
    assert [search(world, goal=goal.__eq__).cost for goal in range(5)] == [0, 1, 2, 3, 4]
    assert made == [1]


def test_a_lever_that_the_listing_pulls_once_is_noticed():
    def pull(self, state, action):
        self.is_open ^= state == 200
        return min(state + 1, 300 + self.is_open)

    with pytest.raises(WorldError, match="keep all that changes in the state"):
        tabulate(world_of(0, None, (301).__eq__, (1,), transition=pull, is_open=False))
