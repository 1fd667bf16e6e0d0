"""Solving large linear equations by multiplying with their matrix, which is never factorised."""

from collections.abc import Callable
from typing import Any

import numpy as np

from peaslab.agents.mdp.tuned.process import Floats

FINEST = 1e-13  # the least residual that is worth seeking, as a share of the constant


def bicgstab(
    times: Callable[[Floats], Floats], constant: Floats, target: float, rounds: int
) -> tuple[Floats, bool]:
    """Van der Vorst's method for `times(x) = constant`, and whether the residual met the target.

    SciPy has it too, but takes longer to import than most solves take, and its dot products use
    BLAS threads, which are ten times slower when another program is running.
    """

    def dot(one: Floats, other: Floats) -> Any:
        return np.einsum("i,i", one, other)

    unit = np.abs(constant).max() or 1.0  # so that no product of tiny numbers is rounded to 0
    enough = max(target / unit, FINEST)
    found, residual = np.zeros(len(constant)), constant / unit
    shadow, direction = residual.copy(), residual.copy()
    agreement = dot(shadow, residual)
    for _ in range(rounds):
        if np.abs(residual).max() <= enough:
            break
        moved = times(direction)
        if not np.isfinite(alpha := agreement / dot(shadow, moved)):
            break
        found += alpha * direction
        residual -= alpha * moved
        if np.abs(residual).max() <= enough:
            break
        turned = times(residual)
        if not np.isfinite(omega := dot(turned, residual) / dot(turned, turned)):
            break
        found += omega * residual
        residual -= omega * turned
        before, agreement = agreement, dot(shadow, residual)
        direction -= omega * moved
        direction *= agreement / before * alpha / omega
        direction += residual
    return found * unit, bool(np.abs(residual).max() <= enough)
