import random

import networkx as nx
import pytest

from peaslab.common import WorldError
from peaslab.environments import GridWorld, RouteWorld, VacuumWorld
from peaslab.experiments import diagnose


@pytest.mark.parametrize("seed", range(30))
def test_the_finding_agrees_with_the_definitions(seed):
    rng, graph = random.Random(seed), nx.connected_watts_strogatz_graph(9, 4, 0.3, seed=seed)
    for edge in graph.edges.values():
        edge["weight"] = rng.randint(1, 9)
    true = nx.single_source_dijkstra_path_length(graph, 8)
    shares = [[1], [0, 1], [1, 1, 1.5]][seed % 3]
    h = {node: cost * rng.choice(shares) for node, cost in true.items()}
    steps = graph.to_directed().edges(data="weight")
    excess = max(h[a] - h[b] - cost for a, b, cost in steps)
    found = diagnose(RouteWorld(graph, 0, 8), heuristic=h.get)
    if any(h[node] > true[node] for node in graph):
        assert [finding.kind for finding in found] == ["heuristic overestimates"]
    elif excess > 0:
        [(kind, message, step)] = found
        assert kind == "heuristic inconsistent" and f"from {step.state} to" in message
        assert h[step.state] - h[step.next_state] - step.cost == excess
    else:
        assert found == []


@pytest.mark.parametrize("world", [RouteWorld(), GridWorld(), VacuumWorld((2, 2))])
def test_the_built_in_heuristics_are_consistent(world):
    assert diagnose(world) == []


@pytest.mark.parametrize("value", [None, float("nan")])
def test_a_guess_that_is_no_number_names_its_state(value):
    with pytest.raises(WorldError, match="in 'Lugoj'"):
        diagnose(RouteWorld(), heuristic=lambda city: value if city == "Lugoj" else 0)
