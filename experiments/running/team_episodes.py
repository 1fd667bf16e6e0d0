"""The record of a run with several players."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from peaslab.experiments.running.episodes import Episode


class Turn(NamedTuple):
    """A `Step`, with who took it and when. The reward is all that it got until its next action."""

    state: Any
    percept: Any
    action: Any
    reward: float
    next_state: Any
    reason: Any
    belief: Any
    player: Any
    time: float
    sent: Any = None  # the content of the message that went with the action


class Played(NamedTuple):
    """One round. `choices` has the columns player, percept, action, reason and belief."""

    time: float
    state: Any
    choices: tuple[Sequence[Any], ...]
    sent: Mapping[Any, Any]
    rewards: Mapping[Any, float]
    next_state: Any


class Turns(Sequence[Turn]):
    """The turns of an episode. A crowd takes millions, so they are built only if they are read."""

    def __init__(self, rounds: Sequence[Played]) -> None:
        self.rounds = rounds

    def __len__(self) -> int:
        return sum(len(played.choices[0]) for played in self.rounds)

    def __getitem__(self, index: Any) -> Any:
        return self._turns[index]

    def __iter__(self) -> Iterator[Turn]:
        return iter(self._turns)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._turns == list(other)

    def __repr__(self) -> str:
        return f"<{len(self):,} turns>"

    @cached_property
    def _turns(self) -> list[Turn]:
        rows: list[list[Any]] = []
        latest: dict[Any, list[Any]] = {}
        early: dict[Any, float] = {}  # what a player got before its first action goes with that
        for time, state, choices, sent, rewards, after in self.rounds:
            for player, percept, action, reason, belief in zip(*choices, strict=True):
                row = [state, percept, action, early.pop(player, 0), after, reason, belief]
                rows.append([*row, player, time, sent.get(player)])
                latest[player] = rows[-1]
            for player, reward in rewards.items():
                if player in latest:
                    latest[player][3] += reward
                else:
                    early[player] = early.get(player, 0) + reward
        return list(map(Turn._make, rows))


@dataclass(frozen=True)
class TeamEpisode(Episode):
    """`score` is the sum of `scores` or, among rivals, the first player's."""

    scores: Mapping[Any, float] = field(default_factory=dict, repr=False)
    report: Any = field(default=None, repr=False)
    seats: Mapping[Any, str] = field(default_factory=dict, repr=False)  # each player's agent
