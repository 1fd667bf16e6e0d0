import random

import pytest

from peaslab.agents import alphabeta, alphabeta_search, minimax, minimax_search
from peaslab.common import BudgetError, InputError
from peaslab.environments import ConnectFour, GameTree, Nim, Pig, TicTacToe


def made_up(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.randint(-4, 4)
    return [made_up(rng, depth - 1) for _ in range(rng.randint(1, 3))]


def backed_up(tree, best=max):
    if isinstance(tree, int):
        return tree
    return best(backed_up(child, min if best is max else max) for child in tree)


def leaves(visit):
    return sum(map(leaves, visit.children.values())) if visit.moves else 1


def test_the_textbook_figure_prunes_two_leaves():
    game = GameTree({"B": [3, 12, 8], "C": [2, 4, 6], "D": [14, 5, 2]})
    found = alphabeta_search(game, (), trace=True)
    assert (found.move, found.value) == ("B", 3)
    assert [child.pruned for child in found.trace.children.values()] == [[], [1, 2], []]
    assert "C: min ≤ 2  (α = 3, β = inf)\n    0: 2\n    pruned: 1, 2" in str(found.trace)


def test_all_four_searches_agree_on_made_up_trees():
    for seed in range(100):
        rng = random.Random(seed)
        tree = [made_up(rng, 4) for _ in range(3)]
        game = GameTree(tree)
        plain, pruned = minimax_search(game, ()), alphabeta_search(game, ())
        assert plain.values == {n: backed_up(child, min) for n, child in enumerate(tree)}
        assert (pruned.move, pruned.value) == (plain.move, plain.value)
        assert minimax(game, ()).values == plain.values
        assert plain.values[alphabeta(game, ()).move] == plain.value == alphabeta(game, ()).value


@pytest.mark.parametrize("game", [ConnectFour(5, 4), TicTacToe(), Nim((1, 2, 3))], ids=type)
@pytest.mark.parametrize("depth", [1, 2, 4])
def test_the_tuned_searches_agree_at_each_depth(game, depth):
    state = game.start()
    plain, tuned = minimax_search(game, state, depth), minimax(game, state, depth)
    assert (plain.move, plain.values, plain.exact) == (tuned.move, tuned.values, tuned.exact)
    assert alphabeta_search(game, state, depth).value == plain.value
    assert alphabeta(game, state, depth).value == plain.value


def test_with_the_best_order_it_visits_as_few_leaves_as_knuth_and_moore_proved():
    game = GameTree([[[[0] * 3] * 3] * 3] * 3)
    assert leaves(minimax_search(game, (), trace=True).trace) == 3**4
    assert leaves(alphabeta_search(game, (), trace=True).trace) == 2 * 3**2 - 1


@pytest.mark.parametrize("search", [minimax_search, alphabeta_search])
def test_what_cannot_be_searched_is_refused(search):
    with pytest.raises(InputError, match="use expectiminimax"):
        search(Pig(), Pig().start(), 2)
    with pytest.raises(BudgetError, match="max_nodes"):
        search(ConnectFour(), ConnectFour().start(), max_nodes=100)
    with pytest.raises(InputError, match=r"'x' after the moves \['b', 1\]"):
        GameTree({"a": 1, "b": [2, "x"]})
