"""Walkers on a grid beside Mesa, and a day of a 500-bay car park at two rates of traffic."""

import random

import mesa
from mesa.discrete_space import CellAgent, OrthogonalVonNeumannGrid

from benchmarks.harness import Row, race, timed
from peaslab.agents.games.drivers import guided_parker
from peaslab.environments.multi import Walkers
from peaslab.environments.multi.walkers import MOVES
from peaslab.environments.streams import GLOBAL, bits, episode_key
from peaslab.environments.timed import CarPark
from peaslab.experiments import simulate

SIDE, ROUNDS = 100, 100
WAYS = ("north", "south", "east", "west")
OFFSETS = tuple(MOVES[way] for way in WAYS)


def wander(square):
    return random.choice(WAYS)


class MesaWalker(CellAgent):
    def step(self):
        self.cell = self.cell.connections[random.choice(OFFSETS)]


def walkers(count):
    """Both draw the same moves, and keep track of where each walker is and of each square's crowd.

    Mesa's grid and agents are built before the clock starts, and it is spared shuffling them.
    """
    rng = random.Random(count)
    start = [(rng.randrange(SIDE), rng.randrange(SIDE)) for _ in range(count)]
    world, model = Walkers(count, SIDE, SIDE, crowding=0), mesa.Model(seed=0)
    grid = OrthogonalVonNeumannGrid((SIDE, SIDE), torus=True, random=model.random)
    crowd = [MesaWalker(model) for _ in start]

    def ours():
        return list(simulate(world, wander, ROUNDS, start=start, record=False).last_state)

    def theirs():
        random.seed(bits(episode_key(0), GLOBAL))  # as simulate seeds it
        for walker, square in zip(crowd, start, strict=True):
            walker.cell = grid[square]
        for _ in range(ROUNDS):
            model.agents.do("step")
        return [walker.cell.coordinate for walker in crowd]

    return race(f"{count:,} walkers, {ROUNDS} rounds", "Mesa", ours, theirs, 2)


def car_park():
    """Ten times the cars may cost ten times as much, and a quarter more as they search longer."""
    costs = []
    for arrivals in (25, 250):
        park = CarPark(500, arrivals=arrivals, stay=90, hours=24)
        runs = [
            timed(lambda park=park: simulate(park, guided_parker(), None, record=False))
            for _ in range(2)
        ]
        costs.append((min(time for time, _ in runs), len(runs[0][1].report.visits)))
    (quiet, few), (busy, many) = costs
    job = f"A day of a 500-bay car park at 10× the traffic ({many:,} cars)"
    return Row(job, f"1× ({few:,} cars), scaled to as many", busy, quiet * many / few, 0.8)


def rows():
    yield walkers(1_000)
    yield walkers(10_000)
    yield car_park()
