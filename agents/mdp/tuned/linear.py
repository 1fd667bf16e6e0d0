"""The values of a Markov chain, which solve the linear equations V = R + γ P V.

No one method suits all chains. Where an agent mostly flows one way, sweeping each component in
turn is quickest. Where it is soon anywhere, sweeps with a correction of their common level are, and
failing that BiCGSTAB. Where it wanders slowly, on a line or a map, it takes a sparse factorisation,
but in three or more dimensions that fills in, and BiCGSTAB is quicker again. The caller checks the
answer, whichever gave it.
"""

import math
from typing import Any

import numpy as np

from peaslab.agents.mdp.tuned.factorising import Solver, as_matrix, factorised
from peaslab.agents.mdp.tuned.graphs import components
from peaslab.agents.mdp.tuned.kernels import ROUNDING, one_pass, table_kernel
from peaslab.agents.mdp.tuned.krylov import FINEST, bicgstab
from peaslab.agents.mdp.tuned.process import Floats, Process
from peaslab.common import NotExactError
from peaslab.common.arrays import repeated
from peaslab.common.compiling import kernel

DENSE = 400  # states that NumPy solves in less time than it takes to import SciPy
FLOWING = 0.3  # the most probability, on average, that goes against the order of a sweep
NARROW = 3000  # the widest band in which a factorisation is sure to stay small
MAX_ROUNDS = 2000  # of BiCGSTAB


class PrecisionError(NotExactError):
    """The answer could not be computed to the stated tolerance."""

    def __init__(self) -> None:
        super().__init__(
            "The values cannot be computed to the tolerance, because episodes this long among this "
            "many states drown in rounding; give a step limit or a smaller discount."
        )


def chain_values(chain: Process, target: float = 0.0, mixing: bool = False) -> Floats:
    """Solve a chain that ends or is discounted, to a residual of about `target` at most.

    `mixing` guesses that it `mixes`, which if true saves looking for its components.
    """
    if _Equations not in chain.memo:
        chain.memo[_Equations] = _Equations(chain, mixing)
    with np.errstate(all="ignore"):
        values: Floats | None = chain.memo[_Equations].solve(chain.reward, target)
    if values is None:
        del chain.memo[_Equations]
        return chain_values(chain, target)
    if not np.isfinite(values).all():
        raise PrecisionError
    return values


def mixes(chain: Process) -> bool:
    """Whether a chain that has been solved proved to be of the kind that is soon anywhere."""
    equations = chain.memo[_Equations]
    return not equations.flows and not equations.wanders and chain.size > DENSE


class _Equations:
    """V = C + W V, with the states in the order of a sweep, and none in its own row of W."""

    def __init__(self, chain: Process, mixing: bool) -> None:
        self.order = np.arange(chain.size, dtype=np.uint32)[::-1].copy()
        self.bounds = self.whole = np.array([0, chain.size], np.uint32)
        if not mixing:
            _, self.order, self.bounds = components(chain)
        self.size, self.live = chain.size, chain.live
        self.place = np.empty(chain.size, np.uint32)
        self.place[self.order] = np.arange(chain.size)
        self.scale, self.first = np.empty(chain.size), np.zeros(chain.size + 1, np.uint32)
        self.column, self.weight = np.empty_like(chain.next_state), np.empty_like(chain.probability)
        self.rows = self.first, self.column, self.weight
        shape = chain.first_choice, chain.first_outcome, chain.next_state, chain.probability
        work = self.order, self.place, np.zeros(chain.size, np.uint32), self.scale
        against, self.band, squares = _arrange(*shape, chain.discount, *work, *self.rows)
        # A few long leaps, such as those into a loop that has been merged, add little to a factor.
        self.width = min(self.band, 2 * math.sqrt(squares / max(int(self.first[-1]), 1)))
        self.flows = against <= FLOWING * chain.size or np.diff(self.bounds).max() < chain.size / 2
        self.leaps, self.wanders = True, False
        self.direct: Solver | None = None

    def solve(self, reward: Floats, target: float) -> Floats | None:
        """The values, or None if the guess that the chain mixes has proved wrong."""
        constant, values = np.zeros(self.size), np.zeros(self.size)
        constant[self.place[self.live]] = reward
        constant *= self.scale
        if self.size <= DENSE and len(self.bounds) <= self.size:
            return self._dense(constant)[self.place]
        self.flows = self.flows and _relax(*self.rows, constant, self.bounds, target, 400, values)
        if self.flows:
            return values[self.place]
        # States are numbered breadth first, so short leaps mean a long way across.
        across, is_fine = self.size / max(self.band, 1), target < 1e-6 * np.abs(constant).max()
        self.leaps = self.leaps and across < 4 and self._level(constant, target, values)
        if self.leaps:
            return values[self.place]
        if not (self.wanders or across > (40 if is_fine else 1000)):
            values, done = self._krylov(constant, target, 30)
            if done:
                return values[self.place]
        if self.bounds is self.whole:
            return None
        self.wanders = True
        # A factorisation takes about width³ steps, and a round of BiCGSTAB a few for each entry.
        rounds = min(self.width**3 / (4 * int(self.first[-1]) + 1), MAX_ROUNDS)
        if self.direct is None and rounds > 10 * across:
            values, done = self._krylov(constant, target, int(rounds))
            if done:
                return values[self.place]
        self.direct = self.direct or self._factorised()
        return self.direct(constant)[self.place]

    def _dense(self, constant: Floats) -> Floats:
        rows = repeated(np.arange(self.size), self.first)
        matrix = np.eye(self.size)
        np.subtract.at(matrix, (rows, self.column[: len(rows)]), self.weight[: len(rows)])
        try:
            return np.where(self.live[self.order], np.linalg.solve(matrix, constant), 0.0)
        except np.linalg.LinAlgError:
            raise PrecisionError from None

    def _level(self, constant: Floats, target: float, values: Floats) -> bool:
        """Where states mix, sweeps are slow only to find the common level of the values.

        So after each sweep, move to the level at which it would have changed nothing on average.
        """
        ones = self.live[self.order].astype(float)
        left = self._swept(np.zeros(self.size), ones)  # what a sweep leaves of a rise by 1
        target, values[:] = max(target, FINEST * np.abs(constant).max()), 0
        return bool(_relax_level(*self.rows, constant, left / (ones - left).sum(), target, values))

    def _swept(self, constant: Floats, values: Floats) -> Floats:
        _relax(*self.rows, constant, self.whole, 0.0, 1, values := values.copy())
        return values

    def _krylov(self, constant: Floats, target: float, rounds: int) -> tuple[Floats, bool]:
        """BiCGSTAB, on the equation that says that a sweep changes nothing."""
        zero = np.zeros(self.size)
        first = self._swept(constant, zero)
        return bicgstab(lambda values: values - self._swept(zero, values), first, target, rounds)

    def _factorised(self) -> Solver:
        from scipy.sparse.csgraph import reverse_cuthill_mckee

        rows = self.first, self.column[: self.first[-1]], self.weight[: self.first[-1]]
        if self.band > NARROW:  # another numbering may be narrower
            moves = as_matrix(rows)
            place, entries = np.argsort(reverse_cuthill_mckee(moves)), moves.tocoo()
            if np.abs(place[entries.row] - place[entries.col]).max() > NARROW:
                return lambda constant: self._krylov(constant, 0.0, MAX_ROUNDS)[0]
        try:
            solve = factorised(rows)
        except RuntimeError:
            raise PrecisionError from None
        live = self.live[self.order]  # using `self` below would keep old factors alive in a cycle
        return lambda constant: np.where(live, solve(constant), 0.0)


@table_kernel
def _arrange(
    first_choice: Any,
    first_outcome: Any,
    next_state: Any,
    probability: Any,
    discount: float,
    order: Any,
    place: Any,
    latest: Any,
    scale: Any,
    first: Any,
    column: Any,
    weight: Any,
) -> tuple[float, float, float]:
    """Fill in the rows.

    Give the probability that is against their order, the longest leap, and the sum of leap².
    """
    count, against, band, squares = 0, 0.0, 0.0, 0.0
    for row, state in enumerate(order):
        leaving = 1.0 - discount  # summed, since 1 - P(staying) would lose a rare way out
        begin, end = first_outcome[first_choice[state]], first_outcome[first_choice[state + 1]]
        for outcome in range(begin, end):
            after = next_state[outcome]
            if after != state:
                share = discount * probability[outcome]
                leaving += share
                against += probability[outcome] * (place[after] > row)
                if latest[after] > first[row]:  # a random agent's actions often lead to one state
                    weight[latest[after] - 1] += share
                else:
                    column[count], weight[count] = place[after], share
                    count += 1
                    latest[after] = count
                    leap = abs(float(after) - state)
                    band, squares = max(band, leap), squares + leap * leap
        first[row + 1], scale[row] = count, 1.0 / leaving if leaving else 0.0
        for entry in range(first[row], first[row + 1]):
            weight[entry] *= scale[row]
    return against, band, squares


def _relaxing(*arguments: Any) -> int:
    """The work of `_relax`, which usually settles in about five sweeps, if its limit lets it."""
    *_, limit, _ = arguments
    return one_pass(*arguments) * (5 if limit > 1 else 1)


@kernel(work=_relaxing, views=True)
def _relax(
    first: Any,
    column: Any,
    weight: Any,
    constant: Any,
    bounds: Any,
    target: float,
    limit: int,
    values: Any,
) -> bool:
    """Sweep each component in turn until it settles, and say whether all did in time."""
    for block in range(len(bounds) - 1):
        begin, end = bounds[block], bounds[block + 1]
        for _ in range(limit + 100_000 // (end - begin) if limit > 1 else 1):
            moving = False
            for row in range(begin, end):
                value = constant[row]
                for entry in range(first[row], first[row + 1]):
                    value += weight[entry] * values[column[entry]]
                moving |= abs(value - values[row]) > target + ROUNDING * abs(value)
                values[row] = value
            if not moving or end - begin == 1:
                break
        else:
            return False
    return True


@kernel(work=lambda *arguments: 8 * one_pass(*arguments), views=True)
def _relax_level(
    first: Any, column: Any, weight: Any, constant: Any, rise: Any, target: float, values: Any
) -> bool:
    """Sweep, and add `rise` times the total change, while every eight sweeps halve the largest."""
    before = np.inf
    for count in range(200):
        total, largest = 0.0, 0.0
        for row in range(len(values)):
            value = constant[row]
            for entry in range(first[row], first[row + 1]):
                value += weight[entry] * values[column[entry]]
            total += value - values[row]
            largest = max(largest, abs(value - values[row]) - ROUNDING * abs(value))
            values[row] = value
        if largest <= target or not math.isfinite(total):
            break
        if count % 8 == 0:
            if largest > before / 2:
                break
            before = largest
        for row in range(len(values)):
            values[row] += rise[row] * total
    return bool(largest <= target and math.isfinite(total))
