"""Ordinary Prolog: the programs of classics.pl, beside SWI-Prolog with its default settings.

Each side runs the same loop and times it on the CPU clock, so neither pays for starting up or for
compiling. Ours has the occurs check and a budget, and SWI-Prolog has neither.
"""

import io
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

from benchmarks.harness import Row, mean_row
from benchmarks.swi import run_swipl
from peaslab.logic import KnowledgeBase

PROGRAM = Path(__file__).with_name("classics.pl").read_text(encoding="utf-8")
TIMES = {"reverse": 500, "queens": 3, "zebra": 5, "crypt": 10, "deriv": 2000, "quicksort": 400}
TIMES["tak"] = 2


def ours(goal: str) -> str:
    with redirect_stdout(io.StringIO()) as written:
        KnowledgeBase.from_text(PROGRAM, max_steps=10**9).holds(goal)
    return written.getvalue()


def compare(name: str, times: int) -> Row:
    our_runs, their_runs = [], []
    for _ in range(3):
        our_runs.append(ours(f"timed({name}, {times})").split("\n"))
        their_runs.append(run_swipl(PROGRAM, f"timed({name}, {5 * times})").stdout.split("\n"))
    if len({answer for _, answer in our_runs + their_runs}) > 1:
        raise AssertionError(f"{name}: we got {our_runs[0][1]}, SWI-Prolog {their_runs[0][1]}")
    best = (min(float(seconds) for seconds, _ in runs) for runs in (our_runs, their_runs))
    return Row(f"Prolog: {name}", "SWI-Prolog", next(best), next(best), None)


def rows() -> Iterator[Row]:
    each = [compare(name, times) for name, times in TIMES.items()]
    yield from each
    yield mean_row("Ordinary Prolog, geometric mean", "SWI-Prolog", each, 0.1)
