"""What an experiment found: every episode, the means, and the differences between agents."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from peaslab.experiments.sweeps.cells import Column, Failure
from peaslab.experiments.sweeps.intervals import UNKNOWN, Estimate, estimate
from peaslab.views.text import number, printable, table

Record = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """The episodes of one cell, in order, or the failure that took their place."""

    labels: Record
    seed: int
    columns: dict[str, Column]
    starts: Sequence[tuple[Any, float]] = ()
    curve: Column | None = None
    failure: Failure | None = None


@dataclass(frozen=True, repr=False)
class Results:
    """Prints as a table. `frame` has every episode; `summary` and `differences` are plain records."""

    outcomes: Sequence[Outcome]
    about: Record = field(default_factory=dict)  # the settings and the versions

    @property
    def failures(self) -> list[Failure]:
        return [outcome.failure for outcome in self.outcomes if outcome.failure]

    @cached_property
    def summary(self) -> list[Record]:
        """A record for each agent in each setting. One with any failed cell has no mean."""
        return [
            group[0].labels
            | _estimate([group], "score")._asdict()
            | {"episodes": sum(len(cell.columns["score"]) for cell in group)}
            | {name: _estimate([group], name).mean for name in group[0].columns if name != "score"}
            | {"failed": sum(cell.failure is not None for cell in group)}
            for group in _grouped(self.outcomes)
        ]

    @cached_property
    def differences(self) -> list[Record]:
        """For each pair of agents, `agent`'s score less `other`'s, episode by episode."""
        return [
            one[0].labels
            | {"other": other[0].labels["agent"]}
            | _estimate([one, other], "score")._asdict()
            for setting in _grouped(self.outcomes, ignoring="agent")
            for one, other in itertools.combinations(_grouped(setting), 2)
        ]

    @cached_property
    def frame(self) -> Any:
        """A pandas DataFrame with a row for each episode."""
        import pandas as pd

        return pd.concat(
            [
                pd.DataFrame(
                    o.labels
                    | {"seed": o.seed, "episode": np.arange(len(o.columns["score"]))}
                    | o.columns
                )
                for o in self.outcomes
            ],
            ignore_index=True,
        )

    def __repr__(self) -> str:
        rows = [
            (r["agent"], r["mean"], f"{number(r['low'])} to {number(r['high'])}")
            for r in self.summary
        ]
        return "\n".join(
            [table(["agent", "mean", "95% interval"], rows), *map(printable, self.failures)]
        )


def _grouped(outcomes: Iterable[Outcome], ignoring: str = "") -> list[list[Outcome]]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        key = repr([value for name, value in outcome.labels.items() if name != ignoring])
        groups.setdefault(key, []).append(outcome)
    return list(groups.values())


def _estimate(groups: list[list[Outcome]], column: str) -> Estimate:
    """The mean of a column over one group's seeds, or of its difference between two groups."""
    cells = [cell for group in groups for cell in group]
    if any(cell.failure for cell in cells):
        return UNKNOWN
    first, *second = (np.array([cell.columns[column] for cell in group]) for group in groups)
    sample = first - second[0] if second else first
    return estimate(sample.ravel())
