"""The students whom a grading has finished, kept on disk until the whole class is done."""

import hashlib
import json
import shutil
import uuid
from dataclasses import replace
from pathlib import Path

from peaslab.agents.isolation.fingerprints import Fingerprinter, source_digest
from peaslab.common.files import replacing
from peaslab.experiments.grading.assignments import Assignment
from peaslab.experiments.grading.criteria import Verdict
from peaslab.experiments.grading.folders import UNFINISHED
from peaslab.experiments.grading.reports import Result
from peaslab.experiments.grading.submissions import Submission


class Journal:
    """A file for each result, named by a digest of the assignment and the student's files.

    So a result is found again only if neither has changed.
    """

    def __init__(self, root: Path, assignment: Assignment, submissions: list[Submission]) -> None:
        self.folder, self.assignment = root / UNFINISHED, assignment
        try:
            version = Fingerprinter()((source_digest(), assignment))
        except RecursionError:  # a change would go unseen, so use no earlier result
            version = uuid.uuid4().hex
        self.files: dict[str, Path] = {}
        for submission in submissions:
            key = ascii((version, submission.label, submission.stamp())).encode()
            self.files[submission.label] = self.folder / f"{hashlib.sha256(key).hexdigest()}.json"

    def results(self) -> dict[str, Result]:
        """The results that still hold, by student."""
        found = {}
        for student, file in self.files.items():
            if file.exists():
                kept = json.loads(file.read_bytes())
                verdicts = [Verdict(passed, message) for passed, message in kept.pop("verdicts")]
                found[student] = Result(student, self.assignment.criteria, verdicts, **kept)
        return found

    def add(self, result: Result) -> Result:
        """Keep a result, and give it back with its page, so that the page is made only once."""
        result = replace(result, page=result.feedback(self.assignment.title))
        kept = {
            "verdicts": [(bool(verdict.passed), verdict.message) for verdict in result.verdicts],
            "printed": result.printed,
            "entries": result.entries,
            "page": result.page,
        }
        with replacing(self.files[result.student]) as file:
            json.dump(kept, file)
        return result

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
