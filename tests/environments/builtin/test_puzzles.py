"""The riddle worlds, solved by general agents and checked against their known answers."""

import pytest

from peaslab.agents import GoalBasedAgent, RandomAgent, solving_valet
from peaslab.common import BudgetError, InputError
from peaslab.environments import Missionaries, RiverCrossing, Valet, WaterJugs
from peaslab.environments.builtin.puzzles.valet import seating
from peaslab.environments.derived.shortest_plans import shortest_plans
from peaslab.experiments import simulate


@pytest.mark.parametrize(
    ("world", "length", "plans"),
    [
        (RiverCrossing(), 7, 2),
        (Missionaries(), 11, 4),
        (Missionaries(5, 5, 3), 11, 25),
        (WaterJugs(), 4, 1),
        (WaterJugs((5, 3), 4), 6, 1),
    ],
)
def test_the_goal_based_agent_takes_a_shortest_plan(world, length, plans):
    episode = simulate(world, GoalBasedAgent(), steps=50)
    assert episode.terminated and episode.score == -length
    every = list(shortest_plans(world))
    assert len(set(every)) == plans
    assert tuple(step.action for step in episode.steps) in every


@pytest.mark.parametrize(
    "world",
    [
        Missionaries(4, 4, 2),
        RiverCrossing("fox goose grub leaf"),
        WaterJugs((6, 4), 3),
        WaterJugs(target=5),
    ],
)
def test_riddles_with_no_answer(world):
    assert list(shortest_plans(world)) == []


def test_leaving_the_goat_with_the_cabbage_ends_badly():
    episode = simulate(RiverCrossing(), lambda percept: "take wolf")
    assert (episode.score, len(episode.steps)) == (-100, 1)


def test_the_search_for_plans_has_a_budget():
    with pytest.raises(BudgetError):
        next(shortest_plans(WaterJugs((997, 1000), 500), max_steps=100))


@pytest.mark.parametrize("seed", range(4))
def test_a_valet_who_solves_the_puzzle_parks_every_car(seed):
    world = Valet(6, days=2, seed=seed)
    episode = simulate(world, solving_valet, seed=seed)
    day = episode.steps[0].percept
    assert episode.score == 6 and "obeys every rule" in episode.steps[0].reason
    assert seating(day.cars, day.rules).solve().unique()
    assert simulate(world, GoalBasedAgent(), seed=seed).score == 6
    assert simulate(world, RandomAgent(), seed=seed).score < 0


def test_a_valet_with_rules_of_ones_own():
    world = Valet("van taxi bus", "bus is at 1; van is not next to bus")
    assert [step.action for step in simulate(world, solving_valet).steps] == [3, 2, 1]
    with pytest.raises(InputError, match="drop one: bus is at 1; van is left of bus"):
        Valet("van taxi bus", ["bus is at 1", "taxi is at 3", "van is left of bus"])


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: RiverCrossing(eats=[("wolf", "goats")]),
        lambda: RiverCrossing("a a"),
        lambda: Missionaries(2, 3),
        lambda: WaterJugs(4),
        lambda: WaterJugs((4, 0)),
        lambda: Valet(1),
        lambda: Valet(rules="mauve is at 1"),
    ],
)
def test_bad_options(mistake):
    with pytest.raises(InputError):
        mistake()
