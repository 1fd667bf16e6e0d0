"""Fetch the owner in five lots that you cannot see. Each student gets different ones.

`percept.around` says what lies to the north, south, east and west: "empty", "car", "pedestrian",
"owner" or "edge". `percept.bearing` lists the headings that lead nearer to the owner. An action is
a heading. There is always a way that hits nothing.

Write `agent` in handout.py, and check it:
    peaslab grade assignment.py handout.py --student "Your Name"
"""

from peaslab.environments import ParkingLot
from peaslab.experiments.grading import Assignment, finishes, never


def lots(variant):
    return [ParkingLot.generate(variant + n, cars=0.3, pedestrians=0.1, view=1) for n in range(5)]


def hits(thing):
    return lambda world, step: world.kind(step.next_state) == thing


assignment = Assignment(
    "Fetch the owner",
    worlds=lots,
    seeds=3,
    steps=130,
    forbid=["peaslab.agents"],
    criteria=[
        finishes(points=4),
        never("hits a pedestrian", hits("pedestrian"), points=4),
        never("hits a car", hits("car"), points=2),
    ],
)
