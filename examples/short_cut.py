"""At what slip does the short cut past the pedestrians stop paying?"""

import sympy

from peaslab.environments import ParkingLot
from peaslab.experiments import break_even, evaluate, optimum, regret, verify

MAP = """
.!!.
*..@
....
"""


def lot(slip):
    return ParkingLot.from_text(MAP, slip=slip)


bold = optimum(lot(0)).agent  # drives straight past them
careful = optimum(lot(0.2)).agent  # goes the long way round

slip = sympy.Symbol("slip")
print("The bold driver scores", evaluate(lot(slip), bold).score)
print("The two break even at a slip of", break_even(lot(slip), bold, careful))

icy = lot(0.1)
print(f"At a slip of 0.1 the bold driver's regret is {regret(icy, bold):.1f}.")
print(verify(icy, bold, never=lambda square: icy.kind(square) == "pedestrian"))
