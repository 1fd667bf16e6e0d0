"""Kernels that are saved as machine code, and run without numba."""

import subprocess
import sys
from array import array
from typing import Any, NamedTuple

import numpy as np
import pytest

from peaslab.common.compiling import Kernel, kernel

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux saves machine code.")


class Row(NamedTuple):
    items: Any
    weight: float


class Pair(NamedTuple):
    first: Row
    count: int
    second: Row


def weighed(row):
    total = 0.0
    for item in row.items:
        total += item * row.weight
    return total


def mixed(pair, table, flag, out) -> tuple[float, int, bool]:
    for place in range(len(out)):
        out[place] = table[place, 1] - table[place, 0]
    return weighed(pair.first) - weighed(pair.second), pair.count + len(table), not flag


def last(numbers) -> float:
    return numbers[len(numbers) - 1]


def checked(number) -> int:
    if number < 0:
        raise ValueError("It is negative.")
    return number


@pytest.fixture(autouse=True)
def at_once(monkeypatch, tmp_path):
    monkeypatch.setattr(Kernel, "start_up", lambda _: 0)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))


def test_arrays_numbers_and_records_arrive_as_they_were_given():
    table = np.array([[1, 5], [2, -7], [3, 3]], np.int32)
    table.flags.writeable = False
    compiled = kernel(views=True)(mixed).machine_code
    for items in [1, 2**32 - 1], []:
        pair = Pair(Row(array("I", items), -0.1), np.int64(-5), Row(np.array(items, float), 1e200))
        ours, plain = np.zeros(3), np.zeros(3)
        result = compiled(pair, table, True, ours)
        assert result == mixed(pair, table, True, plain)
        assert [type(value) for value in result] == [float, int, bool]
        assert ours.tolist() == plain.tolist() == [4, -9, 0]


def test_each_kind_of_array_is_read_as_its_own_kind():
    final, numbers = kernel(views=True)(last), np.arange(6.0)
    assert final(numbers) == final(numbers.astype(np.uint8)) == 5
    assert "compiled" not in vars(final)
    assert final(numbers[::2]) == 4  # it has gaps, so numba takes it


def test_a_loop_that_can_raise_an_error_still_raises_it():
    with pytest.raises(ValueError, match="It is negative"):
        kernel(views=True)(checked)(-1)


def test_a_folder_that_cannot_be_made_is_passed_over(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert kernel(views=True)(last).machine_code(np.ones(2)) is NotImplemented


PROGRAM = """
import sys
from peaslab.common.compiling import kernel
from helping import change

@kernel(views=True, work=lambda number: int(sys.argv[1]))
def changed(number) -> int:
    return change(number)

print(changed(5), *(name for name in ("llvmlite", "numba") if name in sys.modules))
"""


def test_later_programs_use_it_sooner_and_without_numba_until_the_loop_is_edited(tmp_path):
    def run(work):
        command = [sys.executable, "-B", tmp_path / "program.py", str(work)]
        return subprocess.check_output(command, text=True).strip()

    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "helping.py").write_text("def change(n): return n + 1")
    assert run(10**6) == "6"  # too little work to pay for compiling
    assert run(10**8) == "6 llvmlite numba"
    assert run(10**6) == "6 llvmlite"
    assert run(10**3) == "6"
    [saved] = tmp_path.glob("changed_*.o")
    saved.write_bytes(saved.read_bytes()[:100])
    assert [run(10**6), run(10**6)] == ["6 llvmlite numba", "6 llvmlite"]
    (tmp_path / "helping.py").write_text("def change(n): return n * 2")
    assert run(10**6) == "10"
