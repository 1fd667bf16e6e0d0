from math import log

import pytest

from peaslab.environments import Environment, chance, uniform
from peaslab.environments.derived.beliefs import Tracker
from peaslab.probability import forward

SEEN = "a" * 500 + "b" * 501  # by the middle, the odds on B are 1 to 9**500, which no float holds


class Coin(Environment):
    actions = ("toss",)

    def start(self):
        return uniform("AB")

    def transition(self, coin, action):
        return coin

    def percept(self, coin):
        return chance(0.9 if coin == "A" else 0.1, "a", "b")


def test_forward_keeps_the_exact_odds():
    beliefs = forward(Coin().start(), lambda coin: coin, Coin().percept, SEEN)
    assert beliefs[-1]["B"] == pytest.approx(0.9)
    assert beliefs.log_likelihood == pytest.approx(500 * log(0.09) + log(0.5))


def test_an_agents_belief_recovers():
    tracker, belief = Tracker(Coin()), None
    for percept in SEEN:
        belief = tracker.update(belief, "toss", percept)
    assert belief.likeliest() == "B"
