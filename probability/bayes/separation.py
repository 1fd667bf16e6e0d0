"""d-separation: whether the arrows alone make variables independent, whatever the tables say.

A path is *open* if each variable along it lets influence through. Where two arrows meet head to
head, the variable or one of its descendants must be observed. Any other must not be observed.
"""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

from peaslab.common import InputError
from peaslab.common.text import listing, printable
from peaslab.probability.bayes.nodes import Nodes, children_of, with_ancestors


@dataclass(frozen=True)
class Separation:
    """True if every path is blocked. If not, `path` is a shortest open one."""

    holds: bool
    path: tuple[str, ...] | None
    explanation: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.holds

    def __str__(self) -> str:
        return printable(self.explanation)


def separation(nodes: Nodes, these: list[str], those: list[str], seen: list[str]) -> Separation:
    if twice := [name for name in these if name in those] + [n for n in these + those if n in seen]:
        raise InputError(f"{twice[0]} is named twice; name each variable only once.")
    given = f"Given {listing(seen, str)}" if seen else "With nothing observed"
    path = open_path(nodes, these, set(those), set(seen))
    if path is None:
        ends = f"{listing(these, str)} to {listing(those, str)}"
        return Separation(True, None, f"{given}, every path from {ends} is blocked.")
    arrows = [f" {'→' if a in nodes[b].parents else '←'} {b}" for a, b in pairwise(path)]
    return Separation(False, path, f"{given}, this path is open: {path[0]}{''.join(arrows)}.")


def open_path(
    nodes: Nodes, starts: Collection[str], ends: set[str], seen: set[str]
) -> tuple[str, ...] | None:
    """Search breadth first. A step is a variable, and whether we came to it from a parent."""
    children, seen_below = children_of(nodes), with_ancestors(nodes, seen)
    came_from: dict[tuple[str, bool], tuple[str, bool] | None]
    came_from = {(name, False): None for name in starts}
    frontier = deque(came_from)
    while frontier:
        name, from_parent = step = frontier.popleft()
        if name in ends:
            steps = [step]
            while before := came_from[steps[-1]]:
                steps.append(before)
            return tuple(name for name, _ in reversed(steps))
        onward = [] if name in seen else [(child.name, True) for child in children[name]]
        if name in seen_below if from_parent else name not in seen:
            onward += [(parent, False) for parent in nodes[name].parents]
        for after in onward:
            if after not in came_from:
                came_from[after] = step
                frontier.append(after)
    return None
