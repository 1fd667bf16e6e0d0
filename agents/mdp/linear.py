"""The values of a Markov chain, which solve the linear equations V = R + γ P V.

Floats are quick, and their answers are checked by the caller. `eliminate` works in any numbers:
long decimals, for odds too long for floats, or formulas.
"""

import heapq
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from peaslab.agents.mdp import kernels
from peaslab.agents.mdp.process import Floats, Numbers, Process
from peaslab.common import NotExactError

DENSE = 400  # states that NumPy solves in less time than it takes to import SciPy
NARROW = 3000  # the widest band in which a sparse factorisation is sure to stay small
MAX_WORK = 3_000_000  # multiplications in one elimination


class PrecisionError(NotExactError):
    """The answer could not be had to the stated tolerance."""

    def __init__(self) -> None:
        super().__init__(
            "The values cannot be computed to the tolerance, because episodes this long among this "
            "many states drown in rounding; give a step limit or a smaller discount."
        )


def chain_values(chain: Process, order: Numbers | None = None, accuracy: float = 1e-13) -> Floats:
    """Solve a chain that ends or is discounted. `order` lists its live states, last to first."""
    with np.errstate(all="ignore"):
        if chain.size <= DENSE:
            values = _dense(chain)
        else:
            order = np.flatnonzero(chain.live)[::-1].astype(np.uint32) if order is None else order
            values, done = _krylov(chain, order, accuracy, 30)
            if not done:
                values = _factorised(chain, order, accuracy)
    if not np.isfinite(values).all():
        raise PrecisionError
    return values


def _equations(chain: Process) -> tuple[Floats, Any, Any, Floats]:
    """The entries, rows and columns of I - γP, and R. The diagonal is summed, not subtracted."""
    rows = np.repeat(chain.owner, np.diff(chain.first_outcome))
    weights = np.where(rows == chain.next_state, 0.0, chain.discount * chain.probability)
    diagonal = np.where(chain.live, 1 - chain.discount + np.bincount(rows, weights, chain.size), 1)
    states, rewards = np.arange(chain.size), np.bincount(chain.owner, chain.reward, chain.size)
    entries = np.r_[-weights, diagonal]
    return entries, np.r_[rows, states], np.r_[chain.next_state, states], rewards.astype(float)


def _dense(chain: Process) -> Floats:
    entries, rows, columns, rewards = _equations(chain)
    matrix = np.bincount(rows * chain.size + columns, entries, chain.size**2)
    try:
        values = np.linalg.solve(matrix.reshape(chain.size, chain.size), rewards)
    except np.linalg.LinAlgError:
        raise PrecisionError from None
    return np.where(chain.live, values, 0.0)


def _krylov(chain: Process, order: Numbers, accuracy: float, rounds: int) -> tuple[Floats, bool]:
    """BiCGSTAB on the fixed point of a sweep. It is quick where the chain mixes or flows."""
    from scipy.sparse.linalg import LinearOperator, bicgstab

    unpaid, policy = chain.paying(0.0), np.empty(chain.size, np.uint32)

    def swept(process: Process, values: Floats) -> Floats:
        values = values.copy()
        kernels.sweep(*process.arrays, order, values, policy)
        return values

    first = swept(chain, np.zeros(chain.size))
    scale = np.abs(first).max() or 1.0  # SciPy's tests for a breakdown are not relative
    operator = LinearOperator((chain.size,) * 2, lambda v: v - swept(unpaid, v), dtype=float)
    values, failed = bicgstab(operator, first / scale, rtol=accuracy, maxiter=rounds)
    return values * scale, not failed


def _factorised(chain: Process, order: Numbers, accuracy: float) -> Floats:
    """Sparse LU, which suits the slow wandering of a walk on a line or a map."""
    from scipy.sparse import csc_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee
    from scipy.sparse.linalg import splu

    entries, rows, columns, rewards = _equations(chain)
    matrix = csc_array((entries, (rows, columns)), shape=(chain.size,) * 2)
    place = np.argsort(reverse_cuthill_mckee(matrix))
    if np.abs(place[rows] - place[columns]).max() > NARROW:
        return _krylov(chain, order, accuracy, 2000)[0]
    try:  # the diagonal dominates, so there is no need to pivot
        factors = splu(matrix, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
    except RuntimeError:
        raise PrecisionError from None
    return np.where(chain.live, factors.solve(rewards), 0.0)


def eliminate(
    moves: Mapping[int, Sequence[tuple[int, Any]]],
    rewards: Mapping[int, Any],
    discount: Any,
    max_work: int = MAX_WORK,
) -> dict[int, Any]:
    """Solve a chain by taking out one state at a time. A state with no `moves` is worth 0.

    Nothing is subtracted (Grassmann, Taksar and Heyman), so rare events keep their digits.
    """
    rewards = dict(rewards)
    ending = dict.fromkeys(moves, 1 - discount)
    onward: dict[int, dict[int, Any]] = {state: {} for state in moves}
    entering: dict[int, set[int]] = {state: set() for state in moves}

    def link(state: int, after: int, weight: Any) -> None:
        if after not in moves:
            ending[state] += weight
        elif after != state:
            onward[state][after] = onward[state].get(after, 0) + weight
            entering[after].add(state)

    def cost(state: int) -> int:
        return len(entering[state]) * len(onward[state])

    for state, outcomes in moves.items():
        for after, probability in outcomes:
            link(state, after, discount * probability)
    queue, taken = sorted((cost(state), state) for state in moves), []
    while queue:
        expected, state = heapq.heappop(queue)
        if cost(state) > expected:  # the cheapest go first, and this one has grown dearer
            heapq.heappush(queue, (cost(state), state))
            continue
        max_work -= cost(state) + 1
        leaving = sum(onward[state].values(), ending[state])
        if max_work < 0 or not leaving:
            raise PrecisionError
        for before in entering[state]:
            share = onward[before].pop(state) / leaving
            rewards[before] += share * rewards[state]
            ending[before] += share * ending[state]
            for after, weight in onward[state].items():
                link(before, after, share * weight)
        for after in onward[state]:
            entering[after].remove(state)
        taken.append((state, leaving))

    values: dict[int, Any] = {}
    for state, leaving in reversed(taken):
        future = (weight * values[after] for after, weight in onward[state].items())
        values[state] = sum(future, rewards[state]) / leaving
    return values
