"""Classic puzzles, each a short model for the constraint solver.

Each function gives an iterator of `Solutions`, and passes its options on to `Model.solve`.
"""

from peaslab.logic.puzzles.boards import magic_square, queens
from peaslab.logic.puzzles.cryptarithms import cryptarithm, read_equations
from peaslab.logic.puzzles.graphs import AUSTRALIA, colouring, fewest_colours, read_graph
from peaslab.logic.puzzles.grids import Grid, LogicGrid, logic_grid, zebra
from peaslab.logic.puzzles.islanders import knights
from peaslab.logic.puzzles.sudoku_text import format_sudoku, read_sudokus
from peaslab.logic.puzzles.sudokus import generate_sudoku, sudoku

__all__ = [
    "AUSTRALIA",
    "Grid",
    "LogicGrid",
    "colouring",
    "cryptarithm",
    "fewest_colours",
    "format_sudoku",
    "generate_sudoku",
    "knights",
    "logic_grid",
    "magic_square",
    "queens",
    "read_equations",
    "read_graph",
    "read_sudokus",
    "sudoku",
    "zebra",
]
