import itertools
import math

import numpy as np
import pandas as pd
import pytest

from peaslab.common import InputError
from peaslab.probability import HMM, forward
from peaslab.probability.hmm import messages, model, passes, textbook

START = {"rain": 0.5, "dry": 0.5}
WEATHER = {"rain": {"rain": 0.7, "dry": 0.3}, "dry": {"rain": 0.3, "dry": 0.7}}
UMBRELLA = {"rain": {True: 0.9, False: 0.1}, "dry": {True: 0.2, False: 0.8}}


def made_up(seed):
    """Up to five states and three percepts, with some moves and percepts impossible."""
    rng, size = np.random.default_rng(seed), seed % 5 + 1

    def rows(count, width):
        weights = rng.random((count, width)) * (rng.random((count, width)) < 0.7)
        weights[range(count), rng.integers(width, size=count)] += 0.1
        return weights / weights.sum(axis=1, keepdims=True)

    return HMM(rows(1, size)[0], rows(size, size), rows(size, 3))


def tables(hmm):
    return hmm.start, hmm.transition, hmm.sensor


def every_path(hmm, seen):
    start, moves, senses = tables(hmm)
    return {
        path: start[path[0]]
        * math.prod(moves[a][b] for a, b in itertools.pairwise(path))
        * math.prod(senses[s][p] for s, p in zip(path, seen, strict=True) if p is not None)
        for path in itertools.product(hmm.states, repeat=len(seen))
    }


def marginal(hmm, paths, time):
    chances = [sum(p for path, p in paths.items() if path[time] == s) for s in hmm.states]
    return np.array(chances) / sum(chances)


@pytest.fixture(params=["scaled", "logs"])
def either_way(request, monkeypatch):
    if request.param == "logs":
        monkeypatch.setattr(messages, "FAINT", 2)


def test_the_umbrella_world_has_the_textbooks_numbers():
    parts, seen = (START, WEATHER, UMBRELLA), [True, True]
    for filtered in HMM(*parts).filter(seen), forward(*parts, seen):
        assert [round(belief["rain"], 3) for belief in filtered] == [0.818, 0.883]
    for smoothed in HMM(*parts).smooth(seen), textbook.forward_backward(*parts, seen):
        assert round(smoothed[0]["rain"], 3) == 0.883


@pytest.mark.parametrize("seed", range(15))
def test_every_answer_matches_a_sum_over_all_paths(seed, either_way):
    hmm = made_up(seed)
    seen = hmm.sample(4, seed)[1]
    seen[seed % 4] = None if seed % 3 == 0 else seen[seed % 4]
    paths = every_path(hmm, seen)
    assert hmm.log_likelihood(seen) == pytest.approx(math.log(sum(paths.values())))
    for time in range(4):
        so_far = every_path(hmm, seen[: time + 1])
        assert hmm.filter(seen).array[time] == pytest.approx(marginal(hmm, so_far, time))
        assert hmm.smooth(seen).array[time] == pytest.approx(marginal(hmm, paths, time))
    best = hmm.viterbi(seen)
    assert paths[tuple(best)] == pytest.approx(max(paths.values()))
    assert math.exp(best.log_probability) == pytest.approx(max(paths.values()))


@pytest.mark.parametrize("seed", range(10))
def test_the_plain_algorithms_agree(seed, either_way):
    hmm = made_up(seed)
    parts, sequences = tables(hmm), [hmm.sample(n, n)[1] for n in (30, 1, 12)]
    seen = sequences[0]
    for plain, tuned in (forward, hmm.filter), (textbook.forward_backward, hmm.smooth):
        beliefs = plain(*parts, seen, trace=True)
        assert beliefs.log_likelihood == pytest.approx(hmm.log_likelihood(seen))
        assert np.allclose(tuned(seen), [[b.probability(s) for s in hmm.states] for b in beliefs])
    path = textbook.viterbi(*parts, seen)
    assert path.log_probability == pytest.approx(hmm.viterbi(seen).log_probability)
    assert all(parts[1][a][b] > 0 for a, b in itertools.pairwise(path))

    start, moves, senses = textbook.baum_welch_step(*parts, sequences)
    hmm.fit(sequences, rounds=1)
    rows = [(start, hmm.start)]
    rows += [(row, hmm.transition[state]) for state, row in moves.items()]
    rows += [(row, hmm.sensor[state]) for state, row in senses.items()]
    for plain, tuned in rows:
        assert tuned == pytest.approx({key: plain.get(key, 0) for key in tuned})


def test_learning_agrees_with_hmmlearn():
    peer = pytest.importorskip("hmmlearn.hmm")
    sequences = [made_up(3).sample(n, n)[1] for n in (200, 50)]
    hmm = HMM.random(3, range(3))
    theirs = peer.CategoricalHMM(3, n_iter=15, tol=0, init_params="")
    theirs.startprob_ = np.array(list(hmm.start.values()))
    theirs.transmat_, theirs.emissionprob_ = (pd.DataFrame(t).T.to_numpy() for t in tables(hmm)[1:])
    theirs.fit(np.concatenate(sequences)[:, None], [200, 50])
    hmm.fit(sequences, rounds=15, tolerance=0)
    assert hmm.history == pytest.approx(list(theirs.monitor_.history))
    assert np.allclose(pd.DataFrame(hmm.transition).T, theirs.transmat_)
    assert np.allclose(pd.DataFrame(hmm.sensor).T, theirs.emissionprob_)


def test_learning_never_lowers_the_likelihood():
    sequences = ["abcabcabcabd", "cabcab", ""]
    hmm = HMM.random("xyz", "abcd").fit(sequences)
    assert all(b >= a - 1e-9 for a, b in itertools.pairwise(hmm.history))
    assert len(set(hmm.viterbi("abc"))) == 3


def test_a_hundred_thousand_percepts_do_not_underflow():
    hmm = HMM(START, dict.fromkeys(START, START), UMBRELLA)  # so the days are independent
    seen = [True, False] * 50_000
    assert hmm.log_likelihood(seen) == pytest.approx(50_000 * math.log(0.55 * 0.45))
    assert hmm.smooth(seen)[70_000]["rain"] == pytest.approx(0.45 / 0.55)
    assert hmm.viterbi(seen) == ["rain", "dry"] * 50_000


def test_a_state_that_was_fainter_than_any_float_comes_back():
    hmm = HMM([0.5, 0.5], np.identity(2), [[0.9, 0.1], [0.1, 0.9]])
    seen = [0] * 1000 + [1] * 1001
    assert hmm.filter(seen)[-1][1] == pytest.approx(0.9)
    assert np.allclose(hmm.smooth(seen), [0.1, 0.9])
    assert hmm.fit([seen], rounds=1).start == pytest.approx({0: 0.1, 1: 0.9})


@pytest.mark.slow
def test_compiled_loops_give_the_same_numbers(either_way, monkeypatch):
    hmm = made_up(4)
    seen, answers = hmm.sample(200)[1], []
    for way in "loop", "compiled":
        for user, name in (messages, "scaled_pass"), (messages, "log_pass"), (model, "best_path"):
            monkeypatch.setattr(user, name, getattr(getattr(passes, name), way))
        answers.append((hmm.smooth(seen).array.tolist(), hmm.viterbi(seen)))
    assert answers[0] == answers[1]


def test_impossible_percepts_are_named():
    parts = {"on": 1}, {"on": "off", "off": "off"}, {"on": "light", "off": "dark"}
    hmm, seen = HMM(*parts), ["light", "dark", "light", "dark"]
    assert hmm.log_likelihood(seen) == -math.inf
    methods = [hmm.filter, hmm.smooth, hmm.viterbi, lambda seen: hmm.fit([seen])]
    methods += [lambda seen, f=f: f(*parts, seen) for f in (forward, textbook.viterbi)]
    for method in methods:
        with pytest.raises(InputError, match=r"'light' at time 2 has probability 0.*only be 'off'"):
            method(seen)


def test_tables_and_percepts_may_come_in_any_usual_form():
    expected = HMM(START, WEATHER, UMBRELLA).smooth([True, False]).array
    rounded = {"rain": {"dry": 0.3, "rain": 0.6999999}, "dry": WEATHER["dry"]}
    frames = HMM(pd.Series(START), pd.DataFrame(rounded).T, pd.DataFrame(UMBRELLA).T)
    assert np.allclose(frames.smooth(pd.Series([True, False])), expected)
    arrays = HMM((0.5, 0.5), [[0.7, 0.3], [0.3, 0.7]], np.array([[0.1, 0.9], [0.8, 0.2]]))
    for seen in iter([1, 0]), np.array([1, 0]), np.array([[1], [0]]), np.array([1.0, 0.0]):
        assert np.allclose(arrays.smooth(seen), expected)
    assert (len(arrays.smooth([])), arrays.viterbi([]), arrays.log_likelihood([])) == (0, [], 0)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: HMM({"rain": 0.9}, WEATHER, UMBRELLA), "start sum to 0.9"),
        (lambda: HMM({"Rain": 1}, WEATHER, UMBRELLA), "did you mean 'rain'"),
        (lambda: HMM(START, WEATHER, {"rain": UMBRELLA["rain"]}), "sensor has no row for 'dry'"),
        (lambda: HMM([1, 0], [[0.7, 0.2], [0.3, 0.8]], [[1], [1]]), r"transition\[0\] sum to 0.9"),
        (lambda: HMM([1, 0], [[1.5, -0.5], [0, 1]], [[1], [1]]), "from 0 to 1"),
        (lambda: HMM([1], [[0.5, 0.5]], [[1]]), "shape"),
        (lambda: HMM([1], np.identity(2), [[1], [1]]), "each of the 2 states"),
        (lambda: made_up(1).filter(np.array([0, 3])), "time 1 is 3"),
        (lambda: made_up(1).filter([0, -1]), "time 1 is -1"),
        (lambda: made_up(1).fit([0, 1, 0]), "list of sequences"),
        (lambda: HMM.random(2, "ab").fit("abab"), r"fit\(\[seen\]\)"),
    ],
)
def test_mistakes_are_named(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_one_sequence_of_words_is_not_taken_for_many_of_letters():
    with pytest.raises(InputError, match=r"fit\(\[seen\]\)"):
        HMM.random(2, percepts=["up", "down"]).fit(["up", "down", "up"])
