"""Two views of a many-agent world that let the exact methods for one agent count its rounds."""

from collections.abc import Mapping, Sequence
from typing import Any

from peaslab.environments.core.contract import Environment
from peaslab.environments.core.many_agents import ManyAgentEnvironment
from peaslab.environments.core.players import acting_in
from peaslab.environments.core.seats import Policy, Seat, then
from peaslab.environments.core.worlds import name_of
from peaslab.probability.distributions import chance

NOBODY = "nobody", "watching"  # the player of a seat that never has a turn
STOPPED = "stopped by the discount"


class Spectator(Environment):
    """A world in which every player's policy is fixed. A step is a round, and pays one player.

    A player's discount counts its own actions, not the rounds. So if `discounted`, each of its
    actions after the first ends the episode with probability 1 - discount, which on average
    comes to the same. A state is a `Joint`, and whether the player has yet acted.
    """

    actions = ("watch",)

    def __init__(
        self,
        world: ManyAgentEnvironment,
        policies: Mapping[Any, Policy],
        player: Any,
        discounted: bool,
        start: Any = None,
    ) -> None:
        self.seat, self.player, self.first = Seat(world, NOBODY, policies), player, start
        self.seat.payee = player
        self.name, self.goes_on = name_of(world), world.discount if discounted else 1

    def start(self) -> Any:
        first = self.seat.inner.start() if self.first is None else self.first
        return then(first, lambda state: (self.seat.joint(state), False))

    def transition(self, state: Any, action: Any) -> Any:
        joint, acted = state
        acts = self.goes_on != 1 and self.player in acting_in(self.seat.inner, joint.state)
        after = then(self.seat.round(joint._replace(gained=0)), lambda j: (j, acted or acts))
        return chance(self.goes_on, after, STOPPED) if acts and acted else after

    def percept(self, state: Any) -> str:
        return "a round"

    def reward(self, state: Any, action: Any, next_state: Any) -> Any:
        return 0 if next_state == STOPPED else next_state[0].gained

    def terminal(self, state: Any) -> bool:
        return state == STOPPED or bool(self.seat.inner.terminal(state[0].state))


class RoundLimit(ManyAgentEnvironment):
    """The same as `world`, but over after so many `rounds`. A state is the world's and a count."""

    def __init__(self, world: ManyAgentEnvironment, rounds: int) -> None:
        self.world, self.rounds, self.name = world, rounds, name_of(world)
        self.players, self.actions, self.discount = world.players, world.actions, world.discount

    def start(self) -> Any:
        return then(self.world.start(), lambda state: (state, 0))

    def transition(self, state: Any, actions: Mapping[Any, Any]) -> Any:
        return then(self.world.transition(state[0], actions), lambda after: (after, state[1] + 1))

    def present(self, state: Any) -> Sequence[Any]:
        return self.world.present(state[0])

    def acting(self, state: Any) -> Sequence[Any]:
        return self.world.acting(state[0])

    def percept(self, state: Any, player: Any) -> Any:
        return self.world.percept(state[0], player)

    def legal(self, state: Any, player: Any) -> Sequence[Any]:
        return self.world.legal(state[0], player)

    def rewards(self, state: Any, actions: Mapping[Any, Any], next_state: Any) -> Mapping[Any, Any]:
        return self.world.rewards(state[0], actions, next_state[0])

    def terminal(self, state: Any) -> bool:
        return state[1] == self.rounds or self.world.terminal(state[0])
