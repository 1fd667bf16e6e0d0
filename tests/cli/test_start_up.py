import subprocess
import sys
from pathlib import Path

import typer

from peaslab.cli.main import COMMANDS, app_for

BOOKS = Path(__file__).parents[2] / "examples" / "pddl" / "delivery" / "books.pddl"


def test_each_command_is_found_in_the_module_that_is_loaded_for_it():
    for name in " ".join(COMMANDS.values()).split():
        assert name in typer.main.get_command(app_for(name)).commands


def test_a_small_plan_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "peaslab.cli", "plan", str(BOOKS)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "; cost = 12" in done.stdout and "typer" in loaded
    assert not loaded & {"numpy", "numba", "networkx", "sympy", "pandas", "rich", "psutil"}
