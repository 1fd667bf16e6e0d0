import json
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples" / "pddl"
FILES = EXAMPLES / "delivery" / "domain.pddl", EXAMPLES / "delivery" / "books.pddl"


@pytest.mark.parametrize("method", ["astar", "greedy", "satplan", "bfs"])
def test_a_saved_plan_is_valid_and_a_spoiled_one_is_not(peaslab, tmp_path, method):
    saved = tmp_path / "plan.txt"
    printed = peaslab("plan", *FILES, "--method", method, "--why", "--save", saved).out
    assert printed == saved.read_text() and "(general cost)" in printed
    assert peaslab("plan", *FILES, "--validate", saved).out.startswith("The plan is valid")
    saved.write_text(printed.partition("\n")[2])
    code, out, _ = peaslab("plan", *FILES, "--validate", saved)
    assert code == 1 and "its precondition" in out


def test_a_problem_finds_the_domain_beside_it_in_any_command(peaslab):
    assert json.loads(peaslab("plan", FILES[1], "--json").out)["cost"] == 12
    assert "goal scored -12" in peaslab("run", FILES[1], "--agent", "goal").out


def test_files_in_the_wrong_order_or_missing_are_named(peaslab, tmp_path):
    assert "give the domain first" in peaslab("plan", *FILES[::-1]).err
    assert "this is a domain" in peaslab("plan", FILES[0]).err
    assert "no domain.pddl beside" in peaslab("plan", shutil.copy(FILES[1], tmp_path)).err
    assert "no action schemas" in peaslab("plan", "jugs").err


def test_a_plan_never_replaces_its_problem(peaslab, tmp_path):
    problem = shutil.copy(FILES[1], tmp_path)
    assert peaslab("plan", FILES[0], problem, "--save", problem).code == 1
    assert Path(problem).read_text() == FILES[1].read_text()


def test_settings_reach_the_world(peaslab):
    assert "cost = 2 (unit" in peaslab("plan", "blocks", "-s", "start=A B", "-s", "goal=AB").out
    assert "raise max_actions" in peaslab("plan", *FILES, "-s", "max_actions=3").err


def test_satplan_says_why_too(peaslab):
    assert "for the goal" in peaslab("plan", "blocks", "--method", "sat", "--why").out
