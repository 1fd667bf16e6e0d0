"""Drawings made of boxes and arrows: a world's state graph, and a proof tree."""

import cmath
import textwrap
from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch

from peaslab.common import BudgetError, InputError, brief
from peaslab.common.text import number
from peaslab.environments.core.worlds import World
from peaslab.views.drawing.painting import drawable, new_axes, title
from peaslab.views.drawing.scenes import MAX_ARRANGED, arrange
from peaslab.views.drawing.theme import palette
from peaslab.views.notes import telling_apart, text
from peaslab.views.proofs import is_proof, proof_tree

MAX_NAMED = 30  # with more states than this there is no room for words


def plot_states(
    world: Any,
    label: Callable[[Any], Any] | None = None,
    *,
    dark: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """The reachable states of a world, or a graph from `Tables.to_networkx`, with the actions.

    Starts are shaded, and terminal states have a heavy border.

    `label(state)` gives the text in a state's box. A large graph is drawn as dots, with no text.

    `dark=True` uses dark colours. `ax` is the matplotlib axes to draw on; by default, new ones.
    """
    graph = _state_graph(world)
    index = {state: i for i, state in enumerate(graph)}
    moves: dict[tuple[int, int], list[str]] = {}
    for state, after, data in graph.edges(data=True):
        p = data.get("probability", 1)
        chance = "" if p == 1 else f" {p:.2g}" if isinstance(p, float) else f" {text(p, 14)}"
        words = text(data.get("action", ""), 14) + chance
        moves.setdefault((index[state], index[after]), []).append(words)
    between = [(a, b) for a, b in moves if a != b]
    places, colours = arrange(len(index), between), palette(dark)
    named, side = len(index) <= MAX_NAMED, 2.4 * len(index) ** 0.5 + 1
    wide, tall = (max(values) - min(values) + 0.3 for values in zip(*places, strict=True))
    ax = ax or new_axes(side * 1.3, side * 1.3 * tall / wide, dark, inches=1)
    inch = 1.3 * max(wide / min(side * 1.3, 11), tall / 8)  # roughly, in the units of `places`
    kinds = [_kind(data, colours) for _, data in graph.nodes(data=True)]

    if named:
        label = label or telling_apart(graph, "\n")
        boxes = [
            _box(ax, place, _wrap(label(state)), colours, **kind)
            for state, place, kind in zip(graph, places, kinds, strict=True)
        ]
        for (a, b), actions in moves.items():
            (x, y), (u, v), bend = places[a], places[b], 0.18 * ((b, a) in moves)
            middle = (x + u + bend * (v - y)) / 2, (y + v - bend * (u - x)) / 2
            if a == b:
                neighbours = [places[c + d - a] for c, d in between if a in (c, d)]
                middle = _beside(places[a], neighbours, inch)
                ax.update_datalim([middle])
            words = "\n".join(actions if len(actions) <= 4 else [*actions[:3], "…"])
            plain = {"facecolor": colours["page"], "linewidth": 0, "boxstyle": "round,pad=0.1"}
            tag = _box(ax, middle, words, colours, **plain)
            tag.set(size=8, color=colours["blue"], zorder=3.5 if bend else 5)
            if bend and a != b:  # outside its own arrow, so that the two directions stay apart
                out = cmath.rect(1.5, cmath.phase(complex(v - y, x - u)))
                across, up = (1 + (part > 0.4) - (part < -0.4) for part in (out.real, out.imag))
                tag.set(ha=("right", "center", "left")[across], va=("top", "center", "bottom")[up])
            if a == b:  # out to its words, and back
                _arrow(ax, boxes[a], tag, 0.6, colours["faint"], head="-")
                _arrow(ax, tag, boxes[a], 0.6, colours["faint"])
            else:
                _arrow(ax, boxes[a], boxes[b], bend, colours["faint"])
    else:
        lines = [(places[a], places[b]) for a, b in between]
        ax.add_collection(LineCollection(lines, colors=colours["line"], zorder=0))
        styles: dict[str, Any] = {f"{key}s": [kind[key] for kind in kinds] for key in kinds[0]}
        ax.scatter([x for x, _ in places], [y for _, y in places], s=60, **styles)
    ax.update_datalim(places)
    ax.margins(0.12)
    ax.set(aspect="equal", adjustable="datalim")
    ax.set_axis_off()
    title(ax, f"{graph.name or 'The graph'}: {number(len(index))} states", dark)
    return ax


def plot_proof(proof: Any, *, dark: bool = False, ax: Axes | None = None) -> Axes:
    """A proof as a tree, from its conclusion on the left to its facts on the right.

    `dark=True` uses dark colours. `ax` is the matplotlib axes to draw on; by default, new ones.
    """
    if not is_proof(proof):
        raise InputError(f"{brief(proof)} is not a proof; pass what kb.why(query) gives.")
    colours = palette(dark)
    claims: list[tuple[int, float, str, bool]] = []
    links: list[tuple[int, float, float]] = []
    rows = 0.0

    def place(step: dict[str, Any], depth: int) -> float:
        """A fact takes the next row, and another claim is level with its premises."""
        nonlocal rows
        words, below = _wrap(step["claim"], 34), [place(part, depth + 1) for part in step["from"]]
        tall = 1.4 + words.count("\n")
        y = (below[0] + below[-1]) / 2 if below else rows + tall / 2
        rows += 0 if below else tall + 0.5
        claims.append((depth, y, words, not below))
        links.extend((depth, y, end) for end in below)
        return y

    place(proof_tree(proof, text), 0)
    widths = [0.0] * (max(depth for depth, *_ in claims) + 1)
    for depth, _, words, _ in claims:
        widths[depth] = max(widths[depth], 0.08 * max(map(len, words.split("\n"))) + 0.6)
    lefts = [sum(widths[:depth]) for depth in range(len(widths) + 1)]
    if ax is None:
        ax = new_axes(1, 1, dark)
        ax.figure.set_size_inches(lefts[-1] + 0.4, 0.2 * rows + 0.4)  # type: ignore[union-attr]
    for depth, y, words, fact in claims:
        fill = colours["haze" if fact else "floor"]
        _box(ax, (lefts[depth], y), words, colours, facecolor=fill).set(ha="left", in_layout=False)
    elbows = [
        [(lefts[d], y), (lefts[d + 1] - 0.2, y), (lefts[d + 1] - 0.2, end), (lefts[d + 1], end)]
        for d, y, end in links
    ]
    ax.add_collection(LineCollection(elbows, colors=colours["faint"], linewidths=1, zorder=0))
    ax.set(xlim=(-0.15, lefts[-1]), ylim=(rows, -0.5))
    ax.set_axis_off()
    return ax


def _beside(place: Any, neighbours: Any, reach: float) -> tuple[float, float]:
    """A point near a state, on the side that is farthest from its arrows."""
    here = complex(*place)
    taken = [cmath.rect(1, cmath.phase(complex(*other) - here)) for other in neighbours]
    ways = [1j * cmath.rect(1, turn * cmath.tau / 16) for turn in range(16)]
    way = max(ways, key=lambda way: min((abs(way - other) for other in taken), default=0))
    far = here + way * reach * (0.7 + 0.4 * abs(way.real))  # a box is wider than it is tall
    return far.real, far.imag


def _arrow(ax: Axes, start: Any, end: Any, bend: float, colour: str, head: str = "-|>") -> None:
    """From the edge of one box to the edge of another."""
    arrow = FancyArrowPatch(
        start.get_position(), end.get_position(), connectionstyle=f"arc3,rad={bend}"
    )
    arrow.set(arrowstyle=head, mutation_scale=13, color=colour)
    arrow.set(patchA=start.get_bbox_patch(), patchB=end.get_bbox_patch())
    arrow.set(zorder=4)  # above the boxes, which have no size until they are drawn
    ax.add_artist(arrow)


def _state_graph(world: Any) -> Any:
    from peaslab.environments.derived.tables import tabulate

    source: Any
    try:
        source = tabulate(world, max_states=MAX_ARRANGED) if isinstance(world, World) else world  # type: ignore[arg-type]
    except BudgetError:
        source = None
    graph = source.to_networkx() if hasattr(source, "to_networkx") else source
    if not hasattr(graph, "edges") or not 0 < len(graph) <= MAX_ARRANGED:
        raise InputError(
            f"Only a world or a graph of 1 to {MAX_ARRANGED} states can be drawn; "
            "for a larger one, pass a part of tabulate(world).to_networkx()."
        )
    return graph


def _kind(data: dict[str, Any], colours: dict[str, str]) -> dict[str, Any]:
    return {
        "facecolor": colours["haze" if data.get("start") else "floor"],
        "edgecolor": colours["ink" if data.get("terminal") else "faint"],
        "linewidth": 2.5 if data.get("terminal") else 0.8,
    }


def _wrap(value: Any, width: int = 18) -> str:
    lines = text(value, 200).splitlines()
    return "\n".join(part for line in lines for part in textwrap.wrap(line, width))


def _box(ax: Axes, place: Any, words: str, colours: dict[str, str], **style: Any) -> Any:
    box = {"boxstyle": "round,pad=0.35", "edgecolor": colours["faint"], "linewidth": 0.8} | style
    options: dict[str, Any] = {"ha": "center", "va": "center", "size": 9, "parse_math": False}
    return ax.text(place[0], place[1], drawable(words), color=colours["ink"], bbox=box, **options)
