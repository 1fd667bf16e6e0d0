"""A team of robots in the vacuum world."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from peaslab.common import InputError
from peaslab.common.checks import require_counts
from peaslab.environments.builtin.vacuum.world import VacuumState, VacuumWorld
from peaslab.environments.core.conflicts import resolve_moves
from peaslab.environments.core.many_agents import ManyAgentEnvironment
from peaslab.environments.core.messages import Message
from peaslab.environments.core.pictures import Picture
from peaslab.environments.core.players import numbered
from peaslab.environments.core.seats import then


class TeamState(NamedTuple):
    locations: tuple[Any, ...]
    dirt: Set[Any]


class Reading(NamedTuple):
    location: Any
    dirty: bool
    messages: tuple[Message, ...] = ()


class LoneVacuum(VacuumWorld):
    """What a planner is told. To it, a teammate in the way or a square cleaned is a surprise."""

    def percept(self, state: VacuumState) -> Reading:
        return Reading(state.location, state.location in state.dirt)


class VacuumTeam(ManyAgentEnvironment):
    """Robots that clean one floor together, move at once, and cannot share a square.

    `robots` is their number, or the squares that they start on. The other options are those of
    `VacuumWorld`.
    """

    enough_steps = 100
    declared = {"single_agent": False, "observable": False, "static": True, "discrete": True}

    def __init__(
        self,
        robots: int | Sequence[Any] = 2,
        floor: Any = (3, 3),
        *,
        move_cost: float = 0,
        obstacles: Sequence[Any] = (),
        dirt: Any = None,
        dirt_return: float = 0,
    ) -> None:
        self.inner = LoneVacuum(
            floor, move_cost=move_cost, obstacles=obstacles, dirt=dirt, dirt_return=dirt_return
        )
        self.floor, self.actions = self.inner.floor, self.inner.actions
        self.move_cost, self.dirt_return = move_cost, dirt_return
        self.sensors = Reading._fields
        self.locations = self._place(robots)
        self.players = tuple(f"robot_{n}" for n in range(1, len(self.locations) + 1))
        self.numbers = numbered(self)
        self.performance = f"{self.inner.performance}; the robots share the clean squares equally"

    def start(self) -> Any:
        return self._start

    def transition(self, state: TeamState, actions: Mapping[str, Any]) -> Any:
        exits = self.floor.exits
        doing = [(at, actions[robot]) for robot, at in zip(self.players, state[0], strict=True)]
        dirt = state.dirt - {at for at, action in doing if action == "Suck"}
        moved = resolve_moves(state.locations, [exits(at).get(action, at) for at, action in doing])
        soiled = self.inner.transition(VacuumState(state.locations[0], dirt), "NoOp")
        return then(moved, lambda places: then(soiled, lambda alone: TeamState(places, alone.dirt)))

    def percept(self, state: TeamState, player: str) -> Reading:
        location = state.locations[self.numbers[player]]
        return Reading(location, location in state.dirt)

    def legal(self, state: TeamState, player: str) -> Sequence[Any]:
        if self.floor.grid:
            return self.actions
        return self.inner.legal(VacuumState(state.locations[self.numbers[player]], state.dirt))

    def rewards(
        self, state: TeamState, actions: Mapping[str, Any], next_state: TeamState
    ) -> Mapping[str, float]:
        share = (len(self.floor.squares) - len(next_state.dirt)) / len(self.players)
        return {
            robot: share if action in ("Suck", "NoOp") else share - self.move_cost
            for robot, action in actions.items()
        }

    def model(self, player: str) -> VacuumWorld:
        return self.inner

    def picture(self, state: TeamState) -> Picture:
        glyphs = dict.fromkeys(state.dirt, "d")
        legend = {"d": "dirt"}
        for number, at in enumerate(state.locations, start=1):
            glyphs[at] = f"{number}{glyphs.get(at, '')}"
            legend[glyphs[at]] = "agent on dirt" if at in state.dirt else "agent"
        places = dict(zip(self.players, map(self.floor.place, state.locations), strict=True))
        return replace(self.floor.draw(glyphs, legend, "", state.locations[0]), players=places)

    @cached_property
    def _start(self) -> Any:
        return then(self.inner.start(), lambda alone: TeamState(self.locations, alone.dirt))

    def _place(self, robots: int | Sequence[Any]) -> tuple[Any, ...]:
        squares = self.floor.squares
        if isinstance(robots, Sequence):
            places = tuple(map(self.floor.square, robots))
        else:
            require_counts(robots=robots)
            count = min(robots, len(squares) + 1)
            gaps = max(count - 1, 1)
            places = tuple(squares[n * (len(squares) - 1) // gaps] for n in range(count))
        if not places or len(set(places)) < len(places):
            raise InputError(
                f"Each robot needs a square of its own; place from 1 to {len(squares):,} of them."
            )
        return places
