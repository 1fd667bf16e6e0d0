"""The world that the command line calls `timed`."""

from typing import Any

from peaslab.common import InputError
from peaslab.environments.timed import Timed
from peaslab.experiments import catalog


def timed(
    inner: str = "vacuum",
    options: dict[str, Any] | None = None,
    duration: Any = 1,
    think: float = 0,
    per_node: float = 0,
    idle: Any = None,
    until: float | None = 100,
    pace: float | None = None,
) -> Timed:
    """Any named world, with a dict of its own options, on a clock."""
    if not isinstance(options, dict | None):
        raise InputError("Give the inner world's options as a dict: options=\"{'slip': 0.2}\".")
    world = catalog.make_world(str(inner), options)
    return Timed(
        world, duration=duration, think=think, per_node=per_node, idle=idle, until=until, pace=pace
    )
