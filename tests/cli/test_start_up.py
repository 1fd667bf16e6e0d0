"""A command starts quickly because it imports only what it uses."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import pddl_problems

BOOKS = Path(__file__).parents[2] / "examples" / "pddl" / "delivery" / "books.pddl"
# Each of these takes from 20 ms to half a second to import.
SLOW = {
    *("numpy", "scipy", "numba", "networkx", "sympy", "pandas", "matplotlib", "ortools"),
    *("rich", "psutil", "pytest", "joblib", "importlib.metadata"),
}
PROGRAM = """
import json, sys
from peaslab.cli.main import main
try:
    main()
finally:
    print(json.dumps(list(sys.modules)), file=sys.stderr)
"""


def imported_by(line, folder):
    (folder / "family.pl").write_text("parent(a, b). parent(b, c).")
    command = [sys.executable, "-c", PROGRAM, *shlex.split(line)]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and done.stdout, done.stderr
    return set(json.loads(done.stderr.splitlines()[-1]))


@pytest.mark.parametrize(
    ("line", "needed"),
    [
        ("--version", {"importlib.metadata"}),
        (f"plan '{BOOKS}'", set()),
        ("ask family.pl 'parent(X, Y)'", set()),
        ("solve zebra", set()),
        ("run parking --agent goal", set()),
        ("compare parking --set slip=0.1 --episodes 20", {"numpy", "importlib.metadata"}),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_a_small_job_imports_only_the_slow_libraries_that_it_needs(line, needed, tmp_path):
    assert imported_by(line, tmp_path) & SLOW <= needed


def test_help_imports_none_of_the_algorithms(tmp_path):
    imported = imported_by("--help", tmp_path)
    folders = {name.split(".")[1] for name in imported if name.startswith("peaslab.")}
    assert folders == {"cli", "common"}
    assert not imported & SLOW


def test_planning_does_not_wait_for_kanren(tmp_path):
    assert "kanren" not in imported_by(f"plan '{BOOKS}'", tmp_path)


def test_a_command_imports_no_other_command(tmp_path):
    imported = imported_by("new world Maze", tmp_path)
    commands = {name for name in imported if name.startswith("peaslab.cli.commands.")}
    assert commands == {"peaslab.cli.commands.teaching"}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux saves machine code.")
def test_once_the_planner_is_compiled_a_long_search_needs_no_numba(tmp_path):
    for name, text in zip(("domain", "parcels"), pddl_problems.delivery(5, 0), strict=True):
        (tmp_path / f"{name}.pddl").write_text(text, "utf-8")
    imported_by("plan parcels.pddl", tmp_path)
    imported = imported_by("plan parcels.pddl", tmp_path)
    assert "llvmlite" in imported
    assert not imported & {"numba", "numpy"}


@pytest.mark.parametrize(
    "keeping",
    [
        "log = open('log.txt', 'w'); log.write('kept')",
        "def __del__(self, open=open):\n        with open('log.txt', 'w') as f: f.write('kept')",
    ],
    ids=["an open file", "__del__"],
)
def test_a_quick_exit_loses_nothing_that_a_users_world_writes(keeping, tmp_path):
    (tmp_path / "mine.py").write_text(f"""
from peaslab.environments import VacuumWorld

class Mine(VacuumWorld):
    {keeping}

    def __init__(self):
        super().__init__()
        self.circle = self
""")
    imported_by("describe mine.py:Mine", tmp_path)
    assert (tmp_path / "log.txt").read_text() == "kept"
