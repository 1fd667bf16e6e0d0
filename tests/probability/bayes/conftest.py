from itertools import product
from math import prod

import numpy as np
import pytest

from peaslab.probability import BayesNet


@pytest.fixture
def burglary():
    alarm = {(True, True): 0.95, (True, False): 0.94, (False, True): 0.29, (False, False): 0.001}
    return BayesNet(
        {
            "Burglary": 0.001,
            "Earthquake": 0.002,
            "Alarm": (["Burglary", "Earthquake"], alarm),
            "John": (["Alarm"], {True: 0.9, False: 0.05}),
            "Mary": (["Alarm"], {True: 0.7, False: 0.01}),
        }
    )


class Generated:
    """A random net, with its whole joint distribution multiplied out from the same numbers."""

    def __init__(self, seed, zeros=0.0, least=1):
        self.rng = rng = np.random.default_rng(seed)
        self.names = names = [f"V{i}" for i in range(rng.integers(3, 8))]
        states = {name: list("abc"[: rng.integers(least, 4)]) for name in names}
        variables = {}
        for i, name in enumerate(names):
            parents = [str(p) for p in rng.permutation(names[:i])[: rng.integers(4)]]
            rows = {}
            for key in product(*(states[p] for p in parents)):
                weights = (0.1 + rng.random(len(states[name]))) * (
                    rng.random(len(states[name])) >= zeros
                )
                weights[0] += not weights.any()
                rows[key] = dict(zip(states[name], (weights / weights.sum()).tolist(), strict=True))
            variables[name] = parents, rows
        events = [dict(zip(names, each, strict=True)) for each in product(*states.values())]
        self.joint = [
            (e, prod(t[tuple(e[p] for p in ps)][e[n]] for n, (ps, t) in variables.items()))
            for e in events
        ]
        self.states = states
        self.variables = {n: (ps, t) if ps else t[()] for n, (ps, t) in reversed(variables.items())}
        self.net = BayesNet(self.variables)

    def evidence(self):
        seen = self.rng.permutation(self.names)[: self.rng.integers(len(self.names) - 1)]
        return {str(name): str(self.rng.choice(self.states[name])) for name in seen}

    def p(self, event, given=None):
        total = sum(p for e, p in self.joint if (event | (given or {})).items() <= e.items())
        return total / self.p(given) if given else total


@pytest.fixture
def generated():
    return Generated
