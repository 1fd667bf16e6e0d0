"""Two ways to look round a world: through all that can be reached, and by playing at random."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from peaslab.environments.core.contract import Environment
from peaslab.probability.distributions import some_outcomes
from peaslab.probability.streams import AGENT, Stream

RESTART = 100  # steps, so that a world which never ends still shows several of its starts


def reachable(
    starts: Iterable[Any], successors: Callable[[Any], Iterable[Any]], both_ends: bool = False
) -> Iterator[Any]:
    """Each state that can be reached, once, breadth first. A state is given before it is expanded.

    `both_ends` takes the oldest and the newest state in turn, to see what lies deep as well.

    >>> list(reachable([1], lambda n: [2 * n % 7, 3 * n % 7]))
    [1, 2, 3, 4, 6, 5]
    """
    frontier = deque(dict.fromkeys(starts))
    seen, newest = set(frontier), False
    while frontier:
        state = frontier.pop() if newest else frontier.popleft()
        newest = both_ends and not newest
        yield state
        for after in successors(state):
            if after not in seen:
                seen.add(after)
                frontier.append(after)


def reachable_states(world: Environment, starts: int, draws: int) -> Iterator[Any]:
    """A world's states. Unlisted chance is sampled: `starts` times at first, and then `draws`."""

    def successors(state: Any) -> Iterator[Any]:
        for action in () if world.terminal(state) else world.legal(state):
            for after, _ in some_outcomes(world.transition(state, action), draws):
                yield after

    return reachable((state for state, _ in some_outcomes(world.start(), starts)), successors)


def random_episode(
    simulator: Any, key: int, steps: int, choose: Callable[[Sequence[Any]], Any]
) -> Iterator[tuple[Any, float]]:
    """(percept, reward) at the start and after each step. `choose` picks from the legal actions."""
    percept, terminated = simulator.reset(key)
    yield percept, 0
    for _ in range(steps):
        if terminated:
            return
        percept, reward, terminated = simulator.step(choose(simulator.legal_actions()))
        yield percept, reward


def random_play(world: Any, count: int) -> Iterator[tuple[Any, float]]:
    """So many (percept, reward) pairs from random episodes. Saved agents rely on this very walk."""
    simulator, rng, done = world.simulator(), Stream(0, AGENT), 0
    while done < count:
        steps = min(RESTART - done % RESTART, count - done) - 1
        for pair in random_episode(simulator, done, steps, rng.choice):
            done += 1
            yield pair
