"""What sampling says about a variable: a probability for each state, with an interval."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

from peaslab.common.text import table
from peaslab.probability.bayes.nodes import Floats, Node, Posterior, state_position

Z = 1.959963984540054  # a 95% interval reaches this many standard errors to each side


@dataclass(frozen=True, eq=False, repr=False)
class SampledPosterior:
    """`worth` is, for each state, the number of independent samples that would be as accurate."""

    node: Node
    share: Floats
    worth: Floats

    @property
    def distribution(self) -> Posterior:
        return Posterior([self.node], self.share)

    def probability(self, state: Any) -> float:
        """The estimate for one state."""
        return float(self.share[state_position(self.node, state)])

    def interval(self, state: Any) -> tuple[float, float]:
        """Wilson's 95% interval for one state, which is not empty even if that never came up."""
        p, n = self.probability(state), float(self.worth[state_position(self.node, state)])
        middle, margin = p + Z**2 / (2 * n), Z * sqrt(p * (1 - p) / n + Z**2 / (4 * n**2))
        low, high = (middle - margin) / (1 + Z**2 / n), (middle + margin) / (1 + Z**2 / n)
        return (low if p > 0 else 0.0), (high if p < 1 else 1.0)

    def __repr__(self) -> str:
        figures = [(s, self.probability(s), *self.interval(s)) for s in self.node.states]
        rows = [(str(state), *(round(x, 4) for x in numbers)) for state, *numbers in figures]
        return table((self.node.name, "estimate", "low", "high"), rows)
