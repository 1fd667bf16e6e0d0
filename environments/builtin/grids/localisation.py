"""A robot that has a map of its maze, but does not know where it is."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any, NamedTuple

from peaslab.common.checks import require_probabilities
from peaslab.environments.builtin.layouts import (
    COMPASS,
    HEADINGS,
    SIDES,
    Square,
    read_layout,
    steps_to_cross,
    veer,
)
from peaslab.environments.builtin.options import FixedOption, furnish
from peaslab.environments.core.contract import Environment
from peaslab.environments.core.pictures import Cells, heat_map, stacked
from peaslab.probability.distributions import Distribution, uniform, weighted

SYMBOLS = {"*": "a possible start", "+": "goal", "#": "wall", ".": "empty"}
LEGEND = {"*": "agent", "+": "goal", "#": "wall", ".": "empty"}
MAZE = """
...#...
.#.#.#.
.#...#.
.###.#.
...#...
.#.##.#
.#....+
"""


class Walls(NamedTuple):
    """Whether each sensor reports a wall."""

    north: bool
    south: bool
    east: bool
    west: bool


class Localisation(Environment):
    """A robot in a maze must find the goal, and senses only the walls beside it, with noise.

    `layout` is drawn with `#` wall, `.` empty and `+` goal. The robot starts on any `*`, or if
    there is none, on any empty square. Each sensor is wrong with probability `noise`, and a move
    veers with probability `slip`. A state is (row, column), from (0, 0) at the top left.

    `discount` multiplies the rewards of each later step.

    >>> Localisation(".#\\n.+", noise=0).percept((0, 0))
    weighted({Walls(north=True, south=False, east=True, west=True): 1})
    """

    actions = HEADINGS
    sensors = Walls._fields
    performance = "-1 for each step until the goal is reached."
    layout = FixedOption()

    def __init__(
        self,
        layout: str | Sequence[Sequence[str]] = MAZE,
        *,
        noise: Any = 0.1,
        slip: Any = 0.1,
        discount: Any = None,
    ) -> None:
        require_probabilities(noise=noise, slip=slip)
        drawing = read_layout(layout, SYMBOLS)
        self.noise, self.slip = noise, slip
        self.rows = [row.replace("*", ".") for row in drawing.rows]
        self.free, self.goals = frozenset(drawing.find("*+.")), frozenset(drawing.find("+"))
        self.starts = drawing.find("*") or drawing.find(".")
        if not self.starts:
            raise drawing.error("the maze has no empty square to start on; add a '.'.", (0, 0))
        furnish(self, Localisation, discount, enough_steps=steps_to_cross(self.rows))

    def start(self) -> Distribution:
        return uniform(self.starts)

    def transition(self, state: Square, action: str) -> Distribution:
        ahead, left, right = (self._move(state, way) for way in (action, *SIDES[action]))
        return veer(self.slip, ahead, left, right)

    def percept(self, state: Square) -> Distribution:
        return _readings(tuple(self._move(state, way) == state for way in HEADINGS), self.noise)

    def reward(self, state: Square, action: str, next_state: Square) -> int:
        return -1

    def terminal(self, state: Square) -> bool:
        return state in self.goals

    def goal(self, state: Square) -> bool:
        return state in self.goals

    def heuristic(self, state: Square) -> float:
        return min((abs(state[0] - r) + abs(state[1] - c) for r, c in self.goals), default=0)

    def picture(self, state: Square) -> Cells:
        rows, (r, c) = list(self.rows), state
        rows[r] = rows[r][:c] + "*" + rows[r][c + 1 :]
        here = {state: stacked("agent", "goal" * (state in self.goals))}
        return Cells(rows, LEGEND, focus=state, meanings=here).by_row_and_column()

    def belief_picture(self, belief: Mapping[Square, float]) -> Cells | None:
        about_squares = self.free.issuperset(belief)  # an agent may have beliefs of its own kind
        maze = Cells(self.rows, LEGEND).by_row_and_column()
        return heat_map(maze, belief) if about_squares else None

    def _move(self, square: Square, heading: str) -> Square:
        down, right = COMPASS[heading]
        target = square[0] + down, square[1] + right
        return target if target in self.free else square


@lru_cache(maxsize=256, typed=True)
def _readings(walls: tuple[bool, ...], noise: Any) -> Distribution:
    """What the four sensors may report, each being wrong on its own."""
    chances = {}
    for reported in product((False, True), repeat=4):
        pairs = zip(reported, walls, strict=True)
        chances[Walls(*reported)] = prod(1 - noise if a == b else noise for a, b in pairs)
    return weighted(chances)
