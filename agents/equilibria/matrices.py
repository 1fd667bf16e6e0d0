"""Equilibria of a matrix game: by linear programming if it is zero-sum, or else by its supports."""

from collections.abc import Iterator
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peaslab.common import BudgetError, NotExactError

MAX_SUPPORTS = 2_000_000  # pairs of them; an 11 × 11 game has 705,431
ROUNDING = 1e-11  # as a share of the range of the payoffs

Mix = NDArray[np.float64]  # the probability of each action


def maximin(payoffs: Any, row_rules: Any = None, column_rules: Any = None) -> tuple[Mix, Mix]:
    """Both players' best mixes in a zero-sum game, from the row player's payoffs.

    The program is: maximise v, where the mix x gets at least v against every column. The column
    player's mix is the solution of its dual, which the solver finds too.

    A mix must satisfy `rules @ mix == (1, 0, 0, ...)`. By default the one rule is that it sums to
    1. With more rules, and an entry of v for each, the same program solves the sequence form.

    >>> [mix.round(3).tolist() for mix in maximin([[3, -1], [-2, 1]])]
    [[0.429, 0.571], [0.286, 0.714]]
    """
    from scipy import optimize, sparse

    payoffs = sparse.coo_array(payoffs, dtype=float)
    payoffs = payoffs / (abs(payoffs).max() or 1)  # the solver's tolerances are absolute
    rows, columns = payoffs.shape
    row_rules = sparse.coo_array(np.ones((1, rows)) if row_rules is None else row_rules)
    column_rules = sparse.coo_array(np.ones((1, columns)) if column_rules is None else column_rules)
    rules, values = row_rules.shape[0], column_rules.shape[0]
    answer = optimize.linprog(  # the variables are x and then v
        np.r_[np.zeros(rows), -1, np.zeros(values - 1)],
        A_ub=sparse.hstack([-payoffs.T, column_rules.T]),
        b_ub=np.zeros(columns),
        A_eq=sparse.hstack([row_rules, sparse.coo_array((rules, values))]),
        b_eq=np.r_[1, np.zeros(rules - 1)],
        bounds=[(0, None)] * rows + [(None, None)] * values,
        method="highs-ipm",
    )
    if not answer.success:
        raise NotExactError(f"The linear program failed ({answer.message}); use method='cfr+'.")
    return np.maximum(answer.x[:rows], 0), np.maximum(-answer.ineqlin.marginals, 0)


def support_enumeration(
    row_payoffs: Any, column_payoffs: Any, max_supports: int = MAX_SUPPORTS
) -> Iterator[tuple[Mix, Mix]]:
    """The equilibria of any matrix game, from those that mix the fewest actions.

    A mix's *support* is the actions that it uses. For each set of rows and each as large set of
    columns, find the mix of those rows to which those columns are all best responses, and the other
    way round. Two mixes are an equilibrium if each one's support is best against the other. Where
    ties make whole ranges of equilibria, this gives their corners.

    >>> for x, y in support_enumeration([[3, 0], [0, 2]], [[2, 0], [0, 3]]):
    ...     print(x, y)
    [1. 0.] [1. 0.]
    [0. 1.] [0. 1.]
    [0.6 0.4] [0.4 0.6]
    """
    # Each player's mix is chosen to suit the payoffs of the other, so those go by its own actions.
    tables = _from_0_to_1(column_payoffs), _from_0_to_1(row_payoffs).T
    rows, columns = tables[0].shape
    found: tuple[dict[Any, Mix], ...] = {}, {}  # by a mix's support and the best responses to it
    work = 0
    for size in range(1, min(rows, columns) + 1):
        work += comb(rows, size) * comb(columns, size)
        if work > max_supports:
            raise BudgetError("Support enumeration", max_supports, "supports", "max_nodes")
        for player, table in enumerate(tables):
            for mix in _indifferent_mixes(table, size):
                payoffs = mix @ table
                support, best = _where(mix > 0), _where(payoffs >= payoffs.max() - ROUNDING)
                if found[player].setdefault((support, best), mix) is mix:
                    for (other_support, other_best), other in found[1 - player].items():
                        if support <= other_best and other_support <= best:
                            yield (other, mix) if player else (mix, other)


def _indifferent_mixes(table: Mix, size: int) -> Iterator[Mix]:
    """The mixes of `size` rows that make `size` columns equally good, and no column better."""
    column_sets = np.array(list(combinations(range(table.shape[1]), size)))
    for rows in map(list, combinations(range(len(table)), size)):
        # For every set of columns at once: each of them pays v, and the probabilities sum to 1.
        systems = np.zeros((len(column_sets), size + 1, size + 1))
        systems[:, :size, :size] = table[rows].T[column_sets]
        systems[:, :size, size], systems[:, size, :size] = -1, 1
        systems = systems[np.linalg.slogdet(systems).sign != 0]
        solutions = np.linalg.solve(systems, np.eye(size + 1)[None, :, size:])[..., 0]
        odds, values = solutions[:, :size], solutions[:, size]
        good = (odds.min(1) >= -ROUNDING) & ((odds @ table[rows]).max(1) <= values + ROUNDING)
        for system, probabilities in zip(systems[good], odds[good], strict=True):
            if np.linalg.matrix_rank(system) > size:  # or only rounding made it look solvable
                mix = np.zeros(len(table))
                mix[rows] = np.where(probabilities > ROUNDING, probabilities, 0)
                yield mix / mix.sum()


def _from_0_to_1(payoffs: Any) -> Mix:
    table = np.array(payoffs, float)
    return np.asarray((table - table.min()) / (np.ptp(table) or 1))


def _where(mask: Any) -> frozenset[int]:
    return frozenset(np.flatnonzero(mask).tolist())
