"""Solving Bellman's equation quickly, and proving how near the answer is.

Here a process is discounted, or else can always end and loses by going round for ever.

Two sweeps that differ little prove nothing: a small gain may be had at every step of a very long
episode. The error is at most the gain that is still to be had in one step (the *residual*), times
the expected length of the longest episode among the choices that look about as good as the best.
"""

import decimal
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from peaslab.agents.mdp import kernels
from peaslab.agents.mdp.graphs import components, end_components, ending_policy, ways_to
from peaslab.agents.mdp.kernels import ROUNDING
from peaslab.agents.mdp.linear import MAX_WORK, PrecisionError, chain_values, eliminate
from peaslab.agents.mdp.process import Floats, Numbers, Process

TOLERANCE = 1e-9
LONGEST = 1e13  # steps; floats cannot count the length of an episode that is longer
FEW = 300  # states that long decimals can solve in a moment

Method = Callable[[Process, float], Floats]  # gives values whose residual is below a target


class Answer(NamedTuple):
    values: Floats
    advantages: Floats
    tie: float  # choices whose advantages differ by less than this are equally good


def near_enough(change: float, target: float, values: Floats) -> bool:
    """Whether a change is below the target, or so small that floats can do no better."""
    return bool(change <= max(target, 4 * ROUNDING * np.abs(values).max()))


def sweep_and_solve(process: Process, target: float) -> Floats:
    """Sweep in place from the end of the episode backwards. When that slows, solve the policy."""
    order = _sweep_order(process)
    values, policy = np.where(process.live, np.nan, 0.0), np.zeros(process.size, np.uint32)
    kernels.sweep(*process.arrays, order, values, policy)
    for _ in range(300):
        changes = [np.inf] * 3
        while changes[-1] <= changes[-3] * 0.8:
            changes.append(kernels.sweep(*process.arrays, order, values, policy))
            if near_enough(changes[-1], target, values):
                return values
        chain = process.following(
            policy if process.discount < 1 else ending_policy(process, policy)
        )
        values += chain_values(chain.paying(chain.advantages(values)), order, 1e-4)
    raise PrecisionError


def _sweep_order(process: Process) -> Numbers:
    """Each state after those it leads to; within a loop, the nearest to an end first."""
    component = components(process)
    order = np.arange(process.size, dtype=np.uint32)[::-1]
    if component.max() + 1 < process.size and not process.live.all():
        ways = ways_to(process, ~process.live)
        order = np.r_[ways.order, order[~ways.reaches[order]]]
    order = order[process.live[order]]
    return order[np.argsort(component[order], kind="stable")]


def proved(process: Process, method: Method, tolerance: float) -> Answer:
    """Values within the tolerance, or within that share of the largest if that is below 1."""
    try:
        return _refined(process, method, tolerance)
    except PrecisionError:
        return _in_long_decimals(process)


def _refined(process: Process, method: Method, tolerance: float) -> Answer:
    # What is missing from the values is the solution of the same process with the advantages for
    # rewards. Solving that in turn gives digits beyond those of one float.
    values, rest = np.zeros(process.size), process
    target = tolerance * min(1.0, np.abs(process.reward).max(initial=0))
    target *= (1 - process.discount) / 2 or 1e-3
    for _ in range(25):
        correction = method(rest, target)
        values += correction
        rest = rest.paying(rest.advantages(correction))
        gains, policy = rest.best(rest.reward)
        residual = np.abs(gains).max()
        allowed = tolerance * min(1.0, np.abs(values).max() + residual)
        if residual == 0:
            return Answer(values, rest.reward, ROUNDING * allowed / tolerance)
        if process.discount < 1:
            length = 1 / (1 - process.discount)
        else:
            length = _longest_episode(rest.select(rest.reward >= -allowed - residual))
            if length > LONGEST and process.size > FEW:
                length = LONGEST if _longest_episode(rest.following(policy)) < LONGEST else np.inf
        if length == np.inf:
            break
        if residual * length <= allowed:
            return Answer(values, rest.reward, max(allowed / length, 2 * residual))
        target = allowed / length / 4
    raise PrecisionError


def _longest_episode(process: Process) -> float:
    """A bound on the expected number of steps, under the policy that takes the most."""
    if end_components(process, np.ones(len(process.reward), bool))[1].any():
        return np.inf
    process = process.paying(1.0)
    try:
        lengths = sweep_and_solve(process, 0.25)
    except PrecisionError:
        return np.inf
    short = process.advantages(lengths).max()  # each step is counted as at least 1 - short
    return float(lengths.max() / (1 - short)) if short < 0.9 else np.inf


def _in_long_decimals(process: Process) -> Answer:
    """Policy iteration with 340 digits, which see any gain that a float can express."""
    if len(process.next_state) > MAX_WORK // 10:
        raise PrecisionError
    live, owner = np.flatnonzero(process.live).tolist(), process.owner.tolist()
    pairs = list(zip(process.next_state.tolist(), map(Decimal, process.probability), strict=True))
    bounds = process.first_outcome.tolist()
    moves = [pairs[bounds[choice] : bounds[choice + 1]] for choice in range(len(owner))]
    rewards, discount = list(map(Decimal, process.reward)), Decimal(process.discount)
    policy = process.best(process.reward)[1]
    policy = (policy if discount < 1 else ending_policy(process, policy)).tolist()
    with decimal.localcontext(prec=340):
        for _ in range(MAX_WORK // len(pairs)):
            chain = {state: moves[policy[state]] for state in live}
            solved = eliminate(chain, {state: rewards[policy[state]] for state in live}, discount)
            values = [solved.get(state, Decimal(0)) for state in range(process.size)]
            advantages = [
                reward
                - (1 - discount) * values[state]
                + discount * sum(p * (values[after] - values[state]) for after, p in move)
                for state, reward, move in zip(owner, rewards, moves, strict=True)
            ]
            noise, before = max(map(abs, values + rewards)).scaleb(-320), list(policy)
            for choice, state in enumerate(owner):
                if advantages[choice] > advantages[policy[state]] + noise:
                    policy[state] = choice
            if policy == before:
                gaps = [gap if gap < -noise else 0 for gap in advantages]
                return Answer(np.array(values, float), np.array(gaps, float), 0.0)
    raise PrecisionError
