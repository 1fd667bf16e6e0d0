"""The steps of an episode, as the runner records them."""

import copy
from collections.abc import Sequence
from typing import Any, overload

from peaslab.experiments.running.episodes import Step

_WIDTH = 6


def as_it_is_now(value: Any) -> Any:
    """A value to record. An agent may go on changing a list or a dict, so those are copied."""
    changeable = type(value).__hash__ is None and hasattr(value, "__len__")
    return copy.deepcopy(value) if changeable else value


class Steps(Sequence[Step]):
    """Reads like a list of `Step`s, but keeps one flat list, which costs a quarter as much to fill.

    Each step adds its percept, action, reward, next state, reason and belief to `fields`.
    """

    def __init__(self, start: Any, usual_reason: str) -> None:
        self.start, self.usual_reason = start, usual_reason
        self.fields: list[Any] = []

    def __len__(self) -> int:
        return len(self.fields) // _WIDTH

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        at = range(len(self))[index] * _WIDTH
        percept, action, reward, after, reason, belief = self.fields[at : at + _WIDTH]
        before = self.fields[at - 3] if at else self.start
        reason = self.usual_reason if reason is None else reason
        return Step(before, percept, action, reward, after, reason, belief)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))
