"""Finding whose file is whose in a folder of submissions, and copying one out to run it."""

import shutil
import unicodedata
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from peaslab.common import InputError
from peaslab.environments.peas import listing
from peaslab.experiments.grading.processes import Fault

MAX_BYTES = 100_000_000
CLUTTER = ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini", "venv")


class Submission(NamedTuple):
    student: str
    path: Path  # a file or a folder

    def copy_to(self, folder: Path, wanted: str) -> tuple[Path, str]:
        """Copy it, so that running it changes nothing: (the folder to run in, the file to run)."""
        try:
            root = self.path if self.path.is_dir() else self.path.parent
            files = _files(root) if root == self.path else [self.path]
            main = _main(files, wanted)
            if sum(file.stat().st_size for file in files) > MAX_BYTES:
                raise Fault(f"It is over {MAX_BYTES // 10**6} MB; hand in only what it needs.")
            for file in files:
                copy = folder / (file.with_suffix(".py") if file == main else file).relative_to(
                    root
                )
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        except OSError as error:
            raise Fault(f"It could not be read ({error.strerror}); hand it in again.") from None
        return folder / main.parent.relative_to(root), f"{main.stem}.py"


def find_submissions(path: Path, skip: Collection[Path] = ()) -> list[Submission]:
    """One file, or each file and folder in a folder. Its name, less `.py`, is the student's."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    entries = [path]
    if path.is_dir():
        entries = [e for e in path.iterdir() if not _is_clutter(e) and e.resolve() not in skip]
    if not entries:
        raise InputError(f"{path} holds no submissions; put a file or a folder in it for each.")
    found: dict[str, Submission] = {}
    for entry in sorted(entries):
        name = entry.stem if entry.suffix.lower() == ".py" else entry.name
        new = Submission(unicodedata.normalize("NFC", name), entry)
        if (old := found.setdefault(identity(name), new)) is not new:
            raise InputError(f"{old.path} and {entry} are from one student; keep one of them.")
    return [found[key] for key in sorted(found)]


def identity(student: str) -> str:
    """A name without the differences that file systems and typing add: case, and accents' form."""
    return unicodedata.normalize("NFC", student).strip().casefold()


def _is_clutter(entry: Path) -> bool:
    return entry.name.startswith(".") or entry.name in CLUTTER


def _files(folder: Path) -> list[Path]:
    """The files below a folder. A link is left out, since it could lead to a classmate's work."""
    found = []
    for entry in sorted(folder.iterdir()):
        if not _is_clutter(entry) and not entry.is_symlink():
            found += _files(entry) if entry.is_dir() else [entry]
    return found


def _main(files: list[Path], wanted: str) -> Path:
    programs = [file for file in files if file.suffix.lower() == ".py"]
    named = [file for file in programs if file.name.casefold() == wanted.casefold()]
    top = min((len(file.parts) for file in named), default=0)
    choices = [file for file in named if len(file.parts) == top] or programs
    if len(choices) != 1:
        held = listing([file.name for file in files], str, most=8)
        raise Fault(f"Hand in one Python file, or a folder with one {wanted}; this has {held}.")
    return choices[0]
