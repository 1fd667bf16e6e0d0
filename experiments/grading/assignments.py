"""An assignment: the worlds to run in, the seeds, the limits, and the criteria that earn points."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from os import PathLike
from typing import Any

import cloudpickle

from peaslab.agents.isolation.loading import load_file
from peaslab.common import InputError, brief, suggest
from peaslab.environments.core.contract import takes
from peaslab.environments.core.worlds import World, name_of, require_world
from peaslab.experiments.grading.cases import Briefing, GradedEpisode
from peaslab.experiments.grading.criteria import Criterion
from peaslab.experiments.grading.submissions import identity
from peaslab.experiments.running.loop import StepLimit, step_limit
from peaslab.probability.streams import episode_key

Worlds = World | Sequence[World] | Mapping[str, World]


@dataclass(frozen=True)
class Assignment:
    """Each submission runs for one episode a seed in each world, and is judged by the criteria.

    worlds: a world, a list, or a dictionary of named ones. For a variant for each student, give a
        function that makes them from a number, which comes from the student's name.
    seeds: the seeds, or how many. seconds: processor time for each episode, and for loading.
    rules: whether the agent's `begin` is given a copy of the world's rules, to plan with.
    file, agent: the file to run in a student's folder, and the name of the agent in it.
    """

    title: str
    worlds: Worlds | Callable[[int], Worlds]
    criteria: Sequence[Criterion]
    _: KW_ONLY
    seeds: Any = 20
    steps: StepLimit = "auto"
    rules: bool = False
    seconds: float = 10
    megabytes: float = 1000
    file: str = "agent.py"
    agent: str = "agent"

    def __post_init__(self) -> None:
        if isinstance(self.seeds, str) or not isinstance(self.seeds, Integral | Iterable):
            raise InputError(f"seeds must be a whole number or a list, not {brief(self.seeds)}.")
        seeds = tuple(self.seeds if isinstance(self.seeds, Iterable) else range(self.seeds))
        object.__setattr__(self, "seeds", seeds)
        if not list(map(episode_key, seeds)) or not self.steps:
            raise InputError("An assignment needs a seed or more, and a limit of a step or more.")
        for name in ("seconds", "megabytes"):
            if not (isinstance(limit := getattr(self, name), Real) and float(limit) > 0):
                raise InputError(f"{name} must be a number above 0, not {brief(limit)}.")
        listed = isinstance(self.criteria, Sequence) and self.criteria
        if not listed or not all(isinstance(item, Criterion) for item in self.criteria):
            raise InputError("criteria must be a list, such as [within(0.02, points=5)].")

    @property
    def points(self) -> float:
        return sum(criterion.points for criterion in self.criteria)

    def variant(self, student: str) -> int:
        """The student's own number, the same on every machine."""
        key = f"{self.title}\n{identity(student)}".encode(errors="replace")
        return int.from_bytes(hashlib.sha256(key).digest()[:4]) >> 1

    def cases(self, student: str = "") -> list[GradedEpisode]:
        """The worlds that a student is graded in."""
        worlds: Any = self.worlds
        if callable(worlds) and not isinstance(worlds, type):
            if not takes(worlds, 1):
                raise InputError("A function that makes worlds must take the student's number.")
            worlds = worlds(self.variant(student))
        if isinstance(worlds, list | tuple):
            worlds = {f"{name_of(world)} {i}": world for i, world in enumerate(worlds, start=1)}
        elif not isinstance(worlds, Mapping):
            worlds = {name_of(worlds): worlds}
        if not worlds:
            raise InputError("An assignment needs at least one world.")
        for name in (name for criterion in self.criteria for name in criterion.worlds):
            if name not in worlds:
                raise InputError(
                    f"A criterion names the world {name!r}{suggest(name, worlds)}, "
                    f"but the assignment has {brief(list(worlds))}."
                )
        for world in worlds.values():
            require_world(world)
            if not getattr(world, "single_agent", True):
                raise InputError(
                    f"{name_of(world)} has several agents; use against(world, others)."
                )
        return [
            GradedEpisode(name, w, self._steps(w), self._briefing(w), {})
            for name, w in worlds.items()
        ]

    def _steps(self, world: World) -> int:
        if not (steps := step_limit(world, self.steps)):
            raise InputError(f"{name_of(world)} sets no limit on an episode; give steps a number.")
        return steps

    def _briefing(self, world: World) -> bytes:
        # As in any run, a planner in a timed world or in a game is given the rules underneath.
        told = world.simulator().host(None) if self.rules else Briefing(world)
        return bytes(cloudpickle.dumps(told))


def load_assignment(path: str | PathLike[str]) -> Assignment:
    """The assignment that a Python file defines."""
    module = load_file(str(path))
    found = [value for value in vars(module).values() if isinstance(value, Assignment)]
    if len(found) != 1:
        raise InputError(
            f"{path} defines {len(found)} assignments; write one, as assignment = Assignment(...), "
            "and name that file before the submissions."
        )
    return found[0]
