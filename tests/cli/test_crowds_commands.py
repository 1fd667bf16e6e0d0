import io
import json

import pytest
from hypothesis import given, strategies as st

from peaslab.environments import Nim
from peaslab.experiments.running.people import read_move


@pytest.fixture
def typing(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines) + "\n"))


def test_a_person_is_asked_again_after_a_bad_move_and_can_lose(peaslab, typing):
    typing("0", "1", "1", " 2 ", "4")
    code, out, _ = peaslab("play", "tictactoe", "--why")
    assert code == 0 and out.count("is not a legal move") == 2
    assert "O (AlphaBetaAgent) plays 5: 5 is worth 0" in out and "O (AlphaBetaAgent) wins." in out


def test_a_person_can_take_the_second_seat_and_win(peaslab, typing, tmp_path):
    typing("1,1", "(2, 1)")
    page = tmp_path / "game.html"
    out = peaslab("play", "nim", "-s", "heaps=(1,1)", "--seat", "Second", "--save", page).out
    assert "second (you) wins." in out and page.exists()


def test_a_simultaneous_move_is_shown_only_after_the_person_has_chosen(peaslab, typing):
    typing("D", "c")
    out = peaslab("play", "dilemma", "-s", "rounds=2", "--seat", "second").out
    assert out.index("second to move") < out.index("plays cooperate")
    assert "Scores: first 5, second 5." in out


def test_a_hidden_state_is_not_shown(peaslab, typing):
    typing("suck")
    out = peaslab("play", "vacuum-team", "--steps", 1).out
    assert "You perceive" in out and "plays" not in out


def test_quitting_and_the_end_of_input_stop_the_game(peaslab, typing):
    typing("quit")
    assert peaslab("play", "connect4").code == 0
    typing()
    assert peaslab("play", "connect4").code == 1


def test_two_agents_can_be_watched(peaslab):
    assert "A draw." in peaslab("play", "tictactoe", "-a", "alphabeta", "-a", "minimax").out


@given(st.text())
def test_any_text_is_read_as_legal_moves_or_none(text):
    assert set(read_move(text, Nim().actions)) <= set(Nim().actions)


def test_tournament(peaslab):
    result = json.loads(peaslab("tournament", "dilemma", "--games", 1, "--json").out)
    assert len(result["standings"]) == 6
    assert {row["wins"] + row["draws"] + row["losses"] for row in result["standings"]} == {10}


def test_carpark(peaslab, tmp_path):
    table, figure = tmp_path / "day.csv", tmp_path / "day.svg"
    done = peaslab("carpark", "-s", "hours=1", "--csv", table, "--plot", figure, "--json")
    assert 0 < json.loads(done.out)["occupancy"]["mean"] < 1
    assert len(table.read_text().splitlines()) == 5 and "<svg" in figure.read_text()


@pytest.mark.parametrize(
    ("world", "agent"),
    [
        ("tictactoe", "mcts"),
        ("vacuum-team", "team"),
        ("walkers", "random"),
        ("carpark", "goal"),
        ("timed", "reflex"),
    ],
)
def test_run_takes_each_kind_of_world(peaslab, world, agent):
    code, out, err = peaslab("run", world, "-a", agent, "--steps", 5)
    assert (code, err) == (0, "") and "scored" in out.lower()


def test_mistakes_get_one_line(peaslab):
    assert "not a world for several players" in peaslab("play", "vacuum").err
    assert "no player 'Z'" in peaslab("play", "tictactoe", "--seat", "Z").err
