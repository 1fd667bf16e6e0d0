"""The four types of agent as drivers in a busy car park. All of them meet the same cars."""

from peaslab.agents import GoalBasedAgent, UtilityBasedAgent, model_based_parker, reflex_parker
from peaslab.environments import CarPark
from peaslab.experiments import simulate

park = CarPark(80, arrivals=120, hours=4)
drivers = {
    "reflex": reflex_parker(),
    "model-based": model_based_parker(),
    "goal-based": GoalBasedAgent(),
    "utility-based": UtilityBasedAgent(),
}
for name, driver in drivers.items():
    episode = simulate(park, driver, record=False)
    search, lost = episode.report.time_to_park.mean, -episode.score / len(episode.scores)
    print(f"{name:14} {search:.2f} minutes to park, and {lost:.2f} lost in all")
