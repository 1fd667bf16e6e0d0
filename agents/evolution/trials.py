"""Scoring thousands of reflex agents in one world, without playing any moment twice.

An episode's key fixes its luck at each step, so what follows a moment depends only on the action.
Relatives act alike, and different paths often lead to the same state. So each episode is kept as a
graph of moments, and the world is consulted only when an agent tries something new.
"""

from collections.abc import Callable, Sequence
from typing import Any

from peaslab.environments.contract import Environment
from peaslab.environments.distributions import Distribution, is_listed
from peaslab.environments.streams import SENSOR, START, WORLD, Stream

MAX_MOMENTS = 300_000  # then the graphs are dropped, so memory stays bounded
OVER = -1

Policy = Callable[[Any, Sequence[Any]], Any]  # from a percept and the legal actions to an action


class Moment(dict[Any, "Moment"]):
    """A point in an episode. It maps each action that has been tried here to the next."""

    __slots__ = ("lucky", "score", "sight", "state")

    state: Any
    sight: int  # the number of its percept, or OVER
    score: float  # so far
    lucky: bool  # whether chance has played a part so far


class Trials:
    """Gives the scores that `simulate` would, for policies that depend on their arguments alone.

    With `clock`, a policy is shown the time rather than the percept.
    """

    def __init__(self, world: Environment, steps: int, clock: bool = False) -> None:
        self.world, self.steps, self.clock = world, steps, clock
        self.chancy = False  # whether any episode so far has met chance
        self.forget()

    def score(self, policy: Policy, keys: Sequence[int]) -> float:
        """The mean score over the episodes with these keys."""
        if self.moments > MAX_MOMENTS:
            self.forget()
        choices: dict[int, Any] = {}
        total = 0.0
        for key in keys:
            end = self._play(policy, key, choices)
            if not end.lucky:
                return end.score  # no chance was met, so every episode would be this one
            total, self.chancy = total + end.score, True
        return total / len(keys)

    def forget(self) -> None:
        # By key: the first moment, the world's and the sensors' luck, and the moments so far.
        self.episodes: dict[int, tuple[Moment, Stream, Stream, dict[Any, Moment]]] = {}
        self.numbers: dict[Any, int] = {}
        self.sights: list[tuple[Any, Sequence[Any]]] = []  # percepts, with their legal actions
        self.moments = 0

    def _play(self, policy: Policy, key: int, choices: dict[int, Any]) -> Moment:
        world = self.world
        if key not in self.episodes:
            state, lucky = _resolve(world.start(), Stream(key, START), 0, False)
            luck, noise = Stream(key, WORLD), Stream(key, SENSOR)
            self.episodes[key] = self._moment(state, 0, 0.0, lucky, noise), luck, noise, {}
        moment, luck, noise, met = self.episodes[key]
        for time in range(self.steps):
            sight = moment.sight
            if sight not in choices:
                if sight == OVER:
                    break
                choices[sight] = policy(*self.sights[sight])
            action = choices[sight]
            if action not in moment:
                state, lucky = world.transition(moment.state, action), moment.lucky
                if isinstance(state, Distribution):
                    state, lucky = _resolve(state, luck, time, lucky)
                reward = world.reward(moment.state, action, state)
                same = (state, time + 1, moment.score + world.discount**time * reward, lucky)
                if (after := met.get(same)) is None:
                    after = met[same] = self._moment(*same, noise)
                moment[action] = after
            moment = moment[action]
        return moment

    def _moment(self, state: Any, time: int, score: float, lucky: bool, noise: Stream) -> Moment:
        moment, sight = Moment(), OVER
        if not self.world.terminal(state):
            percept = time if self.clock else self.world.percept(state)
            if isinstance(percept, Distribution):
                percept, lucky = _resolve(percept, noise, time, lucky)
            try:
                view = (time, tuple(self.world.legal(state))) if self.clock else percept
                sight = self.numbers.setdefault(view, len(self.sights))
            except TypeError:  # a list or an array, which is then taken to be new
                sight = len(self.sights)
            if sight == len(self.sights):
                self.sights.append((percept, self.world.legal(state)))
        moment.state, moment.sight, moment.score, moment.lucky = state, sight, score, lucky
        self.moments += 1
        return moment


def _resolve(result: Any, stream: Stream, position: int, lucky: bool) -> tuple[Any, bool]:
    """The outcome that the runner would get, and whether chance has now played a part."""
    if not isinstance(result, Distribution):
        return result, lucky
    return result.pick(stream, position), lucky or not is_listed(result) or len(result.outcomes) > 1
