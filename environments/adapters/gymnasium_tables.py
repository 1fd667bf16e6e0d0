"""The rules of a Gymnasium environment that publishes its transition table, as FrozenLake does.

`P[state][action]` lists (probability, next state, reward, terminated). Here a reward follows from
the step, and an ending from the state, so an outcome for which that is not so gets its own state.
"""

from itertools import product
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from peaslab.environments.core.contract import Environment
from peaslab.environments.core.pictures import Cells, stacked
from peaslab.environments.derived.walks import reachable
from peaslab.probability.distributions import weighted
from peaslab.probability.streams import AGENT, Stream

# Any other wrapper may change the actions, the observations or the rewards.
HARMLESS = (
    wrappers.TimeLimit,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
)
TRIAL_STEPS = 200
LONG_TRIAL_STEPS = 2000  # of one episode, to find an environment that counts its own steps
LAKE = {"*": "agent", "G": "goal", "H": "danger", "F": "empty", "S": "empty"}


class Arrival(NamedTuple):
    """A state that must remember how it was reached. The agent senses only the observation."""

    observation: int
    reward: float
    terminated: bool


class PublishedWorld(Environment):
    """A Gymnasium environment, from its transition table."""

    def __init__(self, env: Any) -> None:
        self.actions = tuple(range(env.action_space.n))
        chances = np.asarray(env.initial_state_distrib, dtype=float)
        starts = {state: float(p) for state, p in enumerate(chances) if p > 0}
        self.starts = _normalised(list(starts.items()))
        table = _reachable(env.P, list(starts), self.actions)
        self.moves: dict[tuple[int, int], Any] = {}
        self.rewards: dict[tuple[int, int, int], float] = {}
        self.ends: dict[Any, float] = {}  # each terminal state, with a reward for entering it
        for (state, action), entries in table.items():
            pairs = []
            for p, after, reward, terminated in entries:
                usual = self.rewards.setdefault((state, action, after), reward)
                if reward != usual or (terminated and (after, 0) in table):
                    after = Arrival(after, reward, terminated)
                    vars(self)["percept"] = _observation
                if terminated:
                    self.ends[after] = max(reward, self.ends.get(after, reward))
                pairs.append((after, p))
            self.moves[state, action] = _normalised(pairs)
        self.prize = max(self.ends.values(), default=None)
        grid: Any = getattr(env, "desc", None)
        is_lake = (
            isinstance(grid, np.ndarray) and grid.ndim == 2 and grid.size == env.observation_space.n
        )
        self.grid = grid.astype(str).tolist() if is_lake else None

    def start(self) -> Any:
        return self.starts

    def transition(self, state: Any, action: int) -> Any:
        return self.moves[_observation(state), action]

    def reward(self, state: Any, action: int, next_state: Any) -> float:
        if isinstance(next_state, Arrival):
            return next_state.reward
        return self.rewards[_observation(state), action, next_state]

    def terminal(self, state: Any) -> bool:
        return state in self.ends

    def goal(self, state: Any) -> bool:
        """The endings that pay best."""
        return state in self.ends and self.ends[state] == self.prize

    def picture(self, state: Any) -> Cells | None:
        if self.grid is None:
            return None
        rows = [list(row) for row in self.grid]
        row, column = divmod(_observation(state), len(rows[0]))
        here = {(row, column): stacked("agent", LAKE.get(rows[row][column], ""))}
        rows[row][column] = "*"
        return Cells(rows, LAKE, focus=(row, column), meanings=here)


def published_rules(env: Any) -> PublishedWorld | None:
    """The environment's rules, if it has a table and keeps to it."""
    inner = env
    while isinstance(inner, gymnasium.Wrapper) and type(inner) in HARMLESS:
        inner = inner.env
    discrete = all(
        isinstance(space, spaces.Discrete) and space.start == 0
        for space in (env.observation_space, env.action_space)
    )
    has_table = hasattr(inner, "P") and hasattr(inner, "initial_state_distrib")
    # Taxi's fickle passenger changes destination outside the table, too seldom for a trial to see.
    if not (discrete and has_table) or getattr(inner, "fickle_passenger", False):
        return None
    try:
        world = PublishedWorld(inner)
    except (TypeError, ValueError, LookupError):  # P is something else, such as bare probabilities
        return None
    if not _keeps_to_its_table(inner, TRIAL_STEPS):
        return None
    known = type(inner).step in (CliffWalkingEnv.step, FrozenLakeEnv.step, TaxiEnv.step)
    return world if known or _keeps_to_its_table(inner, LONG_TRIAL_STEPS, lasting=True) else None


def _keeps_to_its_table(env: Any, steps: int, lasting: bool = False) -> bool:
    """A trial, which catches a `step` or `reset` that does what the table does not say.

    A table cannot say that an episode is truncated. That may come late, so `lasting` play takes
    the actions that are least likely to end the episode.
    """
    rng, over, state = Stream(0, AGENT), True, 0
    for step in range(steps):
        if over:
            state, _ = env.reset(seed=step)
            if not env.initial_state_distrib[state]:
                return False
        rows = [env.P[state][action] for action in range(env.action_space.n)]
        risks = [lasting and sum(p for p, _, _, ends in row if ends) for row in rows]
        least = min(risks)
        action = rng.choice([action for action, risk in enumerate(risks) if risk == least])
        state, reward, over, truncated, _ = env.step(action)
        if truncated or not any(p and rest == [state, reward, over] for p, *rest in rows[action]):
            return False
    return True


def _reachable(table: Any, states: list[int], actions: tuple[int, ...]) -> dict[Any, list[Any]]:
    """The possible outcomes of each (state, action) that play can come to, as plain numbers."""

    def possible(state: int, action: int) -> list[Any]:
        return [
            (float(p), int(after), float(reward), bool(terminated))
            for p, after, reward, terminated in table[state][action]
            if p > 0
        ]

    def successors(state: int) -> list[int]:
        return [after for a in actions for _, after, _, ends in possible(state, a) if not ends]

    moves = product(reachable(states, successors), actions)
    return {move: listed for move in moves if (listed := possible(*move))}


def _normalised(pairs: list[tuple[Any, float]]) -> Any:
    if len(pairs) == 1:
        return pairs[0][0]
    total = sum(p for _, p in pairs)  # a table in float32 misses 1 by more than rounding allows
    return weighted([(value, p / total) for value, p in pairs])


def _observation(state: Any) -> int:
    return int(state.observation if isinstance(state, Arrival) else state)
