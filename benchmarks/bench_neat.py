"""NEAT beside neat-python, on XOR and the pet, and the memory of solving the pet exactly.

neat-python has the settings of its own XOR example, and 150 genomes as we do. In the pet it gets
the same scaled inputs and calls the pet's rules directly. It is timed as it is usually used, with
its network asked at every tick, and also with its answer to each percept kept, as peaslab does.
The best fitness of every run goes to standard error.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import neat

from benchmarks.harness import Row, timed
from peaslab.agents import NeatAgent, evolve
from peaslab.environments import Pet
from peaslab.experiments import simulate, train

POPULATION = 150
XOR = {(0.0, 0.0): 0.0, (0.0, 1.0): 1.0, (1.0, 0.0): 1.0, (1.0, 1.0): 0.0}
XOR_SOLVED, PET_SOLVED = 3.9, (100, 110)
GENERATIONS, SEEDS = 50, int(os.environ.get("PEASLAB_NEAT_SEEDS", 4))


def peer_config(inputs, outputs, target):
    genome = {
        "num_inputs": inputs, "num_outputs": outputs, "num_hidden": 0, "feed_forward": True,
        "initial_connection": "full_direct", "enabled_default": True, "enabled_mutate_rate": 0.01,
        "conn_add_prob": 0.5, "conn_delete_prob": 0.5,
        "node_add_prob": 0.2, "node_delete_prob": 0.2,
        "compatibility_disjoint_coefficient": 1.0, "compatibility_weight_coefficient": 0.5,
        "single_structural_mutation": False, "structural_mutation_surer": "default",
        "enabled_rate_to_true_add": 0.0, "enabled_rate_to_false_add": 0.0,
    }  # fmt: skip
    for name, only in (("activation", "sigmoid"), ("aggregation", "sum")):
        genome |= {f"{name}_default": only, f"{name}_options": only, f"{name}_mutate_rate": 0.0}
    keys = ("init_mean", "init_stdev", "mutate_power", "mutate_rate", "replace_rate")
    for name, values in (
        ("bias", (0.0, 1.0, 0.5, 0.7, 0.1)),
        ("weight", (0.0, 1.0, 0.5, 0.8, 0.1)),
        ("response", (1.0, 0.0, 0.0, 0.0, 0.0)),
    ):
        genome |= {f"{name}_{key}": value for key, value in zip(keys, values, strict=True)}
        genome |= {f"{name}_max_value": 30, f"{name}_min_value": -30}
        genome[f"{name}_init_type"] = "gaussian"
    sections = {
        "NEAT": {
            "fitness_criterion": "max", "fitness_threshold": target, "pop_size": POPULATION,
            "reset_on_extinction": False, "no_fitness_termination": False,
        },
        "DefaultGenome": genome,
        "DefaultSpeciesSet": {"compatibility_threshold": 3.0},
        "DefaultStagnation": {
            "species_fitness_func": "max", "max_stagnation": 20, "species_elitism": 2,
        },
        "DefaultReproduction": {"elitism": 2, "survival_threshold": 0.2, "min_species_size": 2},
    }  # fmt: skip
    text = "".join(
        f"[{section}]\n" + "".join(f"{key} = {value}\n" for key, value in options.items())
        for section, options in sections.items()
    )
    parts = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "neat.ini")).write_text(text)
        return neat.Config(*parts, neat.DefaultStagnation, str(path))


def peer(fitness, inputs, outputs, generations, target, seed):
    """The best fitness of each generation."""
    random.seed(seed)
    curve = []

    def score_all(genomes, config):
        for _, genome in genomes:
            genome.fitness = fitness(neat.nn.FeedForwardNetwork.create(genome, config))
        curve.append(max(genome.fitness for _, genome in genomes))

    neat.Population(peer_config(inputs, outputs, target)).run(score_all, generations)
    return curve


def xor_fitness(network):
    return 4 - sum([(network.activate(x)[0] - y) ** 2 for x, y in XOR.items()])


def pet_fitness(network, keep=False):
    pet, ticks = Pet(), 0

    def choose(needs):
        outputs = network.activate([(need - 1) / 9 for need in needs])
        return pet.actions[outputs.index(max(outputs))]

    state, choose = pet.start(), cache(choose) if keep else choose
    while not pet.terminal(state):
        state, ticks = pet.transition(state, choose(pet.percept(state))), ticks + 1
    return ticks


def our_xor(seed):
    found = evolve(xor_fitness, 2, 1, generations=300, target=XOR_SOLVED, seed=seed)
    assert [round(found.network.activate(x)[0]) for x in XOR] == [0, 1, 1, 0]
    return [generation.best for generation in found.generations]


def peer_xor(seed):
    return peer(xor_fitness, 2, 1, 300, XOR_SOLVED, seed)


def our_pet(seed):
    trained = train(Pet(), NeatAgent(), GENERATIONS, seed=seed)
    assert simulate(Pet(), trained.agent).score == trained.curve.max()
    return list(trained.curve)


def peer_pet(seed, keep=False):
    return peer(partial(pet_fitness, keep=keep), 3, 4, GENERATIONS, 999, seed)


def runs(job, who, run, seeds):
    """The time of a generation, and each run's curve."""
    seconds, curves = timed(lambda: [run(seed) for seed in range(seeds)])
    print(f"{job}, {who}: {[round(float(max(curve)), 2) for curve in curves]}", file=sys.stderr)
    return seconds / sum(map(len, curves)), curves


def evaluations(job, solved, *sides):
    """The mean number needed. A run that never gets there counts only what it used."""
    needed = [
        [next((i for i, best in enumerate(c, 1) if best >= solved), len(c)) for c in curves]
        for curves in sides
    ]
    means = [POPULATION * statistics.mean(side) for side in needed]
    return Row(f"NEAT, evaluations to reach {solved} in {job}", "neat-python", *means, 1, unit="")


def pet_memory():
    """The peak, in MB, of a process that finds the optimum. Windows has no `resource` to ask."""
    script = (
        "import resource; from peaslab.environments import Pet; import peaslab.experiments as e\n"
        "best = e.optimum(Pet(full_view=True))\n"
        "print(best.score, len(best.tables.states), resource.getrusage(0).ru_maxrss)"
    )
    score, states, peak = subprocess.check_output([sys.executable, "-c", script]).split()
    assert (float(score), int(states)) == (120, 1_893_134)
    return int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


def rows():
    # Ours is over in a fraction of a second, so like other short jobs it is the best of several.
    ours, our_curves = min(runs("XOR", "peaslab", our_xor, 5) for _ in range(4))
    theirs, their_curves = runs("XOR", "neat-python", peer_xor, 5)
    yield Row("NEAT, a generation of XOR", "neat-python", ours, theirs, 5)
    yield evaluations("XOR", XOR_SOLVED, our_curves, their_curves)

    # These first runs also fill the cache inside the pet's rules, which both sides then share.
    _, our_curves = runs("Pet", "peaslab", our_pet, SEEDS)
    kept, their_curves = runs("Pet", "neat-python", partial(peer_pet, keep=True), SEEDS)
    turns = [[timed(partial(run, seed))[0] for run in (our_pet, peer_pet)] for seed in range(3)]
    ours, usual = (statistics.mean(side) / GENERATIONS for side in zip(*turns, strict=True))
    yield Row("NEAT, a generation of the pet", "neat-python", ours, usual, 5)
    yield Row("NEAT, a generation of the pet", "neat-python, keeping answers", ours, kept, None)
    for solved in PET_SOLVED:
        yield evaluations("the pet", solved, our_curves, their_curves)
    if sys.platform != "win32":
        yield Row("Solving the pet's 1.9M states", "the limit", pet_memory(), 1500, 1, unit="MB")
