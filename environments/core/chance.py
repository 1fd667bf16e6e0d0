"""What a world's author needs from `peaslab.probability`, to be imported with the contract."""

from peaslab.probability.beliefs import Belief
from peaslab.probability.distributions import (
    Distribution,
    chance,
    outcomes,
    sampled,
    uniform,
    weighted,
)
from peaslab.probability.streams import Stream

__all__ = [
    "Belief",
    "Distribution",
    "Stream",
    "chance",
    "outcomes",
    "sampled",
    "uniform",
    "weighted",
]
