"""Clean a corridor, then stop: an agent that needs a memory.

Four squares lie in a row. A percept has `location`, from (0, 0) to (0, 3), and `dirty`. The actions
are "Left", "Right", "Suck" and "NoOp". Each clean square earns 1 at every step, and a move costs 1.

Write `agent` in handout.py, and check it: peaslab grade assignment.py handout.py
"""

from peaslab.environments import VacuumWorld
from peaslab.experiments.grading import Assignment, always, within

assignment = Assignment(
    "Clean the corridor",
    worlds=VacuumWorld((1, 4), move_cost=1),
    seeds=40,
    steps=40,
    forbid=["peaslab.agents"],
    criteria=[
        always("cleans every square", lambda episode: not episode.last_state.dirt, points=4),
        always("comes to rest", lambda episode: episode.steps[-1].action == "NoOp", points=3),
        within(0.02, points=3),
    ],
)
