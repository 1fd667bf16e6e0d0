"""What an experiment found: every episode, the means, and the differences between agents."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from peaslab.common.files import replacing
from peaslab.common.text import listing, number, printable, share, spreadsheet_cell, table
from peaslab.experiments.intervals import Estimate
from peaslab.experiments.sweeps.batches import MEASURES, Failure
from peaslab.experiments.sweeps.outcomes import (
    Outcome,
    estimate,
    exact_scores,
    grouped,
    is_trained,
    sampled_estimate,
)

Record = dict[str, Any]
SHOWN_FAILURES = 10


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """Prints as a table. `frame` has every episode. `summary` and `differences` are plain dicts.

    `outcomes` has what happened in each cell of the experiment. `about` has the seeds, settings and
    versions. `exact` has the exact score and regret of each agent for which they are known.
    """

    outcomes: Sequence[Outcome]
    about: Record  # the seeds, the settings and the versions
    exact: Mapping[str, Record] = field(default_factory=dict)  # exact score and regret, by agent

    @property
    def failures(self) -> list[Failure]:
        """The `labels`, `seed`, `episode`, `error` and `traceback` of each failure."""
        return [outcome.failure for outcome in self.outcomes if outcome.failure]

    @cached_property
    def summary(self) -> list[Record]:
        """A record for each agent in each setting. One with any failed cell has no mean."""
        return [self._summarise(cells) for cells in grouped(self.outcomes)]

    @cached_property
    def differences(self) -> list[Record]:
        """For each pair of agents, `agent`'s score minus `other`'s, on the same episodes."""
        return [
            one[0].labels
            | {"other": other[0].labels["agent"]}
            | estimate(one, "score", less=other)._asdict()
            for setting in grouped(self.outcomes, ignoring=("agent",))
            for one, other in itertools.combinations(grouped(setting), 2)
        ]

    @cached_property
    def frame(self) -> Any:
        """A pandas DataFrame with one row for each episode.

        A failed cell has one row, with its `error`.
        """
        import pandas as pd

        cells = self.outcomes
        sizes = [1 if cell.failure else len(cell.done) for cell in cells]
        columns = _label_columns(cells, sizes)
        columns["episode"] = np.concatenate(
            [[c.failure.episode or 0] if c.failure else np.arange(len(c.done)) for c in cells]
        )
        if cells[0].starts:
            shown = [np.array([str(state) for state, _ in c.starts], dtype=object) for c in cells]
            turns = np.split(columns["episode"], np.cumsum(sizes)[:-1])
            taken = [names[turn % len(names)] for names, turn in zip(shown, turns, strict=True)]
            columns["start"] = pd.Categorical(np.concatenate(taken))
        for name in cells[0].columns:
            parts = [[math.nan] if cell.failure else cell.columns[name] for cell in cells]
            columns[name] = np.concatenate(parts)
        frame = pd.DataFrame(columns, copy=False)
        if not self.failures:
            return frame.astype({"length": "int64", "terminated": "bool"})
        frame["error"] = _repeated([cell.failure and cell.failure.error for cell in cells], sizes)
        return frame.astype({"length": "Int64", "terminated": "boolean"})

    @cached_property
    def curves(self) -> Any:
        """A DataFrame with a row for each episode of training, or each step."""
        import pandas as pd

        cells = [cell for cell in self.outcomes if cell.curve is not None]
        curves = [np.asarray(cell.curve) for cell in cells]
        measure, by = self.about.get("curve", ("score", "episode"))
        if not cells:
            return pd.DataFrame(columns=[*self.outcomes[0].labels, "seed", by, measure])
        columns = _label_columns(cells, [len(curve) for curve in curves])
        columns[by] = np.concatenate([np.arange(len(curve)) for curve in curves])
        return pd.DataFrame(columns | {measure: np.concatenate(curves)}, copy=False)

    def to_csv(self, path: str | Path) -> None:
        """Write `frame` to `path`. Text that a spreadsheet would run as a formula gets a `'`."""
        frame = self.frame.rename(columns=spreadsheet_cell)
        for name in frame.select_dtypes("category"):
            frame[name] = frame[name].map(spreadsheet_cell, na_action="ignore")
        with replacing(path) as file:
            frame.to_csv(file, index=False)

    def plot(self, path: str | Path | None = None, *, x: str = "", y: str = "score") -> Any:
        """Plot the means of the column `y`, with their intervals, against the parameter `x`.

        By default `x` is the first parameter that is a number. It returns a matplotlib figure, and
        saves it if there is a `path`: .png, .pdf or .svg.
        """
        from peaslab.experiments.sweeps.figures import score_figure

        return score_figure(self.outcomes, x, y, path)

    def plot_curves(self, path: str | Path | None = None) -> Any:
        """Plot the learning curves with their intervals, and save them if there is a `path`."""
        from peaslab.experiments.sweeps.figures import curves_figure

        return curves_figure(self.outcomes, self.about.get("curves", {}), path)

    def __repr__(self) -> str:
        return "\n".join([table(*self._table()), *map(printable, self._notes())])

    def _repr_html_(self) -> str:
        from peaslab.views.markup import html_table

        return html_table(*self._table(), caption=" ".join(self._notes()))

    def _summarise(self, cells: list[Outcome]) -> Record:
        labels, others = cells[0].labels, list(cells[0].columns)[1:]
        return (
            labels
            | estimate(cells, "score")._asdict()
            | {"episodes": sum(len(cell.done) for cell in cells if not cell.failure)}
            | {name: estimate(cells, name).mean for name in others}
            | self.exact.get(labels["agent"], {})
            | {"failed": sum(cell.failure is not None for cell in cells)}
        )

    def _table(self) -> tuple[list[str], list[list[Any]]]:
        leads = self._leads()
        # Where there is no rule for ending, the limit is the length of every episode.
        ends = [record["terminated"] for record in self.summary if not record["failed"]]
        shows_cut = self.about.get("may_end", any(ends)) and min(ends, default=1) < 1 - 1e-12
        rows = []
        for cells, record in zip(grouped(self.outcomes), self.summary, strict=True):
            row = {name: record[name] for name in cells[0].labels}
            if record["failed"]:
                row |= {
                    "mean": "failed",
                    "95% interval": f"({record['failed']} of {len(cells)} seeds)",
                }
            else:
                mean, low, high = _rounded(Estimate(record["mean"], record["low"], record["high"]))
                row["mean"] = mean
                row["95% interval"] = f"{number(low)} to {number(high)}" if low <= high else ""
                row["against the best"] = leads.get(cells[0], "")
                row["cut short"] = share(1 - record["terminated"]) if shows_cut else ""
                extra = [*list(cells[0].columns)[len(MEASURES) :], "exact", "regret"]
                row |= {name: record[name] for name in extra if record.get(name) is not None}
                if "regret_low" in record:
                    row["regret"] = " to ".join(
                        number(record[f"regret_{e}"]) for e in ("low", "high")
                    )
                if "optimum" in record:
                    best = record["optimum"]
                    row["best possible"] = str(best) if isinstance(best, tuple) else number(best)
                    row["from"] = "percepts" + " and rewards" * record["hears_rewards"]
            rows.append(row)
        names = dict.fromkeys(name for row in rows for name in row)
        header = [name for name in names if any(row.get(name, "") != "" for row in rows)]
        return header, [[row.get(name, "") for name in header] for row in rows]

    def _leads(self) -> dict[Outcome, str]:
        """How far each agent is behind the best in its setting, by paired difference."""
        leads = {}
        for setting in grouped(self.outcomes, ignoring=("agent",)):
            rivals = [cells for cells in grouped(setting) if not any(c.failure for c in cells)]
            if len(rivals) > 1:
                best = max(rivals, key=lambda cells: estimate(cells, "score").mean)
                for cells in rivals:
                    gap = estimate(cells, "score", less=best)
                    leads[cells[0]] = "best" if cells is best else _give_or_take(gap)
        return leads

    def _notes(self) -> list[str]:
        counts = sorted({record["episodes"] for record in self.summary if not record["failed"]})
        steps, train = self.about["steps"], self.about["train"]
        notes = [str(failure) for failure in self.failures[:SHOWN_FAILURES]]
        if len(self.failures) > SHOWN_FAILURES:
            notes.append(f"And {len(self.failures) - SHOWN_FAILURES:,} more cells failed.")
        if not counts:
            return notes
        size = f"Episodes a row: {listing(counts, '{:,}'.format)}."
        limit = "" if steps == [None] else f" Step limit: {listing(steps, str)}."
        training = f" Training: {train:,} episode{'s' * (train != 1)} a seed." if train else ""
        if "train" in self.about.get("parameters", ()):
            training = ""  # it has a column
        elif untrained := self.about.get("untrained"):
            training = (
                f" With no `train`, each episode starts untrained for {listing(untrained, str)}."
            )
        return [size + limit + training, *self._cautions(), *notes]

    def _cautions(self) -> list[str]:
        """Why an interval is missing, or is wider than its episodes alone would make it."""
        notes = []
        if stuck := self.about.get("exploring"):
            notes.append(
                f"{listing(stuck, str)} cannot be told to stop exploring, so every learner is "
                "scored as it explores; add a method frozen(self) that returns the greedy agent."
            )
        for cells in grouped(self.outcomes):
            name, (found, count) = cells[0].labels["agent"], sampled_estimate(cells, "score")
            exact, shown = exact_scores(cells).mean(), estimate(cells, "score")
            if is_trained(cells) and count == 1 and not math.isnan(found.mean):
                notes.append("One training gives no interval; give more seeds.")
            elif is_trained(cells) and shown.low < found.low:
                notes.append("A learner's interval allows for a failed training that no seed met.")
            elif shown.low < found.low or shown.high > found.high:
                if found.low == found.high and math.isnan(exact):
                    notes.append(
                        "Where all scored alike, the interval allows for a rare exception."
                    )
                elif not found.low <= exact <= found.high:
                    notes.append(f"The interval of {name} is widened to its exact {number(exact)}.")
        return list(dict.fromkeys(notes))[:SHOWN_FAILURES]


def _rounded(found: Estimate) -> Estimate:
    """Without the digits that the interval shows to be noise."""
    if not 0 < found.high - found.mean < math.inf:
        return found
    places = 2 - math.floor(math.log10(found.high - found.mean))
    return Estimate(*(round(value, places) for value in found))


def _give_or_take(found: Estimate) -> str:
    mean, _, high = _rounded(found)
    return f"{number(mean)} ± {number(high - mean)}" if high > mean else number(mean)


def _label_columns(cells: Sequence[Outcome], sizes: list[int]) -> dict[str, Any]:
    labels = [cell.labels | {"seed": cell.seed} for cell in cells]
    return {name: _repeated([own[name] for own in labels], sizes) for name in labels[0]}


def _repeated(values: list[Any], sizes: list[int]) -> Any:
    """A column with a value for each cell. Text is kept once, however many episodes there are."""
    import pandas as pd

    if all(isinstance(value, int | float) for value in values):
        return np.repeat(values, sizes)
    kinds = [value for value in dict.fromkeys(values) if value is not None]
    return pd.Categorical(values, categories=kinds).repeat(sizes)
