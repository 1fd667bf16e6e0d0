"""What a learning curve measures, and gathering its points as a training goes on."""

from array import array
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from peaslab.agents.isolation.purity import steady_tables
from peaslab.common import InputError, brief, suggest
from peaslab.common.text import listing
from peaslab.environments.core.contract import require_rules

MEANINGS = {
    "score": "reward",  # by step; a learner labels its own curve by episode
    "length": "episode length",
    "best": "share of best actions",
    "regret": "regret",
}
TIE = 1e-7  # an action that loses less than this share of the best value is a best one
BATCH = 200_000  # steps from Python that are measured together


@dataclass(frozen=True)
class CurveKind:
    """One of the `MEANINGS`, with a point for each episode or for each step."""

    measure: str = "score"
    by: str = "episode"

    def __post_init__(self) -> None:
        options = ("curve", self.measure, list(MEANINGS)), ("by", self.by, ["episode", "step"])
        for name, given, choices in options:
            if given not in choices:
                raise InputError(
                    f"{name} cannot be {brief(given)}{suggest(str(given), choices)}; "
                    f"choose from {listing(choices)}."
                )

    def labels(self, learner: Any) -> tuple[str, str]:
        """What one point stands for, and what it measures."""
        if self == CurveKind():
            return learner.curve_unit, learner.curve_meaning
        return self.by, MEANINGS[self.measure]

    @property
    def is_judged(self) -> bool:
        """Whether it compares each action with the best."""
        return self.measure in ("best", "regret")

    @property
    def needs_steps(self) -> bool:
        return self.is_judged or (self.measure, self.by) == ("score", "step")


class Log(NamedTuple):
    """Some episodes and, if they are needed, their steps. A choice is numbered as in `Tables`."""

    scores: Any
    lengths: Any
    choices: Any
    rewards: Any


class Recorder:
    """Takes a training's episodes, from Python or from the compiled loop, and gives its curve.

    It keeps them in `tally`, which is saved with each checkpoint.
    """

    def __init__(self, kind: CurveKind, world: Any, steps: int | None, tally: dict[str, Any]):
        self.kind, self.tally = kind, tally
        tally.update(steps=0, parts=[], waiting=_empty_log())
        if kind.is_judged:
            from peaslab.agents.mdp.solution import Solution

            require_rules(world, f"A curve of {MEANINGS[kind.measure]}")
            # To this depth, the choices have the same numbers as in the compiled loop.
            tables = steady_tables(world, depth=None if steps is None else steps + 1)
            self._solution = Solution(tables, steps)

    def add(self, episode: Any) -> None:
        """Take an episode from Python. It must have its steps if the kind of curve needs them."""
        log = self.tally["waiting"]
        self.tally["steps"] += episode.length
        log.scores.append(episode.score)
        log.lengths.append(episode.length)
        for step in episode.steps if self.kind.needs_steps else ():
            log.rewards.append(step.reward)
            if self.kind.is_judged:
                log.choices.append(self._choice(step.state, step.action))
        if len(log.rewards) > BATCH:
            self.extend([], 0)

    def extend(self, parts: list[NDArray[np.float64]], steps: int) -> None:
        """Take the `points` of later episodes, which had this many steps."""
        tally = self.tally
        tally["parts"] += [self.points(Log._make(map(np.array, tally["waiting"]))), *parts]
        tally.update(waiting=_empty_log(), steps=tally["steps"] + steps)

    def curve(self) -> NDArray[np.float64]:
        self.extend([], 0)
        return np.concatenate(self.tally["parts"], dtype=float)

    def points(self, log: Log) -> Any:
        measure, by_step = self.kind.measure, self.kind.by == "step"
        lengths = log.lengths.astype(np.intp)  # which `repeat` needs, where that has 32 bits
        if measure == "score":
            return log.rewards if by_step else log.scores
        if measure == "length":
            return lengths.repeat(lengths) if by_step else lengths
        episodes = np.arange(len(lengths)).repeat(lengths)  # that each step is in
        times = np.arange(len(episodes)) - (lengths.cumsum() - lengths)[episodes]
        losses = self._losses(log.choices, times)
        if measure == "best":
            if by_step:
                return losses == 0
            return 1 - np.bincount(episodes, losses > 0, len(lengths)) / np.maximum(lengths, 1)
        losses *= self._solution.discount**times
        return losses if by_step else np.bincount(episodes, losses, len(lengths))

    def _choice(self, state: Any, action: Any) -> int:
        tables = self._solution.tables
        return tables.choices(tables.number(state))[list(tables.world.legal(state)).index(action)]

    def _losses(self, choices: Any, times: Any) -> Any:
        """What each choice gave away, beside the best one with as many steps left."""
        solution, losses = self._solution, np.zeros(len(choices))
        if solution.steps is None:
            times = np.zeros_like(times)
        order, counts = times.argsort(), np.bincount(times)
        groups = np.split(order, counts.cumsum())[:-1]
        for time, steps in enumerate(groups):
            best, worth = solution.choice_values(solution.steps and solution.steps - time)
            lost = best[choices[steps]] - worth[choices[steps]]
            losses[steps] = np.where(lost > TIE * np.abs(best[choices[steps]]) + TIE**2, lost, 0)
        return losses


def _empty_log() -> Log:
    return Log(array("d"), array("q"), array("q"), array("d"))
