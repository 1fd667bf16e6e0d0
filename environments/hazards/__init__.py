"""Worlds whose dangers are hidden, and must be worked out from the squares next to them."""

from peaslab.environments.hazards.caves import Cave
from peaslab.environments.hazards.minesweeper import Minesweeper
from peaslab.environments.hazards.wumpus import WumpusWorld

__all__ = ["Cave", "Minesweeper", "WumpusWorld"]
