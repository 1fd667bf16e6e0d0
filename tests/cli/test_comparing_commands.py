import json

import pytest
from hypothesis import given, strategies as st

from peaslab.common import InputError
from peaslab.experiments import sweep
from peaslab.experiments.sweeps.files import _read

EXPERIMENT = """\
worlds = ["cliff"]
seeds = 2
episodes = 3
train = 5
[agents]
bold = "q-learning"
careful = "sarsa"
[parameters]
columns = [3, 4]
[settings]
careful.epsilon = "LinearDecay(1, 0)"
"""


def test_compare_takes_every_agent_that_needs_no_training(peaslab):
    code, out, _ = peaslab("compare", "cliff", "--episodes", 3, "--json")
    means = {record["agent"]: record["mean"] for record in json.loads(out)["summary"]}
    assert (code, means["goal"], means["utility"]) == (0, -13, -13)
    assert "random" in means and "sarsa" not in means


def test_a_trained_agent_can_be_named_by_its_file(peaslab, tmp_path):
    file = tmp_path / "walker.json"
    assert peaslab("train", "cliff", "--episodes", 500, "--out", file).code == 0
    assert (
        json.loads(peaslab("compare", "cliff", "-a", file, "--json").out)["summary"][0]["mean"]
        == -13
    )
    assert "not laid out like" in peaslab("compare", "cliff", "-a", file, "-s", "rows=5").err


def test_options_a_file_and_python_agree(peaslab, tmp_path):
    expected = sweep(
        "cliff", ["q-learning", "sarsa"], {"columns": [3, 4]}, seeds=2, episodes=3, train=5,
        settings={"sarsa.epsilon": "LinearDecay(1, 0)"},
    )  # fmt: skip
    (tmp_path / "e.toml").write_bytes(EXPERIMENT.replace("\n", "\r\n").encode("utf-8-sig"))
    options = "cliff -a q-learning -a sarsa -v columns=3,4 --seeds 2 --episodes 3 --train 5"
    for arguments in (
        [*options.split(), "-s", "sarsa.epsilon=LinearDecay(1,0)"],
        [tmp_path / "e.toml", "--file", tmp_path / "r.db"],
        [tmp_path / "r.db"],
    ):
        summary = json.loads(peaslab("sweep", *arguments, "--json").out)["summary"]
        assert [record["mean"] for record in summary] == [r["mean"] for r in expected.summary]


def test_a_failure_is_shown_with_its_traceback_and_the_exit_code_says_so(peaslab, tmp_path):
    (tmp_path / "mine.py").write_text("def bad(percept):\n    return 1 / 0\n")
    code, out, err = peaslab("sweep", "bandit", "-a", "random", "-a", f"{tmp_path}/mine.py:bad")
    assert code == 1 and "seed 0, episode 0" in out and "line 2, in bad" in err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("episods = 3", "did you mean 'episodes'"),
        ("seeds = ", "line 1"),
        ("agents = 'a'", "worlds"),
    ],
)
def test_a_mistake_in_an_experiment_file_is_named(peaslab, tmp_path, text, message):
    (tmp_path / "e.toml").write_text(text + "\n")
    code, _, err = peaslab("sweep", tmp_path / "e.toml")
    assert code == 1 and message in err and "e.toml" in err


@given(place=st.integers(0, len(EXPERIMENT)), junk=st.text('[]{}",=.1\n', max_size=3))
def test_a_damaged_experiment_reads_or_gives_a_message(tmp_path_factory, place, junk):
    path = tmp_path_factory.getbasetemp() / "damaged.toml"
    path.write_text(EXPERIMENT[:place] + junk + EXPERIMENT[place + 2 :])
    try:
        assert _read(path)["worlds"]
    except InputError as error:
        assert error.file == path


def test_an_agent_named_beside_an_experiment_is_found_from_here(peaslab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "there").mkdir()
    (tmp_path / "there/e.toml").write_text(
        'worlds = "bandit"\nagents = "random"\nsettings.arms = [0, 1]\nsteps = 1'
    )
    for path, arm in (("mine.py", 1), ("there/mine.py", 0)):
        (tmp_path / path).write_text(f"def pull(percept): return {arm}")
    (row,) = json.loads(peaslab("sweep", "there/e.toml", "-a", "mine.py:pull", "--json").out)[
        "summary"
    ]
    assert (row["agent"], row["mean"]) == ("mine.py:pull", 1)


def test_a_results_file_is_only_shown(peaslab, tmp_path):
    sweep("bandit", "random", episodes=1, file=(path := tmp_path / "r.db"))
    assert "can only be shown" in peaslab("sweep", path, "--episodes", 5).err
    assert "results file" in peaslab("sweep", path, "--csv", path).err
    assert "random" in peaslab("sweep", path).out
