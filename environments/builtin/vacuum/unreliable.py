"""The textbook's two vacuum worlds for contingent plans. The robot sees the whole state."""

from collections.abc import Sequence
from typing import Any

from peaslab.common.checks import require_probabilities
from peaslab.environments.builtin.vacuum.world import VacuumState, VacuumWorld
from peaslab.environments.core.contract import Environment
from peaslab.environments.core.pictures import Picture
from peaslab.probability.distributions import chance, uniform
from peaslab.probability.ordering import order_key

State = tuple[Any, tuple[Any, ...]]  # where the robot is, and the dirty squares in order


class _SeenVacuum(Environment):
    performance = "-1 for each action, until the floor is clean."
    sensors = ("location", "dirt")

    def __init__(
        self, floor: Any = None, *, dirt: Any = None, location: Any = None, fault: Any = 0.5
    ) -> None:
        require_probabilities(fault=fault)
        self.plain, self.fault = VacuumWorld(floor, dirt=dirt, location=location), fault
        self.floor, self.enough_steps = self.plain.floor, self.plain.enough_steps
        self.actions = ("Suck", *self.floor.moves)

    def start(self) -> Any:
        return self.plain.start().map(lambda state: _state(state.location, state.dirt))

    def legal(self, state: State) -> Sequence[Any]:
        return self.actions if self.floor.grid else ("Suck", *self.floor.exits(state[0]))

    def reward(self, state: State, action: Any, next_state: State) -> int:
        return -1

    def goal(self, state: State) -> bool:
        return not state[1]

    def terminal(self, state: State) -> bool:
        return self.goal(state)

    def picture(self, state: State) -> Picture:
        return self.plain.picture(VacuumState(state[0], frozenset(state[1])))


class ErraticVacuum(_SeenVacuum):
    """Suck may also clean a square next door, and on a clean square it may drop dirt.

    A state is (location, dirty squares). `floor`, `dirt` and `location` are as for `VacuumWorld`,
    and `fault` is the chance that Suck misbehaves.

    >>> ErraticVacuum().transition(("A", ("A", "B")), "Suck")
    weighted({('A', ()): 0.5, ('A', ('B',)): 0.5})
    """

    def transition(self, state: State, action: Any) -> Any:
        here, dirt = state
        exits = self.floor.exits(here)
        if action != "Suck":
            return exits.get(action, here), dirt
        if here not in dirt:
            return chance(self.fault, _state(here, {*dirt, here}), state)
        left = set(dirt) - {here}
        wider = [_state(here, left - {other}) for other in (*exits.values(),) or (here,)]
        return chance(self.fault, uniform(wider), _state(here, left))


class SlipperyVacuum(_SeenVacuum):
    """A move may fail and leave the robot where it was, so a sure plan must try again.

    A state is (location, dirty squares). `floor`, `dirt` and `location` are as for `VacuumWorld`,
    and `fault` is the chance that a move fails.

    >>> SlipperyVacuum().transition(("A", ("B",)), "Right")
    weighted({('A', ('B',)): 0.5, ('B', ('B',)): 0.5})
    """

    def transition(self, state: State, action: Any) -> Any:
        here, dirt = state
        if action == "Suck":
            return _state(here, set(dirt) - {here})
        return chance(self.fault, state, (self.floor.exits(here).get(action, here), dirt))


def _state(location: Any, dirt: Any) -> State:
    return location, tuple(sorted(dirt, key=order_key))
