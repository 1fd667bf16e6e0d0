"""A fixed random walk through a world, to see what its percepts and rewards are like."""

from collections.abc import Iterator
from typing import Any

from peaslab.probability.streams import AGENT, Stream

RESTART = 100  # steps, so that a world which never ends still shows several of its starts


def random_play(world: Any, steps: int) -> Iterator[tuple[Any, float]]:
    """(percept, reward) at each step. It is the same walk every time."""
    simulator, rng, terminated = world.simulator(), Stream(0, AGENT), True
    for step in range(steps):
        if terminated or step % RESTART == 0:
            reward, (percept, terminated) = 0, simulator.reset(step)
        else:
            percept, reward, terminated = simulator.step(rng.choice(simulator.legal_actions()))
        yield percept, reward
