"""In generated worlds, sound or not, every result is right or refused. No sound one is refused.

A world is a corridor with a lever, and a door that is shut until the lever is pulled. A style
says how its state is written. The right answer comes from a plain search over (place, lever, fuel).
"""

import copy
import random
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple

import pytest

from peaslab import agents
from peaslab.agents import GoalBasedAgent, SimpleReflexAgent, UtilityBasedAgent
from peaslab.agents.search import search
from peaslab.common import NotExactError, WorldError
from peaslab.environments import Environment, Game, tabulate
from peaslab.experiments import compare, evaluate, optimum, simulate, verify

ACTIONS = ("on", "back", "pull")


class Map(NamedTuple):
    lever: int
    door: int
    end: int

    def step(self, x, is_open, action):
        if action == "pull":
            return x, is_open or x == self.lever
        after = max(0, x + (1 if action == "on" else -1))
        return x if after == self.door and not is_open else after, is_open

    def distances(self):
        """The fewest steps to each (place, lever)."""
        found, waiting = {(0, False): 0}, [(0, False)]
        for state in waiting:
            for action in ACTIONS if state[0] < self.end else ():
                if (after := self.step(*state, action)) not in found:
                    found[after] = found[state] + 1
                    waiting.append(after)
        return found


def styles():
    """Each is (first, read, write). They are made anew, so that nothing is known of their classes.

    `read(world, state)` gives the place and the lever, and `write` gives the state that has them.
    """

    @dataclass(frozen=True)
    class Frozen:
        x: int = 0
        key: bool = False
        extra: object = field(default=None, compare=False)

    class Node:
        def __init__(self, extra=None):
            self.x, self.key, self.extra, self.bag = 0, False, extra, []

        def __eq__(self, other):
            return (self.x, self.key) == (other.x, other.key)

        def __hash__(self):
            return hash((self.x, self.key))

    class Shut(IntEnum):
        DOOR = 0

    class Open(IntEnum):
        DOOR = 0

    def changed(state, copier=copy.copy, **new):
        vars(state := copier(state)).update(new)
        return state

    def plain(world, s):
        return s.x, s.key

    def carrying(first, more, read=plain, kinds=(Frozen, Node)):
        def write(world, s, action, x, key):
            return changed(s, x=x, key=key, extra=more(s, action, x))

        return [(lambda kind=kind: kind(extra=copy.copy(first)), read, write) for kind in kinds]

    def hiding(off, on, test):
        def write(world, s, action, x, key):
            return replace(s, x=x, extra=on if key else off)

        return lambda: Frozen(extra=off), lambda world, s: (s.x, test(s.extra)), write

    def cached(world, s):
        if s.extra is None:
            vars(s)["extra"] = s.x
        return s.extra, s.key

    def in_place(world, s, action, x, key):
        if key and not s.key:
            s.key = True
        return changed(s, x=x)

    def shallow(world, s, action, x, key):
        s = changed(s, x=x)
        if key and not s.bag:
            s.bag.append("key")
        return s

    def deep(world, s, action, x, key):
        s = changed(s, copy.deepcopy, x=x, key=key)
        s.bag[:] = ["key"] * key
        return s

    def logs(world, s, action, x, key):
        world.calls += 1
        world.log.append(s)
        return world.memo.setdefault((s, action), (x, key))

    def flag(world, s, action, x, key):
        world.key = key
        return x

    def adds(world, s, action, x, key):
        if key:
            world.memo["key"] = True
        return x

    def digs(world, s, action, x, key):
        row = world.grid[-1]
        row[0] = "." if key else "#"
        return x

    def flips(world, s, action, x, key):
        if action == "pull" and x == world.map.lever:
            world.key = not world.key
        return x

    def far_object(world, s, action, x, key):
        return (x, False) if x < world.map.lever else Frozen(x, extra=key)

    sound = [
        (lambda: (0, False), lambda world, s: s, lambda world, s, action, x, key: (x, key)),
        (lambda: (0, False), lambda world, s: s, logs),
        (Node, lambda world, s: (s.x, bool(s.bag)), deep),
        *carrying(None, lambda s, action, x: s),
        *carrying([], lambda s, action, x: s.extra + [action]),  # noqa: RUF005
        *carrying(None, lambda s, action, x: (s.extra or []) + [action]),
        *carrying((), lambda s, action, x: (*s.extra, action)),
        *carrying([], lambda s, action, x: [*s.extra, action]),
        *carrying("", lambda s, action, x: f"{s.extra}{action[0]}"),
        *carrying(0, lambda s, action, x: s.extra + 1),
        *carrying(0.0, lambda s, action, x: max(s.extra + 0.5, x)),
        *carrying({"g": 0}, lambda s, action, x: {"g": s.extra["g"] + 1, "f": s.extra["g"] - x}),
        *carrying(None, lambda s, action, x: None, cached),
        *carrying(0, lambda s, action, x: x, lambda world, s: (s.extra, s.key)),
        *carrying(0, lambda s, a, x: x - s.x, lambda w, s: (s.x if s.extra < 2 else 0, s.key)),
    ]
    unsound = [
        hiding(False, True, bool),
        hiding(None, "gold", lambda key: key is not None),
        hiding(frozenset(), frozenset("k"), lambda keys: "k" in keys),
        hiding(0, 1, lambda count: count > 0),
        (lambda: (0, Shut.DOOR), lambda w, s: (s[0], s[1] is Open.DOOR),
         lambda w, s, a, x, key: (x, Open.DOOR if key else Shut.DOOR)),
        (lambda: (0, False), lambda w, s: s if type(s) is tuple else (s.x, s.extra), far_object),
        (Node, plain, in_place),
        (Node, lambda world, s: (s.x, bool(s.bag)), shallow),
        (int, lambda world, s: (s, world.key), flag),
        (int, lambda world, s: (s, "key" in world.memo), adds),
        (int, lambda world, s: (s, world.grid[-1][0] == "."), digs),
        (int, lambda world, s: (s, world.key), flips),
    ]  # fmt: skip
    return sound, unsound


def rules(plan, first, read, write):
    class Rules:
        actions, key, calls, map = ACTIONS, False, 0, plan

        def __init__(self):
            self.log, self.memo, self.grid = [], {}, [["#"] * 40 for _ in range(40)]

        def start(self):
            return first()

        def move(self, state, action):
            return write(self, state, action, *plan.step(*read(self, state), action))

        def terminal(self, state):
            return read(self, state)[0] == plan.end

    class Corridor(Rules, Environment):
        transition, goal = Rules.move, Rules.terminal

        def percept(self, state):
            return read(self, state)

        def reward(self, state, action, after):
            return -1

    class Seen(Corridor):
        percept = Environment.percept

    class Solitaire(Rules, Game):
        players, result = ("a", "b"), Rules.move

        def to_move(self, state):
            return "a"

        def utility(self, state, player):
            return 1 if player == "a" else -1

    return Corridor, Seen, Solitaire


def jobs(plan, kinds):
    """For each job, a function that says whether its result is right."""
    corridor, seen, solitaire = kinds
    best = plan.distances()[plan.end, True]
    steps = best + 3

    def policy(percept):
        return "pull" if percept == (plan.lever, False) else "on"

    def table(**options):
        (row,) = compare(corridor(), [SimpleReflexAgent(policy)], 2, steps, **options).summary
        return row["mean"] == -best and row.get("exact") in (None, -best)

    def game(method):
        value = lambda depth: method(game := solitaire(), game.start(), depth).value  # noqa: E731
        return plan.end > 100 or (value(best), value(best - 1)) == (1, 0)

    return {
        "astar": lambda: search(seen()).cost == best,
        "bfs": lambda: search(seen(), "bfs").cost == best,
        "alphabeta": lambda: game(agents.alphabeta),
        "minimax": lambda: game(agents.minimax),
        "optimum": lambda: optimum(seen(), steps).score == -best,
        "tabulate": lambda: agents.solve(tabulate(seen())).score == -best,
        "evaluate": lambda: evaluate(corridor(), policy, steps).score == -best,
        "verify": lambda: verify(world := seen(), eventually=world.goal).holds,
        "compare": table,
        "compiled": lambda: table(compiled=True),
        "goal agent": lambda: simulate(seen(), GoalBasedAgent(), steps).score == -best,
        "utility agent": lambda: simulate(seen(), UtilityBasedAgent(), steps).score == -best,
    }


def trial(seed, lengths):
    rng = random.Random(seed)
    lever = rng.choice(lengths) + rng.randrange(3)
    door = lever + rng.choice([2, 3, lever + 2])
    plan, is_sound = Map(lever, door, door + 2), rng.random() < 0.5
    style = rng.choice(styles()[not is_sound])
    name, job = rng.choice([*jobs(plan, rules(plan, *style)).items()])
    try:
        assert job(), f"{name} is wrong with the seed {seed}"
    except (WorldError, NotExactError):
        if is_sound:
            raise


@pytest.mark.parametrize("seed", range(50))
def test_a_result_is_right_or_refused(seed):
    trial(seed, [1, 40])


@pytest.mark.slow
@pytest.mark.parametrize("number", range(len(styles()[1])))
def test_a_mistake_is_found_far_from_the_start(number):
    plan = Map(6000, 6003, 6005)
    with pytest.raises(WorldError):
        jobs(plan, rules(plan, *styles()[1][number]))["astar"]()
