import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env

from peaslab.agents import QLearningAgent, RandomAgent, UtilityBasedAgent
from peaslab.common import InputError, WorldError
from peaslab.environments import Environment, GridWorld, RouteWorld, from_gymnasium, to_gymnasium
from peaslab.environments.adapters.spaces import Vectors
from peaslab.experiments import catalog, compare, optimum, simulate, train


@pytest.mark.parametrize("name", catalog.WORLDS)
def test_every_world_passes_check_env(name):
    world = catalog.make_world(name)
    if not world.single_agent:
        with pytest.raises(WorldError):
            to_gymnasium(world)
        return
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(to_gymnasium(world))


@pytest.mark.parametrize("observation", ["number", "vector"])
def test_the_registered_environment_replays_a_simulated_episode(observation):
    world = GridWorld()
    env = gymnasium.make(to_gymnasium(world, 30, observation=observation).spec.id)
    for number in range(5):
        episode = simulate(world, RandomAgent(), 30, seed=4, episode=number)
        env.reset(seed=None if number else 4)
        for step in episode.steps:
            seen, reward, terminated, truncated, _ = env.step(world.actions.index(step.action))
            assert (env.unwrapped.percept, reward) == (step.next_state, step.reward)
            assert seen in env.observation_space
        assert (terminated, truncated) == (episode.terminated, episode.length == 30)


def test_the_mask_shows_the_legal_actions_and_ignoring_it_gains_nothing():
    world = RouteWorld()
    env, legal = to_gymnasium(world), world.legal(world.start())
    mask = env.reset(seed=0)[1]["action_mask"]
    assert {world.actions[i] for i in np.flatnonzero(mask)} == set(legal)
    assert env.step(int(mask.argmin()))[4]["illegal"]
    assert env.simulator.state == world.transition(world.start(), legal[0])


def test_vectors_tell_apart_percepts_that_the_sample_never_showed():
    features = Vectors([(1, "a", frozenset("x"))])
    percepts = [(1, "a", frozenset("x")), (1, "b", frozenset()), (1, "c", frozenset()), (None,), ()]
    assert len({features.encode(percept).tobytes() for percept in percepts}) == len(percepts)


@pytest.mark.parametrize("name", ["FrozenLake-v1", "Taxi-v4", "CliffWalkingSlippery-v1"])
def test_our_optimum_is_what_it_earns_in_the_real_environment(name):
    best = optimum(from_gymnasium(name), steps=100)
    played = compare(from_gymnasium(name, rules=False), [best.agent], 400, 100).summary[0]
    assert abs(played["mean"] - best.score) < 1.5 * (played["high"] - played["mean"])


def test_the_optima_are_the_known_ones():
    assert optimum(from_gymnasium("Taxi-v4")).score == pytest.approx(7.93)
    assert optimum(from_gymnasium("FrozenLake-v1")).score == pytest.approx(14 / 17)
    assert optimum(from_gymnasium("FrozenLake-v1", is_slippery=False)).score == pytest.approx(1)


def test_a_table_that_the_environment_does_not_keep_to_is_not_used():
    doubled = gymnasium.wrappers.TransformReward(gymnasium.make("Taxi-v4"), lambda r: 2 * r)
    for world in from_gymnasium(doubled), from_gymnasium("Taxi-v4", fickle_passenger=True):
        assert not isinstance(world, Environment)
        with pytest.raises(WorldError, match="rules"):
            simulate(world, UtilityBasedAgent())


def test_q_learning_balances_cartpole_through_the_discretiser():
    world = from_gymnasium("CartPole-v1")
    agents = {"trained": train(world, QLearningAgent(), 500, 200).agent, "random": RandomAgent()}
    trained, guessing = compare(world, agents, 20, 200).summary
    assert trained["low"] > 2 * guessing["high"]


def test_a_time_limit_is_not_the_end_of_the_world():
    episode = simulate(from_gymnasium("MountainCar-v0", bins=None), RandomAgent(), steps=250)
    assert (episode.length, episode.terminated) == (250, False)
    assert [type(value) for value in episode.steps[0].percept] == [float, float]


def test_what_cannot_be_adapted_is_explained():
    with pytest.raises(WorldError, match="DiscretizeAction"):
        from_gymnasium("Pendulum-v1")
    with pytest.raises(InputError, match="CartPole"):
        from_gymnasium("CartPol-v1")
    with pytest.raises(InputError, match="4 real numbers"):
        from_gymnasium("CartPole-v1", bins=[3, 3])


@pytest.mark.filterwarnings("ignore:.*other code")
def test_an_edit_to_a_registered_environment_is_run_again(tmp_path, monkeypatch):
    (tmp_path / "paying.py").write_text(
        "from gymnasium import Env, spaces\n"
        "class Paying(Env):\n"
        "    action_space = observation_space = spaces.Discrete(1)\n"
        "    def reset(self, *, seed=None, **kwargs): return super().reset(seed=seed) or 0, {}\n"
        "    def step(self, action): return 0, PAY, True, False, {}\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(gymnasium.registry, "Paying-v0", EnvSpec("Paying-v0", "paying:Paying"))
    for pay in (1.0, 2.0):
        monkeypatch.setattr("paying.PAY", pay, raising=False)
        results = compare(from_gymnasium("Paying-v0"), [RandomAgent()], 1, file=tmp_path / "r.db")
        assert results.summary[0]["mean"] == pay


def test_every_copy_of_a_world_has_the_same_random_lake():
    world = from_gymnasium("FrozenLake-v1", map_name=None, rules=False)
    copies = [pickle.loads(pickle.dumps(world)) for _ in range(3)]
    assert all((each.env.unwrapped.desc == world.env.unwrapped.desc).all() for each in copies)


class Shift(gymnasium.Env):
    """Action 0 earns 1, and action 1 goes home. Its table does not know of its clock."""

    observation_space, action_space = spaces.Discrete(2), spaces.Discrete(2)
    initial_state_distrib = [1, 0]
    P = {0: {0: [(1.0, 0, 1, False)], 1: [(1.0, 1, 0, True)]}}

    def __init__(self, hours):
        self.hours = hours

    def reset(self, *, seed=None, options=None):
        self.hour = 0
        return 0, {}

    def step(self, action):
        self.hour += 1
        return action, 1 - action, bool(action), self.hour == self.hours, {}


@pytest.mark.parametrize("hours", [5, 500])
def test_a_table_is_not_used_if_the_environment_truncates_itself(hours):
    assert simulate(from_gymnasium(Shift(hours)), lambda seen: 0, 1000).score == hours
    assert isinstance(from_gymnasium(Shift(None)), Environment)


@pytest.mark.parametrize("table", [np.full((2, 2, 2), 0.5), np.eye(2), {0: {0: [(1, 0, 1)]}}, None])
def test_a_table_in_another_form_is_passed_over(table):
    env = Shift(5)
    env.P = table
    assert simulate(from_gymnasium(env), lambda seen: 0, 100).score == 5


def test_nested_actions_arrive_in_their_space():
    class Nested(Shift):
        action_space = spaces.Dict(
            go=spaces.Tuple([spaces.Discrete(2, start=-1), spaces.MultiBinary(2)]),
            say=spaces.Discrete(3),
        )

        def step(self, action):
            assert action in self.action_space
            return super().step(0)

    world = from_gymnasium(Nested(30))
    assert len(set(world.actions)) == 24 and simulate(world, RandomAgent()).score == 30
    Nested.action_space = spaces.Tuple([spaces.Box(0, 1)])
    with pytest.raises(WorldError, match="TransformAction"):
        from_gymnasium(Nested(30))


@pytest.mark.parametrize("name", ["grid", "vacuum", "wumpus", "timed"])
def test_an_environment_pickles_and_has_a_mask_before_its_first_reset(name):
    env = to_gymnasium(catalog.make_world(name))
    assert env.action_masks().all()
    for made in (env, gymnasium.make(env.spec.id)):
        other = pickle.loads(pickle.dumps(made))
        assert np.array_equal(other.reset(seed=1)[0], made.reset(seed=1)[0])
        assert other.step(0)[1] == made.step(0)[1]
