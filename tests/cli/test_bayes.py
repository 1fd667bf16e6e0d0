import json

import pytest
from pytest import approx

from peaslab.probability import BayesNet


@pytest.fixture
def file(tmp_path):
    gas = ["Rain"], {True: {">=7.5": 0.9, "low": 0.1}, False: {">=7.5": 0.1, "low": 0.9}}
    BayesNet({"Rain": 0.2, "Gas": gas}).save(path := tmp_path / "net.bif")
    return path


def test_it_prints_the_posterior_and_draws_it(peaslab, file, tmp_path):
    done = peaslab("bayes", file, "-g", "Gas=>=7.5", "--json", "--plot", tmp_path / "net.png")
    right = {"variable": "Rain", "state": "True", "probability": approx(9 / 13)}
    assert json.loads(done.out)[0] == right
    assert (tmp_path / "net.png").read_bytes().startswith(b"\x89PNG")


def test_sampling_gives_intervals(peaslab, file):
    done = peaslab("bayes", file, "Rain", "-g", "Gas=>=7.5", "--method", "gibbs", "--json")
    assert (row := json.loads(done.out)[0])["low"] < 9 / 13 < row["high"]


def test_the_most_probable_explanation(peaslab, file):
    found = json.loads(peaslab("bayes", file, "--most-probable", "--json").out)
    assert (found["states"], found["probability"]) == (
        {"Rain": "False", "Gas": "low"},
        approx(0.72),
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["-g", "Gas"], "NAME=STATE"), (["Rian"], "Rain"), (["--method", "gibs"], "gibbs")],
)
def test_a_mistake_is_one_clear_line(peaslab, file, arguments, message):
    code, out, err = peaslab("bayes", file, *arguments)
    assert (code, out) == (1, "") and message in err
