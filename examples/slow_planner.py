"""A planner that pays for each node it expands loses to a reflex once dirt falls fast enough."""

from peaslab.agents import GoalBasedAgent, reflex_vacuum
from peaslab.environments import Timed, VacuumWorld
from peaslab.experiments import compare

print("dirt_return  the planner's lead, with its 95% interval")
for rate in (0, 0.02, 0.1, 0.2):
    floor = VacuumWorld((1, 6), dirt_return=rate)
    world = Timed(floor, per_node=0.1, idle="NoOp", until=60)
    agents = {"planner": GoalBasedAgent(), "reflex": reflex_vacuum(floor)}
    (lead,) = compare(world, agents, episodes=20).differences
    print(f"{rate:11}  {lead['mean']:+6.1f}  ({lead['low']:+.1f} to {lead['high']:+.1f})")
