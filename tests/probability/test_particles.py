import math

import pytest

from peaslab.common import InputError
from peaslab.probability import HMM, KalmanFilter, LostWarning, ParticleFilter, sampled, uniform


@pytest.mark.parametrize("seed", range(3))
def test_many_particles_come_near_the_exact_belief(seed):
    hmm = HMM.random(4, "abc", seed)
    seen = [*hmm.sample(8, seed)[1], None]
    particles = ParticleFilter(hmm.start, hmm.transition, hmm.sensor, particles=4000, seed=seed)
    for sample, exact in zip(particles.filter(seen), hmm.filter(seen), strict=True):
        assert dict(sample) == pytest.approx(dict(exact), abs=0.04)


def walker(**options):
    return ParticleFilter(
        sampled(lambda rng: rng.gauss(0, 2)),
        lambda x, push=0: sampled(lambda rng: rng.gauss(x + push, 1)),
        likelihood=lambda x, reading: math.exp(-((reading - x) ** 2) / 2),
        **options,
    )


def test_real_numbers_and_actions_agree_with_the_kalman_filter():
    seen, actions = [0.5, 2.1, 1.2, 4.4], [1, -1, 3]
    exact = KalmanFilter(0, 4, transition_noise=1, sensor_noise=1).filter(seen, actions)
    means = [belief.mean() for belief in walker(particles=2000).filter(seen, actions)]
    assert means == pytest.approx([belief.mean[0] for belief in exact], abs=0.1)


def test_the_seed_fixes_the_result():
    first, again, other = (walker(particles=20, seed=seed).filter([0, 1]) for seed in (1, 1, 2))
    assert first == again and list(first[-1]) != list(other[-1])


def test_a_lost_filter_recovers_and_says_so():
    rooms = {room: room for room in "abc"}
    particles = ParticleFilter({"a": 1 - 1e-9, "b": 1e-9}, rooms, rooms, particles=10)
    with pytest.warns(LostWarning, match="no particle fitted 'b'"):
        lost, found = particles.filter("bb")
    assert dict(lost) == dict(found) == {"b": 1}
    assert "began again" in lost.note and not found.note
    with pytest.raises(InputError, match="'z' has probability 0"):
        particles.filter("az")


def test_with_functions_it_begins_again_from_the_start_or_ignores_the_percept():
    particles = ParticleFilter(uniform(range(5)), lambda s: s, lambda s: s, particles=50)
    with pytest.warns(LostWarning):
        beliefs = particles.filter([1, 3, 99])
    assert [belief.likeliest() for belief in beliefs] == [1, 3, 3]
    assert "from the start" in beliefs[1].note and "ignored" in beliefs[2].note


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ParticleFilter(0, abs), "sensor model or likelihood"),
        (lambda: walker(particles=0), "particles"),
        (lambda: walker().filter([1, 2, 3], [1]), "3 percepts and 1 actions"),
        (lambda: ParticleFilter(0, abs, likelihood=lambda *_: -3.2).filter([1]), "from 0 up"),
        (lambda: ParticleFilter(0, lambda s: None, abs).filter([0, 0]), "return missing"),
        (lambda: ParticleFilter(sampled(lambda rng: [0]), abs, abs).filter([0]), "tuple"),
    ],
)
def test_mistakes_are_named(call, words):
    with pytest.raises(InputError, match=words):
        call()
