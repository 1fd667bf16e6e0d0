"""People on foot. Nothing holds them up, so a whole walk is worked out when it begins."""

import bisect
from collections.abc import Sequence
from typing import Any

from peaslab.environments.builtin.carpark.sites import Site

CROSSING = 0.02  # minutes: a car that reaches a junction so soon after a pedestrian must brake


class Pedestrians:
    def __init__(self, site: Site, walk_time: float) -> None:
        self.site, self.walk_time = site, walk_time
        self.walks: dict[int, tuple[Sequence[Any], list[float]]] = {}
        self.crossings: dict[Any, list[float]] = {junction: [] for junction in site.exits}

    def set_off(self, person: int, path: Sequence[Any], now: float) -> float:
        """Start a walk to or from the door, and give the time that it will take."""
        far, first = self.site.walk, self.site.walk[path[0]]
        times: list[float] = [
            now + self.walk_time * abs(far[junction] - first) for junction in path
        ]
        self.walks[person] = path, times
        for junction, time in zip(path[:-1], times, strict=False):
            crossings = self.crossings[junction]
            del crossings[: bisect.bisect(crossings, now - CROSSING)]
            bisect.insort(crossings, time)
        return times[-1] - now

    def arrive(self, person: int) -> None:
        del self.walks[person]

    def crossing(self, junction: Any, now: float) -> bool:
        crossings = self.crossings[junction]
        return bisect.bisect(crossings, now - CROSSING) < bisect.bisect(crossings, now)

    def places(self, now: float) -> tuple[Any, ...]:
        return tuple(path[bisect.bisect(times, now) - 1] for path, times in self.walks.values())
