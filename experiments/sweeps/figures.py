"""Arranging an experiment's results as the plain series that the plots take."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from peaslab.common import InputError, suggest
from peaslab.common.text import listing
from peaslab.experiments.curves import curve_series
from peaslab.experiments.sweeps.outcomes import Outcome, estimate, grouped
from peaslab.views import plots


def score_figure(outcomes: Sequence[Outcome], x: str, y: str, path: str | Path | None) -> Any:
    varying = _varying(outcomes)
    numeric = [
        name for name in varying if all(type(o.labels[name]) in (int, float) for o in outcomes)
    ]
    _require("y", y, list(outcomes[0].columns))
    x = x or [*numeric, "agent"][0]
    _require("x", x, list(outcomes[0].labels))
    label = f"mean {y}, with 95% interval"

    def series(cells: list[Outcome]) -> plots.Series:
        points = [(group[0].labels[x], *estimate(group, y)) for group in grouped(cells)]
        return plots.Series(*zip(*(sorted(points) if x in numeric else points), strict=True))

    if x not in numeric:
        rest = [name for name in varying if name != x]
        panels = {_title(cells[0], rest): series(cells) for cells in grouped(outcomes, (x,))}
        return plots.dots(panels, label, path)
    rest = [name for name in varying if name not in (x, "agent")]
    panel_lines = {
        _title(panel[0], rest): {c[0].labels["agent"]: series(c) for c in grouped(panel, (x,))}
        for panel in grouped(outcomes, (x, "agent"))
    }
    return plots.lines(panel_lines, x, label, path)


def curves_figure(
    outcomes: Sequence[Outcome], axes: Mapping[str, Sequence[str]], path: str | Path | None
) -> Any:
    """`axes` says, for each learner, what its curve counts and what it measures."""
    failed = {repr(cell.labels) for cell in outcomes if cell.failure}
    learners = {cell.labels["agent"] for cell in outcomes if cell.curve is not None}
    trained = [c for c in outcomes if c.labels["agent"] in learners and c.labels.get("train", 1)]
    if not trained:
        raise InputError("No agent was trained, so there are no curves; give a learner and train.")
    # Several learners share a panel for each setting. A single one's settings share a panel.
    within = ["agent"] if len(learners) > 1 else [n for n in trained[0].labels if n != "world"]
    varying = _varying(trained)
    names = [name for name in varying if name in within] or ["agent"]
    panels = {
        _title(panel[0], [name for name in varying if name not in within]): {
            _title(cells[0], names): curve_series(
                [[np.nan]] if repr(cells[0].labels) in failed else [cell.curve for cell in cells],
                by_step=axes[cells[0].labels["agent"]][0] == "step",
            )
            for cells in grouped(panel)
        }
        for panel in grouped(trained, within)
    }
    x, y = (" or ".join(dict.fromkeys(words)) for words in zip(*axes.values(), strict=True))
    return plots.lines(panels, x, y, path)


def _varying(outcomes: Sequence[Outcome]) -> list[str]:
    first = outcomes[0].labels
    return [name for name in first if any(cell.labels[name] != first[name] for cell in outcomes)]


def _title(cell: Outcome, names: Sequence[str]) -> str:
    return ", ".join(
        cell.labels[name] if name in ("world", "agent") else f"{name} = {cell.labels[name]}"
        for name in names
    )


def _require(axis: str, name: str, choices: list[str]) -> None:
    if name not in choices:
        raise InputError(
            f"{axis} cannot be {name!r}{suggest(name, choices)}; choose from {listing(choices)}."
        )
