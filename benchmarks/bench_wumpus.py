"""Whole wumpus episodes, beside PySAT alone answering the same questions about the same clauses.

Our time includes the world, the runner and the route planning. The peer's is only solver calls,
recorded beforehand, with no budget to set.
"""

from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

from pysat.solvers import Minisat22, Solver

from benchmarks.harness import Row, race
from peaslab.agents.builtin.wumpus import WumpusAgent
from peaslab.environments.builtin.hazards.wumpus import WumpusWorld
from peaslab.experiments.running.loop import runner

Call = tuple[list[Any], list[int], bool]  # clauses added, then assumptions, then the answer


def play(world: WumpusWorld, episodes: int) -> list[float]:
    with runner(world, WumpusAgent(), None) as run:
        return [run(1, number).score for number in range(episodes)]


def record(world: WumpusWorld, episodes: int) -> tuple[list[float], list[list[Call]]]:
    scripts: list[list[Call]] = []

    class Recorder(Minisat22):
        def __init__(self) -> None:
            super().__init__()
            self.added: list[Any] = []
            scripts.append([])

        def add_clause(self, clause: Any) -> None:
            self.added.append(clause)
            super().add_clause(clause)

        def solve_limited(self, assumptions: list[int]) -> bool:
            answer = super().solve_limited(assumptions)
            scripts[-1].append((self.added, assumptions, answer))
            self.added = []
            return answer

    with patch("pysat.solvers.Minisat22", Recorder):
        return play(world, episodes), scripts


def replay(scripts: list[list[Call]]) -> list[bool]:
    answers = []
    for script in scripts:
        with Solver(name="minisat22") as solver:
            for clauses, assumptions, _ in script:
                solver.append_formula(clauses)
                answers.append(solver.solve(assumptions))
    return answers


def compare(job: str, world: WumpusWorld, episodes: int) -> Row:
    scores, scripts = record(world, episodes)
    answers = [answer for script in scripts for _, _, answer in script]
    return race(
        f"Wumpus: {episodes:,} episodes in {job}",
        "PySAT",
        lambda: play(world, episodes),
        lambda: replay(scripts),
        target=1 / 5,
        same=lambda ours, theirs: ours == scores and theirs == answers,
    )


def rows() -> Iterator[Row]:
    yield compare("the textbook's cave", WumpusWorld(), 300)
    yield compare("random 4×4 caves", WumpusWorld.random(), 1000)
    yield compare("random 10×10 caves", WumpusWorld.random(10, pit_chance=0.05), 100)
    yield compare("random 40×40 caves", WumpusWorld.random(40, pit_chance=0.02), 3)
