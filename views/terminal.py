"""Episodes in the terminal: as a table of steps, or as an animation."""

import time
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from peaslab.common import brief
from peaslab.common.text import number, printable, table
from peaslab.environments.core.pictures import Cells, picture_of

# By a word of the glyph's meaning. The glyphs differ too, so nothing rests on colour alone.
_STYLES = {
    "agent": "bold bright_cyan",
    "goal": "bold bright_green",
    "owner": "bold bright_green",
    "danger": "bold bright_red",
    "pedestrian": "bold bright_red",
    "dirt": "yellow",
    "empty": "dim",
}


def drawing(world: Any, state: Any, height: int = 24, width: int = 40) -> str:
    """A state as text: its picture, cut to the part around the agent, or else its value."""
    picture = picture_of(world, state)
    if isinstance(picture, Cells):
        picture = _cropped(picture, height, width)
    return printable(brief(state, 400) if picture is None else picture)


def steps_table(steps: Sequence[Any], most: int | None = 30) -> str:
    """A row for each step, or for each run of steps that differ only in the figures they give.

    Steps count from 0, as in `episode.steps`. Players who act at once share a step, as in a replay.
    """
    extras = [name for name in ("time", "player") if steps and hasattr(steps[0], name)]
    rows: list[Sequence[Any]] = []
    shown, said = 0, [""]
    runs = groupby(
        _numbered(steps),
        lambda n: (n[1].state, n[1].action, n[1].reward, getattr(n[1], "player", 0)),
    )
    for _, alike in islice(runs, most):
        run = list(alike)
        (first, step), last, count = run[0], run[-1][0], len(run)
        label = f"{first}" + f"-{last}" * (last > first)
        who = [getattr(step, name) for name in extras]
        reason = str(step.reason).splitlines() or [""]
        said, reason = reason, ["(as above)"] if reason == said and len(reason) > 1 else reason
        rows.append([label, *who, step.action, float(step.reward), reason[0]])
        rows += [[""] * (3 + len(extras)) + [line] for line in reason[1:]]
        shown += count
    header = ["step", *extras, "action", "reward", "why"]
    rest = f"\n… and {len(steps) - shown:,} more steps" if shown < len(steps) else ""
    return table(header, rows) + rest


def _numbered(steps: Any) -> Iterator[tuple[int, Any]]:
    if not hasattr(steps, "rounds"):
        return enumerate(steps)
    sizes = filter(None, (len(played.choices[0]) for played in steps.rounds))
    return zip((t for t, size in enumerate(sizes) for _ in range(size)), steps, strict=True)


def watch(episode: Any, delay: float = 0.3) -> None:
    """Animate an episode. If the output is not a terminal, print the frames one after another."""
    from rich.console import Console
    from rich.live import Live

    console = Console()
    frames = _frames(episode, max(5, console.height - 10), max(5, console.width // 2))
    if not console.is_terminal:
        for frame in frames:
            console.print(frame, end="\n\n")
        return
    with Live(console=console, auto_refresh=False) as live:
        for frame in frames:
            live.update(frame, refresh=True)
            time.sleep(delay)


def _frames(episode: Any, height: int, width: int) -> Iterator[Any]:
    score, weight = 0.0, 1.0
    end = 1 + max((count for count, _ in _numbered(episode.steps)), default=0)
    for count, step in _numbered(episode.steps):
        frame = _coloured(episode.world, step.state, height, width)
        frame.append(f"\n\nstep {count} of {end}   score {number(score)}", "bold")
        for label, text in (
            ("sees", brief(step.percept, 160)),
            ("does", step.action),
            ("why", step.reason),
        ):
            frame.append(f"\n{label:<6}", "dim").append(printable(text))
        yield frame
        score, weight = score + weight * step.reward, weight * episode.world.discount
    yield _coloured(episode.world, episode.last_state, height, width)


def _coloured(world: Any, state: Any, height: int, width: int) -> Any:
    from rich.text import Text

    picture = picture_of(world, state)
    text = Text(drawing(world, state, height, width))
    if isinstance(picture, Cells):
        cells = len(text.plain) - len(picture.caption)
        board, caption = text[:cells], text[cells:]
        for glyph, meaning in picture.legend.items():
            if style := next((_STYLES[word] for word in meaning.split() if word in _STYLES), None):
                board.highlight_words([glyph], style)
        return board + caption
    return text


def _cropped(picture: Cells, height: int, width: int) -> Cells:
    rows, columns = len(picture.rows), max(map(len, picture.rows), default=0)
    if rows <= height and columns <= width:
        return picture
    row, column = picture.focus or (0, 0)
    top = max(0, min(row - height // 2, rows - height))
    left = max(0, min(column - width // 2, columns - width))
    part = [line[left : left + width] for line in picture.rows[top : top + height]]
    note = f"(part of {rows} × {columns}, from row {top}, column {left}) {picture.caption}"
    return Cells(part, picture.legend, note.strip())
