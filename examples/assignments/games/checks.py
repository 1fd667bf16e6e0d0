import pytest

from peaslab.environments import TicTacToe
from peaslab.experiments.grading import check_minimax


@pytest.mark.points(3)
def test_minimax_finds_the_value_and_a_best_move(student):
    check_minimax(student.minimax)


@pytest.mark.points(2)
def test_alphabeta_finds_the_value_and_a_best_move(student):
    check_minimax(student.alphabeta)


@pytest.mark.points(3)
def test_alphabeta_prunes_all_that_it_can(student):
    check_minimax(student.alphabeta, prunes=True)


def test_alphabeta_solves_tic_tac_toe(student):
    game = TicTacToe()
    value, _ = student.alphabeta(game, game.start())
    assert value == 0, f"It gives the empty board the value {value}, but good players draw."


@pytest.mark.hidden
def test_other_trees(student, variant):
    check_minimax(student.alphabeta, prunes=True, seed=variant)
