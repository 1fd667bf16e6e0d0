"""A new world in twenty lines, and three agents in it. Two of them have never seen a garden."""

from typing import NamedTuple

from peaslab.agents import GoalBasedAgent, UtilityBasedAgent
from peaslab.environments import Environment, chance, check, uniform
from peaslab.experiments import compare, simulate


class Plant(NamedTuple):
    water: int
    height: int


class Garden(Environment):
    """Grow a plant to height 5 without letting it dry out."""

    actions = ("water", "wait")

    def start(self):
        return uniform(Plant(w, 0) for w in (1, 2, 3))

    def transition(self, state, action):
        water, height = state
        if action == "water":
            return Plant(min(water + 2, 4), height)
        return chance(0.8, Plant(water - 1, height + 1), Plant(water - 1, height))

    def percept(self, state):
        return "dry" if state.water <= 1 else "moist"

    def reward(self, state, action, next_state):
        return next_state.height - state.height - 0.1

    def terminal(self, state):
        return state.water == 0 or state.height == 5


def gardener(percept):
    return "water" if percept == "dry" else "wait"


if __name__ == "__main__":
    print(check(Garden()))
    agents = {
        "gardener": gardener,
        "goal": GoalBasedAgent(lambda plant: plant.height == 5),
        "utility": UtilityBasedAgent(),
    }
    print(compare(Garden(), agents, episodes=200, steps=30))
    for step in simulate(Garden(), agents["utility"], steps=30).steps[:3]:
        print(f"{step.percept}: {step.action}, by {step.reason}")
