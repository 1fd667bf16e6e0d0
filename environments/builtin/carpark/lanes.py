"""Lanes hold only so many cars. A car keeps its place in one until there is room in the next, so a
ring of full lanes can lock solid; this is noticed the moment that it happens.

To make that rare, cars give way as at a roundabout: one that joins from a gate or a bay lets the
traffic go first, and leaves the last place in the lane for it.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

import simpy


@dataclass(eq=False)
class Lane:
    """A first-come queue like `simpy.Resource`, but entering a lane with room costs no event."""

    ends: tuple[Any, Any]
    length: float
    room: int
    cars: dict[Any, "Lane | None"] = field(default_factory=dict)  # each, and what it waits for
    line: deque[tuple[Any, simpy.Event]] = field(default_factory=deque)
    joiners: deque[tuple[Any, simpy.Event]] = field(default_factory=deque)

    def enter(self, car: Any, env: simpy.Environment, joining: bool) -> simpy.Event | None:
        """Take a place, or else stand in line and return the event to wait for."""
        if self._admits(joining):
            self.cars[car] = None
            return None
        line = self.joiners if joining else self.line
        line.append((car, env.event()))
        return line[-1][1]

    def leave(self, car: Any) -> None:
        del self.cars[car]
        if self.line or (self.joiners and self._admits(joining=True)):
            follower, turn = (self.line or self.joiners).popleft()
            self.cars[follower] = None
            turn.succeed()

    def divert(self, car: Any, other: "Lane") -> None:
        """Send a car that is in line for this lane into another, which has room."""
        place = next(place for place in self.line if place[0] == car)
        self.line.remove(place)
        other.cars[car] = None
        place[1].succeed(other)

    def _admits(self, joining: bool) -> bool:
        return not self.cars or len(self.cars) + joining < self.room

    def jam(self) -> list["Lane"]:
        """The lanes that this one waits on, if not one car in any of them can ever move."""
        lanes = [self]
        for lane in lanes:
            for car, wanted in lane.cars.items():
                if wanted is None or all(car != waiting for waiting, _ in wanted.line):
                    return []
                if wanted not in lanes:
                    lanes.append(wanted)
        return lanes
