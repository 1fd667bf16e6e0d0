"""Two agents in one slippery parking lot, with the same seed, as a page and as a GIF.

The goal-based agent takes the shortest way, between the pedestrians. The utility-based agent
weighs the chance of a skid, and goes round. The GIF is the picture that opens the README.
"""

from peaslab.agents import GoalBasedAgent, UtilityBasedAgent
from peaslab.environments import ParkingLot
from peaslab.experiments import simulate
from peaslab.views import replay

LOT = """
..!#!#..
*......@
..#!#!..
........
........
"""

lot = ParkingLot.from_text(LOT, slip=0.15)
agents = {"goal-based": GoalBasedAgent(), "utility-based": UtilityBasedAgent()}
episodes = {name: simulate(lot, agent, steps=60, seed=2) for name, agent in agents.items()}
for episode in episodes.values():
    print(episode)

both = replay(episodes, title="The short way, or the safe way?")
print("Wrote", both.save("parking.html"), "and", both.save("parking.gif", fps=1.5))
