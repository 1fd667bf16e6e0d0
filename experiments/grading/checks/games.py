"""A student's minimax or alpha-beta against the true values of small game trees."""

from functools import partial
from random import Random
from typing import Any

from peaslab.agents.search.minimax import alphabeta_search, minimax_search
from peaslab.common import brief
from peaslab.environments.builtin.games.trees import GameTree
from peaslab.environments.core.worlds import name_of
from peaslab.experiments.grading.checks.answers import Function, agree, answer, fail, named


class WatchedTree(GameTree):
    """It notes the leaves whose utility is asked for."""

    def __init__(self, tree: Any) -> None:
        super().__init__(tree)
        self.asked: set[Any] = set()

    def utility(self, state: Any, player: str) -> float:
        self.asked.add(state)
        return super().utility(state, player)


def check_minimax(function: Function, *, prunes: bool = False, seed: int = 0) -> None:
    """Check `function(game, state)` on 200 small `GameTree`s, with either player to move.

    It returns the value for the player to move, and a move that gets it. If it `prunes`, it may
    look at no leaf that alpha-beta skips when it tries the moves in order.

    `seed` is the random seed that generates the trees.
    """
    rng, name = Random(seed), name_of(function)
    trees = [_tree(rng, rng.randint(1, 4), top=True) for _ in range(200)]
    for tree in sorted(trees, key=lambda tree: len(repr(tree))):
        for state in [(), *([(0,)] if isinstance(tree[0], list) else [])]:
            game, needed = WatchedTree(tree), WatchedTree(tree)
            shown = f"game = GameTree({tree})\n{named(state=state)}"
            values = minimax_search(GameTree(tree), state).values
            best, player = max(values.values()), game.to_move(state)
            given = answer(partial(function, game, state), (), shown)
            if not (isinstance(given, tuple | list) and len(given) == 2):
                fail(f"{name} returned {brief(given)}; return a pair, (value, move).", shown)
            value, move = given
            if not agree(value, best, 1e-9):
                fail(f"{name} gives {player} the value {brief(value)}, but it is {best}.", shown)
            if move not in [each for each in values if values[each] == best]:
                right = max(values, key=values.__getitem__)
                fail(f"{name} chose the move {brief(move)}, but {right} is the best.", shown)
            alphabeta_search(needed, state)
            if prunes and (extra := sorted(game.asked - needed.asked)):
                leaf = f"the leaf {game.leaves[extra[0]]}, after the moves {extra[0]}"
                fail(f"{name} looked at {leaf}, which alpha-beta prunes.", shown)


def _tree(rng: Random, depth: int, top: bool = False) -> Any:
    if not depth or (not top and rng.random() < 0.2):
        return rng.randint(-9, 9)
    return [_tree(rng, depth - 1) for _ in range(rng.choice([1, 2, 2, 2, 3]))]
