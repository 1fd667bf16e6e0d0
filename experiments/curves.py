"""Learning curves as the plain series that the plots take."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from peaslab.common import InputError
from peaslab.experiments.intervals import interval
from peaslab.views import plots

POINTS = 50  # a longer learning curve is averaged over this many stretches


def curve_series(curves: Sequence[Any], by_step: bool = False) -> plots.Series:
    """The mean of several seeds' curves. One that stopped early stays at its last score.

    Curves by step differ in length by chance, so those are cut to the shortest.
    """
    length = (min if by_step else max)(map(len, curves))
    curves = [curve[:length] for curve in curves]
    if not length:
        raise InputError(
            "There was no training, so there is no curve; train for at least one episode."
        )
    scores = np.array([np.pad(curve, (0, length - len(curve)), "edge") for curve in curves])
    stretches = np.array_split(np.arange(length), min(POINTS, length))
    points = [(part.mean(), *interval(scores[:, part].mean(axis=1))) for part in stretches]
    return plots.Series(*zip(*points, strict=True))
