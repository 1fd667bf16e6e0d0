"""The results of grading, and the files made from them: a CSV, results.json and feedback pages."""

import csv
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from os import PathLike
from pathlib import Path
from string import Template
from typing import Any

from peaslab.common.text import number, printable, table
from peaslab.experiments.grading.assignments import Assignment
from peaslab.experiments.grading.criteria import Criterion, Verdict
from peaslab.views.markup import escape, html_table
from peaslab.views.notes import text
from peaslab.views.replays.replay import replay


@dataclass(frozen=True, repr=False)
class Result:
    """One student's verdict on each criterion, and the start of what their program printed."""

    student: str
    criteria: Sequence[Criterion]
    verdicts: Sequence[Verdict]
    printed: str = ""
    entries: Sequence[str] = ()  # the files or folder, whose names may hold an ID or say "LATE"

    @property
    def marks(self) -> list[float]:
        return [criterion.points * verdict.passed for criterion, verdict in self._pairs()]

    @property
    def score(self) -> float:
        return sum(self.marks)

    @property
    def problem(self) -> str:
        """The first line of the first failure."""
        return next((v.message.partition("\n")[0] for v in self.verdicts if not v.passed), "")

    def gradescope(self) -> dict[str, Any]:
        """The contents of results.json. Every text is marked as plain, so none is read as HTML."""
        tests = [
            {
                "name": printable(criterion.name),
                "score": criterion.points * verdict.passed,
                "max_score": criterion.points,
                "status": "passed" if verdict.passed else "failed",
                "output": printable(verdict.message),
            }
            for criterion, verdict in self._pairs()
        ]
        formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
        output = self.printed and f"Your program printed:\n{printable(self.printed)}"
        return {"score": self.score, "output": output, **formats, "tests": tests}

    def feedback(self, title: str) -> str:
        """A page with each verdict, and a replay of each failure that opens where it went wrong."""
        sections, shown = [], set()
        for criterion, verdict in self._pairs():
            kind = "passed" if verdict.passed else "failed"
            body = f"<pre>{escape(verdict.message)}</pre>"
            if verdict.episode is not None and (id(verdict.episode), verdict.step) not in shown:
                shown.add((id(verdict.episode), verdict.step))
                body += replay(verdict.episode, start=verdict.step)._repr_html_()
            heading = escape(_heading(criterion, verdict))
            sections.append(f'<section class="{kind}"><h2>{heading}</h2>{body}</section>')
        if self.printed:
            printed = f"<pre>{escape(self.printed.replace(chr(13), ''))}</pre>"
            sections.append(f"<section><h2>What your program printed first</h2>{printed}</section>")
        page = files(__package__).joinpath("feedback.html").read_text(encoding="utf-8")
        return Template(page).substitute(
            title=escape(title), total=escape(self._total()), sections="\n".join(sections)
        )

    def save(self, folder: Path, title: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "results.json").write_text(json.dumps(self.gradescope(), indent=2), "utf-8")
        (folder / "feedback.html").write_bytes(self.feedback(title).encode())

    def __repr__(self) -> str:
        lines = [self._total()]
        for criterion, verdict in self._pairs():
            lines.append(_heading(criterion, verdict))
            lines += [f"    {line}" for line in verdict.message.splitlines()]
        return printable("\n".join(lines))

    def _pairs(self) -> list[tuple[Criterion, Verdict]]:
        return list(zip(self.criteria, self.verdicts, strict=True))

    def _total(self) -> str:
        possible = sum(criterion.points for criterion in self.criteria)
        return f"{self.student}: {number(self.score)} of {number(possible)} points"


@dataclass(frozen=True, repr=False)
class Grades:
    """A result for each student, in order of name. `grades["ann"]` is one of them."""

    assignment: Assignment
    results: Sequence[Result]

    def __getitem__(self, student: str) -> Result:
        return {result.student: result for result in self.results}[student]

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write grades.csv, and a feedback.html and a results.json in each students/NAME."""
        root = Path(folder)
        root.mkdir(parents=True, exist_ok=True)
        names = [criterion.name for criterion in self.assignment.criteria]
        rows: list[list[Any]] = [["student", "score", "out of", *names, "first problem", "files"]]
        rows += [
            [r.student, r.score, self.assignment.points, *r.marks, r.problem, "; ".join(r.entries)]
            for r in self.results
        ]
        # The byte-order mark is how Excel knows that accents are UTF-8.
        with (root / "grades.csv").open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
            writer.writerows([_as_cell(value) for value in row] for row in rows)
        for result in self.results:
            result.save(root / "students" / result.student, self.assignment.title)
        return root

    def _table(self) -> tuple[list[str], list[tuple[str, float, str]]]:
        header = ["student", f"of {number(self.assignment.points)}", "first problem"]
        return header, [(r.student, r.score, text(r.problem, 90)) for r in self.results]

    def __repr__(self) -> str:
        return table(*self._table())

    def _repr_html_(self) -> str:
        return html_table(*self._table(), caption=self.assignment.title)


def _heading(criterion: Criterion, verdict: Verdict) -> str:
    earned = f"{number(criterion.points * verdict.passed)}/{number(criterion.points)}"
    return f"{'pass' if verdict.passed else 'FAIL'}  {earned}  {criterion.name}"


def _as_cell(value: Any) -> Any:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return round(value, 9)
    return "'" * bool(re.match(r"\s*[=+\-@]|\t", value)) + printable(value)
