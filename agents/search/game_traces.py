"""Watching a search of a game from outside: its count of work, and the tree that it searched."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any

from peaslab.agents.search.best_moves import (
    BestMove,
    has_chance,
    moves_in,
    out_of_nodes,
    require_position,
    within_the_stack,
)
from peaslab.common.checks import require_counts
from peaslab.common.text import listing, number, printable
from peaslab.environments.core.games import Game
from peaslab.probability.distributions import Distribution

Value = Callable[..., tuple[float, Any]]  # value(state, depth, ...) gives a value and a move


@dataclass
class Visit:
    """One position in a searched tree. Printing it shows the whole tree from there."""

    state: Any
    window: tuple[float, ...]  # alpha and beta on arrival; minimax has neither
    kind: str = "leaf"  # or "max", "min" or "estimate"
    value: float = 0.0
    moves: Sequence[Any] = ()
    children: dict[Any, "Visit"] = field(default_factory=dict)  # by move, in the order tried

    @property
    def pruned(self) -> list[Any]:
        """The moves from here that were never tried."""
        return [move for move in self.moves if move not in self.children]

    def __str__(self) -> str:
        return "\n".join(self._lines("start", ""))

    def _lines(self, label: str, indent: str) -> Iterator[str]:
        value = number(float(self.value))
        if not self.moves:
            yield f"{indent}{label}: {value}{' (estimate)' if self.kind == 'estimate' else ''}"
        elif not self.window:
            yield f"{indent}{label}: {self.kind} = {value}"
        else:
            alpha, beta = self.window
            # Outside the window, the search has shown only that the value is no nearer.
            sign = "≤" if self.value <= alpha else "≥" if self.value >= beta else "="
            window = f"α = {number(float(alpha))}, β = {number(float(beta))}"
            yield f"{indent}{label}: {self.kind} {sign} {value}  ({window})"
        for move, child in self.children.items():
            yield from child._lines(printable(move), indent + "  ")
        if self.pruned:
            yield f"{indent}  pruned: {listing(self.pruned, printable)}"


class Watcher:
    """Counts and records a search, so that the algorithm need do neither."""

    def __init__(self, method: str, game: Game, root: Any, trace: bool, max_nodes: int) -> None:
        require_position(game, root)
        require_counts(max_nodes=max_nodes)
        self.method, self.game, self.root = method, game, root
        self.trace, self.max_nodes = trace, max_nodes
        self.expanded, self.exact = 0, True
        self.path: list[Visit] = []  # from the root to the position being searched

    def moves(self, state: Any) -> Iterator[Any]:
        """The legal moves, noting which of them the search goes on to try."""
        if self.expanded >= self.max_nodes:
            raise out_of_nodes(self.method, self.expanded)
        self.expanded += 1
        visit = self.path[-1]
        visit.moves = moves_in(self.game, state)
        visit.kind = "max" if self.game.to_move(state) == self.game.to_move(self.root) else "min"
        for self.move in visit.moves:
            yield self.move

    def watch(self, value: Value) -> Value:
        """The same function, which now records each call and its result."""

        def watched(state: Any, depth: float, *window: float) -> tuple[float, Any]:
            if isinstance(state, Distribution):
                raise has_chance(self.game, self.method)
            visit = Visit(state, window)
            if not self.path:
                self.tree = visit
            elif self.trace or len(self.path) == 1:
                self.path[-1].children[self.move] = visit
            self.path.append(visit)
            visit.value, move = value(state, depth, *window)
            self.path.pop()
            if depth == 0 and not self.game.terminal(state):
                visit.kind, self.exact = "estimate", False
            return visit.value, move

        return watched

    def run(self, value: Value, depth: int | None, *window: float) -> BestMove:
        """Search from the root, `depth` moves ahead or to the end of the game."""
        if depth is not None:
            require_counts(depth=depth)
        with within_the_stack(self.game):
            worth, move = value(self.root, depth or inf, *window)
        values = {} if window else {m: child.value for m, child in self.tree.children.items()}
        tree = self.tree if self.trace else None
        return BestMove(
            self.method, move, worth, self.exact, depth or inf, self.expanded, values, tree
        )
