"""A car park's report, drawn over time."""

from pathlib import Path
from typing import Any

from peaslab.environments.builtin.carpark.reports import UNITS, TrafficReport
from peaslab.views.plots import Series, lines

SHOWN = ("time_to_park", "gate_wait", "queue_length", "occupancy", "turn_aways", "near_misses")


def plot_report(report: TrafficReport, path: str | Path | None = None, interval: float = 15) -> Any:
    """A panel for each measure: its course, and its mean and interval after the warm-up."""
    frame, panels = report.over_time(interval), {}
    hours = [minute / 60 for minute in frame.index]
    settled = [hour for hour in hours if hour >= report.warm_up / 60]
    for name in SHOWN:
        course = frame[name].dropna()
        times, values = [minute / 60 for minute in course.index], course.tolist()
        panel = {"over time": Series(times, values, values, values)}
        if settled:
            level = ([value] * len(settled) for value in report.estimates[name])
            panel["after the warm-up"] = Series(settled, *level)
        if times:
            panels[f"{name.replace('_', ' ')} ({UNITS[name]})"] = panel
    return lines(panels, "hours", "", path)
