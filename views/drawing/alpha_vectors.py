"""The value of each belief in a world of two states, as the highest of some lines."""

from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from peaslab.common import InputError
from peaslab.common.text import printable
from peaslab.views.plots import COLOURS, STYLE, Plot, save_figure


def plot_alpha_vectors(found: Any, path: str | Path | None = None) -> Figure:
    """Draw what `alpha_vectors` has `found`, and save it if there is a `path`.

    Each plan is a line, in the colour of its first action. It is thick where it is the best.
    """
    if len(getattr(found, "states", ())) != 2 or not hasattr(found, "vectors"):
        raise InputError("This plot needs the result of alpha_vectors in a world of two states.")
    first, second = found.states
    x = np.linspace(0, 1, 1001)
    lines = np.array([x * v.values[first] + (1 - x) * v.values[second] for v in found.vectors])
    colours = dict(zip(dict.fromkeys(v.action for v in found.vectors), cycle(COLOURS)))
    top, best, key = lines.max(axis=0), lines.argmax(axis=0), {}
    with matplotlib.rc_context(STYLE):
        figure = Plot(figsize=(5.6, 3.2), layout="constrained")
        axes = figure.add_subplot(xlabel=printable(f"probability of {first}"), ylabel="value")
        for number, (vector, line) in enumerate(zip(found.vectors, lines, strict=True)):
            colour = colours[vector.action]
            axes.plot(x, line, color=colour, linewidth=0.6, alpha=0.5)
            (thick,) = axes.plot(x[best == number], line[best == number], color=colour, lw=3)
            key[printable(vector.action)] = thick
        span = np.ptp(top) or 1
        axes.set(xlim=(0, 1), ylim=(top.min() - 0.6 * span, top.max() + 0.1 * span))
        figure.legend(key.values(), key, loc="outside right center", frameon=False)
        if path is not None:
            save_figure(figure, path)
    return figure
