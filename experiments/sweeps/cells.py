"""A cell of an experiment is one agent in one world under one seed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from peaslab.experiments.measures import CurveKind
from peaslab.experiments.training import is_learner


@dataclass(frozen=True, eq=False)
class Cell:
    labels: dict[str, Any]  # the world's name, the parameters and the agent's name
    world: Any
    agent: Any
    seed: int
    episodes: int
    steps: int | None
    train: int = 0  # episodes that a learner trains for first
    starts: Sequence[tuple[Any, float]] = ()  # first states to take in turn, with their weights
    metrics: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    timeout: float | None = None
    compiled: bool | None = None
    curve: CurveKind = field(default_factory=CurveKind)
    exploring: bool = field(default=False, kw_only=True)  # whether it still explores once trained
    exact: bool = field(default=False, kw_only=True)  # whether to work out its exact score too
    travels: bool = field(default=False, kw_only=True)  # whether results go to another process

    @property
    def trains(self) -> bool:
        return self.train > 0 and is_learner(self.agent)

    def start(self, episode: int) -> Any:
        return self.starts[episode % len(self.starts)][0] if self.starts else None
