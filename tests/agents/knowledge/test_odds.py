"""The odds, and the Minesweeper agent that plays them, against counting every layout."""

import itertools
import random

import pytest

from peaslab.agents.builtin.minesweeper import MinesweeperAgent
from peaslab.agents.knowledge.odds import HazardCount, chances
from peaslab.common import AgentError, BudgetError
from peaslab.environments.builtin.hazards.minesweeper import Minesweeper
from peaslab.environments.builtin.hazards.wumpus import WumpusWorld
from peaslab.experiments import simulate
from peaslab.logic.propositional import entails


def test_the_textbook_pit_chances():
    breezes = [HazardCount([(1, 3), (2, 2)], 1, 2), HazardCount([(2, 2), (3, 1)], 1, 2)]
    found, elsewhere = chances(breezes, prior=0.2)
    assert found == pytest.approx({(1, 3): 0.31, (2, 2): 0.86, (3, 1): 0.31}, abs=0.005)
    assert elsewhere == 0.2


@pytest.mark.parametrize("counted", [False, True])
def test_chances_equal_brute_force(counted):
    rng, squares = random.Random(counted), range(8)
    layouts = [set(c) for size in range(9) for c in itertools.combinations(squares, size)]
    for _ in range(60):
        real, clues = rng.choice(layouts), []
        for _ in range(rng.randint(0, 5)):
            some = rng.sample(range(7), rng.randint(1, 4))
            count = len(real.intersection(some))
            clues.append(HazardCount(some, count - rng.randint(0, 1), count + rng.randint(0, 1)))
        fits = [
            (layout, len(layout) == len(real) if counted else (0.3 / 0.7) ** len(layout))
            for layout in layouts
            if all(c.least <= len(layout.intersection(c.squares)) <= c.most for c in clues)
        ]
        others = 8 - len({square for clue in clues for square in clue.squares})
        options = {"total": len(real), "others": others} if counted else {"prior": 0.3}
        found, elsewhere = chances(clues, **options)
        for square in squares:
            expected = sum(w for layout, w in fits if square in layout) / sum(w for _, w in fits)
            assert found.get(square, elsewhere) == pytest.approx(expected)


def test_a_long_frontier_takes_work_in_proportion():
    clues = [HazardCount([n, n + 1], 1, 2) for n in range(1500)]
    found, _ = chances(clues, prior=0.2, max_positions=3100)
    assert found[0] == found[1500] and 0.5 < found[750] < 0.7
    with pytest.raises(BudgetError, match="max_positions"):
        chances(clues, max_positions=100)


def test_impossible_clues_are_an_error():
    with pytest.raises(AgentError, match="impossible"):
        chances([HazardCount([1], 1, 1)], prior=0)


def test_each_minesweeper_move_is_the_safest_there_is():
    world, proofs, guesses = Minesweeper(4, 4, mines=3), 0, 0
    near = {
        a: {b for b in world.actions if max(abs(a[0] - b[0]), abs(a[1] - b[1])) == 1}
        for a in world.actions
    }
    for seed in range(25):
        layouts = list(map(set, itertools.combinations(world.actions, 3)))
        for step in simulate(world, MinesweeperAgent(), seed=seed).steps:
            board, hidden = step.percept.board, world.legal(step.state)
            for square in set(world.actions) - set(hidden):
                shown = int(board[square[0]][square[1]])
                layouts = [m for m in layouts if square not in m and len(m & near[square]) == shown]
            risks = {square: sum(square in mines for mines in layouts) for square in hidden}
            assert risks[step.action] == min(risks.values())
            if step.reason.proof:
                proofs += 1
                assert entails(step.reason.facts, "~Mine[{},{}]".format(*step.action))
            guesses += "least chance" in step.reason.aim
    assert proofs > 50 and guesses > 5


def test_it_wins_most_beginner_games():
    assert sum(simulate(Minesweeper(), MinesweeperAgent(), seed=s).score for s in range(40)) >= 32


def test_another_world_is_refused_before_the_first_step():
    with pytest.raises(AgentError, match="needs the sensor 'board'"):
        simulate(WumpusWorld(), MinesweeperAgent())
