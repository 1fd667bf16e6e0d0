from itertools import product

import pytest

from peaslab.experiments.grading import check_filter, check_function
from peaslab.probability import forward
from peaslab.probability.hmm.textbook import viterbi

# With these numbers no two paths are equally likely, so there is one right answer.
START = {"rain": 0.41, "dry": 0.59}
MOVES = {"rain": {"rain": 0.83, "dry": 0.17}, "dry": {"rain": 0.29, "dry": 0.71}}
SENSOR = {"rain": {"coat": 0.77, "none": 0.23}, "dry": {"coat": 0.31, "none": 0.69}}
LONG = ["coat"] * 900 + ["none"] * 1100 + ["coat"]


def likeliest(*model):
    return list(viterbi(*model))


def days(percepts):
    return START, MOVES, SENSOR, list(percepts)


@pytest.mark.points(4)
def test_belief_is_the_posterior(student):
    check_filter(student.belief)


@pytest.mark.points(3)
def test_viterbi_finds_the_likeliest_path(student):
    every = [days(seen) for n in range(1, 6) for seen in product(["coat", "none"], repeat=n)]
    check_function(student.viterbi, likeliest, every)


def test_belief_copes_with_two_thousand_percepts(student):
    check_function(student.belief, lambda *model: dict(forward(*model)[-1]), [days(LONG)])


def test_viterbi_copes_with_two_thousand_percepts(student):
    check_function(student.viterbi, likeliest, [days(LONG)])


@pytest.mark.hidden
def test_other_models(student, variant):
    check_filter(student.belief, steps=12, seed=variant)
