"""The record of one run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Step(NamedTuple):
    state: Any
    percept: Any
    action: Any
    reward: float
    next_state: Any
    reason: Any  # prints as text; a plan, a table of utilities or a proof can also be inspected
    belief: Any = None


@dataclass(frozen=True)
class Episode:
    """`score` is the sum of `discount**t * reward`. `steps` is empty if they were not recorded."""

    world: Any = field(repr=False)
    agent: str
    score: float
    length: int
    terminated: bool  # false if the step limit cut it short
    last_state: Any = field(repr=False)
    steps: Sequence[Step] = field(repr=False)
    seed: int = 0
    number: int = 0  # which of the seed's episodes this is
