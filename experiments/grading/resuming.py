"""The students whom a grading has finished, kept on disk until the whole class is done."""

import hashlib
import json
import shutil
import uuid
from dataclasses import replace
from pathlib import Path

from peaslab.agents.isolation.fingerprints import Fingerprinter, file_digest, source_digest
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
            version = Fingerprinter()((source_digest(), assignment, _test_files(assignment)))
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
                verdicts = [Verdict(passed, said) for passed, said in kept.pop("verdicts")]
                found[student] = Result(student, self.assignment.rubric, verdicts, **kept)
        return found

    def add(self, result: Result) -> Result:
        """Keep a result, and give it back with its page, so that the page is made only once."""
        result = replace(result, page=result.feedback(self.assignment.title))
        if result.flagged:  # it may go better next time
            return result
        kept = {
            "verdicts": [(bool(verdict.passed), verdict.message) for verdict in result.verdicts],
            "printed": result.printed,
            "entries": result.entries,
            "page": result.page,
            "site_id": result.site_id,
        }
        with replacing(self.files[result.student]) as file:
            json.dump(kept, file)
        return result

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _test_files(assignment: Assignment) -> list[object]:
    """The tests, and a digest of each file and package beside them, which they may use."""
    if assignment.tests is None:
        return []
    folder = Path(assignment.tests).resolve().parent
    packages = [file.parent for file in folder.glob("*/__init__.py")]
    files = [*folder.iterdir(), *(file for each in packages for file in each.rglob("*.py"))]
    digests = [file_digest(str(file)) for file in sorted(files) if file.is_file()]
    return [assignment.graded_tests, *digests]
