"""Lanes hold only so many cars. A car keeps its place in one until there is room in the next, so a
ring of full lanes can lock solid; this is noticed the moment that it happens.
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

    def enter(self, car: Any, env: simpy.Environment) -> simpy.Event | None:
        """Take a place, or else join the line and return the event to wait for."""
        if len(self.cars) < self.room:
            self.cars[car] = None
            return None
        self.line.append((car, env.event()))
        return self.line[-1][1]

    def leave(self, car: Any) -> None:
        del self.cars[car]
        if self.line:
            follower, turn = self.line.popleft()
            self.cars[follower] = None
            turn.succeed()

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
