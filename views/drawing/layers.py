"""Places for a graph without circles: boxes in rows, with every arrow pointing down."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

LANE = 0.22  # the width, in boxes, that an arrow takes in a row that it passes through
PASSES = 6

Links = dict[Hashable, list[Hashable]]


class Layers(NamedTuple):
    row: dict[str, int]
    x: dict[str, float]  # of each box's middle, in boxes from the left
    routes: dict[tuple[str, str], list[float]]  # an arrow's x in each row that it passes through


def layered(parents: Mapping[str, Sequence[str]]) -> Layers:
    """Sugiyama's method. In `parents`, each name must come after its own parents."""
    row = _rows(parents)
    rows: list[list[Hashable]] = [[] for _ in range(max(row.values()) + 1)]
    above: Links = {}
    below: Links = {}
    stops: dict[tuple[str, str], list[Hashable]] = {}
    for name, own in parents.items():
        rows[row[name]].append(name)
        for parent in own:
            between = range(row[parent] + 1, row[name])
            stops[parent, name] = [(parent, name, level) for level in between]
            for level, stop in zip(between, stops[parent, name], strict=True):
                rows[level].append(stop)
            for upper, lower in pairwise([parent, *stops[parent, name], name]):
                above.setdefault(lower, []).append(upper)
                below.setdefault(upper, []).append(lower)
    x: dict[Hashable, float] = {item: 0.0 for items in rows for item in items}
    both = {item: above.get(item, []) + below.get(item, []) for item in x}
    for order, links in [(rows, above), (rows[::-1], below)] * PASSES + [(rows, both)] * PASSES:
        for items in order:
            _settle(items, links, x)
    left = min(x.values())
    routes = {arrow: [x[stop] - left for stop in own] for arrow, own in stops.items()}
    return Layers(row, {name: x[name] - left for name in parents}, routes)


def _rows(parents: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Each box goes below its parents, and then down to its children if that shortens arrows."""
    row: dict[str, int] = {}
    children: dict[str, list[str]] = {name: [] for name in parents}
    for name, own in parents.items():
        row[name] = 1 + max((row[parent] for parent in own), default=-1)
        for parent in own:
            children[parent].append(name)
    for name in reversed(row):
        if len(children[name]) > len(parents[name]):
            row[name] = min(row[child] for child in children[name]) - 1
    return row


def _settle(items: list[Hashable], links: Links, x: dict[Hashable, float]) -> None:
    """Move each item of a row as near to the middle of its neighbours as the others allow."""
    from scipy.optimize import isotonic_regression

    wish = {item: fmean(x[other] for other in links.get(item) or [item]) for item in items}
    items.sort(key=wish.__getitem__)
    widths = np.array([1.0 if isinstance(item, str) else LANE for item in items])
    packed = widths.cumsum() - widths / 2
    # No two overlap so long as the shifts from the packed row never fall from left to right.
    shifts = isotonic_regression([wish[item] for item in items] - packed).x
    x.update(zip(items, (packed + shifts).tolist(), strict=True))
