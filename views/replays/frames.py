"""What a replay shows at each moment."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

MAX_PLAYERS = 8  # of a crowd, those whose choices and scores are written out


class Frame(NamedTuple):
    """Labelled parts. A picture is drawn, and anything else is written beside it."""

    parts: Mapping[str, Any]
    score: float = 0.0


class Track(NamedTuple):
    """One panel of a replay. Frames are made on demand, since a GIF wants only some of them."""

    name: str
    length: int
    frame: Callable[[int], Frame]
    scored: bool = False


def spread(count: int, most: int) -> Sequence[int]:
    """Up to `most` evenly spaced numbers below `count`, with the first and the last.

    >>> spread(101, 5)
    [0, 25, 50, 75, 100]
    """
    if count <= most:
        return range(count)
    return [i * (count - 1) // (most - 1) for i in range(most)]
