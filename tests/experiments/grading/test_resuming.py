"""A grading that is stopped resumes, and one that is repeated loses nothing."""

import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from peaslab.common import InputError
from peaslab.experiments.grading import grade

TASK = """
from peaslab.environments import ParkingLot
from peaslab.experiments.grading import Assignment, finishes, within

criteria = [finishes(points=3), within(0.1, points=2)]
assignment = Assignment("Go", ParkingLot.from_text("*.@"), criteria, seeds=2, steps=5, seconds=60)
"""
STUDENT = """
import time
from pathlib import Path

with open({log!r}, "a") as log:
    log.write("{name} ")
while Path({hold!r}).exists():
    time.sleep(0.02)
print("hello")

def agent(percept):
    return "{move}"
"""


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("task.py").write_text(TASK)
    Path("class").mkdir()
    Path("log").touch()
    hand_in("ann", "west")
    hand_in("bob", "east")


def hand_in(name, move):
    log, hold = (str(Path(file).resolve()) for file in ("log", f"hold-{name}"))
    Path(f"class/{name}.py").write_text(STUDENT.format(log=log, hold=hold, name=name, move=move))


def contents(folder):
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def stop_during_bob(how):
    Path("hold-bob").touch()
    command = ["-m", "peaslab.cli", "grade", "task.py", "class", "--jobs", "1"]
    with subprocess.Popen([sys.executable, *command]) as grader:
        while "bob" not in Path("log").read_text() and grader.poll() is None:
            time.sleep(0.02)
        grader.send_signal(how)
    Path("hold-bob").unlink()
    Path("log").write_text("")


@pytest.mark.skipif(sys.platform == "win32", reason="it sends Unix signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_the_same_call_resumes_to_the_same_files(how):
    stop_during_bob(getattr(signal, how))
    assert not Path("grades/grades.csv").exists()
    grades = grade("task.py", "class", out="grades")
    assert Path("log").read_text() == "bob " and [r.score for r in grades.results] == [0, 5]
    grade("task.py", "class").save("unbroken")
    assert contents("grades") == contents("unbroken")


@pytest.mark.skipif(sys.platform == "win32", reason="it sends Unix signals")
@pytest.mark.parametrize("changed", ["class/ann.py", "task.py"])
def test_what_changed_meanwhile_is_graded_again(changed):
    stop_during_bob(signal.SIGKILL)
    text = Path(changed).read_text()
    Path(changed).write_text(text.replace("west", "east").replace("steps=5", "steps=6"))
    grade("task.py", "class", out="grades")
    assert "ann" in Path("log").read_text()


def test_grading_again_gives_one_set_and_keeps_the_one_before():
    grades = grade("task.py", "class", out="grades")
    grades.save("grades")
    assert not Path("grades/earlier").exists()  # nothing differed
    Path("grades/students/ann/notes.txt").write_text("see me")
    before = contents("grades")
    Path("class/ann.py").unlink()
    grade("task.py", "class", out="grades")
    assert [folder.name for folder in Path("grades/students").iterdir()] == ["bob"]
    assert b"ann" not in Path("grades/grades.csv").read_bytes()
    assert contents("grades/earlier/1") == before


@pytest.mark.parametrize(
    ("work", "out"),
    [
        ("students", "."),
        ("class", "class"),
        ("class", "class/cy"),
        ("class", "class/cy/grades"),
        ("class", "class/new/grades"),
        ("class", "log"),
        ("class", "log/grades"),
        ("class/ann.py", "log"),
    ],
)
def test_a_bad_folder_is_refused_before_anyone_is_graded(work, out):
    shutil.copytree("class", "students")
    shutil.copytree("students", "class/cy")
    before = contents(".")
    with pytest.raises(InputError):
        grade("task.py", work, out=out)
    assert contents(".") == before


def test_a_students_own_results_file_is_kept():
    Path("class/results.json").write_text("mine")
    with pytest.raises(InputError, match="part of the work"):
        grade("task.py", "class", student="ann", out="class")
