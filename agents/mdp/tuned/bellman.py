"""Solving Bellman's equation quickly, and proving how near the answer is.

Here a process is discounted, or else can always end and loses by going round for ever.

Two sweeps that differ little prove nothing: a small gain may be had at every step of a very long
episode. The error is at most the gain that is still to be had in one step (the *residual*), times
the expected length of the longest episode among the choices that look about as good as the best.
"""

import decimal
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import NamedTuple

import numpy as np

from peaslab.agents.mdp.tuned import kernels
from peaslab.agents.mdp.tuned.elimination import MAX_WORK, eliminate
from peaslab.agents.mdp.tuned.graphs import (
    can_end,
    components,
    end_components,
    ending_policy,
    ways_out,
    ways_to,
)
from peaslab.agents.mdp.tuned.kernels import ROUNDING
from peaslab.agents.mdp.tuned.linear import DENSE, PrecisionError, chain_values, mixes
from peaslab.agents.mdp.tuned.process import Floats, Numbers, Process, structural

TOLERANCE = 1e-9
LONGEST = 1e13  # steps; floats cannot count the length of an episode that is longer
SHORT = 1e5  # steps; a rough bound below this is not worth sharpening
MAX_ROUNDS = 1000
FEW = 300  # states that long decimals can solve in a moment

Method = Callable[[Process, float], Floats]  # gives values whose residual is below a target


class Answer(NamedTuple):
    values: Floats
    advantages: Floats
    tie: float  # choices whose advantages differ by less than this are equally good


def near_enough(change: float, target: float, values: Floats) -> bool:
    """Whether a change is below the target, or so small that floats can do no better."""
    return bool(change <= max(target, 4 * ROUNDING * np.abs(values).max()))


def sweep_and_solve(process: Process, target: float, largest: float = np.inf) -> Floats:
    """Modified policy iteration: improve by sweeps in place, then solve the policy roughly.

    It gives up if a value passes the `largest` that is of any use.
    """
    if process.is_chain:
        return chain_values(process, target, _looks_mixing(process))
    values, policy = np.zeros(process.size), np.zeros(process.size, np.uint32)
    sweep = partial(kernels.sweep, *process.arrays, values, policy)
    scale, mixing = np.abs(process.reward).max(), _looks_mixing(process)
    if not mixing and np.abs(process.best(process.reward)[0]).max() > scale * 1e-6:
        values[process.live] = np.nan  # since 0 is not nearly right, let a sweep make a guess
        sweep(_sweep_order(process))
    for count in range(1, MAX_ROUNDS):
        if mixing:  # where all states are near each other, a sweep only favours those swept first
            advantages = process.advantages(values) if count > 1 else process.reward
            gains, policy[:] = process.best(advantages)
            for _ in range(2 if count > 1 and np.abs(gains).max() > scale / 30 else 0):
                values += gains  # a step of value iteration costs a quarter as much as a round
                gains, policy[:] = process.best(advantages := process.advantages(values))
            change = np.abs(gains).max()
        else:  # but it carries good news across a whole map at once
            order = _sweep_order(process)
            if count > 10:  # some of the news must be travelling the other way
                sweep(order[::-1].copy())
            before, change = np.inf, sweep(order)
            while change <= before * 0.3 and not near_enough(change, target, values):
                before, change = change, sweep(order)
        if near_enough(change, target, values):
            return values
        chain = process.following(policy)
        if process.discount == 1 and not can_end(chain).all():
            policy[:] = ending_policy(process, policy)
            chain = process.following(policy)
        # The policy will change, so its values need be only a little nearer than these are.
        accuracy = change * min(0.03, change / scale)
        if accuracy < 1000 * target:  # but a round that would only just fall short goes all the way
            accuracy = target / 4
        missing = advantages[policy[process.live]] if mixing else chain.advantages(values)
        values += chain_values(chain.paying(missing), accuracy, mixing)
        if np.abs(values).max() > largest:
            break
        mixing = mixes(chain) and count % 12 > 0  # if it takes that long, try a sweep again
    raise PrecisionError


@structural
def _looks_mixing(process: Process) -> bool:
    """Whether a few states lead to many, and later ones lead far back. It only affects speed.

    States are numbered breadth first, so the first few are near the start.
    """
    size, first_edge = process.size, process.first_outcome[process.first_choice]
    early = process.next_state[: first_edge[size // 100]]
    late = process.next_state[first_edge[size // 2] :]
    if size <= DENSE or early.max(initial=0) < size / 20:
        return False
    return bool(np.count_nonzero(late < size // 4) > len(late) / 8)


@structural
def _sweep_order(process: Process) -> Numbers:
    """Each state after those it leads to; within a loop, the nearest to a best ending first."""
    order = (found := components(process)).order
    if not found.single:
        paid, chances = exits(process)
        if not len(paid):  # with no ending, the best reward is the place to make for
            paid, chances = np.arange(len(process.reward)), np.ones(1)
        prize = process.reward[paid] / chances
        finest = paid[prize >= prize.max() - np.ptp(prize) / 1000]
        reaches, steps, _ = ways_to(process, process.with_choice(finest))
        if not reaches.all():
            steps = np.where(reaches, steps, ways_out(process).steps)
        order = np.lexsort((steps, found.number)).astype(np.uint32)
    return order[process.live[order]]


def proved(
    process: Process,
    method: Method,
    tolerance: float,
    finer: Callable[[Floats], float] = lambda values: np.inf,
) -> Answer:
    """Values within the tolerance, or within that share of the largest if that is below 1.

    `finer` may ask for a smaller error, once it has seen the values.
    """
    # What is missing from the values is the solution of the same process with the advantages for
    # rewards. Solving that in turn gives digits beyond those of one float.
    values, rest = np.zeros(process.size), process
    target = tolerance * min(1.0, np.abs(process.reward).max(initial=0))
    target *= (1 - process.discount) / 2 or 1e-3  # with no discount, guess at 1,000 steps
    with suppress(PrecisionError):
        for _ in range(25):
            correction = method(rest, target)
            values += correction
            rest = rest.paying(rest.advantages(correction))
            gains, policy = rest.best(rest.reward)
            residual = np.abs(gains).max()
            scale = min(1.0, np.abs(values).max() + residual)
            if residual == 0:
                return Answer(values, rest.reward, ROUNDING * scale)
            allowed = min(tolerance * scale, max(finer(values), residual * 1e-9))
            length = _rough_length(process, values, allowed + residual)
            if process.discount == 1 and length > SHORT and residual * length > allowed:
                near = process.select(rest.reward >= -allowed - residual)
                length = min(length, _longest_episode(near))
                if length > LONGEST and process.size > FEW:
                    # Some policy dawdles for longer than can be counted. Settle for beating all
                    # that do not, since the exact way out is open only to small processes.
                    length = max(LONGEST, _longest_episode(process.following(policy)))
            if length == np.inf:
                break
            if residual * length <= allowed:
                return Answer(values, rest.reward, max(allowed / length, 2 * residual))
            target = allowed / length / 4
    return _in_long_decimals(process)


@structural
def exits(process: Process) -> tuple[np.ndarray, Floats]:
    """The choices that may end the episode, and their chances of it."""
    chances = process.chances_into(~process.live)
    return (ending := np.flatnonzero(chances)), chances[ending]


def least_cost(process: Process) -> float:
    """What every step costs at least, of those that cannot end the episode."""
    staying = np.ones(len(process.reward), bool)
    staying[exits(process)[0]] = False
    return -float(process.reward.max(where=staying, initial=-np.inf))


def _rough_length(process: Process, values: Floats, margin: float) -> float:
    """A bound on the expected number of steps, if each is within `margin` of the best."""
    if process.discount < 1:
        return 1 / (1 - process.discount)
    if margin < (cost := min(least_cost(process), 1.0)) / 2:
        # Each step uses up some value, counting the reward for ending as at most `prize`.
        ending, chances = exits(process)
        prize = ((process.reward[ending] + cost) / chances).max(initial=0)
        return float((prize - values.min()) / (cost - margin))
    return np.inf


@structural
def _longest_episode(process: Process) -> float:
    """A bound on the expected number of steps, under the policy that takes the most."""
    every = np.ones(len(process.reward), bool)
    if not can_end(process).all() if process.is_chain else end_components(process, every)[1].any():
        return np.inf
    process = process.paying(1.0)
    try:
        lengths = sweep_and_solve(process, 0.25, 1 / ROUNDING)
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
    policy = _first_policy(process).tolist()
    with decimal.localcontext(prec=340):
        for _ in range(MAX_WORK // (len(pairs) + 1)):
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


def _first_policy(process: Process) -> Numbers:
    """A good guess saves rounds. Floats can often make one, if a small cost rules out dawdling."""
    cost, worth = TOLERANCE * np.abs(process.reward).max(), process.reward
    if process.size > FEW and not process.is_chain:
        with suppress(PrecisionError):
            hurried = process.paying(process.reward - cost)
            worth = hurried.advantages(sweep_and_solve(hurried, cost / 100))
    policy = process.best(worth)[1]
    return policy if process.discount < 1 else ending_policy(process, policy)
