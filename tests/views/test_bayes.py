from itertools import combinations

import numpy as np

from peaslab.probability import BayesNet, DecisionNetwork
from peaslab.views import plot_bayes_net
from peaslab.views.drawing.layers import layered

NET = BayesNet({"Rain": 0.2, "$Wet^$": (["Rain"], {True: 0.9, False: 0.1})})


def words(ax):
    ax.figure.canvas.draw()
    return {text.get_text() for text in ax.texts}


def test_the_drawing_shows_the_posteriors_and_what_was_seen():
    assert {"69.2%", "30.8%", "$Wet^$ (seen)"} <= words(plot_bayes_net(NET, {"$Wet^$": True}))


def test_a_decision_network_shows_each_actions_expected_utility():
    utility = ["Go", "Rain"], lambda go, rain: 4 if go == "in" else 8 * (not rain)
    network = DecisionNetwork(NET, "Go", ["in", "out"], utility)
    assert {"Go (best)", "6.4", "4"} <= words(plot_bayes_net(network))


def test_arrows_point_down_and_boxes_do_not_overlap():
    rng = np.random.default_rng(0)
    parents = {f"V{i}": [f"V{p}" for p in rng.permutation(i)[: i % 3]] for i in range(40)}
    row, x, _ = layered(parents)
    assert all(row[parent] < row[name] for name, own in parents.items() for parent in own)
    assert all(row[a] != row[b] or abs(x[a] - x[b]) > 0.999 for a, b in combinations(parents, 2))
