"""A Gymnasium environment as a world that peaslab's agents can run in."""

import copy
import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import load_env_creator

from peaslab.common import InputError, WorldError, brief
from peaslab.environments.adapters.discretising import Discretiser
from peaslab.environments.adapters.gymnasium_tables import published_rules
from peaslab.environments.core.peas import PEAS
from peaslab.environments.core.worlds import Simulator, World, name_of
from peaslab.probability.streams import AGENT, WORLD, Stream, bits

MAX_ACTIONS = 100_000
SAMPLED_STEPS = 1000  # of random play, to find the range of an observation that states none


def from_gymnasium(
    env: Any,
    *,
    bins: int | Sequence[int] | None = 6,
    bounds: Sequence[tuple[float, float] | None] | None = None,
    rules: bool = True,
    discount: float = 1.0,
    **options: Any,
) -> Any:
    """A world from a Gymnasium environment with discrete actions, or from its name and options.

    If it publishes its transition table, the world has rules, for planners and exact methods too;
    `rules=False` plays the environment itself. Real numbers are cut into `bins` between `bounds`.
    """
    recipe = None
    if isinstance(env, str):
        try:
            env = gymnasium.make(env, **options)
        except (gymnasium.error.Error, TypeError, ImportError) as error:
            raise InputError(f"Gymnasium cannot make {env!r}: {error}") from None
        recipe = env.spec
        if isinstance(recipe.entry_point, str):  # with the code in hand, a sweep sees an edit to it
            recipe = replace(recipe, entry_point=load_env_creator(recipe.entry_point))
    elif not isinstance(env, gymnasium.Env) or options:
        raise InputError(
            f"Give a Gymnasium environment, or its name and options, not {brief(env)}"
            f"{' with options' if options else ''}."
        )
    actions = _actions(env.action_space)
    world: Any = rules and published_rules(env)
    if not world:
        sense = Discretiser(env.observation_space, bins, bounds, lambda: _sample(env, actions))
        world = GymnasiumWorld(recipe or env, actions, sense)
    world.name = env.spec.id if env.spec else type(env.unwrapped).__name__
    world.discount = discount
    if limit := _time_limit(env):
        world.enough_steps = limit
    return world


class GymnasiumWorld(World):
    """A Gymnasium environment, played step by step."""

    def __init__(self, source: Any, actions: tuple[Any, ...], sense: Discretiser) -> None:
        self.source, self.actions, self.sense = source, actions, sense

    @cached_property
    def env(self) -> Any:
        return (
            self.source if isinstance(self.source, gymnasium.Env) else gymnasium.make(self.source)
        )

    @property
    def peas(self) -> PEAS:  # without the usual trial reset, which would disturb a running episode
        return PEAS(
            "The sum of the rewards.", f"Gymnasium's {name_of(self)}.", self.actions, self.sensors
        )

    def simulator(self) -> Simulator:
        return GymnasiumRun(self)


class GymnasiumRun(Simulator):
    def __init__(self, world: GymnasiumWorld) -> None:
        self.world, self.actions, self.discount = world, world.actions, world.discount
        self.limit = _time_limit(world.env) or math.inf

    def reset(self, key: int, start: Any = None) -> tuple[Any, bool]:
        if start is not None:
            raise InputError(f"{name_of(self.world)} picks its own first state; leave out start.")
        observation, _ = self.world.env.reset(seed=bits(key, WORLD))
        self.state, self.time = self.world.sense(observation), 0
        return self.state, False

    def step(self, action: Any) -> tuple[Any, float, bool]:
        env = self.world.env
        observation, reward, terminated, truncated, _ = env.step(_as_sent(action, env))
        self.state, self.time = self.world.sense(observation), self.time + 1
        # The runner's step limit replaces a TimeLimit. After any other truncation there is no more.
        return self.state, float(reward), bool(terminated or (truncated and self.time < self.limit))

    def host(self, agent: Any) -> World:
        return self.world


def _actions(space: Any) -> tuple[Any, ...]:
    if isinstance(space, spaces.Discrete):
        choices = [range(int(space.start), int(space.start) + int(space.n))]
    elif isinstance(space, spaces.MultiDiscrete):
        choices = list(map(range, space.start.ravel(), (space.start + space.nvec).ravel()))
    elif isinstance(space, spaces.MultiBinary):
        choices = [range(2)] * math.prod(space.shape)
    else:
        raise WorldError(
            f"Agents choose from a list of actions, but this environment takes {brief(space)}; "
            "wrap it in gymnasium.wrappers.DiscretizeAction."
        )
    if math.prod(map(len, choices)) > MAX_ACTIONS:
        raise WorldError(
            f"This environment has over {MAX_ACTIONS:,} actions; wrap it to have fewer."
        )
    return tuple(choices[0] if isinstance(space, spaces.Discrete) else itertools.product(*choices))


def _as_sent(action: Any, env: Any) -> Any:
    if not isinstance(action, tuple):
        return action
    return np.array(action, env.action_space.dtype).reshape(env.action_space.shape)


def _time_limit(env: Any) -> int | None:
    """The tightest TimeLimit among the wrappers."""
    limits = []
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, gymnasium.wrappers.TimeLimit):
            limits.append(env._max_episode_steps)
        env = env.env
    return min(limits, default=None)


def _sample(env: Any, actions: tuple[Any, ...]) -> list[Any]:
    """The observations of a fixed random walk."""
    rng, seen, over = Stream(0, AGENT), [], True
    for step in range(SAMPLED_STEPS):
        if over:
            env.reset(seed=step)
        observation, _, terminated, truncated, _ = env.step(_as_sent(rng.choice(actions), env))
        seen.append(copy.deepcopy(observation))
        over = terminated or truncated
    return seen
