import itertools
import pickle
import subprocess
import sys
from statistics import mean

import pytest

from peaslab.agents.builtin.minesweeper import MinesweeperAgent
from peaslab.agents.builtin.wumpus import WumpusAgent
from peaslab.agents.builtin.wumpus_odds import UtilityWumpusAgent
from peaslab.common import AgentError
from peaslab.environments import outcomes
from peaslab.environments.builtin.hazards.caves import Cave
from peaslab.environments.builtin.hazards.minesweeper import Minesweeper
from peaslab.environments.builtin.hazards.wumpus import WumpusWorld
from peaslab.experiments import simulate
from peaslab.experiments.running.loop import runner
from peaslab.logic.propositional import entails, truth_table


def episodes(world, agent, count, record=False):
    with runner(world, agent, None) as run:
        return [run(0, number, None, record) for number in range(count)]


def actions(episode):
    return [step.action for step in episode.steps]


@pytest.mark.parametrize("agent", [WumpusAgent(), UtilityWumpusAgent()])
def test_it_climbs_out_of_the_textbook_cave_with_the_gold(agent):
    episode = simulate(WumpusWorld(), agent)
    assert episode.world.goal(episode.last_state) and episode.score == 1000 - episode.length


def test_it_gives_the_textbook_argument_for_2_2():
    episode = pickle.loads(pickle.dumps(simulate(WumpusWorld(), WumpusAgent())))
    reason = next(step.reason for step in episode.steps if step.next_state.square == (2, 2))
    facts = [str(fact).partition(" <=>")[0] for fact in reason.facts]
    assert facts == ["~Stench[2,1]", "Stench[2,1]", "~Breeze[1,2]", "Breeze[1,2]"]
    assert reason.proof.resolution().proved and str(reason).startswith("(2, 2) is safe")


def test_in_1000_random_caves_it_never_dies():
    world = WumpusWorld.random()
    careful, bold = (episodes(world, agent(), 1000) for agent in (WumpusAgent, UtilityWumpusAgent))
    assert all(episode.last_state.event == "climbed out" for episode in careful)
    assert all(b.score == c.score for b, c in zip(bold, careful, strict=True) if c.score > 0)
    assert mean(episode.score for episode in careful) > 300


@pytest.mark.parametrize(("size", "pit_chance"), [((1, 5), 0.1), ((9, 2), 0.1), (12, 0.04)])
def test_it_never_dies_in_caves_of_other_shapes(size, pit_chance):
    played = episodes(WumpusWorld.random(size, pit_chance=pit_chance), WumpusAgent(), 40)
    assert {episode.last_state.event for episode in played} == {"climbed out"}
    assert any(episode.score > 0 for episode in played)


def test_every_new_square_is_entered_on_a_proof_from_facts_true_of_the_cave():
    for episode in episodes(WumpusWorld.random(5, pit_chance=0.1), WumpusAgent(), 12, True):
        visited = {(1, 1)}
        for step in episode.steps:
            x, y = square = step.next_state.square
            if square not in visited:
                visited.add(square)
                safe = f"~Pit[{x},{y}] & (~Wumpus[{x},{y}] | Scream)"
                assert entails(step.reason.facts, safe)
                assert truth_table([*step.reason.facts, *truth(step)]).satisfiable


def truth(step):
    """The real value of each symbol in a proof."""
    cave = step.state.cave
    for name in {name for fact in step.reason.facts for name in fact.symbols()}:
        kind, _, place = name.rstrip("]").partition("[")
        square = tuple(map(int, place.split(","))) if place else (1, 1)
        there = WumpusWorld(cave).percept(step.state._replace(square=square))
        values = {"Pit": square in cave.pits, "Wumpus": square == cave.wumpus}
        values |= {"Breeze": there.breeze, "Stench": there.stench}
        yield name if values.get(kind, not step.state.wumpus_alive) else f"~{name}"


def test_it_gives_up_only_when_every_new_square_is_deadly_in_some_cave_that_fits():
    world = WumpusWorld.random((3, 2))
    starts = [state for state, _ in outcomes(world.start())]
    alike = {}  # the caves that the agent could not tell apart, by all that it perceived in them
    with runner(world, WumpusAgent(), None) as run:
        for start in starts:
            episode = run(0, 0, start, True)
            if episode.score < 0:
                alike.setdefault(tuple(s.percept for s in episode.steps), []).append(episode)
    assert len(alike) > 10
    for group in alike.values():
        visited = {step.state.square for step in group[0].steps}
        ends = [episode.last_state for episode in group]
        for x, y in set(itertools.product((1, 2, 3), (1, 2))) - visited:
            if visited & {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)}:
                pit = any((x, y) in end.cave.pits for end in ends)
                wumpus = any(end.cave.wumpus == (x, y) and end.wumpus_alive for end in ends)
                assert pit or (wumpus and not ends[0].has_arrow)


@pytest.mark.parametrize(("cave", "killed"), [(".WG", True), ("W..\n..G", False)])
def test_it_shoots_when_that_opens_the_way(cave, killed):
    episode = simulate(WumpusWorld(cave), WumpusAgent())
    assert actions(episode)[0] == "Shoot" and episode.score > 900
    assert episode.last_state.wumpus_alive != killed


def test_it_keeps_its_arrow_if_a_pit_could_still_be_there():
    assert actions(simulate(WumpusWorld("WG\n.P"), WumpusAgent())) == ["Climb"]


def test_a_risk_is_taken_only_if_the_gold_is_worth_it():
    cave = Cave(2, [(1, 2)], wumpus=(2, 2), gold=(2, 1))
    timid = simulate(WumpusWorld(cave), UtilityWumpusAgent())
    greedy = simulate(WumpusWorld(cave, gold=10_000), UtilityWumpusAgent())
    assert actions(timid) == ["Climb"] and "56% chance of death" in str(timid.steps[0].reason)
    assert actions(greedy)[0] != "Climb" and "take a risk" in str(greedy.steps[0].reason)


def test_a_search_that_costs_more_than_the_gold_is_not_begun():
    assert actions(simulate(WumpusWorld(step=-100), UtilityWumpusAgent())) == ["Climb"]


def test_the_risks_pay_on_average():
    world = WumpusWorld.random(6, pit_chance=0.1)
    careful, bold = (episodes(world, agent(), 400) for agent in (WumpusAgent, UtilityWumpusAgent))
    assert mean(b.score - c.score for b, c in zip(bold, careful, strict=True)) > 30


def test_another_world_is_refused_before_the_first_step():
    with pytest.raises(AgentError, match="needs the sensors of a WumpusWorld"):
        simulate(Minesweeper(), WumpusAgent(), steps=0)


def test_an_episode_and_its_proofs_do_not_import_sympy():
    script = """if True:
        import sys
        from peaslab.agents.builtin.wumpus import WumpusAgent, WumpusWorld
        from peaslab.experiments import simulate
        str(simulate(WumpusWorld(), WumpusAgent()).steps[0].reason)
        assert "sympy" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("agent", [WumpusAgent(), UtilityWumpusAgent()])
@pytest.mark.parametrize("steps", [1, 2, 5, 9, 14, 25, 40])
def test_it_is_out_of_the_cave_within_the_step_limit(agent, steps):
    world = WumpusWorld.random(6, pit_chance=0.05)
    assert all(simulate(world, agent, steps, seed=seed).terminated for seed in range(25))


def test_a_limit_with_just_enough_time_costs_no_gold():
    world = WumpusWorld("W . . . .\n. . . . G")
    unhurried = simulate(world, WumpusAgent(), None)
    assert unhurried.score > 0
    assert simulate(world, WumpusAgent(), len(unhurried.steps)).score == unhurried.score


def test_the_default_limit_is_enough_for_a_large_cave_or_board():
    cave = simulate(WumpusWorld(Cave((60, 2), frozenset(), (60, 2), (59, 1))), WumpusAgent())
    game = simulate(Minesweeper(16, 30, 99), MinesweeperAgent(), seed=2)
    assert (cave.score > 0, game.score) == (True, 1)
    assert min(len(cave.steps), len(game.steps)) > 100
