"""Walkers on a grid beside Mesa, and a day of a 500-bay car park at two rates of traffic."""

import random

import mesa
from mesa.space import MultiGrid

from benchmarks.harness import race
from peaslab.agents import RandomAgent, SimpleReflexAgent, guided_parker
from peaslab.environments.builtin.carpark.world import CarPark
from peaslab.environments.builtin.grids.walkers import MOVES, Walkers
from peaslab.experiments import simulate
from peaslab.probability.streams import GLOBAL, bits, episode_key

SIDE, ROUNDS = 100, 100
WAYS = ("north", "south", "east", "west")
OFFSETS = tuple(MOVES[way] for way in WAYS)


def wander(square):
    return random.choice(WAYS)


class MesaWalker(mesa.Agent):
    def __init__(self, model, grid):
        super().__init__(model)
        self.grid = grid

    def step(self):
        (x, y), (dx, dy) = self.pos, random.choice(OFFSETS)
        self.grid.move_agent(self, (x + dx, y + dy))


def walkers(count, agent=wander, kind="functions"):
    """Both draw the same moves, and keep track of where each walker is and of each square's crowd.

    Mesa gets MultiGrid, which is quicker at this than its newer cell grids. Its agents are built
    before the clock starts, and it is spared shuffling them. A RandomAgent draws from its own
    stream, so then only the number of walkers can be checked.
    """
    rng = random.Random(count)
    start = [(rng.randrange(SIDE), rng.randrange(SIDE)) for _ in range(count)]
    world, model = Walkers(count, SIDE, SIDE, crowding=0), mesa.Model(seed=0)
    grid = MultiGrid(SIDE, SIDE, torus=True)
    crowd = [MesaWalker(model, grid) for _ in start]
    for walker, square in zip(crowd, start, strict=True):
        grid.place_agent(walker, square)

    def ours():
        return list(simulate(world, agent, ROUNDS, start=start, record=False).last_state)

    def theirs():
        random.seed(bits(episode_key(0), GLOBAL))  # as simulate seeds it
        for walker, square in zip(crowd, start, strict=True):
            grid.move_agent(walker, square)
        for _ in range(ROUNDS):
            model.agents.do("step")
        return [walker.pos for walker in crowd]

    def same(our_places, their_places):
        unlike = isinstance(agent, RandomAgent)
        return len(our_places) == len(their_places) if unlike else our_places == their_places

    return race(f"{count:,} walkers as {kind}, {ROUNDS} rounds", "Mesa", ours, theirs, 2, same=same)


def car_park():
    """If cost is in proportion, one day of 6,000 cars takes about as long as ten of 600."""
    quiet, busy = (CarPark(500, arrivals=rate, stay=90, hours=24) for rate in (25, 250))

    def cars_in(park, days):
        runs = (simulate(park, guided_parker(), None, day, record=False) for day in range(days))
        return sum(len(episode.scores) for episode in runs)

    return race(
        "A day of a 500-bay car park at 10× the traffic",
        "ten days at 1×",
        lambda: cars_in(busy, 1),
        lambda: cars_in(quiet, 10),
        0.8,
        same=lambda ours, theirs: abs(ours / theirs - 1) < 0.05,
        repeat=2,
    )


def rows():
    yield walkers(1_000)
    yield walkers(10_000)
    yield walkers(10_000, SimpleReflexAgent(wander), "reflex agents")
    yield walkers(10_000, RandomAgent(), "random agents")
    yield car_park()
