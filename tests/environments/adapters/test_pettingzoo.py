from collections import Counter

import pytest

from peaslab.common import InputError
from peaslab.environments import (
    CarPark,
    ConnectFour,
    Nim,
    Pig,
    PrisonersDilemma,
    TicTacToe,
    VacuumTeam,
    VacuumWorld,
    Walkers,
    to_pettingzoo,
)
from peaslab.experiments import simulate

checks = pytest.importorskip("pettingzoo.test")

WORLDS = [
    TicTacToe(),
    ConnectFour(),
    Nim(),
    Pig(),
    PrisonersDilemma(10, noise=0.1),
    VacuumTeam(3),
    Walkers(4),
    CarPark(5, hours=0.25, warm_up=0),
]


# The AEC test warns of anything unlike a plain array under a name such as player_0.
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("world", WORLDS, ids=lambda world: type(world).__name__)
def test_pettingzoo_accepts_both_apis(world):
    checks.api_test(to_pettingzoo(world, 20), num_cycles=200)
    checks.parallel_api_test(to_pettingzoo(world, 20, api="parallel"), num_cycles=200)


def test_a_seed_gives_the_episode_that_simulate_does():
    world = PrisonersDilemma(30, noise=0.3)
    expected = simulate(world, [lambda last: "cooperate"] * 2, seed=5).scores
    env, totals = to_pettingzoo(world), dict.fromkeys(world.players, 0)
    env.reset(seed=5)
    for agent in env.agent_iter():
        _, reward, ended, cut, _ = env.last()
        totals[agent] += reward
        env.step(None if ended or cut else 0)
    assert totals == expected

    env, totals = to_pettingzoo(world, api="parallel"), dict.fromkeys(world.players, 0)
    env.reset(seed=5)
    while env.agents:
        for agent, reward in env.step(dict.fromkeys(env.agents, 0))[1].items():
            totals[agent] += reward
    assert totals == expected


def test_the_step_limit_truncates_and_does_not_terminate():
    env = to_pettingzoo(Walkers(2), steps=1, api="parallel")
    env.reset()
    assert env.step({0: 0, 1: 0})[2:4] == ({0: False, 1: False}, {0: True, 1: True})


def test_the_mask_and_the_board_are_right():
    env = to_pettingzoo(TicTacToe(), render_mode="ansi")
    env.reset()
    env.step(4)
    seen = env.observe("O")
    assert list(seen["action_mask"]) == [1, 1, 1, 1, 0, 1, 1, 1, 1]
    assert list(seen["observation"].nonzero()[0]) == [4]
    assert env.render().splitlines()[1] == "4 X 6"


def test_a_world_for_one_agent_is_refused():
    with pytest.raises(InputError, match="to_gymnasium"):
        to_pettingzoo(VacuumWorld())


def test_it_renders_in_each_of_its_modes(capsys):
    checks.render_test(lambda render_mode: to_pettingzoo(TicTacToe(), render_mode=render_mode))
    assert capsys.readouterr().out


def first_legal(seen):
    return int(seen["action_mask"].argmax())


def totals_in_turns(env):
    env.reset(seed=1)
    totals = Counter()
    for agent in env.agent_iter():
        seen, reward, ended, cut, _ = env.last()
        totals[agent] += reward
        env.step(None if ended or cut else first_legal(seen))
    return totals


@pytest.mark.parametrize("steps", [7, 120])
@pytest.mark.parametrize("world", [*WORLDS, CarPark(2, hours=0.25, warm_up=0)])
def test_pettingzoo_can_convert_one_api_to_the_other(world, steps):
    from pettingzoo.utils.conversions import aec_to_parallel, parallel_to_aec_wrapper

    turns = to_pettingzoo(world, steps)
    right = totals_in_turns(turns)
    assert (
        totals_in_turns(parallel_to_aec_wrapper(to_pettingzoo(world, steps, api="parallel")))
        == right
    )
    simultaneous = isinstance(world, PrisonersDilemma | VacuumTeam | Walkers)
    assert turns.metadata["is_parallelizable"] == simultaneous
    if simultaneous:
        assert totals_in_turns(parallel_to_aec_wrapper(aec_to_parallel(turns))) == right
