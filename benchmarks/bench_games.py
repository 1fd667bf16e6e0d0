"""Solving games from their rules, beside OpenSpiel's C++ solver and nashpy."""

import warnings
from collections.abc import Iterator

import nashpy
import numpy as np
import pyspiel

from benchmarks.harness import Row, race
from peaslab.environments import LeducPoker, MatrixGame
from peaslab.experiments import equilibria, equilibrium

TOLERANCE = 0.001


def open_spiel(name: str, iterations: int) -> tuple[float, float]:
    """The first player's value, and the exploitability."""
    game = pyspiel.load_game(name)
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    value = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]
    return value, pyspiel.exploitability(game, policy)


def iterations_needed(name: str) -> int:
    """Found beforehand, so that the peer is not charged for testing when to stop, as we are."""
    game = pyspiel.load_game(name)
    solver, done = pyspiel.CFRPlusSolver(game), 0
    while (
        done % 10 or not done or pyspiel.exploitability(game, solver.average_policy()) > TOLERANCE
    ):
        solver.evaluate_and_update_policy()
        done += 1
    return done


def leduc(name: str, peer: str, target: float) -> Row:
    def ours() -> tuple[float, float]:
        found = equilibrium(LeducPoker(), tolerance=TOLERANCE)
        return found.values["first"], found.exploitability

    iterations = iterations_needed(name)
    return race(
        f"Leduc poker to exploitability {TOLERANCE}",
        peer,
        ours,
        lambda: open_spiel(name, iterations),
        target,
        same=lambda a, b: abs(a[0] - b[0]) < TOLERANCE and max(a[1], b[1]) <= TOLERANCE,
    )


def all_equilibria(size: int) -> Row:
    mine, theirs = np.random.default_rng(size).normal(size=(2, size, size))

    def peer() -> list[float]:
        with warnings.catch_warnings(action="ignore"):
            found = nashpy.Game(mine, theirs).support_enumeration()
            return sorted(x @ mine @ y for x, y in found)

    return race(
        f"All equilibria of a random {size} × {size} game",
        "nashpy",
        lambda: sorted(one.values["row"] for one in equilibria(MatrixGame(mine, theirs))),
        peer,
        target=2,
        same=lambda a, b: len(a) == len(b) and np.allclose(a, b),
    )


def rows() -> Iterator[Row]:
    yield leduc("leduc_poker", "OpenSpiel's CFR+", 10)
    # Our cards have no suits, which makes the tree smaller. OpenSpiel can drop them too.
    yield leduc("leduc_poker(suit_isomorphism=true)", "OpenSpiel's CFR+, without suits", 10)
    yield all_equilibria(7)
