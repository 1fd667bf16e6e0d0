"""Sutton and Barto's Dyna maze (figure 8.2): more planning finds the way in fewer episodes."""

from peaslab.agents import DynaQAgent
from peaslab.environments import GridWorld
from peaslab.experiments import sweep

MAZE = """
.......#+
..#....#.
*.#....#.
..#......
.....#...
.........
"""

results = sweep(
    GridWorld(MAZE, slip=0, step=0, discount=0.95),
    DynaQAgent,
    {"planning": [0, 5, 50]},
    settings={"alpha": 0.1, "epsilon": 0.1},
    train=50,
    curve="length",
    steps=10_000,
    seeds=5,
    episodes=1,
)
lengths = results.curves.pivot_table("length", "episode", "planning", observed=True)
print("Steps in an episode; the shortest way takes 14.", lengths.loc[[1, 2, 5, 10, 49]], sep="\n")
results.plot_curves("dyna_maze.png")
