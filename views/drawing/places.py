"""Laying something about many states over one picture of their world."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from peaslab.environments.core.pictures import Network, Picture, picture_of


def place_of(world: Any, state: Any) -> Any:
    """The (row, column) or the node that a state is at, or None.

    A large world can have a `focus(state)` method, to say so without drawing a whole picture.
    """
    if hasattr(world, "focus"):
        return world.focus(state)
    picture = picture_of(world, state)
    return None if picture is None else picture.focus


def backdrop(world: Any, first: Any, others: Iterable[Any]) -> Picture:
    """The picture of the first state, with what another shows in place of the agent."""
    picture = picture_of(world, first)
    assert picture is not None
    here: Any = picture.focus
    elsewhere = next((state for state in others if place_of(world, state) != here), first)
    other: Any = picture_of(world, elsewhere)
    if isinstance(picture, Network):
        return replace(
            picture,
            nodes={**picture.nodes, here: other.nodes[here]},
            focus=None,
            caption="",
            meanings={},
        )
    rows, (r, c) = list(picture.rows), here
    rows[r] = [*rows[r][:c], other.rows[r][c], *rows[r][c + 1 :]]
    legend = {**other.legend, **picture.legend}
    return replace(picture, rows=rows, legend=legend, caption="", focus=None, meanings={})
