"""One world of an assignment, and what a submission is told about it."""

from typing import Any, NamedTuple

from peaslab.common import AgentError
from peaslab.environments.peas import PEAS
from peaslab.environments.worlds import Simulator, World, name_of


class Case(NamedTuple):
    name: str
    world: World
    steps: int
    briefing: bytes  # what the agent's `begin` is given, pickled
    saved: dict[str, Any]  # work that a criterion need not redo for each student


class Briefing(World):
    """A world without its rules: only the name, actions, discount and PEAS."""

    def __init__(self, world: World) -> None:
        self.name, self.actions, self.discount = name_of(world), world.actions, world.discount
        self._peas = world.peas
        self.sensors = self._peas.sensors

    @property
    def peas(self) -> PEAS:
        return self._peas

    def simulator(self) -> Simulator:
        raise AgentError(_hidden("simulator"))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(_hidden(name))


def _hidden(name: str) -> str:
    return (
        f"world.{name} is not given in this assignment; "
        "use the percepts, world.actions, world.discount and world.peas."
    )
