import copy
from collections import Counter

import numpy as np
import pytest
import sympy
from scipy import stats

from peaslab.common import NotExactError
from peaslab.environments import Stream, chance, outcomes, sampled, uniform, weighted
from peaslab.probability.streams import bits, draw, episode_key


def test_the_generator_is_splitmix64():
    # The first outputs of the reference implementation from the state 1234567.
    assert [bits(1234567, i) for i in range(3)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


def test_a_stream_is_the_same_one_at_a_time_in_blocks_and_out_of_order():
    stream = Stream(5)
    plain = [draw(stream.key, i) for i in range(3000)]
    assert [stream.random() for _ in range(3000)] == plain == Stream(5).many(3000).tolist()
    assert [stream.at(i) for i in (2999, 40, 0, 1500)] == [plain[i] for i in (2999, 40, 0, 1500)]
    assert copy.deepcopy(stream).random() == stream.random()


def test_neighbouring_seeds_and_episodes_are_independent():
    grid = np.array([[draw(episode_key(s, e), 0) for e in range(60)] for s in range(60)])
    assert len(np.unique(grid)) == grid.size
    assert stats.kstest(grid.ravel(), "uniform").pvalue > 0.01


def test_samples_follow_the_probabilities():
    stream, mixed = Stream(1), chance(0.5, uniform("ab"), weighted({"b": 0.2, "c": 0.8}))
    assert dict(mixed.outcomes) == pytest.approx({"a": 0.25, "b": 0.35, "c": 0.4})
    counts = Counter(mixed.sample(stream) for _ in range(10_000))
    assert stats.chisquare([counts[x] for x in "abc"], [2500, 3500, 4000]).pvalue > 0.01


def test_what_cannot_happen_is_not_listed():
    assert outcomes(chance(1, "a", "b")) == (("a", 1),)
    assert outcomes(weighted([("a", 0.5), ("b", 0), ("a", 0.5)])) == (("a", 1),)


def test_a_probability_may_be_a_symbol():
    p = sympy.Symbol("p")
    assert chance(p, chance(p, 2, 1), 0).probability(1).expand() == p - p**2


def test_a_sampled_distribution_cannot_be_listed():
    die = chance(0.5, sampled(lambda rng: rng.randint(1, 6)), 0).map(lambda face: face * 10)
    stream = Stream(2)
    assert {die.sample(stream) for _ in range(300)} == set(range(0, 70, 10))
    with pytest.raises(NotExactError, match="can only be sampled"):
        outcomes(die)
