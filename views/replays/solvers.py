"""Replays of thinking: a search's frontier as it grows, and a constraint solver's trace."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from peaslab.common import InputError, brief
from peaslab.common.text import number
from peaslab.environments.core.pictures import Cells, Network, Picture, picture_of
from peaslab.environments.core.worlds import name_of
from peaslab.views.drawing.boards import domains_picture
from peaslab.views.drawing.places import place_of
from peaslab.views.notes import Text
from peaslab.views.replays.frames import Frame, Track, spread
from peaslab.views.replays.replay import Replay

MAX_SEARCH_FRAMES, MAX_TRACE_FRAMES = 200, 5000


def replay_search(world: Any, *plans: Any) -> Replay:
    """Plans from `search(world, method, trace=True)`, side by side and at one pace.

    A long search makes several expansions in each frame.
    """
    if not plans or not all(hasattr(p, "trace") and (p.trace or not p.expanded) for p in plans):
        raise InputError("There is no search to replay; pass search(world, method, trace=True).")
    stride = 1 + max(len(plan.trace) for plan in plans) // MAX_SEARCH_FRAMES
    tracks = [_track(plan.method, list(_search_frames(world, plan, stride))) for plan in plans]
    pace = f"{stride:,} expansions a step" if stride > 1 else "one expansion a step"
    return Replay(tracks, f"Searching {name_of(world)}", pace)


def replay_trace(trace: Any, *, graph: Any = None, title: str = "Solving constraints") -> Replay:
    """What a solver tried and ruled out, from a search made with `trace=True`.

    Sudoku, magic squares and queens get their boards, and a colouring does if given its `graph`.
    """
    trace = getattr(trace, "trace", trace)
    if not getattr(trace, "domains", None):
        raise InputError(
            f"{brief(trace)} is not a solver's trace; find a solution with trace=True."
        )
    kept, counts = set(spread(len(trace.steps), MAX_TRACE_FRAMES)), Counter[str]()
    moments: list[tuple[Any, Any, int, int]] = [(trace.domains, None, 0, 0)]
    for i, (step, domains) in enumerate(zip(trace.steps, trace.frames(), strict=True)):
        counts[step.kind] += 1
        if i in kept:
            moments.append((domains, step, counts["assign"] + counts["move"], counts["fail"]))

    def frame(t: int) -> Frame:
        domains, step, tried, failed = moments[t]
        picture = domains_picture(domains, trace.domains, step and step.variable, graph)
        doing = str(step._replace(reason="")).strip() if step else "start"
        parts = {"Board": picture, "Action": doing} | (
            {"Why": step.reason} if step and step.reason else {}
        )
        return Frame(
            parts
            | {"So far": {"depth": step.depth if step else 0, "tried": tried, "dead ends": failed}}
        )

    remarks = [f"{len(kept):,} of {len(trace.steps):,} steps"] * (len(kept) < len(trace.steps))
    remarks += ["later steps were not kept"] * trace.truncated
    return Replay([Track("solver", len(moments), frame)], title, "; ".join(remarks))


def _track(name: str, frames: list[Frame]) -> Track:
    return Track(name, len(frames), frames.__getitem__)


def _search_frames(world: Any, plan: Any, stride: int) -> Iterator[Frame]:
    start = plan.states[0]
    sheet = None if place_of(world, start) is None else _Sheet(world, plan)
    reached, expanded = {start}, set[Any]()

    def frame(state: Any, count: int, parts: dict[str, Any]) -> Frame:
        picture = sheet.picture(state) if sheet else picture_of(world, state)
        counts = {"Expanded": f"{count:,}", "Frontier": f"{len(reached) - len(expanded):,}"}
        return Frame(({"World": picture} if picture else {}) | parts | counts)

    yield frame(start, 0, {"State": Text(start)})
    for count, (state, children) in enumerate(plan.trace, start=1):
        if state == start and count > 1:  # an iterative search begins its next round
            reached, expanded = {start}, set()
            sheet = sheet and _Sheet(world, plan)
        new = [child for child in children if child not in reached]
        reached.update(new, [state])  # a backward search begins at a state that nothing led to
        expanded.add(state)
        if sheet:
            sheet.mark(new, "frontier")
            sheet.mark([state], "expanded")
        if count % stride == 0:
            yield frame(state, count, {"State": Text(state)})
    if sheet:
        sheet.mark(plan.states, "path on expanded")
    found = f"{len(plan):,} steps, cost {number(plan.cost)}"
    yield frame(plan.states[-1], len(plan.trace), {"Plan": found})


class _Sheet:
    """The world's picture, on which the search's progress is marked."""

    def __init__(self, world: Any, plan: Any) -> None:
        self.world, self.base = world, picture_of(world, plan.states[0])
        assert self.base is not None
        legend = self.base.legend
        spare = (glyph for glyph in "?;:~`|,_'=" if glyph not in legend)
        self.glyphs = {kind: next(spare) for kind in ("frontier", "expanded", "path on expanded")}
        self.legend = {**legend, **{glyph: kind for kind, glyph in self.glyphs.items()}}
        # Only bare ground is marked, so that the start, the goal and any obstacle stay in view.
        self.bare = {"", " ", *self.glyphs.values(), *(g for g in legend if legend[g] == "empty")}
        self.bare |= {"."} - set(legend)
        self.nodes = dict(self.base.nodes) if isinstance(self.base, Network) else {}
        self.rows = list(self.base.rows) if isinstance(self.base, Cells) else []
        self.changed: dict[int, list[str]] = {}  # frames share the rows that did not change

    def mark(self, states: Any, kind: str) -> None:
        for state in states:
            place = place_of(self.world, state)
            line: Any = self.nodes
            if self.rows:
                row, place = place
                line = self.changed.get(row) or self.changed.setdefault(row, list(self.rows[row]))
            if line[place] in self.bare:
                line[place] = self.glyphs[kind]

    def picture(self, state: Any) -> Picture:
        focus = place_of(self.world, state)
        if isinstance(self.base, Network):
            return replace(self.base, nodes=dict(self.nodes), legend=self.legend, focus=focus)
        while self.changed:
            r, row = self.changed.popitem()
            self.rows[r] = "".join(row) if isinstance(self.rows[r], str) else row
        return Cells(list(self.rows), self.legend, focus=focus)
