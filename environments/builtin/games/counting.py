"""Games of numbers: Nim, which is pure skill, and Pig, which is played with a die."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from peaslab.common import InputError, brief
from peaslab.common.checks import require_sizes
from peaslab.environments.core.games import WinLoseGame
from peaslab.environments.core.pictures import Cells
from peaslab.probability.distributions import uniform

OTHER = {"first": "second", "second": "first"}


class Heaps(NamedTuple):
    sizes: tuple[int, ...]
    turn: str = "first"


class Take(NamedTuple):
    heap: int  # from 1
    stones: int

    def __str__(self) -> str:
        return f"{self.stones} from heap {self.heap}"


class Nim(WinLoseGame):
    """Choose a heap, and how many stones to take; the last stone wins or, in misère play, loses.

    `heaps` gives the stones in each heap at the start. `misere=True` chooses misère play.
    """

    players = tuple(OTHER)
    declared = {**WinLoseGame.declared, "deterministic": True, "episodic": False}

    def __init__(self, heaps: Sequence[int] = (3, 4, 5), misere: bool = False) -> None:
        if not isinstance(heaps, Sequence) or not heaps:
            raise InputError(f"heaps must list the sizes, such as (3, 4, 5), not {brief(heaps)}.")
        for size in heaps:
            require_sizes(1000, heap=size)
        self.heaps, self.misere = tuple(heaps), misere
        self.actions = tuple(self.moves(self.start()))

    def start(self) -> Heaps:
        return Heaps(self.heaps)

    def to_move(self, state: Heaps) -> str:
        return state.turn

    def moves(self, state: Heaps) -> Sequence[Take]:
        return [Take(heap, n + 1) for heap, size in enumerate(state.sizes, 1) for n in range(size)]

    def result(self, state: Heaps, move: tuple[int, int]) -> Heaps:
        sizes, (heap, stones) = list(state.sizes), move
        sizes[heap - 1] -= stones
        return Heaps(tuple(sizes), OTHER[state.turn])

    def terminal(self, state: Heaps) -> bool:
        return not any(state.sizes)

    def winner(self, state: Heaps) -> str | None:
        return None if any(state.sizes) else state.turn if self.misere else OTHER[state.turn]

    def picture(self, state: Heaps) -> Cells:
        rows = [
            [str(heap), *("o" * size).ljust(max(self.heaps), ".")]
            for heap, size in enumerate(state.sizes, 1)
        ]
        return Cells(rows, {"o": "stone", ".": "empty"})


class Points(NamedTuple):
    """The points banked by the player to move and by the other, and those at stake this turn."""

    mine: int = 0
    theirs: int = 0
    stake: int = 0
    turn: str = "first"


@lru_cache(maxsize=50_000)  # a search meets the same few positions again and again
def _roll(state: Points) -> Any:
    mine, theirs, stake, turn = state
    gains = [Points(mine, theirs, stake + face, turn) for face in range(2, 7)]
    return uniform([Points(theirs, mine, 0, OTHER[turn]), *gains])


class Pig(WinLoseGame):
    """Roll a die to add to the stake, or hold to bank it; a 1 loses the stake and the turn.

    The first player to reach the `target` wins.
    """

    players = tuple(OTHER)
    actions = ("roll", "hold")
    declared = {**WinLoseGame.declared, "deterministic": False, "episodic": False}

    def __init__(self, target: int = 30) -> None:
        require_sizes(1000, target=target)
        self.target = target

    def start(self) -> Points:
        return Points()

    def to_move(self, state: Points) -> str:
        return state.turn

    def moves(self, state: Points) -> Sequence[str]:
        return self.actions if state.stake else ("roll",)

    def result(self, state: Points, move: str) -> Any:
        mine, theirs, stake, turn = state
        if move == "hold":
            return Points(theirs, mine + stake, 0, OTHER[turn])
        return _roll(state)

    def terminal(self, state: Points) -> bool:
        return state.mine + state.stake >= self.target

    def winner(self, state: Points) -> str | None:
        return state.turn if self.terminal(state) else None

    def estimate(self, state: Points, player: str) -> float:
        # The stake is as good as banked, and having the next turn is worth about 4 points.
        lead = state.mine + state.stake - state.theirs + (-4 if state.stake else 4)
        return (lead if player == state.turn else -lead) / (self.target + 5)

    def describe_step(self, state: Points, action: Any, next_state: Points) -> str:
        if action != {state.turn: "roll"}:
            return ""
        return f"rolled a {next_state.stake - state.stake if next_state.stake else 1}"

    def picture(self, state: Points) -> Cells:
        length = min(self.target, 50)

        def track(player: str, banked: int, stake: int) -> list[str]:
            safe, risked = (n * length // self.target for n in (banked, banked + stake))
            return [player[0], *("#" * safe).ljust(risked, "+").ljust(length, ".")[:length]]

        points = {state.turn: (state.mine, state.stake), OTHER[state.turn]: (state.theirs, 0)}
        banked = ", ".join(f"{player} {points[player][0]}" for player in self.players)
        return Cells(
            [track(player, *points[player]) for player in self.players],
            {"#": "banked", "+": "at stake", ".": "empty"},
            f"{banked}; {state.turn} has {state.stake} at stake; {self.target} wins",
        )
