"""A world whose percepts include the last reward, for agents that learn from rewards too."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

from peaslab.environments.core.contract import Environment, require_rules, sensor
from peaslab.environments.core.worlds import name_of
from peaslab.probability.distributions import Distribution


class Paid(NamedTuple):
    """A state or a percept, and the reward that came with it, which is None at the start."""

    value: Any
    reward: Any


class VisibleRewards(Environment):
    """The same as `world`, but each state and each percept is paired with the last reward."""

    def __init__(self, world: Environment) -> None:
        self.world = self.scored = require_rules(world, "Learning from rewards")
        self.actions, self.discount, self.secret = world.actions, world.discount, world.secret
        self.name, self.enough_steps = name_of(world), world.enough_steps

    def start(self) -> Any:
        return _each(self.world.start(), lambda state: Paid(state, None))

    def transition(self, state: Paid, action: Any) -> Any:
        world, before = self.world, state.value
        result = world.transition(before, action)
        return _each(result, lambda after: Paid(after, world.reward(before, action, after)))

    def percept(self, state: Paid, action: Any) -> Any:  # type: ignore[override]
        return _each(sensor(self.world)(state.value, action), lambda seen: Paid(seen, state.reward))

    def reward(self, state: Paid, action: Any, next_state: Paid) -> Any:
        return self.scored.reward(state.value, action, next_state.value)

    def terminal(self, state: Paid) -> bool:
        return self.world.terminal(state.value)

    def legal(self, state: Paid) -> Sequence[Any]:
        return self.world.legal(state.value)

    def goal(self, state: Paid) -> bool:
        return self.world.goal(state.value)

    def with_performance(self, measure: Callable[..., Any], description: str = "") -> Self:
        """Scored by a measure of the plain states. The rewards that are seen stay the world's."""
        twin = type(self)(self.world)
        twin.scored = self.world.with_performance(measure, description)
        return twin


def _each(result: Any, function: Callable[[Any], Any]) -> Any:
    return result.map(function) if isinstance(result, Distribution) else function(result)
