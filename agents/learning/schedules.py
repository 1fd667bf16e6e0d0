"""Settings that change as training goes on. Any function of the episode's number is one too."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peaslab.common import InputError, brief


@dataclass(frozen=True)
class LinearDecay:
    """From `start` to `end` in equal steps, over this many episodes or else the whole training."""

    start: float
    end: float
    episodes: int | None = None

    def __post_init__(self) -> None:
        if self.episodes is not None and not (
            isinstance(self.episodes, Real) and self.episodes > 0
        ):
            raise InputError(f"A decay lasts 1 episode or more, not {brief(self.episodes)}.")

    def at(self, fraction: Any) -> Any:
        return self.start * (1 - fraction) + self.end * fraction


class ExponentialDecay(LinearDecay):
    """From `start` to `end` by equal factors, over this many episodes or else the whole training."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.start > 0 and self.end > 0):
            raise InputError("An exponential decay never reaches 0; start and end it above 0.")

    def at(self, fraction: Any) -> Any:
        values = self.start * np.exp(fraction * math.log(self.end / self.start))
        return np.clip(values, *sorted((self.start, self.end)))


@dataclass(frozen=True)
class ByVisits:
    """A step size of `patience / (patience + n)` for an action that has been updated n times.

    `ByVisits(1)` is the plain average. More patience forgets early, wrong targets sooner.
    """

    patience: float = 1

    def __post_init__(self) -> None:
        if not (isinstance(self.patience, Real) and 0 < self.patience < math.inf):
            raise InputError(f"patience must be a number above 0, not {brief(self.patience)}.")


Schedule = float | LinearDecay | Callable[[int], float]


def values(
    name: str, schedule: Schedule, first: int, end: int, planned: int | None, most: float
) -> NDArray[np.float64]:
    """A setting in each of these episodes, checked to be from 0 to `most`.

    `planned` is the length of the training. Without one, a decay over all of it is at its end.

    >>> values("epsilon", LinearDecay(1, 0, episodes=2), 0, 4, None, 1).tolist()
    [1.0, 0.5, 0.0, 0.0]
    """
    if isinstance(schedule, LinearDecay):
        span = schedule.episodes or (planned or 1) - 1
        fraction = np.minimum(np.arange(first, end) / span, 1) if span else np.ones(end - first)
        found = np.asarray(schedule.at(fraction))
    elif callable(schedule):
        found = np.array([schedule(episode) for episode in range(first, end)])
    else:
        found = np.array([schedule]).repeat(end - first, axis=0)
    numeric = found.ndim == 1 and found.dtype.kind in "iuf"
    wrong = found[~(np.isfinite(found) & (found >= 0) & (found <= most))] if numeric else found
    if len(wrong):
        allowed = f"from 0 to {most}" if most < math.inf else "from 0 up"
        raise InputError(
            f"{name} must be a number {allowed}, or a schedule of them, "
            f"not {brief(wrong.tolist()[0])}."
        )
    return found.astype(float)
