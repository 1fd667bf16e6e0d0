"""A car park as a picture: bay by bay if it is a small grid, and otherwise as a graph."""

from collections import defaultdict
from functools import lru_cache
from itertools import accumulate
from typing import Any

import networkx as nx

from peaslab.environments.builtin.carpark.sites import BAYS_PER_JUNCTION, Site
from peaslab.environments.builtin.carpark.traffic import Scene
from peaslab.environments.core.pictures import Cells, Network, Picture, stacked

MAX_DRAWN = 1000  # bays that are drawn one by one
ARROWS = {(0, 1): "→", (0, -1): "←", (1, 0): "↓", (-1, 0): "↑"}
TWO_WAY = {"→": "↔", "←": "↔", "↓": "↕", "↑": "↕"}
LEGEND = {"#": "car", "_": "free bay", ".": "empty", " ": "wall", "G": "gate", "D": "door"}
LEGEND |= dict.fromkeys("→←↓↑↔↕", "lane")

Place = tuple[int, int]


@lru_cache(maxsize=4)
def site_plan(site: Site) -> "BayPlan | LanePlan":
    return BayPlan(site) if _fits_a_grid(site) else LanePlan(site)


class BayPlan:
    """A junction's bays lie on both sides of its lane, five to a side."""

    def __init__(self, site: Site) -> None:
        self.site, stocked = site, [at for at, bays in site.bays_at.items() if bays]
        last_row, last_column = map(max, zip(*site.graph, strict=True))
        ys, height = _centres(last_row + 1, {row for row, _ in stocked}, 3)
        xs, width = _centres(last_column + 1, {column for _, column in stocked}, 5)
        self.places = {(r, c): (ys[r], xs[c]) for r, c in site.graph}
        self.row_labels = [ys.index(y) if y in ys else "" for y in range(height)]
        self.column_labels = [xs.index(x) if x in xs else "" for x in range(width)]
        self.ground = [[" "] * width for _ in range(height)]
        for start, end in site.graph.edges:
            (y, x), way = self.places[start], (end[0] - start[0], end[1] - start[1])
            arrow = TWO_WAY[ARROWS[way]] if site.graph.has_edge(end, start) else ARROWS[way]
            while (y, x) != self.places[end]:
                y, x = y + way[0], x + way[1]
                self.ground[y][x] = arrow
        for junction, (y, x) in self.places.items():
            self.ground[y][x] = _landmark(site, junction) or "."
        self.bays: dict[int, Place] = {}
        for junction in stocked:
            (y, x), first = self.places[junction], site.junction_of.index(junction)
            for i in range(site.bays_at[junction].bit_count()):
                self.bays[first + i] = (y - 1 if i < 5 else y + 1), x - 2 + i % 5

    def draw(self, scene: Scene, caption: str) -> Picture:
        rows, meanings = [list(row) for row in self.ground], {}
        for bay, (y, x) in self.bays.items():
            rows[y][x] = "_" if scene.free >> bay & 1 else "#"
        for junction, (glyph, meaning) in _traffic(self.site, scene).items():
            y, x = self.places[junction]
            rows[y][x], meanings[y, x] = glyph, meaning
        return Cells(
            rows,
            LEGEND,
            caption,
            meanings=meanings,
            players={car: self.places[at] for car, at in scene.cars},
            row_labels=self.row_labels,
            column_labels=self.column_labels,
            naming="(row, column)",
        )


class LanePlan:
    """Each junction shows how many of its bays are free."""

    def __init__(self, site: Site) -> None:
        self.site, self.lanes = site, list(site.graph.edges)
        self.positions = nx.get_node_attributes(site.graph, "pos") or None
        if self.positions is None and all(map(_is_square, site.graph)):
            self.positions = {(row, column): (column, -row) for row, column in site.graph}

    def draw(self, scene: Scene, caption: str) -> Picture:
        nodes, meanings = {}, {}
        for junction, bays in self.site.bays_at.items():
            free, landmark = (bays & scene.free).bit_count(), _landmark(self.site, junction)
            nodes[junction] = f"{landmark} {free}".strip() if bays else landmark
            stock = "" if not bays else "free bays" if free else "full"
            meanings[junction] = stacked(stock, LEGEND[landmark] if landmark else "")
        for junction, mark in _traffic(self.site, scene).items():
            nodes[junction], meanings[junction] = mark
        return Network(
            nodes,
            self.lanes,
            caption=caption,
            positions=self.positions,
            meanings=meanings,
            players=dict(scene.cars),
            directed=True,
        )


def _traffic(site: Site, scene: Scene) -> dict[Any, tuple[str, str]]:
    """The mark of each junction with cars or people: a car's number, or 2× for two cars."""
    cars = defaultdict(list)
    for car, junction in scene.cars:
        cars[junction].append(str(car))
    marks = {}
    for junction in (*cars, *scene.pedestrians):
        here, landmark = cars.get(junction, []), _landmark(site, junction)
        glyph = f"{len(here)}×" if len(here) > 1 else "".join(here)
        things = "agent" * bool(here), "pedestrian" * (junction in scene.pedestrians)
        marks[junction] = glyph or "!", stacked(*things, LEGEND[landmark] if landmark else "")
    return marks


def _landmark(site: Site, junction: Any) -> str:
    return "G" if junction in (site.entrance, site.exit) else "D" * (junction == site.door)


def _centres(count: int, wide: set[int], room: int) -> tuple[list[int], int]:
    """Where each row or column of junctions goes, and the cells that they take in all."""
    # Two narrow neighbours have a cell between them, for the arrow.
    gaps = [i > 0 and wide.isdisjoint((i - 1, i)) for i in range(count)]
    ends = list(accumulate((room if i in wide else 1) + gaps[i] for i in range(count)))
    return [end - 1 - room // 2 * (i in wide) for i, end in enumerate(ends)], ends[-1]


def _fits_a_grid(site: Site) -> bool:
    """Whether lanes join only neighbours, and none runs through the place for some bays."""
    bays = site.bays_at
    return (
        site.size <= MAX_DRAWN
        and all(map(_is_square, site.graph))
        and all(each.bit_count() <= BAYS_PER_JUNCTION for each in bays.values())
        and all(
            (b[0] - a[0], b[1] - a[1]) in ARROWS and (a[0] == b[0] or not (bays[a] or bays[b]))
            for a, b in site.graph.edges
        )
    )


def _is_square(junction: Any) -> bool:
    pair = isinstance(junction, tuple) and len(junction) == 2
    return pair and all(isinstance(side, int) and 0 <= side < 1000 for side in junction)
