"""A game written out as its tree, as in a textbook's figure or an exam question."""

from collections.abc import Mapping, Sequence
from math import isnan
from numbers import Real
from typing import Any

from peaslab.common import InputError, brief
from peaslab.environments.core.games import Game

Path = tuple[Any, ...]


class GameTree(Game):
    """MAX and MIN take turns to choose a branch, until they reach a number, which MIN pays MAX.

    `tree` is a dict from moves to subtrees, or a list of subtrees, whose moves are 0, 1, 2...
    A state is the tuple of the moves made so far.

    >>> GameTree({"left": [3, 12], "right": [2, 4]}).utility(("left", 1), "MAX")
    12
    """

    players = ("MAX", "MIN")

    def __init__(self, tree: Any) -> None:
        self.branches: dict[Path, Sequence[Any]] = {}
        self.leaves: dict[Path, float] = {}
        waiting: list[tuple[Path, Any]] = [((), tree)]
        for path, node in waiting:
            if isinstance(node, Mapping | list | tuple) and node:
                children = dict(node if isinstance(node, Mapping) else enumerate(node))
                self.branches[path] = tuple(children)
                waiting += [((*path, move), child) for move, child in children.items()]
            elif isinstance(node, Real) and not isnan(node):
                self.leaves[path] = node  # type: ignore[assignment]
            else:
                raise InputError(
                    f"The tree has {brief(node)} after the moves {brief(list(path))}; each part "
                    "must be a number, or a dict or list with at least one branch."
                )
        self.actions = tuple(dict.fromkeys(m for moves in self.branches.values() for m in moves))

    def start(self) -> Path:
        return ()

    def to_move(self, state: Path) -> str:
        return self.players[len(state) % 2]

    def moves(self, state: Path) -> Sequence[Any]:
        return self.branches.get(state, ())

    def result(self, state: Path, move: Any) -> Path:
        return *state, move

    def terminal(self, state: Path) -> bool:
        return state in self.leaves

    def utility(self, state: Path, player: str) -> float:
        return self.leaves[state] if player == "MAX" else -self.leaves[state]
