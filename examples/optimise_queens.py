"""Hill climbing, simulated annealing and a genetic algorithm on eight queens."""

from statistics import median

from peaslab.agents import OptimisingAgent, Queens, optimise
from peaslab.environments import QueensWorld
from peaslab.experiments import simulate

RUNS = 30
METHODS = {
    "one climb": ("hill-climbing", {"restarts": 0}),
    "one climb, with sideways moves": ("hill-climbing", {"restarts": 0, "sideways": 100}),
    "climbing with restarts": ("hill-climbing", {}),
    "simulated annealing": ("annealing", {}),
    "genetic algorithm": ("genetic", {}),
}
print(f"{'':32}solved  median evaluations")
for name, (method, options) in METHODS.items():
    runs = [optimise(Queens(8), method, evaluations=10_000, seed=i, **options) for i in range(RUNS)]
    solved = sum(run.solved for run in runs)
    print(f"{name:32}{solved:3}/{RUNS}{median(run.evaluations for run in runs):20,.0f}")

world = QueensWorld(8)
episode = simulate(world, OptimisingAgent("annealing"))
print(f"\nAs an agent: {episode.steps[0].reason}\n{world.picture(episode.last_state)}")
