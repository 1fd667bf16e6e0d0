"""Evolve a keeper for the virtual pet, and set it beside simpler ones and the best possible."""

import argparse

from peaslab.agents import NeatAgent, reflex_keeper
from peaslab.environments import Pet
from peaslab.experiments import optimum, simulate, train

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--generations", type=int, default=30)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--optimum", action="store_true", help="solve all 1.9 million states too")
parser.add_argument("--figure", metavar="FILE", help="draw the network and the fitness curve")
options = parser.parse_args()

pet = Pet()
training = train(pet, NeatAgent(), options.generations, seed=options.seed)
keepers = {
    "doing nothing": lambda needs: "nothing",
    "reflex rules": reflex_keeper(),
    "evolved network": training.agent,
}
for name, keeper in keepers.items():
    print(f"{name:<16} {simulate(pet, keeper).score:4.0f} ticks")

best = optimum(Pet(full_view=True)).score if options.optimum else None
if best is not None:
    print(f"{'best possible':<16} {best:4.0f} ticks")

if options.figure:
    import matplotlib.pyplot as plt

    from peaslab.views import plot_fitness, plot_network

    figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
    agent = training.agent
    plot_network(agent.network.links(), agent.features.names, agent.actions, ax=left)
    plot_fitness(training.learner.generations, best, ax=right)
    figure.savefig(options.figure)
