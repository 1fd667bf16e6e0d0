import networkx as nx
import pytest

from peaslab.environments import RouteWorld
from peaslab.experiments import simulate
from peaslab.views import replay
from peaslab.views.drawing.scenes import layout


def world(form):
    graph = nx.path_graph(3)
    for node, point in enumerate([(27, 18), (-5.5, 90), (60, 0)]):
        graph.nodes[node]["pos"] = form.format(*point) if form else point
    return RouteWorld(graph, 0, 2)


@pytest.mark.parametrize("form", ["{},{}", '"{},{}!"', "({}, {})", "[{} {} 0]"])
def test_positions_from_a_graph_file_may_be_text(form):
    assert layout(world(form).picture(0)) == layout(world(None).picture(0))


def test_positions_that_are_no_points_are_passed_over():
    assert replay(simulate(world("top left"), lambda node: node + 1)).html()
