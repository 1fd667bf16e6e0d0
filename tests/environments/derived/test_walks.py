from itertools import count, islice

import networkx as nx
import pytest

from peaslab.environments import GridWorld, tabulate
from peaslab.environments.derived.walks import random_episode, reachable, reachable_states


@pytest.mark.parametrize("seed", range(5))
def test_what_is_reached_agrees_with_networkx(seed):
    graph = nx.gnp_random_graph(40, 0.06, seed=seed, directed=True)
    expected = list(nx.bfs_tree(graph, 0))
    assert list(reachable([0, 0], graph.successors)) == expected
    assert sorted(reachable([0], graph.successors, both_ends=True)) == sorted(expected)


def test_a_walk_expands_only_the_states_before_the_last_one_taken():
    calls = count()
    assert list(islice(reachable([0], lambda _: [next(calls) + 1]), 3)) == [0, 1, 2]
    assert next(calls) == 2


def test_a_worlds_states_are_those_of_its_tables():
    assert list(reachable_states(GridWorld(), 1, 1)) == tabulate(GridWorld()).states


@pytest.mark.parametrize(("steps", "rewards"), [(0, [0]), (1, [0, -1]), (9, [0, -1, 5])])
def test_a_random_episode_stops_at_its_limit_or_at_the_end(steps, rewards):
    world = GridWorld("*.+", slip=0, step=-1, win=5)
    walk = random_episode(world.simulator(), 0, steps, lambda legal: "east")
    assert [reward for _, reward in walk] == rewards
