"""A world with fewer actions, so that an agent that is held to them can plan with them."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from peaslab.environments.core.contract import Environment
from peaslab.environments.core.games import Game
from peaslab.probability.distributions import Distribution

W = TypeVar("W")


def with_allowed(
    world: Environment, allowed: Callable[[Any, Sequence[Any]], Sequence[Any]]
) -> Environment:
    """The world in which only `allowed(percept, legal actions)` are legal.

    A state keeps all its actions if its percept is left to chance or depends on the last action,
    or if it would have none.
    """
    if world.percept_takes_action:
        return world

    def legal(state: Any) -> Sequence[Any]:
        actions = world.legal(state)
        if world.terminal(state) or isinstance(percept := world.percept(state), Distribution):
            return actions
        return allowed(percept, actions) or actions

    rules = ("start", "transition", "percept", "reward", "terminal", "goal", "cost", "heuristic")
    return _replaced(world, rules, legal=legal)


def with_moves(game: Game, position: Any, allowed: Sequence[Any]) -> Game:
    """The game in which only these moves can be made from one position."""
    kept = [move for move in game.moves(position) if move in allowed]
    if len(kept) in (0, len(game.moves(position))):
        return game

    def moves(state: Any) -> Sequence[Any]:
        return kept if state == position else game.moves(state)

    return _replaced(game, ("to_move", "result", "terminal", "utility", "estimate"), moves=moves)


def _replaced(world: W, rules: Sequence[str], **new: Any) -> W:
    """A copy with a new method. `rules` still run on the original, since they may call the old."""
    twin = copy.copy(world)
    vars(twin).update({name: getattr(world, name) for name in rules}, **new)
    return twin
