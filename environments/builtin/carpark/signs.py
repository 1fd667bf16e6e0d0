"""The signs that guide each driver to a free bay of its own. They reserve nothing."""

from typing import Any

from peaslab.environments.builtin.carpark.sites import Site, lowest


class Signs:
    """Sending everyone to the best bay would jam the way there, so each is shown another."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.shown: dict[int, int] = {}  # to each car, as a set of one bay
        self.promised = 0

    def show(self, car: int, at: Any, usable: int) -> Any:
        """The junction of the best bay or, once that is taken, of the nearest to drive to."""
        if not self.shown.get(car, 0) & usable:
            first = car not in self.shown
            self.forget(car)
            offer = usable & ~self.promised
            if offer and not first:
                near = self.site.bays_by_distance(at)
                offer &= next(bays for bays in near if bays & offer)
            self.shown[car] = offer & -offer
            self.promised |= self.shown[car]
        bays = self.shown[car] or usable
        return self.site.junction_of[lowest(bays)] if bays else None

    def forget(self, car: int) -> None:
        self.promised &= ~self.shown.pop(car, 0)
