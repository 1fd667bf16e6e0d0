import gc
import math
from random import Random

import pytest

from peaslab.agents import NeatAgent, NetworkAgent, evolve, reflex_keeper
from peaslab.agents.learning.approximate.features import Features, survey
from peaslab.agents.learning.networks import genome as genes
from peaslab.agents.learning.networks.genome import Genome, Innovations
from peaslab.agents.learning.networks.neat import NeatOptions, Population
from peaslab.agents.planning import trials
from peaslab.common import InputError
from peaslab.environments import Environment, GridWorld, Pet, Simulator, chance, sampled, uniform
from peaslab.experiments import evaluate, optimum, simulate, train
from peaslab.probability.streams import episode_key

XOR = {(0, 0): 0, (0, 1): 1, (1, 0): 1, (1, 1): 0}


def xor_fitness(network):
    return 4 - sum((network.activate(x)[0] - y) ** 2 for x, y in XOR.items())


def grown(seed, inputs=3, outputs=2):
    rng, history = Random(seed), Innovations(inputs + outputs + 1)
    genome = genes.minimal(inputs, outputs, False, history, rng)
    for _ in range(30):
        genome = rng.choice([genes.add_link, genes.add_node])(genome, history, rng)
    return Genome(genome.shape, genes.mutate_weights(genome.weights, 1, 1, rng)), history


@pytest.mark.parametrize("seed", range(10))
def test_xor_is_solved_by_growing_a_hidden_node(seed):
    found = evolve(xor_fitness, 2, 1, target=3.9, seed=seed)
    assert found.solved and found.network.sizes[1] > 0
    assert [round(found.network.activate(x)[0]) for x in XOR] == list(XOR.values())


def test_without_new_nodes_xor_is_out_of_reach():
    assert not evolve(xor_fitness, 2, 1, target=3.9, generations=30, add_node=0).solved


@pytest.mark.parametrize("seed", range(10))
def test_a_grown_network_computes_what_its_links_say(seed):
    genome, history = grown(seed)
    links, inputs = genome.links(), [0.3, -0.2, 0.9]

    def value(node):
        if node <= 3:
            return [1, *inputs][node]
        return 1 / (1 + math.exp(-4.9 * sum(w * value(a) for a, b, w in links if b == node)))

    assert genome.activate(inputs) == pytest.approx([value(4), value(5)])
    assert all(genome.weights[history.links[a, b]] == w for a, b, w in links)
    assert len({(a, b) for a, b, _ in links}) == len(links)
    assert Genome.from_data(genome.to_data()).activate(inputs) == genome.activate(inputs)


def test_genes_line_up_by_innovation_number():
    fitter, other = Genome(None, dict.fromkeys(range(20), 1.0)), Genome(None, {0: 3, 1: 3, 99: 0})
    assert genes.distance(fitter, other, weight_share=0.5) == 19 + 0.5 * 2
    children = [genes.crossover(fitter, other, Random(seed)) for seed in range(30)]
    assert all(child.keys() == fitter.weights.keys() for child in children)
    assert {(c[0], c[1], c[2]) for c in children} == {(1, 1, 1), (1, 3, 1), (3, 1, 1), (3, 3, 1)}


@pytest.mark.parametrize("fitness", [xor_fitness, lambda network: 0.1])
@pytest.mark.parametrize("size", [2, 61])
def test_the_population_keeps_its_size_and_its_best(size, fitness):
    population, history = Population(2, 1, False, NeatOptions(population=size), 0), []
    for _ in range(40):
        history.append(population.advance(fitness))
        assert sum(len(species.members) for species in population.species) == size
    assert [each.best for each in history] == sorted(each.best for each in history)
    assert size == 2 or max(each.species for each in history) > 3


class Foggy(Environment):
    actions, discount = ("up", "down", "rest"), 0.9

    def start(self):
        return uniform(range(3))

    def legal(self, state):
        return self.actions[: 2 + state % 2]

    def transition(self, state, action):
        if action == "rest":
            return sampled(lambda rng: rng.randrange(6))
        return chance(0.7, state + 1, state) if action == "up" else max(state - 1, 0)

    def percept(self, state):
        return chance(0.8, state, state + 2)

    def reward(self, state, action, next_state):
        return next_state**2 - state

    def terminal(self, state):
        return state == 6


@pytest.mark.parametrize("most", [5, 10**6])
@pytest.mark.parametrize("world", [Foggy(), Pet(), GridWorld()])
def test_trials_give_the_scores_that_the_runner_does(world, most, monkeypatch):
    monkeypatch.setattr(trials, "MAX_STATES", most)
    features = Features.fit(survey(world, 30, 0).percepts)
    table = trials.Trials(world, 70, features)
    for seed in range(8):
        genome, _ = grown(seed, len(features.names), len(world.actions))
        agent = NetworkAgent(genome, world.actions, features)
        scores = [simulate(world, agent, 70, seed=1, episode=i).score for i in range(4)]
        keys = [episode_key(1, i) for i in range(4)]
        assert table.score(genome.activate, keys) == pytest.approx(sum(scores) / 4)


def test_the_evolved_pet_outlives_the_reflex_one():
    training = train(Pet(), NeatAgent(), 25)
    assert simulate(Pet(), training.agent).score == training.curve[-1] >= 105
    assert simulate(Pet(), reflex_keeper()).score == 89
    assert gc.isenabled()


def test_it_evolves_a_near_optimal_agent_under_chance():
    world = GridWorld()
    agent = train(world, NeatAgent(population=50), 15, steps=50).agent
    assert evaluate(world, agent, 50).score > optimum(world, 50).score - 0.1


def test_it_evolves_in_a_world_that_can_only_be_run():
    class Echo(Simulator):
        actions = ("low", "high")

        def reset(self, key, start=None):
            self.state = key % 100
            return [self.state], False

        def step(self, action):
            return [0], int((action == "high") == (self.state >= 50)), True

    agent = train(Echo(), NeatAgent(population=30), 10).agent
    assert (agent.act([5]), agent.act([95])) == ("low", "high")


@pytest.mark.parametrize("fitness", [math.nan, math.inf, None, "high"])
def test_a_fitness_that_is_not_a_number_is_refused(fitness):
    with pytest.raises(InputError, match="finite number"):
        evolve(lambda network: fitness, 2, 1)
