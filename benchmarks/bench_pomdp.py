"""Hidden state: the point-based solver beside SARSOP, and POMCP beside pomdp-py.

SARSOP is AdaCompNUS/sarsop on GitHub. Build it with `make CC='gcc -fcommon' pomdpsol` in `src`, and
put that folder on the PATH, or name the program in PEASLAB_SARSOP. The problems are its own.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pomdp_py
from pomdp_py.problems.tiger.tiger_problem import TigerProblem

from benchmarks.harness import Row, race, timed
from peaslab.agents import pomcp
from peaslab.environments import TableWorld
from peaslab.experiments import optimum

SECONDS, SIMULATIONS, DEPTH, EXPLORATION = 5, 20_000, 20, 1000
PROGRESS = re.compile(r"^ ([\d.]+) +\d+ +\d+ +(\S+) +(\S+) ", re.MULTILINE)


def sarsop(program: Path, file: Path) -> list[tuple[float, ...]]:
    """The (seconds, low, high) that it printed in time. Its clock leaves out reading the file."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(program), "--timeout", str(SECONDS), str(file)]
        printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    reports = [tuple(map(float, found)) for found in PROGRESS.findall(printed.stdout)]
    return [report for report in reports if report[0] <= SECONDS]


def offline(program: Path, name: str) -> Iterator[Row]:
    file = program.parent.parent / "examples" / "POMDP" / f"{name}.pomdp"
    world, reports = TableWorld.from_file(file), sarsop(program, file)
    _, low, high = reports[-1]
    theirs = next(seconds for seconds, reached, _ in reports if reached >= low)

    work = 10_000
    while True:  # whole calls, each with a larger budget, until one gets there
        ours, best = timed(partial(optimum, world, max_work=work))
        if best.low >= low or ours > 4 * SECONDS:
            break
        work = work * 5 // 4
    script = "import sys, time; from peaslab.experiments import optimum\n"
    script += "from peaslab.environments import TableWorld as T; w = T.from_file(sys.argv[1])\n"
    script += (
        f"t = time.perf_counter(); optimum(w, max_work={work}); print(time.perf_counter() - t)"
    )
    first = float(subprocess.check_output([sys.executable, "-c", script, file]))
    reached = ours if best.low >= low else float("inf")
    yield Row(f"POMDP policy worth {low:.4g}: {name}", "SARSOP", reached, theirs, 2, first)

    best = optimum(world, seconds=SECONDS)
    assert best.low <= high and low <= best.high, f"{name}: {best}, but SARSOP has {low} to {high}"
    job = f"POMDP gap after {SECONDS} s: {name}"
    yield Row(job, "SARSOP", best.high - best.low, high - low, 1, unit="")


def online() -> Row:
    anew = [[0.5, 0.5]] * 2
    tiger = TableWorld(
        [[[1, 0], [0, 1]], anew, anew],
        [[-1, -100, 10], [-1, 10, -100]],
        0.95,
        observations=[[[0.85, 0.15], [0.15, 0.85]], anew, anew],
        actions=["listen", "open-left", "open-right"],
    )

    def ours() -> str:
        values = pomcp(tiger, {0: 0.5, 1: 0.5}, SIMULATIONS, DEPTH, exploration=EXPLORATION)
        return max(values, key=values.__getitem__)

    def theirs() -> str:
        random.seed(0)
        agent = TigerProblem.create("tiger-left", 0.5, 0.15).agent
        agent.set_belief(pomdp_py.Particles.from_histogram(agent.belief, 1000), prior=True)
        planner = pomdp_py.POMCP(
            max_depth=DEPTH,
            discount_factor=0.95,
            num_sims=SIMULATIONS,
            planning_time=-1,
            exploration_const=EXPLORATION,
            rollout_policy=agent.policy_model,
        )
        return str(planner.plan(agent).name)

    return race(
        f"POMCP: Tiger, {SIMULATIONS:,} simulations of depth {DEPTH}", "pomdp-py", ours, theirs, 5
    )


def rows() -> Iterator[Row]:
    yield online()
    if program := os.environ.get("PEASLAB_SARSOP") or shutil.which("pomdpsol"):
        for name in ("Hallway", "TagAvoid", "Hallway2"):
            yield from offline(Path(program).resolve(), name)
    else:
        print("SARSOP's pomdpsol was not found, so its rows are left out.", file=sys.stderr)
