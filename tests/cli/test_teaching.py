import json
import runpy
import shlex
import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("kind", "name", "file"),
    [
        ("world", "long jump", "long_jump.py"),
        ("world", "State", "state.py"),
        ("agent", "random", "random_agent.py"),
        ("agent", "MyCafé.py", "my_café.py"),
    ],
)
def test_a_starter_runs_as_it_is(peaslab, kind, name, file):
    suggested = peaslab("new", kind, name).out.splitlines()[-1]
    assert peaslab(*shlex.split(suggested)[1:]).code == 0
    runpy.run_path(file, run_name="__main__")
    assert Path("replay.html").stat().st_size > 0


def test_a_starter_overwrites_nothing(peaslab):
    Path("maze.py").write_text("mine")
    assert "already there" in peaslab("new", "world", "Maze").err
    assert Path("maze.py").read_text() == "mine"
    assert "start it with a letter" in peaslab("new", "world", "8").err


def test_a_starter_assignment_grades_a_class_and_one_file(peaslab):
    peaslab("new", "assignment", "week")
    for _ in range(2):  # the assignment and the first run's grades are not submissions
        out = peaslab("grade", "week/assignment.py", "week", "--out", "week/grades", "--json").out
    assert {name: r["score"] for name, r in json.loads(out).items()} == {
        "handout": 2,
        "solution": 10,
    }
    assert Path("week/grades/students/handout/feedback.html").exists()

    table = Path("week/grades/grades.csv").read_bytes()
    peaslab("grade", "week/assignment.py", "week/handout.py", "--out", "week/grades")
    assert Path("week/grades/grades.csv").read_bytes() == table  # one regrade loses no class

    Path("upload").mkdir()
    shutil.copy("week/solution.py", "upload/agent.py")
    out = peaslab("grade", "week/assignment.py", "upload", "--student", "[b]Ann").out
    assert out.startswith("[b]Ann: 10 of 10 points")
    assert json.loads(Path("grades/results.json").read_text())["score"] == 10


def test_swapped_arguments_are_explained(peaslab):
    peaslab("new", "assignment", "week")
    assert "defines 0 assignments" in peaslab("grade", "week/solution.py", "week/assignment.py").err
