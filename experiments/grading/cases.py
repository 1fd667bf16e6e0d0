"""One world of an assignment, and what a submission is told about it."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from peaslab.agents.isolation.ownership import is_users
from peaslab.common import AgentError
from peaslab.environments.core.peas import PEAS
from peaslab.environments.core.worlds import Simulator, World, name_of


class GradedEpisode(NamedTuple):
    name: str
    world: World
    steps: int
    briefing: bytes  # what the agent's `begin` is given, pickled
    saved: dict[str, Any]  # work that a criterion need not redo for each student
    practice: bytes = b""  # the world to train in, pickled, if there is a training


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


class Practice(Simulator):
    """A world to train in, whose learner is told only what it will be told when it is graded."""

    def __init__(self, world: World, told: World) -> None:
        self.name, self.actions, self.discount = name_of(world), world.actions, world.discount
        self._run, self._told = world.simulator(), told

    @property
    def peas(self) -> PEAS:
        return self._told.peas

    def reset(self, key: int, start: Any = None) -> tuple[Any, bool]:
        return self._run.reset(key, start)

    def step(self, action: Any) -> tuple[Any, float, bool]:
        return self._run.step(action)

    def legal_actions(self) -> Sequence[Any]:
        return self._run.legal_actions()

    def host(self, agent: Any) -> World:
        self._run.host(agent)
        return self._told


def course_modules(
    cases: Sequence[GradedEpisode], agent: str
) -> tuple[dict[str, str], dict[str, str]]:
    """The folder of each of the instructor's modules: those that define the worlds, and the rest.

    A percept or an action may be of a class from one of them. The folders do not simply go on the
    submission's path, since a solution is often there; a module that defines `agent` is one.
    """
    kinds = [kind for case in cases for kind in type(case.world).__mro__]
    needed = {kind.__module__.partition(".")[0] for kind in kinds}
    worlds, others = dict[str, str](), dict[str, str]()
    for name, module in sys.modules.copy().items():
        spec = "." not in name and is_users(name) and getattr(module, "__spec__", None)
        is_solution = agent in getattr(module, "__dict__", ()) or name == "solution"
        if spec and spec.name == name and (name in needed or not is_solution):
            place = next(iter(spec.submodule_search_locations or ()), spec.origin)
            if place:
                (worlds if name in needed else others)[name] = str(Path(place).absolute().parent)
    return worlds, others


def _hidden(name: str) -> str:
    return (
        f"world.{name} is not given in this assignment; "
        "use the percepts, world.actions, world.discount and world.peas."
    )
