"""A replay as the JSON that the player reads.

A long episode repeats itself, so each distinct note is stored once, and each picture as the cells
that differ from the picture before.
"""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

from peaslab.common import progress
from peaslab.common.text import number, printable
from peaslab.environments.core.pictures import Cells, Network, Picture
from peaslab.views.drawing.scenes import as_mark, layout, mark_rows, numbers_of, outline
from peaslab.views.drawing.theme import SERIES, SHAPES, Mark, looks, palette
from peaslab.views.notes import note
from peaslab.views.replays.frames import MAX_PLAYERS, Track

BLANK: Mark = ("", "")


class Interned(dict[Any, int]):
    """Gives each new key the next number."""

    def __missing__(self, key: Any) -> int:
        self[key] = len(self)
        return self[key]


class Film:
    """Turns one picture after another into changes."""

    def __init__(self, marks: Interned, layouts: list[Any]) -> None:
        self.marks, self.layouts = marks, layouts
        self.outline: Any = None
        self.legend: Mapping[str, str] = {}
        self.rows: Sequence[Sequence[Any]] = []
        self.cells: dict[int, list[int]] = {}  # each row's marks, as the player has them now

    def changes(self, picture: Picture) -> list[Any]:
        """[layout, focus, caption, changes], and the players' cells and the path if it has them.

        A change is a gap between cells and a new mark.
        """
        if (shape := outline(picture)) != self.outline:
            self.outline, self.layout, self.rows, self.cells = shape, len(self.layouts), [], {}
            self.layouts.append(layout(picture))
        if picture.legend != self.legend:
            self.legend, self.rows = dict(picture.legend), []
        width = shape[0] if isinstance(picture, Cells) else len(picture.nodes)
        # A world may draw on the same lists again, so they are copied.
        rows = [row if isinstance(row, str) else tuple(row) for row in mark_rows(picture)]
        changes: list[int] = []
        last = 0
        for r, row in enumerate(rows):
            if self.rows and row == self.rows[r]:
                continue
            known = {cell: self.marks[as_mark(cell, self.legend)] for cell in dict.fromkeys(row)}
            marks = [*map(known.__getitem__, row), *[self.marks[BLANK]] * (width - len(row))]
            before, self.cells[r] = self.cells.get(r) or [-1] * width, marks
            for c in [c for c in range(width) if before[c] != marks[c]]:
                changes += r * width + c - last, marks[c]
                last = r * width + c
        self.rows = rows
        few = picture.players if len(picture.players) <= MAX_PLAYERS else {}
        focus, *cells = numbers_of(picture, [picture.focus, *few.values(), *picture.path], width)
        shot = [self.layout, focus, printable(picture.caption), changes]
        if picture.players or picture.path:
            shot += dict(zip(map(str, few), cells, strict=False)), cells[len(few) :]
        return shot


def encode(tracks: Sequence[Track]) -> dict[str, Any]:
    marks, notes = Interned({BLANK: 0}), Interned()
    layouts: list[Any] = []
    encoded = []
    with progress("Drawing the replay", sum(track.length for track in tracks)) as advance:
        for track in tracks:
            films: dict[str, Film] = {}
            frames: list[list[Any]] = []
            for frame in map(track.frame, range(track.length)):
                shots, cards = {}, []
                for label, value in frame.parts.items():
                    if isinstance(value, Cells | Network):
                        if label not in films:
                            films[label] = Film(marks, layouts)
                        shots[label] = films[label].changes(value)
                    else:
                        cards.append(notes[json.dumps([printable(label), note(value)])])
                frames.append([shots, cards, number(frame.score) if track.scored else ""])
                if track.scored:
                    frames[-1].append(frame.score if math.isfinite(frame.score) else 0)
                advance(1)
            encoded.append({"name": printable(track.name), "frames": frames})
    styles = looks(marks)
    return {
        "tracks": encoded,
        "notes": [json.loads(text) for text in notes],
        "layouts": layouts,
        "looks": [styles[mark]._asdict() for mark in marks],
        "shapes": SHAPES,
        "series": SERIES,
        "palettes": {"light": palette(), "dark": palette(dark=True)},
    }
