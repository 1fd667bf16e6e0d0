"""Solving V = C + W V directly, for a sparse W with nothing on its diagonal.

SciPy's SuperLU does the factorisation. It spends about a microsecond on every state, however few
its neighbours. So in a large chain, the states with the fewest are *bypassed* first: each step into
one is replaced by the steps out of it. On a map, that leaves less than half of the states.
"""

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np

from peaslab.agents.mdp.tuned.kernels import table_kernel
from peaslab.agents.mdp.tuned.process import Floats, Numbers

MANY = 12_000  # states; with fewer, the loops below may not be compiled, and would save nothing
NEIGHBOURS = 4, 6  # the most that a bypassed state may have, in each round

Rows = tuple[Numbers, Numbers, Floats]  # where each row of W begins, its columns and its weights
Solver = Callable[[Floats], Floats]  # from C to V


def factorised(rows: Rows, neighbours: Sequence[int] = NEIGHBOURS) -> Solver:
    """Raises `RuntimeError`, or gives values that are not finite, if there is no one solution."""
    first, column, _ = rows
    size, moves = len(first) - 1, as_matrix(rows)
    if size < MANY or not neighbours:
        return _super_lu(moves)
    growth = np.diff(first) * np.bincount(column, minlength=size)  # ways out, times ways in
    cheap, skipped = np.flatnonzero(growth <= neighbours[0] ** 2), np.zeros(size, bool)
    cheap = cheap[np.argsort(growth[cheap].astype(np.uint16), kind="stable")]
    _keep_apart(first, column, cheap, np.zeros(size, bool), skipped)

    kept, room = np.flatnonzero(~skipped), len(column) + growth[skipped].sum() + 1
    place, scale = np.empty(size, np.uint32), np.empty(len(kept))
    place[kept] = np.arange(len(kept))
    rest = np.zeros(len(kept) + 1, np.uint32), np.empty(room, np.uint32), np.empty(room)
    count = _bypass(*rows, skipped, kept, place, np.zeros(size), scale, *rest)
    solve_rest = factorised((rest[0], rest[1][:count], rest[2][:count]), neighbours[1:])

    def solve(constant: Floats) -> Floats:
        values = np.zeros(size)
        values[kept] = solve_rest((constant + moves @ (constant * skipped))[kept] * scale)
        return np.where(skipped, constant + moves @ values, values)

    return solve


def as_matrix(rows: Rows) -> Any:
    from scipy.sparse import csr_array

    first, column, weight = rows
    return csr_array((weight, column.view(np.int32), first.view(np.int32)), (len(first) - 1,) * 2)


def _super_lu(moves: Any) -> Solver:
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import splu

    matrix = (eye_array(moves.shape[0], format="csr") - moves).tocsc()
    options = {"SymmetricMode": True, "Equil": False}  # the diagonal dominates, so never pivot
    factors = splu(matrix, "MMD_AT_PLUS_A", 0.0, relax=1, panel_size=1, options=options)
    return cast(Solver, factors.solve)


@table_kernel
def _keep_apart(first: Any, column: Any, states: Any, entered: Any, chosen: Any) -> None:
    """Choose each of the states in turn, unless a step joins it to one that is chosen."""
    for state in states:
        joined = entered[state]
        for entry in range(first[state], first[state + 1]):
            joined |= chosen[column[entry]]
        if not joined:
            chosen[state] = True
            for entry in range(first[state], first[state + 1]):
                entered[column[entry]] = True


@table_kernel
def _bypass(
    first: Any,
    column: Any,
    weight: Any,
    skipped: Any,
    kept: Any,
    place: Any,
    total: Any,
    scale: Any,
    new_first: Any,
    new_column: Any,
    new_weight: Any,
) -> int:
    """Fill in the rows of the kept states, with one entry for each column, and give their count."""
    count = 0
    for row, state in enumerate(kept):
        total[state] = -1.0  # so that it ends as minus the chance of not coming straight back
        for entry in range(first[state], first[state + 1]):
            via = column[entry]
            if skipped[via]:
                for onward in range(first[via], first[via + 1]):
                    after = column[onward]
                    new_column[count] = after
                    count += total[after] == 0 and after != state
                    total[after] += weight[entry] * weight[onward]
            else:
                new_column[count] = via
                count += total[via] == 0
                total[via] += weight[entry]
        scale[row] = -1.0 / total[state] if total[state] < 0 else np.nan
        new_first[row + 1], total[state] = count, 0.0
        for entry in range(new_first[row], new_first[row + 1]):
            after = new_column[entry]
            new_column[entry], new_weight[entry] = place[after], total[after] * scale[row]
            total[after] = 0.0
    return count
