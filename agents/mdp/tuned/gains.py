"""The best *gain*: the reward per step, averaged over an endless run. After an end it is 0.

An agent that never ends comes to stay in an *end component*, a set of states among which it can
move at will. So each has one best gain, and what is left to choose is which to make for.

Add h(next state) - h(state) to each reward, for any h. The extra terms cancel along a run, so no
gain changes. But now, in one component, no policy gains more than the largest reward, and taking
each state's largest gains at least the smallest of those. The work is to find an h that makes the
two bounds meet. They hold however h was found, and whether or not the runs are periodic.
"""

from typing import NamedTuple

import numpy as np

from peaslab.agents.mdp.tuned.bellman import TOLERANCE, proved, sweep_and_solve
from peaslab.agents.mdp.tuned.endless import merge_groups
from peaslab.agents.mdp.tuned.graphs import end_components, ways_to
from peaslab.agents.mdp.tuned.linear import PrecisionError
from peaslab.agents.mdp.tuned.process import Floats, Numbers, Process

ROUNDS = 100
FARTHEST = 2.0**50  # steps; a discount any nearer to 1 is lost in rounding


class Gains(NamedTuple):
    values: Floats  # the best gain from each state
    policy: Numbers
    worth: Floats  # of each choice: the gain after it, less anything that it loses just once


def best_gains(process: Process) -> Gains:
    """The gains and a policy that gets them. The discount plays no part."""
    process = process.discounted(1.0)
    group, inner = end_components(process, np.ones(len(process.reward), bool))
    if not inner.any():
        return Gains(np.zeros(process.size), process.first_choice[:-1], np.zeros(len(inner)))
    numbers, inside = np.flatnonzero(inner), process.select(inner)
    gains, levelled = _gains_inside(inside, group)

    # Make each component one state, with an extra choice that ends and is paid its gain.
    _, first = np.unique(group[inside.live], return_index=True)
    rest = np.flatnonzero(inside.live)[first]
    merged, origin = merge_groups(process.paying(0.0), group, inner, rest, gains[group[rest]])
    values, advantages, _ = proved(merged, sweep_and_solve, TOLERANCE / 2)
    chosen = origin[merged.best(advantages)[1]][group]

    stays, leaves = inside.live & (chosen >= len(inner)), process.live & (chosen < len(inner))
    policy = np.zeros(process.size, np.uint32)
    policy[stays] = numbers[inside.best(levelled)[1][stays]]
    exits = np.unique(chosen[leaves])
    policy[leaves] = numbers[ways_to(inside, process.with_choice(exits)).policy[leaves]]
    policy[process.owner[exits]] = exits

    worth = process.paying(0.0).q_values(values[group])
    worth[numbers[stays[inside.owner]]] = levelled[stays[inside.owner]]
    return Gains(values[group], policy, worth)


def _gains_inside(inside: Process, group: Numbers) -> tuple[Floats, Floats]:
    """Each component's gain, and the rewards with an h added that proves it.

    The values under a discount near 1 are nearly such an h. So add them to the rewards, and repeat
    with what is left, looking further ahead whenever that does not help enough.
    """
    groups, owners = group[inside.live], group[inside.owner]
    gains, horizon, before = np.zeros(inside.size), 2.0**10, np.inf
    finest = 1e-15 * min(1.0, np.abs(inside.reward).max())  # a gain below this is taken for 0
    for _ in range(ROUNDS):
        best = inside.best(inside.reward)[0][inside.live]
        low, high = np.full(inside.size, np.inf), np.full(inside.size, -np.inf)
        np.minimum.at(low, groups, best)
        np.maximum.at(high, groups, best)
        low[np.isinf(low)] = high[np.isinf(high)] = 0  # the numbers that no component has
        gains += (middle := (low + high) / 2)
        inside = inside.paying(inside.reward - middle[owners])
        allowed = np.maximum(TOLERANCE / 100 * np.minimum(1, np.abs(gains)), finest)
        if (high - low <= allowed).all():
            gains[np.abs(gains) <= finest] = 0
            return gains, inside.reward + gains[owners]
        if (gap := (high - low).max()) > before / 30:
            horizon = min(horizon * 32, FARTHEST)
        values = sweep_and_solve(inside.discounted(1 - 1 / horizon), gap / 1000)
        inside, before = inside.paying(inside.advantages(values)), gap
    raise PrecisionError
