"""Grading a class: finding the work, marking several students at once, and keeping the results."""

import logging
import tempfile
import threading
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from peaslab.common import InputError, progress
from peaslab.common.checks import require_counts
from peaslab.common.files import FileName, require_output, same_file
from peaslab.common.text import listing
from peaslab.experiments.grading.assignments import Assignment, load_assignment
from peaslab.experiments.grading.folders import holds_other_work, is_within, require_folder
from peaslab.experiments.grading.marking import JUDGING, Marker
from peaslab.experiments.grading.reports import FILES, Grades, Result
from peaslab.experiments.grading.resuming import Journal
from peaslab.experiments.grading.submissions import Submission, find_submissions, unpacked_class


def grade(
    assignment: Assignment | FileName,
    submissions: FileName,
    *,
    jobs: int | None = None,
    student: str | None = None,
    skip: Collection[FileName] = (),
    out: FileName | None = None,
    reveal: bool = False,
) -> Grades:
    """Grade one file, a course site's zip, or a folder with a file or a folder for each student.

    `assignment` is an `Assignment`, or the path of a Python file that defines one.

    `jobs` submissions run at once: by default, one for each core. `student` says that all of
    `submissions` is this student's work. `skip` lists what in the folder is not a submission.
    `out` is a folder for the grades. If grading is stopped, the same call resumes from there.
    `reveal` puts the hidden tests in the feedback.
    """
    inputs = []
    if not isinstance(assignment, Assignment):
        inputs.append(Path(assignment).resolve())
        skip, assignment = [*skip, assignment], load_assignment(assignment)
    if jobs is not None:
        require_counts(jobs=jobs)
    path, root = Path(submissions), None if out is None else Path(out)
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if reveal:
        assignment = replace(assignment, reveal=True)
    if assignment.tests:
        skip = [*skip, assignment.tests]
    if root and not holds_other_work(root):  # it may be among the submissions, but is none of them
        skip = [*skip, root]
    with tempfile.TemporaryDirectory(prefix="peaslab-", ignore_cleanup_errors=True) as scratch:
        if is_class(path, student) and path.is_file():
            inputs.append(path.resolve())
            path = unpacked_class(path, Path(scratch))
        return _grade(assignment, path, jobs, student, skip, root, inputs)


def is_class(path: Path, student: str | None) -> bool:
    """Whether this is the work of a class, and not of one student."""
    return student is None and (path.is_dir() or path.suffix.lower() == ".zip")


def _grade(
    assignment: Assignment,
    path: Path,
    jobs: int | None,
    student: str | None,
    skip: Collection[FileName],
    root: Path | None,
    inputs: list[Path],
) -> Grades:
    found = _find(assignment, path, student, skip)
    inputs += [entry.resolve() for submission in found for entry in submission.entries]

    if root is None:
        results = _mark_all(assignment, found, jobs, len(found))
    elif not is_class(path, student):  # no grades.csv, which would replace the class's
        _require_room_for_one(root, path)
        results = _mark_all(assignment, found, jobs, len(found))
        results[0].save(root, assignment.title)
    else:
        # A folder beside the students is passed over next time, but a deeper one would not be.
        if is_within(root, path) and not same_file(root.resolve().parent, path):
            raise InputError(f"The grades would be mixed into {path}; choose another folder.")
        require_folder(root, inputs)
        journal = Journal(root, assignment, found)
        done = journal.results()
        if done:
            logging.getLogger("peaslab").info("Resuming: %d of %d are done.", len(done), len(found))
        left = [submission for submission in found if submission.label not in done]
        done |= {r.student: r for r in _mark_all(assignment, left, jobs, len(found), journal.add)}
        grades = Grades(assignment, [done[submission.label] for submission in found], inputs)
        grades.save(root)
        journal.clear()
        return grades
    return Grades(assignment, results, inputs)


def _find(
    assignment: Assignment, path: Path, student: str | None, skip: Collection[FileName]
) -> list[Submission]:
    if student is not None:
        return [Submission(student, {path: (path.name,)})]
    if callable(assignment.worlds) and path.name == assignment.file:
        raise InputError(
            "Each student has their own worlds; say whose work this is with --student."
        )
    return find_submissions(path, {Path(entry).resolve() for entry in skip})


def _require_room_for_one(root: Path, work: Path) -> None:
    files = [root / name for name in FILES]
    for file in files:
        require_output(file)
        # We write both files, so one without the other is the student's own.
        if file.exists() and is_within(file, work) and not all(map(Path.exists, files)):
            raise InputError(f"{file} is part of the work; choose another folder for the grades.")


def _mark_all(
    assignment: Assignment,
    submissions: Sequence[Submission],
    jobs: int | None,
    total: int,
    keep: Callable[[Result], Result] = lambda result: result,
) -> list[Result]:
    """The results of these, of `total` students. Each passes through `keep` once it is known."""
    shared = None if callable(assignment.worlds) else assignment.cases()
    cancelled, errors = threading.Event(), list[Exception]()
    _ = assignment.rubric  # a mistake in the tests stops everything before it starts

    def mark(submission: Submission) -> Result:
        with JUDGING:
            cases = shared or assignment.cases(submission.student)
        marker = Marker(assignment, submission, cancelled)
        result = marker.mark(cases)
        errors.extend(filter(None, [marker.error]))
        if not cancelled.is_set():  # or else it may have failed only because we stopped it
            with JUDGING:
                result = keep(result)
        return result

    # The work is done by the submissions' processes, so a thread to wait on each is enough.
    pool = ThreadPoolExecutor(jobs or _cores(len(submissions)))
    try:
        futures = [pool.submit(mark, submission) for submission in submissions]
        with progress("Grading", len(submissions)) as advance:
            for future in as_completed(futures):
                future.result()  # a mistake in the assignment itself stops everything at once
                advance(1)
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
    results = [future.result() for future in futures]
    if errors and len(errors) == len(results) == total:  # then no student's answer is the cause
        raise errors[0]
    flagged = [result.student for result in results if result.flagged]
    if flagged and total > 1:  # one student's own result says so
        said = "Check by hand, since the assignment's own code failed on their work: %s."
        logging.getLogger("peaslab").warning(said, listing(flagged, str))
    return results


def _cores(submissions: int) -> int:
    if submissions <= 1:
        return 1
    from joblib import cpu_count  # it knows a container's share, which os.cpu_count does not

    return int(cpu_count())
