"""What each meaning looks like. The browser and matplotlib both draw from these tables.

The hues follow Okabe and Ito's palette for colour-blind readers, and no meaning rests on hue alone:
each also has a shape, a letter or a lightness of its own.
"""

import math
import re
from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple

from peaslab.environments.core.pictures import HEAT

Polygon = list[tuple[float, float]]  # in a unit square, with y pointing down
Mark = tuple[str, str]  # a glyph and what it means

COLOURS = {  # name: (on a light page, on a dark one)
    "page": ("#ffffff", "#14181f"),
    "ink": ("#1b2330", "#e9edf3"),
    "faint": ("#5b6676", "#9ba6b6"),
    "line": ("#cfd6df", "#3a4352"),
    "floor": ("#f1f4f8", "#222935"),
    "stone": ("#4a5565", "#717d90"),
    "mist": ("#c5cbd4", "#0b0d11"),
    "haze": ("#bfe0f5", "#27506e"),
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
FAINT = ("haze", "mist", "heat 1", "heat 2", "heat 3", "heat 4")  # near the page's own lightness


def _ring(corners: int, *radii: float, x: float = 0.5, y: float = 0.5) -> Polygon:
    """A regular polygon with a corner at the top or, given two radii, a star."""
    turns = [(2 * math.pi * i / corners, radii[i % len(radii)]) for i in range(corners)]
    return [(round(x + r * math.sin(a), 3), round(y - r * math.cos(a), 3)) for a, r in turns]


def _box(left: float, top: float, right: float, bottom: float) -> Polygon:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _mirrored(half: Polygon) -> Polygon:
    return half + [(round(1 - x, 3), y) for x, y in reversed(half)]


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
    "frontier": ("diamond", "orange"),
    "path": ("dot", "blue"),
    "given": ("fill", "haze"),
    "possible": ("fill", "haze"),
    "candidate": ("dot", "green"),
    "chosen": ("fill", "blue"),
    "safe": ("fill", "haze"),
    **{meaning: ("fill", f"heat {level}") for level, meaning in enumerate(HEAT.values(), 1)},
}
_SPARE_SHAPES = ("tile", "hexagon", "diamond")
_SPARE_COLOURS = ("purple", "orange", "green", "sky", "red", "brown", "yellow", "blue")


class Look(NamedTuple):
    layers: tuple[tuple[str, str, str], ...]  # (shape, colour, word), bottom first
    text: str
    ink: str  # the colour of the text
    meaning: str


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
        shape, colour, word = layers[-1] if layers else ("none", "floor", "")
        solid = shape not in ("none", "specks", "dot") and colour not in FAINT
        ink = "ink" if not solid else "black" if colour in PALE else "page"
        # A known shape stands for its glyph, unless the glyph tells things of one kind apart.
        speaks = word not in KNOWN or (len(alike) > 1 and word not in ("wall", "empty"))
        for glyph in alike:
            telling = re.search(r"[A-Z0-9<>^]|[^ -~]|..", glyph) or (glyph, word) == ("v", "agent")
            shown = speaks or (telling and shape not in ("crown", "car", "person"))
            found[glyph, meaning] = Look(layers, glyph if shown else "", ink, meaning)
    return found


def _words(meaning: str) -> list[str]:
    return [word for word in re.split(" on | and ", meaning) if word]


def _styles(words: set[str]) -> dict[str, tuple[str, str]]:
    """The known styles, and for each other word one in a colour that is still free, if any is."""
    players = sorted(word for word in words if word.startswith("player"))
    styles = KNOWN | {word: ("disc", word) for word in SERIES}
    styles |= {word: ("disc", colour) for word, colour in zip(players, cycle(SERIES))}
    taken = {styles[word][1] for word in words if word in styles}
    spare = zip(cycle(_SPARE_SHAPES), cycle(sorted(_SPARE_COLOURS, key=taken.__contains__)))
    return styles | dict(zip(sorted(words - set(styles)), spare, strict=False))
