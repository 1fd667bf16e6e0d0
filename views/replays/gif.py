"""A replay as an animated GIF, for slides: each track's picture, with its notes in a few lines."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image, ImageColor

from peaslab.common import InputError, brief, progress
from peaslab.common.text import number
from peaslab.environments.core.pictures import Cells, Network, Picture
from peaslab.views.drawing.painting import corner, drawable, marks_of, paint
from peaslab.views.drawing.scenes import layout, numbers_of, outline
from peaslab.views.drawing.theme import Look, Mark, looks, palette
from peaslab.views.notes import note, text
from peaslab.views.replays.frames import Frame, Track, spread

PANEL, LINE, MARGIN = 4.8, 0.24, 0.2  # inches: a panel's width, a line of text, the space around
LETTERS = 44  # in a line of a note
TRAIL = 20  # steps
PAUSE = 2000  # milliseconds on the last frame


def gif(
    tracks: Sequence[Track], *, fps: float = 3, max_frames: int = 200, dark: bool = False
) -> bytes:
    """A longer replay is thinned to `max_frames`, evenly; each frame shows its step number."""
    if not 0.1 <= fps <= 50 or max_frames < 2:
        raise InputError(
            f"A GIF needs an fps from 0.1 to 50 and a max_frames of 2 or more, "
            f"not {brief(fps)} and {brief(max_frames)}."
        )
    times = spread(max(track.length for track in tracks), max_frames)
    columns = [[track.frame(min(t, track.length - 1)) for t in times] for track in tracks]
    frames = [frame for column in columns for frame in column]
    pictures = [picture for picture in map(_picture, frames) if picture is not None]
    styles = looks(mark for picture in pictures for mark in marks_of(picture))
    size = layout(pictures[0]) if pictures else {"height": 0, "width": 1}
    tall = min(PANEL - 2 * MARGIN, (PANEL - 2 * MARGIN) * size["height"] / size["width"])
    below = max(len(_lines(frame)) for frame in frames) * LINE + 1.5 * MARGIN

    colours = palette(dark)
    figure = Figure((PANEL * len(tracks), tall + below + 0.55), dpi=100, facecolor=colours["page"])
    canvas = FigureCanvasAgg(figure)
    panels = [_Panel(figure, i, tall, below, styles, colours) for i in range(len(tracks))]
    images, swatch = [], _swatch(colours)
    with progress("Drawing the GIF", len(times)) as advance:
        for i, time in enumerate(times):
            for panel, track, column in zip(panels, tracks, columns, strict=True):
                # Across skipped steps, a trail would show a way that the agent never took.
                trailed = track.scored and len(times) > times[-1]
                panel.show(track, column[i], min(time, track.length - 1), trailed)
            pixels, shape = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
            image = Image.frombuffer("RGBA", shape, pixels).convert("RGB")
            images.append(image.quantize(palette=swatch, dither=Image.Dither.NONE))
            advance(1)
    file, delays = io.BytesIO(), [round(1000 / fps)] * (len(images) - 1) + [PAUSE]
    images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=delays, loop=0)
    return file.getvalue()


class _Panel:
    """One track's part of the figure. Its text is made once and changed, which is quicker."""

    def __init__(
        self,
        figure: Figure,
        index: int,
        tall: float,
        below: float,
        styles: Mapping[Mark, Look],
        colours: Mapping[str, str],
    ) -> None:
        self.styles, self.colours = styles, colours
        self.outline: Any = None
        self.trail: list[tuple[float, float]] = []
        left, wide, (width, height) = (
            index * PANEL + MARGIN,
            PANEL - 2 * MARGIN,
            figure.get_size_inches(),
        )
        self.ax: Axes = figure.add_axes((left / width, below / height, wide / width, tall / height))
        self.ax.set_axis_off()

        def label(x: float, y: float, colour: str, **options: Any) -> Any:
            options |= {"color": colours[colour], "va": "top", "parse_math": False}
            return figure.text(x, y, "", transform=figure.dpi_scale_trans, **options)

        self.name = label(left, height - MARGIN, "ink", size=12, weight="bold")
        self.score = label(left + wide, height - MARGIN, "ink", size=11, ha="right")
        rows = [below - MARGIN * 0.75 - row * LINE for row in range(int(below / LINE))]
        self.lines = [
            (label(left, y, "faint", size=10), label(left + 0.8, y, "ink", size=10)) for y in rows
        ]

    def show(self, track: Track, frame: Frame, time: int, trailed: bool) -> None:
        self.name.set_text(drawable(text(track.name, 22)))
        self.score.set_text(f"step {time}" + f"   score {number(frame.score)}" * track.scored)
        lines = _lines(frame) + [("", "")] * len(self.lines)
        for labels, line in zip(self.lines, lines, strict=False):
            for label, words in zip(labels, line, strict=True):
                label.set_text(drawable(words))
        for artist in [*self.ax.collections, *self.ax.patches, *self.ax.images, *self.ax.lines]:
            artist.remove()
        if (picture := _picture(frame)) is not None:
            if outline(picture) != self.outline:
                self.outline, self.places = outline(picture), layout(picture)
                self.trail = []
            paint(self.ax, picture, self.places, self.styles, self.colours)
            (focus,) = numbers_of(picture, [picture.focus], self.places["width"])
            if trailed and focus >= 0 and not picture.players:
                left, top = corner(self.places, focus)
                self.trail = [*self.trail[-TRAIL:], (left + 0.5, top + 0.5)]
                style = {"color": self.colours["blue"], "alpha": 0.35, "linewidth": 3, "zorder": 2}
                self.ax.add_artist(Line2D(*zip(*self.trail, strict=True), **style))  # type: ignore[arg-type]


def _swatch(colours: Mapping[str, str]) -> Image.Image:
    """One palette for every frame, so that the file need hold only what changes between them."""
    page = np.array(ImageColor.getrgb(colours["page"]))
    inks = np.array([ImageColor.getrgb(colour) for colour in colours.values()])
    strong = inks[abs(inks - page).max(axis=1) > 60]
    edges = [page + (strong - page) * share for share in np.linspace(0.2, 0.9, 6)]
    swatch = Image.new("P", (1, 1))
    swatch.putpalette(np.vstack([inks, *edges]).astype(np.uint8).tobytes())
    return swatch


def _picture(frame: Frame) -> Picture | None:
    return next((part for part in frame.parts.values() if isinstance(part, Cells | Network)), None)


def _lines(frame: Frame) -> list[tuple[str, str]]:
    """(label, text) for each line under the picture. A long note is cut to a line or a few."""
    picture = _picture(frame)
    parts = {"": picture.caption} if picture and picture.caption else {}
    parts |= {k: v for k, v in frame.parts.items() if not isinstance(v, Cells | Network)}
    if "Reward" in parts:
        parts["Action"] = f"{text(parts['Action'], 24)}   (reward {parts.pop('Reward')})"
    lines = []
    for label, value in parts.items():
        match note(value):
            case [str(heading), {"bars": bars}]:
                lines.append((label, text(heading, LETTERS)))
                for name, worth, length, _ in sorted(bars, key=lambda bar: (not bar[3], -bar[2]))[
                    :4
                ]:
                    bar = ("▬" if length > 0 else "▭") * round(16 * abs(length))  # a loss is hollow
                    lines.append((f"  {text(name, 8)}", f"{bar} {worth}".strip()))
            case _:
                most = 4 if not picture else 1 if label in ("Percept", "Belief") else 3
                wrapped = textwrap.wrap(text(value, 400), LETTERS, max_lines=most, placeholder=" …")
                lines += [("" if i else text(label, 9), line) for i, line in enumerate(wrapped)]
    return lines
