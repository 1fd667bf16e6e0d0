"""The rules of a Gymnasium environment that publishes its transition table, as FrozenLake does.

`P[state][action]` lists (probability, next state, reward, terminated). Here a reward follows from
the step, and an ending from the state, so an outcome for which that is not so gets its own state.
"""

from collections import defaultdict
from typing import Any, NamedTuple

import gymnasium
from gymnasium import spaces, wrappers

from peaslab.environments.core.contract import Environment
from peaslab.environments.core.pictures import Cells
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
        starts = {state: float(p) for state, p in enumerate(env.initial_state_distrib) if p > 0}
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
        grid = getattr(env, "desc", None)
        is_lake = getattr(grid, "size", None) == env.observation_space.n
        self.grid = grid.astype(str).tolist() if grid is not None and is_lake else None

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
        rows[row][column] = "*"
        return Cells(rows, LAKE, focus=(row, column))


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
    return PublishedWorld(inner) if _keeps_to_its_table(env, inner) else None


def _keeps_to_its_table(env: Any, inner: Any) -> bool:
    """A trial, which catches a subclass that has changed `step` or `reset` but not the table."""
    rng, over, state = Stream(0, AGENT), True, 0
    for step in range(TRIAL_STEPS):
        if over:
            state, _ = env.reset(seed=step)
            if not inner.initial_state_distrib[state]:
                return False
        action = rng.randrange(env.action_space.n)
        after, reward, terminated, truncated, _ = env.step(action)
        if not any(
            p and rest == [after, reward, terminated] for p, *rest in inner.P[state][action]
        ):
            return False
        state, over = after, terminated or truncated
    return True


def _reachable(table: Any, states: list[int], actions: tuple[int, ...]) -> dict[Any, list[Any]]:
    """The possible outcomes of each (state, action) that play can come to, as plain numbers."""
    found, seen = defaultdict(list), set(states)
    for state in states:
        for action in actions:
            for p, after, reward, terminated in table[state][action]:
                if p > 0:
                    found[state, action].append(
                        (float(p), int(after), float(reward), bool(terminated))
                    )
                    if not terminated and int(after) not in seen:
                        seen.add(int(after))
                        states.append(int(after))
    return dict(found)


def _normalised(pairs: list[tuple[Any, float]]) -> Any:
    if len(pairs) == 1:
        return pairs[0][0]
    total = sum(p for _, p in pairs)  # a table in float32 misses 1 by more than rounding allows
    return weighted([(value, p / total) for value, p in pairs])


def _observation(state: Any) -> int:
    return int(state.observation if isinstance(state, Arrival) else state)
