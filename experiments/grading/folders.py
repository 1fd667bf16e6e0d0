"""The folder of a class's grades, which holds one consistent set and keeps the sets before it."""

import filecmp
import itertools
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from peaslab.common import InputError
from peaslab.common.files import require_output, require_writable, same_file

TABLE, STUDENTS, EARLIER = "grades.csv", "students", "earlier"
DRAFT, UNFINISHED = ".draft", ".unfinished"


def require_folder(root: Path, inputs: Iterable[Path]) -> None:
    """Check that grades can go in a folder, without moving or joining any of the inputs."""
    require_writable(root, folder=True)
    require_output(root / TABLE)
    for name in (STUDENTS, EARLIER):
        require_writable(root / name, folder=True)
    for given in inputs:
        if is_within(root, given):
            raise InputError(f"The grades would be mixed into {given}; choose another folder.")
        if is_within(given, root / STUDENTS) or same_file(given, root / TABLE):
            raise InputError(f"The grades would take the place of {given}; choose another folder.")


def holds_other_work(folder: Path) -> bool:
    """Whether a folder has something in it, but no sign of grades."""
    names = {entry.name for entry in folder.glob("*")}
    return bool(names) and not names & {TABLE, EARLIER, DRAFT, UNFINISHED, "feedback.html"}


def is_within(path: Path, folder: Path) -> bool:
    return any(same_file(above, folder) for above in (path, *path.resolve().parents))


@contextmanager
def new_set(root: Path) -> Iterator[Path]:
    """Give an empty folder to fill. Then its table and students replace those of `root`.

    The table leaves first and arrives last, so it never stands beside another set's students.
    """
    draft = root / DRAFT
    shutil.rmtree(draft, ignore_errors=True)  # a crash may have left one
    (draft / STUDENTS).mkdir(parents=True)
    yield draft
    if not _same_set(root, draft):
        if old := [root / name for name in (TABLE, STUDENTS) if (root / name).exists()]:
            numbered = (root / EARLIER / str(n) for n in itertools.count(1))
            kept = next(folder for folder in numbered if not folder.exists())
            kept.mkdir(parents=True)
            for entry in old:
                entry.rename(kept / entry.name)
            logging.getLogger("peaslab").info("Moved the earlier grades to %s.", kept)
        for name in (STUDENTS, TABLE):
            (draft / name).rename(root / name)
    shutil.rmtree(draft)


def _same_set(one: Path, other: Path) -> bool:
    def names(root: Path) -> set[Path]:
        entries = (root / TABLE, *(root / STUDENTS).rglob("*"))
        return {entry.relative_to(root) for entry in entries if entry.is_file()}

    return names(one) == names(other) and all(
        filecmp.cmp(one / name, other / name, shallow=False) for name in names(one)
    )
