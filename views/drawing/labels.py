"""Where the words on a graph go: a length on each edge, and each name where it hides least."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from peaslab.common.text import number, printable

MAX_LENGTHS = 120  # a graph with more lines than this has no room for their labels
LETTER, LINE = 0.24, 0.5  # the width of a letter and the height of a line, where a node is 1 across
SIDES = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)]  # best first

Points = Sequence[tuple[float, float]]


class Label(NamedTuple):
    x: float  # of its centre
    y: float
    text: str

    @property
    def reach(self) -> float:
        """Half of its width, roughly."""
        return LETTER * (len(self.text) + 0.4 * sum(map(str.isupper, self.text))) / 2


def edge_labels(centres: Points, edges: Sequence[tuple[Any, ...]]) -> list[Label]:
    """Edges on one line share a label. If every length is 1 they say nothing, and are left off."""
    words: dict[tuple[int, int], dict[str, None]] = {}
    for a, b, *label in edges:
        if label and a != b:
            written = number(label[0]) if isinstance(label[0], float) else printable(label[0])
            words.setdefault((min(a, b), max(a, b)), {})[written[:12]] = None
    if len(words) > MAX_LENGTHS or all(list(each) == ["1"] for each in words.values()):
        return []
    labels = []
    for (a, b), each in words.items():
        (x, y), (u, v) = centres[a], centres[b]
        labels.append(Label((x + u) / 2, (y + v) / 2, " / ".join(list(each)[:3])))
    return labels


def node_labels(
    centres: Points, edges: Sequence[tuple[Any, ...]], names: Sequence[str], others: Sequence[Label]
) -> list[Label]:
    """Each name in turn takes the side of its node on which it covers the fewest marked points."""
    nodes = np.array(centres).reshape(-1, 2)
    marked = [np.linspace(nodes[a], nodes[b], 24) for a, b, *_ in edges[:MAX_LENGTHS]]
    marked += [nodes + 0.35 * side for side in np.array(SIDES)] + [_points(one) for one in others]
    points, labels = np.vstack(marked), []
    for (x, y), name in zip(centres, names, strict=True):
        half = np.array([Label(x, y, name).reach, LINE / 2])
        spots = np.add((x, y), [(half + (0.4 if all(s) else 0.58)) * s for s in SIDES])
        covered = (abs(points - spots[:, None]) < half + 0.1).all(axis=2).sum(axis=1)
        labels.append(Label(*spots[covered.argmin()].tolist(), name))  # type: ignore[call-arg]
        points = np.vstack([points, _points(labels[-1])])
    return labels


def _points(label: Label) -> Any:
    """Points all over a label, so that covering it costs more than covering a line."""
    xs = np.linspace(label.x - label.reach, label.x + label.reach, 3 * len(label.text) + 2)
    return np.array([(x, label.y + dy * LINE) for x in xs for dy in (-0.4, 0, 0.4)])
