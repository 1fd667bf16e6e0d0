"""One player's seat in a many-agent environment. With the others' ways fixed, it is an ordinary
environment: one step is this player's action, and all that happens until it must act again.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, NamedTuple

from peaslab.common import BudgetError
from peaslab.environments.core.contract import Environment
from peaslab.environments.core.messages import Message, Sending, with_messages
from peaslab.environments.core.players import acting_in, numbered
from peaslab.environments.core.worlds import name_of, summary
from peaslab.probability.distributions import (
    Distribution,
    is_listed,
    outcomes,
    sample,
    sampled,
    some_outcomes,
    uniform,
)
from peaslab.probability.streams import Stream

MOST_LISTED = 10_000  # a step with more outcomes than this can only be sampled
MOST_ROUNDS = 10_000  # between two turns of the seated player
LOSS = 20  # the steps that a goal-based agent would take to avoid a defeat
MOST_KEPT = 20_000  # positions from which the others' play has been worked out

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
    """A `ManyAgentEnvironment` as one player meets it, with the others' ways fixed."""

    contested = True  # the others may have put the goal out of reach before the first move

    def __init__(self, world: Any, player: Any, others: Mapping[Any, Policy] | None = None) -> None:
        self.inner, self.player, self.others = world, player, others or {}
        self.payee = player  # whose rewards count
        self.actions, self.discount, self.sensors = world.actions, world.discount, world.sensors
        self.name = f"{name_of(world)} as {player}"
        self.enough_steps = world.enough_steps
        self.performance = world.performance or summary(world.rewards)
        if hasattr(world, "goal"):  # and otherwise a goal-based agent is told that there is none
            vars(self).update(goal=self._goal, cost=self._cost)

    @cached_property
    def numbers(self) -> dict[Any, int]:
        return numbered(self.inner)

    def start(self) -> Any:
        first = then(self.inner.start(), self.joint)
        return then(self._until_my_turn(first), lambda j: j._replace(gained=0, owed=j.gained))

    def joint(self, state: Any) -> Joint:
        """A state in which nobody has yet acted."""
        return Joint(state, (None,) * len(self.numbers), ((),) * len(self.numbers))

    def transition(self, state: Joint, action: Any) -> Any:
        paid = state._replace(gained=state.owed, owed=0)
        return self._until_my_turn(self.round(paid, action)) if self._my_turn(state) else paid

    def percept(self, state: Joint) -> Any:
        return self._sense(state, self.player)

    def reward(self, state: Joint, action: Any, next_state: Joint) -> Any:
        return next_state.gained

    def legal(self, state: Joint) -> Sequence[Any]:
        legal: Callable[..., Sequence[Any]] = self.inner.legal
        return legal(state.state, self.player) if self._my_turn(state) else self.actions

    def terminal(self, state: Joint) -> bool:
        # A game can be lost before one's first move. Then any action serves to collect the loss.
        return not state.owed and not self._my_turn(state)

    def picture(self, state: Joint) -> Any:
        return self.inner.picture(state.state)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_kept"}

    def _goal(self, joint: Joint) -> Any:
        return self.inner.goal(joint.state, self.player)

    def _cost(self, joint: Joint, action: Any, after: Joint) -> float:
        """A plan counts on one guess at the replies, so it is charged for the others that lose."""
        results = some_outcomes(self.transition(joint, action), 8)
        return 1 + LOSS * sum(p for j, p in results if self.terminal(j) and not self._goal(j))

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

    def round(self, joint: Joint, action: Any = None) -> Any:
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
            reward = self.inner.rewards(joint.state, actions, state).get(self.payee, 0)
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
        if is_listed(result) and not any(self._waiting(joint) for joint, _ in outcomes(result)):
            return result
        return then(result, lambda joint: self._kept[0](joint) if self._waiting(joint) else joint)

    @cached_property
    def _kept(self) -> tuple[Any, Any]:
        """Many positions hand over to the others in the same way, so their play is kept."""
        return lru_cache(MOST_KEPT)(self._others_play), lru_cache(MOST_KEPT)(self._others_round)

    def _others_round(self, joint: Joint) -> list[tuple[Joint, Any, bool]] | None:
        """Each outcome, its chance, and whether the wait goes on; None if they cannot be listed."""
        result = self.round(joint)
        listed = is_listed(result)
        return (
            [(after, p, self._waiting(after)) for after, p in outcomes(result)] if listed else None
        )

    def _others_play(self, joint: Joint) -> Any:
        """Follow every way that the others can go, a round at a time, until each way has ended."""
        ended: dict[Joint, Any] = {}
        going: dict[Joint, Any] = {joint: 1}
        for _ in range(MOST_ROUNDS):
            rounds = [(self._kept[1](before), p) for before, p in going.items()]
            if any(results is None for results, _ in rounds):
                break
            going = {}
            for results, p in rounds:
                for after, q, waiting in results:
                    ways = going if waiting else ended
                    ways[after] = ways.get(after, 0) + p * q
            if len(going) + len(ended) > MOST_LISTED:
                break
            if not going:
                return Distribution(tuple(ended.items())) if len(ended) > 1 else next(iter(ended))
        return sampled(lambda rng: self._sample_until_my_turn(joint, rng))

    def _sample_until_my_turn(self, joint: Joint, rng: Stream) -> Joint:
        for _ in range(MOST_ROUNDS):
            if not self._waiting(joint):
                return joint
            joint = sample(self.round(joint), rng)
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
