"""The step loop, a large vacuum world, and the import."""

import subprocess
import sys
from functools import partial

from benchmarks.harness import race
from benchmarks.toy_text import GAMES
from peaslab.environments import VacuumWorld
from peaslab.experiments import simulate

EPISODES, STEPS = 100, 1000


def play(world, agent):
    """The steps taken and the score, with every step recorded."""
    episodes = (simulate(world, agent, STEPS, seed) for seed in range(EPISODES))
    lengths, scores = zip(*((episode.length, episode.score) for episode in episodes), strict=True)
    return sum(lengths), sum(scores)


def play_gymnasium(game, world, agent):
    import gymnasium

    name = max(spec.id for spec in gymnasium.registry.values() if spec.id.startswith(game + "-"))
    env, taken, score = gymnasium.make(name, max_episode_steps=STEPS), 0, 0
    for seed in range(EPISODES):
        env.reset(seed=seed)
        observation = env.unwrapped.s = world.percept(world.start())
        terminated = truncated = False
        while not (terminated or truncated):
            observation, reward, terminated, truncated, _ = env.step(agent(observation))
            taken, score = taken + 1, score + reward
    return taken, score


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
    for game, how, world, agent in GAMES:
        ours, theirs = partial(play, world, agent), partial(play_gymnasium, game, world, agent)
        yield race(f"100,000 steps of {game}, {how}", "Gymnasium", ours, theirs, 3, repeat=5)
    large, small = VacuumWorld((200, 200)), VacuumWorld()
    yield race(
        "100,000 steps of a 200×200 vacuum world",
        "the two-square world",
        lambda: play(large, sweeper)[0],
        lambda: play(small, sweeper)[0],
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
