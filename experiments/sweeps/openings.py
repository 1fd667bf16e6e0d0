"""Seeing that episodes which were played in another process come out the same in this one.

A worker, or the process that stored a results file, orders its sets in its own way, and may lack a
setting that was made inside a library. No fingerprint covers those. So each batch notes what
happened in its first episodes, its *opening*, and this process plays them again.
"""

import time
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from peaslab.agents.core.baselines import RandomAgent
from peaslab.agents.isolation.outside import quietly, source_of_chance
from peaslab.agents.isolation.ownership import ATOMS
from peaslab.agents.isolation.reach import AGENT
from peaslab.agents.isolation.snapshots import Snapshot
from peaslab.experiments.running.loop import runner
from peaslab.experiments.running.watchdog import Hung, watchdog
from peaslab.experiments.sweeps.cells import Cell

EPISODES, STEPS = 20, 2000  # the most in an opening, though its first episode is always whole
PATIENCE = 0.2  # seconds for the episodes after the first
SHARE = 0.05  # of an experiment's time, for the openings after each agent's first
CAUSE = (
    "that happens if code depends on the order of a set (use sorted), or on a setting made "
    "inside a library (make it in begin)"
)


class Opening(NamedTuple):
    """With `player` "random", it tries only the world. An "untrained" learner spares a training."""

    player: str
    first: int
    digests: list[int]
    fleeting: bool = False  # not to be stored, as it failed or has effects such as a log file


def digest(episode: Any) -> int:
    """A number for the score, the actions and the rewards, in a form that every process shares."""
    steps = [(step.action, step.reward) for step in islice(episode.steps, STEPS)]
    plain = [(action if type(action) in ATOMS else None, reward) for action, reward in steps]
    return zlib.crc32(ascii((episode.score, episode.length, plain)).encode())


def opening_of(cell: Cell, first: int, snapshot: Snapshot, opened: list[Any]) -> Opening | None:
    """After a batch: its opening, unless replaying that is needless or asks another program."""
    reach, listener = snapshot.reach, snapshot.listener
    if not reach.has_users_code or reach.unsaved or listener.reached_out:
        return None
    is_users, has_effects = AGENT in reach.users_sides, reach.has_effects or listener.wrote
    if is_users and not cell.trains:
        digests = list(map(digest, opened[:1] if has_effects else opened))
        return Opening("itself", first, digests, has_effects)
    player = "untrained" if is_users else "random"
    return None if has_effects else Opening(player, 0, [*_played(cell, player, 0, EPISODES)])


def opening_at_failure(cell: Cell, number: int | None) -> Opening:
    """A worker's error may come of a setting too, as a tensor of the wrong type does."""
    player, first = ("untrained", 0) if cell.trains else ("itself", number or 0)
    return Opening(player, first, [*_played(cell, player, first, 1)], fleeting=True)


class Replays:
    """Plays openings here: the first of each agent in each world, and others if time allows."""

    def __init__(self) -> None:
        self.began, self.spent = time.monotonic(), 0.0
        self.verdicts: dict[Any, bool] = {}
        self.tried: set[Any] = set()

    def has_differed(self, cell: Cell) -> bool:
        return self.verdicts.get(_pair(cell), False)

    def differs(self, cell: Cell, opening: Opening | None) -> bool:
        """Whether this agent in this world is found to behave otherwise here."""
        pair, setting, now = _pair(cell), repr(cell.labels), time.monotonic()
        has_time = self.spent < PATIENCE + SHARE * (now - self.began)
        is_wanted = pair not in self.verdicts or (has_time and setting not in self.tried)
        if opening and is_wanted and not self.has_differed(cell):

            def agrees() -> bool:
                here = list(_played(cell, *opening[:2], len(opening.digests)))
                return here == opening.digests[: len(here)]

            # An agent that looks at the clock never repeats itself, in any process.
            self.verdicts[pair] = not agrees() and not source_of_chance(agrees)
            self.tried.add(setting)
            self.spent += time.monotonic() - now
        return self.has_differed(cell)


def _pair(cell: Cell) -> Any:
    return cell.labels.get("world"), cell.labels.get("agent")


def _played(cell: Cell, player: str, first: int, count: int) -> Iterator[int]:
    agent = RandomAgent() if player == "random" else cell.agent
    steps = cell.steps if player == "itself" else min(cell.steps or STEPS, STEPS)
    extras, taken, deadline = list(cell.metrics.values()), 0, None
    try:
        with quietly(), runner(cell.world, agent, steps, extras=extras) as run:
            for number in range(first, first + count):
                with watchdog(cell.timeout, expendable=False):
                    episode = run(cell.seed, number, cell.start(number), True)
                yield digest(episode)
                taken, deadline = taken + episode.length, deadline or time.monotonic() + PATIENCE
                if taken >= STEPS or time.monotonic() > deadline:
                    break
    except (Exception, SystemExit, Hung):  # which is an outcome too, as of an untrained learner
        yield -1
