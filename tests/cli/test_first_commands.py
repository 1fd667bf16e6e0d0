import json
from pathlib import Path

import pytest

GARDEN = Path(__file__).parents[2] / "examples" / "garden.py"


def test_the_demo_shows_four_types_in_two_worlds_and_the_logic(peaslab):
    code, out, _ = peaslab("demo")
    assert code == 0
    for label in ("simple reflex", "model-based", "goal-based", "utility-based"):
        assert out.count(f"\n{label} ") == 2
    assert "(23, 29, 2147483647)" in out and "German" in out


def test_every_listed_name_loads(peaslab):
    listed = json.loads(peaslab("list", "--json").out)
    assert {"vacuum", "parking", "grid"} <= {world["name"] for world in listed["worlds"]}
    for entry in listed["worlds"] + listed["agents"]:
        assert entry["about"] and "cannot be loaded" not in entry["about"], entry


def test_describe_follows_the_settings(peaslab):
    described = json.loads(peaslab("describe", "vacuum", "-s", "bump_sensor=true", "--json").out)
    assert described["sensors"] == ["location", "dirty", "bump"]
    assert "Grow a plant" in peaslab("describe", f"{GARDEN}:Garden").out


def test_a_map_file_and_settings_reach_the_world_and_the_agent(peaslab, tmp_path):
    (tmp_path / "lot.txt").write_text("*#@\n...")
    arguments = ("-a", "goal", "-s", "owner=50", "-s", "search=bfs", "--json")
    result = json.loads(peaslab("run", tmp_path / "lot.txt", *arguments).out)
    assert result["score"] == -50
    assert "breadth-first" in result["steps"][0]["reason"]


def test_a_users_world_and_agent_run_from_a_file(peaslab):
    out = peaslab("run", f"{GARDEN}:Garden", "-a", f"{GARDEN}:gardener", "--json").out
    assert json.loads(out)["last_state"]["height"] == 5
    assert "keeps the contract" in peaslab("check", f"{GARDEN}:Garden").out


def test_a_plug_in_adds_a_world(peaslab, tmp_path, monkeypatch):
    (info := tmp_path / "extra-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: extra\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[peaslab.worlds]\nmine = peaslab.environments:GridWorld"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert "GridWorld" in peaslab("describe", "mine").out


@pytest.mark.parametrize("extra", [(), ("--watch",)])
def test_a_users_text_stays_text(peaslab, tmp_path, extra):
    (tmp_path / "sly.py").write_text(
        "from peaslab.agents import because\n"
        "def sly(percept): return because('NoOp', '[bold]\\x1b[2J[/nothing]')"
    )
    out = peaslab("run", "vacuum", "-a", f"{tmp_path}/sly.py:sly", "--steps", 2, *extra).out
    assert "[bold]\\x1b[2J[/nothing]" in out and "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run vacum", "did you mean 'vacuum'"),
        ("run grid -a reflex", "no agent 'reflex' here"),
        ("run parking -s slipp=0.1", "did you mean 'slip'"),
        ("run parking -s slip=lots", "slip is a probability"),
        ("run parking -s slip", "must look like name=value"),
        ("run vacuum -s location_sensor=no", "must be true or false"),
        ("run missing.txt", "no file missing.txt"),
        ("run missing.py:World", "There is no file"),
        ("run sliding -a goal -s start=213456780", "no plan"),
    ],
)
def test_a_mistake_gets_one_line_and_no_traceback(peaslab, arguments, message):
    code, _, err = peaslab(*arguments.split())
    assert code == 1 and message in err and err.count("\n") == 1
