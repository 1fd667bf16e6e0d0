"""One player's seat in a many-agent environment. With the others' ways fixed, it is an ordinary
environment: one step is this player's action, and all that happens until it must act again.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from peaslab.common import BudgetError
from peaslab.environments.contract import Environment
from peaslab.environments.distributions import (
    Distribution,
    is_listed,
    outcomes,
    sample,
    sampled,
    uniform,
)
from peaslab.environments.multi.contract import ManyAgentEnvironment, acting_in, numbered
from peaslab.environments.multi.messages import Message, Sending, with_messages
from peaslab.environments.streams import Stream
from peaslab.environments.worlds import name_of, summary

MOST_LISTED = 10_000  # a step with more outcomes than this can only be sampled
MOST_ROUNDS = 10_000  # between two turns of the seated player

# From a mind (None at first), a percept and the legal actions to (action, next mind), or chance.
Policy = Callable[[Any, Any, Sequence[Any]], Any]


class Joint(NamedTuple):
    """The world's state, and what else the future depends on. Tuples go by `world.players`."""

    state: Any
    minds: tuple[Any, ...]
    mail: tuple[tuple[Message, ...], ...]
    gained: Any = 0  # by the seated player, in the step that led here
    owed: Any = 0  # what it gained before its first action, which is paid with that action


def at_random(mind: None, percept: Any, legal: Sequence[Any]) -> Distribution:
    return uniform((action, None) for action in legal)


class Seat(Environment):
    """A many-agent world as one player meets it, with the others' ways fixed."""

    def __init__(
        self, world: ManyAgentEnvironment, player: Any, others: Mapping[Any, Policy] | None = None
    ) -> None:
        self.inner, self.player, self.others = world, player, others or {}
        self.actions, self.discount, self.sensors = world.actions, world.discount, world.sensors
        self.name = f"{name_of(world)} as {player}"
        self.performance = world.performance or summary(world.rewards)
        if hasattr(world, "goal"):  # and otherwise a goal-based agent is told that there is none
            vars(self)["goal"] = self._goal

    @cached_property
    def numbers(self) -> dict[Any, int]:
        return numbered(self.inner)

    def start(self) -> Any:
        count = len(self.numbers)
        first = then(self.inner.start(), lambda state: Joint(state, (None,) * count, ((),) * count))
        return then(self._until_my_turn(first), lambda j: j._replace(gained=0, owed=j.gained))

    def transition(self, state: Joint, action: Any) -> Any:
        paid = state._replace(gained=state.owed, owed=0)
        return self._until_my_turn(self._round(paid, action)) if self._my_turn(state) else paid

    def percept(self, state: Joint) -> Any:
        return self._sense(state, self.player)

    def reward(self, state: Joint, action: Any, next_state: Joint) -> Any:
        return next_state.gained

    def legal(self, state: Joint) -> Sequence[Any]:
        return self.inner.legal(state.state, self.player) if self._my_turn(state) else self.actions

    def terminal(self, state: Joint) -> bool:
        # A game can be lost before one's first move. Then any action serves to collect the loss.
        return not state.owed and not self._my_turn(state)

    def picture(self, state: Joint) -> Any:
        return self.inner.picture(state.state)

    def _goal(self, joint: Joint) -> Any:
        return self.inner.goal(joint.state, self.player)  # type: ignore[attr-defined]

    def _my_turn(self, joint: Joint) -> bool:
        return self.player in acting_in(self.inner, joint.state)

    def _sense(self, joint: Joint, player: Any) -> Any:
        mail = joint.mail[self.numbers[player]]
        percept = self.inner.percept(joint.state, player)
        return then(percept, lambda sensed: with_messages(sensed, mail))

    def _choice(self, joint: Joint, player: Any) -> Any:
        policy, mind = self.others.get(player, at_random), joint.minds[self.numbers[player]]
        legal = self.inner.legal(joint.state, player)
        return then(self._sense(joint, player), lambda percept: policy(mind, percept, legal))

    def _round(self, joint: Joint, action: Any = None) -> Any:
        """The joint state after one round, or a distribution of them."""
        acting = acting_in(self.inner, joint.state)
        choices = [
            (action, None) if player == self.player else self._choice(joint, player)
            for player in acting
        ]
        return then(
            together(choices), lambda made: self._play(joint, dict(zip(acting, made, strict=True)))
        )

    def _play(self, joint: Joint, choices: Mapping[Any, tuple[Any, Any]]) -> Any:
        minds, actions = list(joint.minds), {}
        mail = {p: () if p in choices else joint.mail[n] for p, n in self.numbers.items()}
        for player, (action, mind) in choices.items():
            if isinstance(action, Sending):
                for hearer in self.numbers if action.to is None else (action.to,):
                    mail[hearer] += (Message(player, action.content),)
                action = action.action
            actions[player], minds[self.numbers[player]] = action, mind

        def arrive(state: Any) -> Joint:
            reward = self.inner.rewards(joint.state, actions, state).get(self.player, 0)
            present = set(self.inner.present(joint.state)).intersection(self.inner.present(state))
            kept = tuple(heard if player in present else () for player, heard in mail.items())
            # Only in this one round is it known that the seated player was here and has gone.
            gone = self.player in self.inner.present(joint.state) and self.player not in present
            return Joint(state, () if gone else tuple(minds), kept, joint.gained + reward)

        return then(self.inner.transition(joint.state, actions), arrive)

    def _waiting(self, joint: Joint) -> bool:
        """Whether others must act before the seated player can. With no minds left, it has gone."""
        acting = acting_in(self.inner, joint.state)
        return bool(acting and joint.minds) and self.player not in acting

    def _until_my_turn(self, result: Any) -> Any:
        for _ in range(MOST_ROUNDS):
            if not is_listed(result) or len(outcomes(result)) > MOST_LISTED:
                break
            if not any(self._waiting(joint) for joint, _ in outcomes(result)):
                return result
            result = then(result, lambda j: self._round(j) if self._waiting(j) else j)
        return sampled(lambda rng: self._sample_until_my_turn(sample(result, rng), rng))

    def _sample_until_my_turn(self, joint: Joint, rng: Stream) -> Joint:
        for _ in range(MOST_ROUNDS):
            if not self._waiting(joint):
                return joint
            joint = sample(self._round(joint), rng)
        raise starved(self.player)


def starved(player: Any) -> BudgetError:
    work = f"Waiting for the turn of {player}"
    return BudgetError(work, MOST_ROUNDS, "rounds", "seats.MOST_ROUNDS", "give it a turn")


def then(result: Any, function: Callable[[Any], Any]) -> Any:
    """Apply a function to a plain value, or to every outcome of a distribution."""
    return result.map(function) if isinstance(result, Distribution) else function(result)


def together(results: Sequence[Any]) -> Any:
    """The tuple of several independent results, each a plain value or a distribution."""
    if not any(isinstance(result, Distribution) for result in results):
        return tuple(results)
    if not all(map(is_listed, results)) or (
        sum(math.log(len(outcomes(result))) for result in results) > math.log(MOST_LISTED)
    ):
        return sampled(lambda rng: tuple(sample(result, rng) for result in results))
    ways = (zip(*way, strict=True) for way in product(*map(outcomes, results)))
    return Distribution(tuple((values, math.prod(chances)) for values, chances in ways))
