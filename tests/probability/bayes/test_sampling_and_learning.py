import pandas as pd
import pytest
from pytest import approx

from peaslab.common import InputError
from peaslab.probability import BayesNet
from peaslab.probability.bayes import textbook

WET = {(True, True): 0.99, (True, False): 0.9, (False, True): 0.9, (False, False): 0.01}
LAWN = BayesNet(
    {
        "Cloudy": 0.5,
        "Sprinkler": (["Cloudy"], {True: 0.1, False: 0.5}),
        "Rain": (["Cloudy"], {True: 0.8, False: 0.2}),
        "Wet": (["Sprinkler", "Rain"], WET),
    }
)
GIVEN = {"Wet": True}
RIGHT = LAWN.query("Rain", GIVEN).probability(True)


@pytest.mark.parametrize("method", ["rejection", "weighting", "gibbs"])
def test_about_95_in_100_intervals_hold_the_exact_answer(method):
    runs = [LAWN.estimate("Rain", GIVEN, method=method, samples=2000, seed=s) for s in range(100)]
    intervals = [run.interval(True) for run in runs]
    assert 89 <= sum(low <= RIGHT <= high for low, high in intervals) < 100
    assert LAWN.estimate("Rain", GIVEN, method=method, samples=2000).interval(True) == intervals[0]


@pytest.mark.parametrize(
    "method", [textbook.rejection_sampling, textbook.likelihood_weighting, textbook.gibbs_sampling]
)
def test_the_textbook_samplers_come_near_the_exact_answer(method):
    assert method(LAWN, "Rain", GIVEN, samples=4000).probability(True) == approx(RIGHT, abs=0.04)


def test_gibbs_sampling_says_when_it_cannot_move():
    net = BayesNet({"A": 0.5, "B": (["A"], {True: 1.0, False: 0.0})})
    with pytest.raises(InputError, match="stuck"):
        net.estimate("B", method="gibbs")


def test_tables_are_counted_from_data():
    data = pd.DataFrame({"Sky": ["sun", "sun", "sun", "rain"], "Walk": [True, True, False, False]})
    for pseudocount, right in [(0, (2 / 3, 0)), (1, (3 / 5, 1 / 3))]:
        net = BayesNet.from_data(data, {"Walk": ["Sky"]}, pseudocount)
        found = [net.query("Walk", {"Sky": sky}).probability(True) for sky in ("sun", "rain")]
        assert found == approx(right)


def test_learning_from_a_nets_samples_gives_its_tables_back():
    learned = LAWN.fit(LAWN.sample(50_000))
    for name, node in LAWN.nodes.items():
        assert learned.nodes[name].table == approx(node.table, abs=0.015)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame({"A": ["x", None]}), "Row 1 has no value for A"),
        (pd.DataFrame({"A": [0.5, 0.7]}), "bins"),
        (pd.DataFrame({"B": [1]}), "no column 'A'"),
        ([{"A": 1}], "DataFrame"),
    ],
)
def test_bad_data_are_refused_with_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        BayesNet.from_data(data, {"A": []})
