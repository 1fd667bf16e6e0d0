from fractions import Fraction
from itertools import islice, product

import numpy as np
import pytest

from peaslab.agents.equilibria.matrices import maximin, support_enumeration
from peaslab.agents.equilibria.textbook import best_response_score, cfr, expected_score
from peaslab.agents.equilibria.tuned.sequences import SequenceForm
from peaslab.agents.equilibria.tuned.solvers import cfr_on_arrays
from peaslab.environments import KuhnPoker, LeducPoker
from peaslab.environments.derived.extensive import ExtensiveForm


@pytest.mark.parametrize("plus", [True, False])
@pytest.mark.parametrize("world", [KuhnPoker(), LeducPoker()], ids=["kuhn", "leduc"])
def test_cfr_on_arrays_follows_the_textbook(world, plus):
    game = ExtensiveForm(world)
    form = SequenceForm(game)
    for profile, plans in islice(zip(cfr(game, plus), cfr_on_arrays(form, plus), strict=True), 12):
        for player, own in enumerate(form.sequences):
            for info, chances in own.profile(plans[player]).items():
                assert chances == pytest.approx(profile[info], abs=1e-9)
    for player in (0, 1):
        best = form.best_response_score(player, plans[1 - player])
        assert best == pytest.approx(best_response_score(game, profile, player))
        assert form.scores(plans)[player] == pytest.approx(
            expected_score(game.root, profile, player)
        )


def test_a_best_response_is_the_best_of_all_pure_strategies():
    game = ExtensiveForm(KuhnPoker())
    profile = next(islice(cfr(game), 3, None))
    for player, by_history in enumerate(game.information_sets):
        sets, scores = list(by_history.values()), []
        for picks in product(*(info.actions for info in sets)):
            pure = {
                info: {action: float(action == pick) for action in info.actions}
                for info, pick in zip(sets, picks, strict=True)
            }
            scores.append(expected_score(game.root, profile | pure, player))
        assert best_response_score(game, profile, player) == pytest.approx(max(scores))


def gain(mine, theirs, x, y):
    assert min(*x, *y) >= 0 and (x.sum(), y.sum()) == pytest.approx((1, 1))
    return max((mine @ y).max() - x @ mine @ y, (x @ theirs).max() - x @ theirs @ y)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_nobody_gains_by_leaving_the_linear_programs_mixes(scale):
    rng = np.random.default_rng(0)
    for _ in range(15):
        payoffs = rng.integers(-3, 4, rng.integers(1, 9, 2))
        assert gain(payoffs, -payoffs, *maximin(payoffs * scale)) < 1e-9


def test_games_without_ties_have_an_odd_number_of_equilibria():
    rng = np.random.default_rng(1)
    for _ in range(60):
        mine, theirs = rng.normal(size=(2, *rng.integers(1, 6, 2)))
        found = list(support_enumeration(mine, theirs))
        assert len(found) % 2 == 1
        assert all(gain(mine, theirs, x, y) < 1e-9 for x, y in found)


def test_games_with_ties_have_an_equilibrium_and_none_of_the_pure_ones_is_missed():
    rng = np.random.default_rng(2)
    for _ in range(150):
        mine, theirs = rng.integers(0, 3, (2, *rng.integers(1, 5, 2)))
        found = list(support_enumeration(mine, theirs))
        assert found and all(gain(mine, theirs, x, y) < 1e-9 for x, y in found)
        pure = np.argwhere((mine == mine.max(0)) & (theirs == theirs.max(1, keepdims=True)))
        ours = [[x.argmax(), y.argmax()] for x, y in found if x.max() == y.max() == 1]
        assert sorted(ours) == pure.tolist()


def test_a_range_of_equilibria_is_given_by_its_corners():
    # The top row is best while the left column has at least 2/3, and against it the columns tie.
    found = support_enumeration([[3, 3], [2, 5], [0, 6]], [[3, 3], [2, 6], [3, 1]])
    shown = {tuple(str(Fraction(p).limit_denominator(99)) for p in (*x, *y)) for x, y in found}
    assert shown == {
        ("1", "0", "0", "1", "0"),
        ("1", "0", "0", "2/3", "1/3"),
        ("0", "1/3", "2/3", "1/3", "2/3"),
    }
