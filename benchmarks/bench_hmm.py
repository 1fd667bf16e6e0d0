"""Smoothing and Viterbi in a hidden Markov model, beside hmmlearn with its scaled passes."""

from collections.abc import Iterator

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from benchmarks.harness import Row, race
from peaslab.probability import HMM

STEPS, PERCEPTS = 100_000, 12


def compare(size: int) -> Iterator[Row]:
    rng = np.random.default_rng(size)
    start = rng.dirichlet(np.ones(size))
    transition, sensor = rng.dirichlet(np.ones(size), size), rng.dirichlet(np.ones(PERCEPTS), size)
    ours = HMM(start, transition, sensor)
    theirs = CategoricalHMM(size, implementation="scaling")
    theirs.startprob_, theirs.transmat_, theirs.emissionprob_ = start, transition, sensor
    seen = np.array(ours.sample(STEPS)[1])
    column = seen[:, None]

    def log_probability(path: np.ndarray) -> float:
        moves, percepts = transition[path[:-1], path[1:]], sensor[path, seen]
        return float(np.log(np.r_[start[path[0]], moves, percepts]).sum())

    job = f"{STEPS:,} steps, {size} states"
    yield race(
        f"HMM smoothing: {job}",
        "hmmlearn",
        lambda: ours.smooth(seen).array,
        lambda: theirs.predict_proba(column),
        target=2,
        same=lambda a, b: np.allclose(a, b, rtol=1e-9, atol=0),
    )
    yield race(
        f"HMM Viterbi: {job}",
        "hmmlearn",
        lambda: ours.viterbi(seen),
        lambda: theirs.predict(column),
        target=2,
        # Two paths can be exactly as likely, so it is their chances that must agree.
        same=lambda a, b: abs(log_probability(np.array(a)) - log_probability(b)) < 1e-6,
    )


def rows() -> Iterator[Row]:
    yield from compare(16)
    yield from compare(128)
