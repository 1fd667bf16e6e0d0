"""A sweep on two cores beside one, and a million episodes beside a hundred thousand."""

import tracemalloc
from functools import partial

from benchmarks.harness import Row, race, timed
from peaslab.agents import RandomAgent
from peaslab.environments import GridWorld, ParkingLot
from peaslab.experiments import sweep


class Wanderer:
    """An ordinary object, so that every step of it runs in Python."""

    def begin(self, world, steps, rng):
        self.actions, self.rng = world.actions, rng

    def act(self, percept):
        return self.rng.choice(self.actions)


def wander(jobs, episodes):
    slips = {"slip": [0, 0.1, 0.2]}
    return sweep(ParkingLot, Wanderer(), slips, seeds=3, episodes=episodes, jobs=jobs).summary


def cost_of_an_episode(episodes):
    """Microseconds and peak bytes, with the summary and the DataFrame."""

    def work():
        results = sweep(GridWorld(), RandomAgent(), seeds=4, episodes=episodes // 4)
        return results.summary, results.frame

    seconds = min(timed(work)[0] for _ in range(7))
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds / episodes * 1e6, peak / episodes


def rows():
    for episodes in (1200, 3600):
        two, one = partial(wander, 2, episodes), partial(wander, 1, episodes)
        job = f"A sweep of {9 * episodes:,} episodes on two cores"
        yield race(job, "the same on one", two, one, 1.7, repeat=2)
    large, small = cost_of_an_episode(1_000_000), cost_of_an_episode(100_000)
    for what, unit, ours, theirs in zip(("Time", "Memory"), ("µs", "B"), large, small, strict=True):
        yield Row(
            f"{what} an episode, in a sweep of 1M", "a sweep of 100k", ours, theirs, 1, unit=unit
        )
