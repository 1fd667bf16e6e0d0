"""Means with 95% confidence intervals, by Student's t."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def estimate(sample: Any, weights: Sequence[float] = (1.0,)) -> Estimate:
    """The mean of a sample whose values come from each of `len(weights)` strata in turn.

    >>> [round(value, 3) for value in estimate([1, 2, 3, 4])]
    [2.5, 0.446, 4.554]
    """
    strata, shares = np.reshape(sample, (-1, len(weights))), np.asarray(weights)
    count = len(strata)
    # Measured from the first row, equal scores have no spread at all, rather than rounding error.
    offsets = strata - strata[0]
    mean = float((strata[0] + offsets.mean(axis=0)) @ shares)
    if count < 2:
        return Estimate(mean, math.nan, math.nan)
    variances = offsets.var(axis=0, ddof=1) * shares**2 / count
    if not variances.any():
        return Estimate(mean, mean, mean)
    freedom = (count - 1) / ((variances / variances.sum()) ** 2).sum()  # Welch and Satterthwaite
    margin = critical_value(freedom) * math.sqrt(variances.sum())
    return Estimate(mean, mean - margin, mean + margin)


def critical_value(freedom: float) -> float:
    """How many standard errors an interval reaches to each side."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2))
