import numpy as np
import pytest

from peaslab.common import InputError
from peaslab.probability import KalmanFilter


@pytest.mark.parametrize("seed", range(8))
def test_filtering_equals_conditioning_one_large_gaussian(seed):
    rng, size, width, steps = np.random.default_rng(seed), seed % 3 + 1, seed % 2 + 1, 5
    F, H, B = (rng.normal(size=shape) for shape in ((size, size), (width, size), (size, 2)))
    P, Q, R = ((root := rng.normal(size=(n, n))) @ root.T for n in (size, size, width))
    first, actions = rng.normal(size=size), rng.normal(size=(steps - 1, 2))
    seen = rng.normal(size=(steps, width))
    seen[2, 0] = np.nan
    kalman = KalmanFilter(
        first, P, transition=F, transition_noise=Q, sensor=H, sensor_noise=R, control=B
    )
    last = kalman.filter(seen, actions)[-1]

    # Every state is a linear function of the first state and the pushes, which are independent.
    spread = np.block(
        [
            [np.linalg.matrix_power(F, max(t - s, 0)) * (t >= s) for s in range(steps)]
            for t in range(steps)
        ]
    )
    pushes = np.kron(np.identity(steps), Q)
    pushes[:size, :size] = P
    mean, joint = spread @ np.r_[first, (actions @ B.T).ravel()], spread @ pushes @ spread.T
    read = ~np.isnan(seen.ravel())
    senses, noise = np.kron(np.identity(steps), H)[read], np.kron(np.identity(steps), R)
    gain = joint @ senses.T @ np.linalg.inv(senses @ joint @ senses.T + noise[read][:, read])
    assert np.allclose(last.mean, (mean + gain @ (seen.ravel()[read] - senses @ mean))[-size:])
    assert np.allclose(last.covariance, (joint - gain @ senses @ joint)[-size:, -size:])


def test_a_constant_is_estimated_by_the_average_of_its_readings():
    readings = np.random.default_rng(0).normal(5, 1e-4, 2000)
    last = KalmanFilter(0, 1e12, transition_noise=0, sensor_noise=1e-8).filter(readings)[-1]
    assert last.mean == pytest.approx([readings.mean()], abs=1e-10)
    assert last.deviation == pytest.approx([1e-4 / 2000**0.5])


@pytest.mark.parametrize(
    ("options", "seen", "words"),
    [
        ({"sensor_noise": -1}, [], "sensor_noise is not a covariance"),
        ({"transition_noise": [[1, 1], [0, 1]]}, [], "symmetric"),
        ({"transition": [[1, 0, 0]]}, [], "must be 2 by 2"),
        ({"sensor": [1, 0, 0]}, [], "a column for each"),
        ({}, [1.0], "size 2"),
        ({"transition_noise": 0, "sensor_noise": 0}, [(1, 1), (2, 2)], "already certain"),
    ],
)
def test_mistakes_are_named(options, seen, words):
    with pytest.raises(InputError, match=words):
        KalmanFilter([0, 0], 1, **{"transition_noise": 1, "sensor_noise": 1} | options).filter(seen)
