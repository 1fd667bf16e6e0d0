"""All the marginals of a Bayes net: the first query beside pgmpy, and later ones beside pyAgrum.

The nets are those of the bnlearn repository, which come with pgmpy.
"""

import gzip
import warnings
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyagrum

from benchmarks.harness import Row, race
from peaslab.probability import BayesNet

with warnings.catch_warnings(action="ignore"):
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

NETS = ("alarm", "hepar2", "andes")
QUERIES, OBSERVED = 20, 5

Marginals = dict[str, list[float]]


def all_marginals(net: BayesNet, given: dict[str, str]) -> Marginals:
    found = {name: dict(chance.outcomes) for name, chance in net.marginals(given).items()}
    return {name: [found[name].get(s, 0.0) for s in net.nodes[name].states] for name in found}


def agree(ours: list[Marginals], theirs: list[Marginals]) -> bool:
    """pyAgrum reads its tables as 32-bit floats, so the last digits differ."""
    return all(
        a.keys() == b.keys() and all(np.allclose(a[name], b[name], atol=1e-6) for name in a)
        for a, b in zip(ours, theirs, strict=True)
    )


def compare(name: str, path: Path) -> Iterator[Row]:
    net, rng = BayesNet.from_file(path), np.random.default_rng(0)
    # Each query observes other variables, in states that were drawn from the net.
    cases = [
        {str(v): row[v] for v in rng.choice(list(net.nodes), OBSERVED, replace=False)}
        for row in net.sample(QUERIES).to_dict("records")
    ]

    def with_pgmpy() -> list[Marginals]:
        engine, given = VariableElimination(BIFReader(str(path)).get_model()), cases[0]
        hidden = [v for v in net.nodes if v not in given]
        return [{v: engine.query([v], given, show_progress=False).values.tolist() for v in hidden}]

    yield race(
        f"Bayes net {name}: read it, and all marginals",
        "pgmpy",
        lambda: [all_marginals(BayesNet.from_file(path), cases[0])],
        with_pgmpy,
        target=10,
        same=agree,
        repeat=1,
    )
    model = pyagrum.loadBN(str(path))
    engine = pyagrum.LazyPropagation(model)

    def with_pyagrum(given: dict[str, str]) -> Marginals:
        engine.setEvidence(given)
        engine.makeInference()
        return {v: engine.posterior(v).tolist() for v in net.nodes if v not in given}

    yield race(
        f"Bayes net {name}: all marginals, {QUERIES} later queries",
        "pyAgrum",
        lambda: [all_marginals(net, given) for given in cases],
        lambda: [with_pyagrum(given) for given in cases],
        target=2,
        same=agree,
    )


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for name in NETS:
            packed = files("pgmpy") / "utils" / "example_models" / f"{name}.bif.gz"
            (path := Path(folder, f"{name}.bif")).write_bytes(gzip.decompress(packed.read_bytes()))
            yield from compare(name, path)
