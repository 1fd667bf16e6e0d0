"""When does memory pay? The four agent types in the vacuum world, with and without a move cost."""

from peaslab.agents import GoalBasedAgent, UtilityBasedAgent, model_based_vacuum, reflex_vacuum
from peaslab.environments import VacuumWorld
from peaslab.experiments import compare

agents = {
    "reflex": reflex_vacuum(),
    "model": model_based_vacuum(),
    "goal": GoalBasedAgent(),
    "utility": UtilityBasedAgent(),
}
for move_cost in (0, 1):
    world = VacuumWorld(move_cost=move_cost)
    print(world.peas.performance)
    print(compare(world, agents, episodes=100, steps=50), end="\n\n")
