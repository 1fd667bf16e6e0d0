"""Noticing which places have changed, quickly enough to look after every episode."""

from collections.abc import Sequence
from itertools import chain
from operator import is_
from typing import Any

from peaslab.agents.isolation.places import Generator, Namespace, Place, Sealed
from peaslab.agents.isolation.reach import METHODS, Reach
from peaslab.common import AgentError

NEAR = 1000  # objects, which take about as long to compare as a short episode takes to play


class LeakError(AgentError):
    """One episode can affect another, through something that cannot be put back."""


class Watch:
    """Compares many places in one pass, and goes through them one by one only if that fails."""

    def __init__(self, places: Sequence[Place]) -> None:
        self.places = places
        self.views: list[Any] = [view for place in places for view in place.views()]
        self.others = [place for place in places if not place.views()]
        self.settle()

    def settle(self) -> None:
        """Take the places to be as they were saved."""
        self.steady = True
        self.lengths = list(map(len, self.views))
        self.items = list(chain.from_iterable(self.views))

    def changes(self) -> list[Place]:
        self.steady = list(map(len, self.views)) == self.lengths and all(
            map(is_, chain.from_iterable(self.views), self.items)
        )
        suspects = self.others if self.steady else self.places
        return [change for place in suspects for change in place.changes()]


class Checkpoint:
    """The places within reach, as they were. Those that are `near` are cheap to look at."""

    def __init__(self, reach: Reach, sides: Sequence[str] | None = None) -> None:
        self.reach = reach
        self.generators = [place for place in reach.places if type(place) is Generator]
        near, far, room = list[Place](), list[Place](), NEAR
        for place in reach.places:
            is_module = id(place.thing) in reach.modules
            if type(place) is Generator or not (sides is None or place.side in sides or is_module):
                continue
            is_near = (place.side or getattr(place, "sides", None)) and place.size <= room
            room -= place.size if is_near else 0
            (near if is_near else far).append(place)
        self.near, self.far = Watch(near), Watch(far)

    def changes(self, watch: Watch | None = None) -> list[Place]:
        """What has changed, in one watch or anywhere. To put it back, write what it has `saved`."""
        found = watch.changes() if watch else self._all_changes()
        sealed = [place for place in found if type(place) is Sealed]
        for place in sealed:
            self._replace(place)
        return self._all_changes() if sealed else found

    def _all_changes(self) -> list[Place]:
        watched = (place for place in self.reach.places if type(place) is not Generator)
        return [change for place in watched for change in place.changes()]

    def _replace(self, sealed: Sealed) -> None:
        """Let every place that held a changed object remember an unchanged twin of it instead."""
        old = sealed.thing
        if id(old) in self.reach.pinned:
            raise LeakError(
                f"{sealed.label} holds a {type(old).__name__} that changes during an episode and "
                "cannot be put back; give it a variable of its own, or create it in begin."
            )
        sealed.thing = new = sealed.saved[0].make()
        sealed.saved = sealed.read()

        def swapped(value: Any) -> Any:
            if type(value) is tuple and not all(map(is_, parts := [*map(swapped, value)], value)):
                return tuple(parts)
            if type(value) in METHODS and value.__self__ is old:
                return getattr(new, value.__name__)
            return new if value is old else value

        for place in self.reach.places:
            if type(place) is Namespace:
                place.saved = [{name: swapped(value) for name, value in place.saved[0].items()}]
            else:
                place.saved = list(map(swapped, place.saved))
