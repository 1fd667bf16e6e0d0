import json

import pytest

from peaslab.cli.main import main
from peaslab.environments import KuhnPoker, TicTacToe
from peaslab.experiments.running.people import sees_all


def run(capsys, *words):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, words)))
    assert stop.value.code == 0
    return capsys.readouterr().out


def test_a_saved_equilibrium_cannot_be_exploited(capsys, tmp_path):
    file = tmp_path / "kuhn.json"
    assert "first -0.0555556" in run(capsys, "equilibrium", "kuhn", "--method", "lp", "-o", file)
    result = json.loads(run(capsys, "exploit", "kuhn", "-a", file, "--json"))
    assert result["exploitability"] == pytest.approx(0, abs=1e-9)


def test_all_the_equilibria_of_a_matrix(capsys):
    payoffs = "payoffs=[[(3,2),(0,0)],[(0,0),(2,3)]]"
    found = json.loads(run(capsys, "equilibrium", "matrix", "-s", payoffs, "--all", "--json"))
    assert [one["values"]["column"] for one in found] == pytest.approx([2, 3, 1.2])


def test_self_play_from_the_command_line(capsys, tmp_path):
    file = tmp_path / "nim.json"
    run(capsys, "train", "nim", "-s", "heaps=(1,2)", "--episodes", 500, "-o", file)
    assert "gain: 0." in run(capsys, "exploit", "nim", "-s", "heaps=(1,2)", "-a", file)


def test_a_person_is_not_shown_what_a_game_hides():
    class Hidden(TicTacToe):
        def percept(self, state, player):
            return state.count(".")

    assert sees_all(TicTacToe()) and not sees_all(Hidden()) and not sees_all(KuhnPoker())
