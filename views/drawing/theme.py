"""What each meaning looks like. The browser and matplotlib both draw from these tables.

The hues follow Okabe and Ito's palette for colour-blind readers, and no meaning rests on hue alone:
each also has a shape, a letter or a lightness of its own.
"""

import math
import re
import zlib
from collections.abc import Iterable
from itertools import cycle, product
from typing import NamedTuple

from peaslab.environments.core.pictures import HEAT

Polygon = list[tuple[float, float]]  # in a unit square, with y pointing down
Mark = tuple[str, str]  # a glyph and what it means
Box = tuple[float, float, float]  # a square in a unit square: its left, its top and its side

COLOURS = {  # name: (on a light page, on a dark one)
    "page": ("#ffffff", "#14181f"),
    "ink": ("#1b2330", "#e9edf3"),
    "faint": ("#5b6676", "#9ba6b6"),
    "line": ("#cfd6df", "#3a4352"),
    "floor": ("#f1f4f8", "#222935"),
    "stone": ("#4a5565", "#717d90"),
    "mist": ("#c5cbd4", "#0b0d11"),
    "haze": ("#bfe0f5", "#27506e"),
    "blush": ("#f8cdb8", "#69331c"),
    "mint": ("#bfe8d9", "#1c5747"),
    "blue": ("#0072b2", "#56b4e9"),
    "orange": ("#e69f00", "#f0b030"),
    "green": ("#008a64", "#2cc79b"),
    "red": ("#c85200", "#ff8547"),
    "purple": ("#b25a8c", "#e09cc3"),
    "sky": ("#56b4e9", "#a9dcf7"),
    "yellow": ("#d9c81e", "#f0e442"),
    "brown": ("#8a6234", "#c9a273"),
    "heat 1": ("#fdf3d8", "#33293c"),
    "heat 2": ("#fce3a8", "#4d2c4f"),
    "heat 3": ("#f9c770", "#73325a"),
    "heat 4": ("#f29e4c", "#a03e54"),
    "heat 5": ("#cf5230", "#e57345"),
    "heat 6": ("#a02238", "#f7ab4a"),
    "heat 7": ("#5e1140", "#fce88f"),
}
SERIES = ("blue", "orange", "green", "purple", "red", "sky", "brown", "yellow")
PALE = ("orange", "sky", "yellow")  # a letter on these is dark, even on a light page
# These are near the page's own lightness.
FAINT = ("haze", "mist", "blush", "mint", "heat 1", "heat 2", "heat 3", "heat 4")


def _ring(corners: int, *radii: float, x: float = 0.5, y: float = 0.5) -> Polygon:
    """A regular polygon with a corner at the top or, given two radii, a star."""
    turns = [(2 * math.pi * i / corners, radii[i % len(radii)]) for i in range(corners)]
    return [(round(x + r * math.sin(a), 3), round(y - r * math.cos(a), 3)) for a, r in turns]


def _box(left: float, top: float, right: float, bottom: float) -> Polygon:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _mirrored(half: Polygon) -> Polygon:
    return half + [(round(1 - x, 3), y) for x, y in reversed(half)]


def _hollow(outer: Polygon, inner: Polygon) -> Polygon:
    """The inner edge runs the other way round, which leaves a hole."""
    return [*outer, outer[0], inner[0], *reversed(inner)]


def _wave(y: float) -> Polygon:
    top = [(round(0.14 + 0.06 * i, 2), round(y + 0.06 * math.sin(i * 0.8), 3)) for i in range(13)]
    return top + [(x, round(down + 0.1, 3)) for x, down in reversed(top)]


_PUFFS = [(0.3, 0.58), (0.5, 0.4), (0.7, 0.58), (0.5, 0.6)]
_SPECKS = [(0.2, 0.8, 0.09), (0.47, 0.86, 0.06), (0.8, 0.8, 0.1), (0.17, 0.24, 0.07),
           (0.82, 0.2, 0.08), (0.42, 0.42, 0.09), (0.66, 0.56, 0.06)]  # fmt: skip
SHAPES: dict[str, list[Polygon]] = {
    "none": [],
    "fill": [_box(0, 0, 1, 1)],
    "tile": [_box(0.14, 0.14, 0.86, 0.86)],
    "disc": [_ring(48, 0.36)],
    "dot": [_ring(24, 0.17)],
    "star": [_ring(10, 0.45, 0.21, y=0.54)],
    "triangle": [[(0.5, 0.1), (0.92, 0.84), (0.08, 0.84)]],
    "diamond": [_ring(4, 0.45)],
    "hexagon": [_ring(6, 0.42)],
    "frame": [_hollow(_box(0.02, 0.02, 0.98, 0.98), _box(0.09, 0.09, 0.91, 0.91))],
    "ring": [_hollow(_ring(40, 0.5), _ring(40, 0.39))],
    "line": [_box(0, 0.4, 1, 0.6)],
    "hoop": [_hollow(_ring(32, 0.3), _ring(32, 0.19))],
    "cross": [_mirrored([(0.5, 0.42), (0.68, 0.24), (0.76, 0.32), (0.58, 0.5), (0.76, 0.68),
                         (0.68, 0.76), (0.5, 0.58)])],
    "arrow": [_mirrored([(0.5, 0.16), (0.8, 0.5), (0.6, 0.5), (0.6, 0.82)])],
    "waves": [_wave(y) for y in (0.23, 0.45, 0.67)],
    "cloud": [_ring(24, 0.2, x=x, y=y) for x, y in _PUFFS],
    "specks": [_ring(16, radius, x=x, y=y) for x, y, radius in _SPECKS],
    "car": [
        _mirrored([(0.65, 0.27), (0.76, 0.46), (0.9, 0.5), (0.9, 0.68)]),
        _ring(20, 0.1, x=0.29, y=0.69),
        _ring(20, 0.1, x=0.71, y=0.69),
    ],
    "person": [
        _ring(20, 0.11, y=0.21),
        _mirrored([(0.63, 0.35), (0.77, 0.59), (0.7, 0.63), (0.6, 0.48), (0.6, 0.62),
                   (0.67, 0.9), (0.56, 0.9), (0.5, 0.68)]),
    ],
    "crown": [_mirrored([(0.5, 0.18), (0.63, 0.52), (0.86, 0.28), (0.75, 0.8)])],
}  # fmt: skip

KNOWN = {
    "empty": ("none", "floor"),
    "wall": ("fill", "stone"),
    "unknown": ("fill", "mist"),
    "agent": ("disc", "blue"),
    "goal": ("star", "green"),
    "owner": ("star", "green"),
    "gold": ("star", "orange"),
    "danger": ("triangle", "red"),
    "wumpus": ("triangle", "red"),
    "pit": ("hexagon", "stone"),
    "tile": ("tile", "blue"),
    "dirt": ("specks", "brown"),
    "car": ("car", "orange"),
    "pedestrian": ("person", "red"),
    "queen": ("crown", "blue"),
    "expanded": ("fill", "haze"),
    "frontier": ("ring", "purple"),
    "reached": ("ring", "purple"),
    "start": ("disc", "blue"),
    "path": ("dot", "blue"),
    "given": ("fill", "haze"),
    "possible": ("fill", "haze"),
    "candidate": ("dot", "green"),
    "chosen": ("fill", "blue"),
    "only value left": ("fill", "mint"),
    "last candidate": ("hoop", "green"),
    "ruled out": ("cross", "red"),
    "taken back": ("arrow", "purple"),
    "no value left": ("fill", "blush"),
    "jumped over": ("fill", "mist"),
    "safe": ("fill", "haze"),
    "visited": ("fill", "mint"),
    "no pit": ("fill", "heat 1"),
    "breeze": ("waves", "sky"),
    "stench": ("cloud", "brown"),
    "dead wumpus": ("triangle", "stone"),
    "card": ("tile", "purple"),
    "card to come": ("tile", "stone"),
    "chip in the pot": ("hoop", "orange"),
    "block": ("tile", "brown"),
    "mines around": ("none", "floor"),
    "water": ("fill", "sky"),
    "free bay": ("fill", "mint"),
    "free bays": ("fill", "mint"),
    "full": ("fill", "stone"),
    "wanted": ("fill", "mint"),
    "gate": ("fill", "haze"),
    "door": ("fill", "blush"),
    "lane": ("none", "floor"),
    "winning line": ("fill", "mint"),
    "last move": ("frame", "red"),
    "acting": ("frame", "red"),
    "target": ("frame", "red"),
    **{meaning: ("fill", f"heat {level}") for level, meaning in enumerate(HEAT.values(), 1)},
}
WHOLE: Box = (0, 0, 1)
_AROUND = ("none", "fill", "frame", "ring", "specks")  # shapes that leave room for another
_ICONS = (
    "crown",
    "person",
    "waves",
    "cloud",
    "cross",
    "arrow",
    "hoop",
)  # shapes that take no letter
# Where the writing fits on a shape.
_ROOM: dict[str, Box] = {
    "triangle": (0.26, 0.38, 0.48),
    "star": (0.28, 0.32, 0.44),
    "car": (0.24, 0.23, 0.52),
    "diamond": (0.18, 0.18, 0.64),
}
# Things that share a cell stand side by side, so that none hides another. The uppermost is first.
_SHARED: list[Box] = [(0.34, 0.34, 0.66), (0, 0, 0.56), (0.52, 0, 0.46), (0, 0.52, 0.46)]
_PLAYERS = {"player O": ("disc", "blue"), "player X": ("disc", "orange")}
_SPARE_SHAPES = ("tile", "hexagon", "diamond")
_SPARE_COLOURS = ("purple", "orange", "green", "sky", "red", "brown", "yellow", "blue")


class Look(NamedTuple):
    layers: tuple[tuple[str, str, str], ...]  # (shape, colour, word), bottom first
    text: str
    ink: str  # the colour of the text
    meaning: str
    boxes: tuple[Box, ...]  # where in the cell each layer goes
    text_box: Box


def palette(dark: bool = False) -> dict[str, str]:
    colours = {name: pair[dark] for name, pair in COLOURS.items()}
    return colours | {"black": COLOURS["ink"][0]}


def looks(marks: Iterable[Mark]) -> dict[Mark, Look]:
    """A look for each mark. "agent on dirt" is drawn as both, and a new word gets a spare look.

    >>> looks([("&", "agent on dirt")])["&", "agent on dirt"].layers
    (('specks', 'brown', 'dirt'), ('disc', 'blue', 'agent'))
    """
    glyphs: dict[str, list[str]] = {}
    for glyph, meaning in dict.fromkeys(marks):
        glyphs.setdefault(meaning, []).append(glyph)
    styles = _styles({word for meaning in glyphs for word in _words(meaning)})
    found = {}
    for meaning, alike in glyphs.items():
        layers = tuple((*styles[word], word) for word in reversed(_words(meaning)))
        things = [layer for layer in reversed(layers) if layer[0] not in _AROUND]
        boxes = dict(zip(things, cycle(_SHARED))) if len(things) > 1 else {}
        grounds = [layer for layer in reversed(layers) if layer[0] not in ("frame", "ring")]
        top = [*things, *grounds, *layers, ("none", "floor", "")][0]
        (shape, colour, word), (x, y, side) = top, boxes.get(top, WHOLE)
        solid = shape not in ("none", "specks", "dot", "frame", "ring") and colour not in FAINT
        ink = "ink" if not solid else "black" if colour in PALE else "page"
        left, down, room = _ROOM.get(shape, (0.1, 0.1, 0.8) if things else WHOLE)
        text_box = (x + left * side, y + down * side, room * side)
        placed = tuple(boxes.get(layer, WHOLE) for layer in layers)
        # A known shape stands for its glyph, unless the glyph tells things of one kind apart.
        speaks = word not in KNOWN or (len(alike) > 1 and word not in ("wall", "empty"))
        for glyph in alike:
            telling = re.search(r"[A-Z0-9<>^]|[^ -~]|..", glyph) or (glyph, word) == ("v", "agent")
            shown = glyph if (speaks or telling) and shape not in _ICONS else ""
            if len(layers) > 1 and (numbered := re.fullmatch(r"(\d+)[a-z]+", shown)):
                shown = numbered[1]  # in "2d", for robot 2 on dirt, the dirt is already drawn
            found[glyph, meaning] = Look(layers, shown, ink, meaning, placed, text_box)
    return found


def _words(meaning: str) -> list[str]:
    return [word for word in re.split(" on | and ", meaning) if word]


def _styles(words: set[str]) -> dict[str, tuple[str, str]]:
    """The known styles, and one for each other word.

    The word alone picks its style, so it looks alike on every page. It gives way only to a word on
    the same page that has picked the same.
    """
    players = sorted(word for word in words if word.startswith("player"))
    styles = KNOWN | {word: ("disc", word) for word in SERIES}
    styles |= {word: ("disc", colour) for word, colour in zip(players, cycle(SERIES))}
    styles |= {word: _PLAYERS[word] for word in players if set(players) <= set(_PLAYERS)}
    spare = [
        style for style in product(_SPARE_SHAPES, _SPARE_COLOURS) if style not in KNOWN.values()
    ]
    taken: set[tuple[str, str]] = set()
    for word in sorted(words - set(styles)):
        first = zlib.crc32(word.encode(errors="replace")) % len(spare)
        choices = spare[first:] + spare[:first]
        styles[word] = next((style for style in choices if style not in taken), choices[0])
        taken.add(styles[word])
    return styles
