import pytest
from matplotlib.figure import Figure

from peaslab.agents import NeuralNetwork
from peaslab.common import InputError
from peaslab.views import plot_fitness, plot_network


def test_every_link_runs_left_to_right_between_named_nodes():
    links = NeuralNetwork([2, 3, 2, 1]).links()
    ax = plot_network(links, ["$a$", "b"], ["y"], ax=Figure().gca())
    ends = [path.vertices[[0, -1], 0] for part in ax.collections[:2] for path in part.get_paths()]
    assert len(ends) == 3 * 3 + 4 * 2 + 3 and all(start < end for start, end in ends)
    assert [text.get_text() for text in ax.texts] == ["bias", "$a$", "b", "y"]
    with pytest.raises(InputError, match="do not match"):
        plot_network(links, ["a", "b", "c"], ["y"])


def test_the_fitness_curve_shows_best_mean_and_optimum():
    ax = plot_fitness([(3, 1), (5, 2)], optimum=6, ax=Figure().gca())
    assert [list(line.get_ydata()) for line in ax.lines] == [[3, 5], [1, 2], [6, 6]]
