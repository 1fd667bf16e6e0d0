"""Q-learning, judged by its update rule and by what it learns. handout.py has the task."""

from peaslab.environments import CliffWalking, GridWorld
from peaslab.experiments.grading import Assignment, within

MAZE = """
..#..
.-...
..#-.
*....
"""


def worlds(variant):
    """Each student's maze has its goal in one of six places."""
    goal = [(1, 4), (2, 4), (4, 4), (5, 4), (4, 3), (5, 3)][variant % 6]
    return {"cliff": CliffWalking(), "maze": GridWorld(MAZE, goal=goal, slip=0, step=-0.04)}


assignment = Assignment(
    "Q-learning",
    worlds=worlds,
    criteria=[within(0, points=3, worlds="cliff"), within(0, points=3, worlds="maze")],
    tests="checks.py",
    train=500,
    seeds=1,
    steps=100,
    file="learner.py",
    forbid=["peaslab.agents"],
)
