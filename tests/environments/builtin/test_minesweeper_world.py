import random

import pytest

from peaslab.agents import GoalBasedAgent
from peaslab.agents.search import search
from peaslab.common import AgentError, InputError
from peaslab.environments import outcomes
from peaslab.environments.builtin.hazards.minesweeper import Minesweeper
from peaslab.environments.derived.checking import check
from peaslab.experiments import simulate


def click(world, *squares, **options):
    script = list(squares)
    return simulate(world, lambda percept: script.pop(0), steps=len(squares), **options)


def test_a_zero_opens_its_region_and_the_last_safe_square_wins():
    world = Minesweeper(3, 4, mines=[(0, 0), (2, 0)])
    assert click(world, (1, 3)).last_state.board == ("#100", "#200", "#100")
    won, lost = click(world, (1, 3), (1, 0)), click(world, (1, 3), (0, 0))
    assert (won.score, won.terminated, lost.score, lost.terminated) == (1, True, 0, True)
    with pytest.raises(AgentError, match="legal actions"):
        click(world, (1, 3), (1, 3))


def test_the_first_move_is_safe_and_every_other_square_is_equally_risky():
    world = Minesweeper(5, 5, mines=20)
    for number in range(30):
        mines = click(world, (2, 2), episode=number).last_state.mines
        assert len(mines) == 20 and (2, 2) not in mines
    small = Minesweeper(2, 3, mines=2)
    after = outcomes(small.transition(small.start(), (0, 0)))
    assert sum(p for state, p in after if (1, 2) in state.mines) == pytest.approx(2 / 5)


def test_it_keeps_the_contract():
    assert check(Minesweeper(2, 2, 1)).complete and not check(Minesweeper(), 20).complete


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mines": 81}, "0 to 80 mines"),
        ({"mines": 0.2}, "0 to 80 mines"),
        ({"mines": [(9, 0)]}, r"\(row, column\), from \(0, 0\)"),
        ({"rows": 0}, "1 to 10,000 squares"),
        ({"rows": 10**9}, "1 to 10,000 squares"),
    ],
)
def test_a_bad_board_is_named(options, message):
    with pytest.raises(InputError, match=message):
        Minesweeper(**options)


@pytest.mark.parametrize("seed", range(12))
def test_the_heuristic_is_the_length_of_the_shortest_plan(seed):
    squares = Minesweeper(3, 4, 0).actions
    world = Minesweeper(3, 4, mines=random.Random(seed).sample(squares, seed % 4))
    assert world.heuristic(world.start()) == len(search(world, "bfs").actions)


def test_the_goal_based_agent_plays_a_full_board_with_little_search():
    assert simulate(Minesweeper(), GoalBasedAgent(max_nodes=2000), seed=1).terminated
