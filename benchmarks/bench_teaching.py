"""Grading and replays must cost in proportion to their size, so each is set against a tenth."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, clock, timed
from peaslab.agents import model_based_vacuum
from peaslab.environments import VacuumWorld
from peaslab.experiments import simulate
from peaslab.experiments.grading import grade
from peaslab.views import replay

PARKING = Path(__file__).parent.parent / "examples" / "assignments" / "parking"
RECKLESS = "def agent(percept):\n    return percept.bearing[0]\n"
IN_PROPORTION = 0.8  # of the small job's speed, which leaves room for noise


def now() -> float:
    """The harness's clock, counting the submissions' processes too if it is processor time."""
    return sum(os.times()[:4]) if clock is time.process_time else clock()


def seconds_a_student(size: int) -> float:
    """Each student has five lots of their own. One in four drives straight, and gets replays."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "submissions")
        folder.mkdir()
        for n in range(size):
            if n % 4:
                shutil.copy(PARKING / "solution.py", folder / f"careful {n}.py")
            else:
                (folder / f"reckless {n}.py").write_text(RECKLESS)
        began = now()
        grades = grade(PARKING / "assignment.py", folder)
        grades.save(Path(scratch, "grades"))
        taken = now() - began
    assert all(result.score == 10 for result in grades.results if "careful" in result.student)
    assert any(result.score < 10 for result in grades.results)
    return taken / size


def replay_cost(steps: int) -> tuple[float, int]:
    world = VacuumWorld((4, 4), dirt_return=0.01)
    seconds, page = timed(replay(simulate(world, model_based_vacuum(world), steps)).html)
    return seconds, len(page.encode())


def rows() -> Iterator[Row]:
    seconds_a_student(4)
    before, large, after = map(seconds_a_student, (20, 200, 20))
    small = (before + after) / 2  # so that a drift in the machine's speed favours neither
    yield Row("Grading a class of 200, each student", "a class of 20", large, small, IN_PROPORTION)
    replay_cost(10)
    (short, little), (long, big) = replay_cost(1000), replay_cost(10_000)
    peer = "ten of 1,000 steps"
    yield Row("Saving a replay of 10,000 steps", peer, long, 10 * short, IN_PROPORTION)
    yield Row("Its size", peer, big / 1000, little / 100, 1, unit="kB")
