"""Puzzles as worlds: river crossings, water jugs, and a valet who must solve a seating puzzle."""

from peaslab.environments.riddles.jugs import WaterJugs
from peaslab.environments.riddles.river import Missionaries, RiverCrossing
from peaslab.environments.riddles.valet import Valet

__all__ = ["Missionaries", "RiverCrossing", "Valet", "WaterJugs"]
