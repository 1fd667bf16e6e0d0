"""Where a library cannot be had, the answers are the same, or one sentence says what to install."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from peaslab.agents import reflex_vacuum
from peaslab.common import PeaslabError
from peaslab.common.libraries import PACKAGES
from peaslab.environments import VacuumWorld
from peaslab.experiments import compare, sweep
from peaslab.logic import entails

ROOT = Path(__file__).parent.parent
REQUIRED = [
    Requirement(line)
    for line in tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"][
        "dependencies"
    ]
]
NATIVE = ["numba", "ortools", "psutil", "pysat"]

# Each job is large enough to reach for its library. OR-Tools has tests of its own.
JOBS = """
import sys
import networkx as nx
from peaslab.agents import QLearningAgent
from peaslab.agents.search import search
from peaslab.environments import GridWorld, SlidingPuzzle
from peaslab.experiments import train
from peaslab.logic.puzzles import colouring

trained = train(GridWorld(), QLearningAgent(alpha=0.1, epsilon=0.2), episodes=30_000)
print(sorted(trained.agent.q.items(), key=str))
print(search(SlidingPuzzle("724506831"), "breadth-first").actions)
print(list(colouring(nx.mycielski_graph(5), 4)))
print([name for name in ("numba", "psutil", "pysat") if sys.modules.get(name)], file=sys.stderr)
"""


def without(libraries, code, folder):
    """Run a program in a new Python, in which these libraries cannot be imported."""
    block = f"import sys; sys.modules.update(dict.fromkeys({list(libraries)}))\n"
    command = [sys.executable, "-X", "utf8", "-c", block + code]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


def command(*arguments):
    return f"from peaslab.cli.main import main; main({list(arguments)})"


@pytest.mark.slow
def test_large_jobs_give_the_same_answers_without_native_libraries(tmp_path):
    fast, slow = without([], JOBS, tmp_path), without(NATIVE, JOBS, tmp_path)
    assert fast.stderr.strip() == "['numba', 'psutil', 'pysat']"
    assert (slow.returncode, slow.stdout) == (0, fast.stdout), slow.stderr


def test_the_light_install_in_the_manual_runs_the_demo(peaslab, tmp_path):
    page = (ROOT / "docs" / "install.md").read_text("utf-8")
    kept = re.search(r"^pip install --no-compile (cloudpickle .*)$", page, re.MULTILINE)[1]
    names = {Requirement(word.strip('"')).name for word in kept.split()}
    modules = {package: module for module, package in PACKAGES.items()}
    left_out = {modules.get(need.name, need.name) for need in REQUIRED if need.name not in names}
    assert left_out >= set(NATIVE)
    light = without(left_out, command("demo"), tmp_path)
    assert (light.returncode, light.stdout) == (0, peaslab("demo").out), light.stderr


def test_a_first_exact_score_and_its_replay_need_no_heavy_library(tmp_path):
    program = """
from peaslab.agents import UtilityBasedAgent
from peaslab.environments import ParkingLot
from peaslab.experiments import evaluate, optimum, simulate
lot = ParkingLot.from_text("*#@\\n...")
print(evaluate(lot, UtilityBasedAgent()).score, optimum(lot).score)
simulate(lot, UtilityBasedAgent()).save("replay.html")
"""
    finished = without([*NATIVE, *PACKAGES], program, tmp_path)
    assert finished.stdout.split() == ["497.0", "497.0"], finished.stderr
    assert (tmp_path / "replay.html").exists()


@pytest.mark.parametrize(
    ("module", "package", "arguments"),
    [
        ("pysat", "python-sat", ["solve", "sat", "tiny.cnf"]),
        ("psutil", "psutil", ["sweep", "vacuum", "-a", "reflex", "--jobs", "2"]),
        ("matplotlib", "matplotlib", ["run", "vacuum", "-a", "reflex", "--save", "run.gif"]),
    ],
)
def test_a_command_names_what_to_install(module, package, arguments, tmp_path):
    (tmp_path / "tiny.cnf").write_text("p cnf 2 1\n1 -2 0\n")
    finished = without([module], command(*arguments), tmp_path)
    assert finished.returncode == 1
    assert finished.stderr == f"Error: This needs {package}; run `pip install {package}`.\n"


def test_a_program_is_told_the_name_that_pip_knows(monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat.solvers", None)
    with pytest.raises(ImportError, match="pip install python-sat"):
        entails(["P", "P => Q"], "Q")


def test_in_a_browser_a_comparison_sets_no_timer_and_starts_no_thread(monkeypatch):
    expected = str(compare(VacuumWorld(), [reflex_vacuum()], episodes=5))
    monkeypatch.setattr(sys, "platform", "emscripten")
    monkeypatch.delattr("signal.setitimer", raising=False)
    monkeypatch.delattr("threading.Thread.start")
    monkeypatch.setitem(sys.modules, "psutil", None)
    assert str(compare(VacuumWorld(), [reflex_vacuum()], episodes=5)) == expected
    with pytest.raises(PeaslabError, match="a browser cannot start"):
        sweep(VacuumWorld(), [reflex_vacuum()], episodes=5, jobs=2)


@pytest.mark.parametrize(
    ("platform", "machine", "python", "left_out"),
    [
        ("linux", "x86_64", "3.11", set()),
        ("win32", "AMD64", "3.14", set()),
        ("darwin", "arm64", "3.14", set()),
        ("darwin", "x86_64", "3.13", set()),
        ("darwin", "x86_64", "3.14", {"numba"}),
        ("win32", "ARM64", "3.11", {"numba", "ortools", "python-sat"}),
        ("win32", "ARM64", "3.13", {"ortools", "python-sat"}),
        ("emscripten", "wasm32", "3.14", {"numba", "ortools", "psutil"}),
    ],
)
def test_a_platform_is_not_asked_for_what_it_has_no_build_of(platform, machine, python, left_out):
    where = {"sys_platform": platform, "platform_machine": machine, "python_version": python}
    asked = [need.name for need in REQUIRED if not need.marker or need.marker.evaluate(where)]
    assert len(asked) == len(set(asked))
    assert {need.name for need in REQUIRED} - set(asked) == left_out
