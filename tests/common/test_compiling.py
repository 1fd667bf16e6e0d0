"""The switch to numba: when it is thrown, and what happens where it cannot be."""

import os
import subprocess
import sys

import numpy as np
import pytest

from peaslab.common import compiling
from peaslab.common.compiling import kernel
from peaslab.probability import streams


def square(number):
    return number * number


def noisy_square(number):
    return square(number) + streams.draw(np.uint64(7), np.uint64(number))


def run(program, folder, **variables):
    (script := folder / "program.py").write_text(program)
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | variables
    return subprocess.check_output([sys.executable, script], text=True, env=environment).split()


@pytest.mark.filterwarnings("ignore:overflow")
def test_helpers_are_compiled_with_their_caller():
    @kernel
    def total(numbers):
        return np.sum(np.ones(2)) + sum([noisy_square(number) for number in numbers])

    expected = 2 + sum(n * n + streams.draw(7, n) for n in range(5))
    assert total(np.arange(5)) == pytest.approx(expected)
    assert not total.loaded
    assert total.compiled(np.arange(5)) == pytest.approx(expected)


def test_small_calls_add_up_until_compiling_pays(monkeypatch):
    monkeypatch.setattr(compiling, "LOAD_NUMBA", 0)
    monkeypatch.setattr(compiling, "_compile", lambda *_: lambda count: "compiled")
    count_to = kernel(work=lambda count: count)(lambda count: "Python")
    quarter = compiling.LOAD_KERNEL / 4
    assert [count_to(quarter) for _ in range(4)] == ["Python"] * 3 + ["compiled"]
    assert count_to(1) == "compiled"


def test_an_edit_to_a_helper_in_another_file_is_noticed(tmp_path):
    program = """
from peaslab.common.compiling import kernel
from helping import change

@kernel
def changed(number):
    return change(number)

print(changed.compiled(5))
"""
    for formula, expected in ("n + 1", "6"), ("n * 2", "10"):
        (tmp_path / "helping.py").write_text(f"def change(n): return {formula}")
        assert run(program, tmp_path) == [expected]


@pytest.mark.parametrize(
    "obstacle",
    [
        "import sys; sys.modules['numba'] = None",
        # numba tries each folder by making a temporary file in it.
        "import tempfile\ndef refuse(**_): raise PermissionError\ntempfile.TemporaryFile = refuse",
    ],
    ids=["no numba", "no folder"],
)
def test_python_carries_on_where_numba_cannot(obstacle, tmp_path):
    program = f"""{obstacle}
from peaslab.agents import QLearningAgent
from peaslab.agents.mdp import solve
from peaslab.agents.mdp.tuned.kernels import expectations
from peaslab.common import NotExactError, compiling
from peaslab.environments import GridWorld
from peaslab.experiments import train
from peaslab.experiments.compiled.loops import learn

compiling.LOAD_NUMBA = compiling.LOAD_KERNEL = 0
print(round(solve(GridWorld()).value((1, 1)), 6), expectations.loaded, expectations.compiled)
auto, plain = (train(GridWorld(), QLearningAgent(), 1500, compiled=c) for c in (None, False))
print(auto.agent.q == plain.agent.q, learn.loaded)
try:
    train(GridWorld(), QLearningAgent(), 5, compiled=True)
except NotExactError as error:
    print("NUMBA_CACHE_DIR" in str(error))
"""
    assert run(program, tmp_path) == ["0.745308", "True", "None", "True", "True", "True"]
