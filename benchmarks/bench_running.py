"""The step loop, a large vacuum world, and the import."""

import subprocess
import sys
from typing import NamedTuple

from benchmarks.harness import race
from peaslab.environments import Environment, VacuumWorld, chance, uniform
from peaslab.experiments import simulate

EPISODES, STEPS = 100, 1000


class Plant(NamedTuple):
    water: int
    height: int


class Garden(Environment):
    """A world as a user writes one, with named states and chance. It never ends."""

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
        return state.water == 0


def gardener(percept):
    return "water" if percept == "dry" else "wait"


def steps_in(world, agent):
    episodes = (simulate(world, agent, STEPS, seed) for seed in range(EPISODES))
    return sum(episode.length for episode in episodes)


def gymnasium_steps(name):
    import gymnasium

    env = gymnasium.make(name, max_episode_steps=STEPS)
    count = int(env.action_space.n)
    observation, _ = env.reset(seed=0)
    for step in range(EPISODES * STEPS):
        observation, _, terminated, truncated, _ = env.step((observation + step) % count)
        if terminated or truncated:
            observation, _ = env.reset()
    return step + 1


def sweeper(percept):
    """Sucks, or else walks a row and wraps round, so that it keeps meeting dirt."""
    if percept.dirty:
        return "Suck"
    if percept.location in ("A", "B"):
        return "Right" if percept.location == "A" else "Left"
    row, column = percept.location
    if column == (0 if row % 2 else 199):
        return "Down"
    return "Left" if row % 2 else "Right"


def importing(modules):
    return subprocess.run([sys.executable, "-c", modules], check=True).returncode


def rows():
    from gymnasium.envs import registry

    for game in ("FrozenLake", "Taxi", "CliffWalking"):
        name = max(spec.id for spec in registry.values() if spec.id.startswith(game + "-"))
        yield race(
            "100,000 recorded steps of a user's world and agent",
            f"Gymnasium {game}",
            lambda: steps_in(Garden(), gardener),
            lambda name=name: gymnasium_steps(name),
            3,
            repeat=5,
        )
    large, small = VacuumWorld((200, 200)), VacuumWorld()
    yield race(
        "100,000 steps of a 200×200 vacuum world",
        "the two-square world",
        lambda: steps_in(large, sweeper),
        lambda: steps_in(small, sweeper),
        1 / 3,
    )
    for job, ours in (
        ("Importing agents and environments", "import peaslab.agents, peaslab.environments"),
        (
            "The same, with the names of a first lesson",
            "from peaslab.agents import SimpleReflexAgent, UtilityBasedAgent, GoalBasedAgent;"
            "from peaslab.environments import VacuumWorld, ParkingLot;"
            "from peaslab.experiments import simulate",
        ),
    ):
        yield race(
            job,
            "import gymnasium",
            lambda ours=ours: importing(ours),
            lambda: importing("import gymnasium"),
            1,
            repeat=8,
        )
