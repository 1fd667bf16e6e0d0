"""Solve a slippery grid by value iteration. Each student's floor is differently slippery.

The percept is the state. Your agent's `begin(world, steps, rng)` is given the rules: `start`,
`actions`, `transition`, `reward` and `terminal`. `outcomes(world.transition(state, action))`, from
peaslab.environments, lists each next state with its probability.

Write `agent` in handout.py, and check it:
    peaslab grade assignment.py handout.py --student "Your Name"
"""

from peaslab.environments import GridWorld
from peaslab.experiments.grading import Assignment, finishes, within

LEDGE = """
......
.##...
......
*----+
"""


def grids(variant):
    slip = 0.1 + variant % 21 / 100
    return {"textbook": GridWorld(slip=slip), "ledge": GridWorld(LEDGE, slip=slip, step=-0.01)}


assignment = Assignment(
    "The slippery grid",
    worlds=grids,
    seeds=10,
    steps=200,
    rules=True,
    forbid=["peaslab.agents"],
    criteria=[
        finishes(points=2),
        within(0.02, points=4, worlds="textbook"),
        within(0.02, points=4, worlds="ledge"),
    ],
)
