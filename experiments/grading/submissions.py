"""Finding whose file is whose in a folder of submissions, and copying one out to run it."""

import re
import shutil
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from peaslab.common import InputError
from peaslab.common.text import listing
from peaslab.experiments.grading.processes import Fault

MAX_BYTES = 100_000_000
BLOCK = 4096  # what even an empty file takes on a disk
CLUTTER = ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini", "venv")
INDEXES = ("index.html", "submission_metadata.yml")  # course sites put these beside the students
EXPORTS = (  # how Moodle, Blackboard and Canvas name what a student handed in
    r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)",
    r"(?P<id>.+_(?P<name>[^_.][^_]*))_attempt_(?P<time>\d{4}(-\d\d){5})_?(?P<file>.*)",
    r"(?P<name>\D+?)(_LATE|_late)?_(?P<id>\d{3,})_\d{5,}_(?P<file>.+?)(-\d+(?P<end>\.py))?",
)


class Submission(NamedTuple):
    student: str
    entries: Mapping[Path, str]  # each file or folder, with the name that the student gave it
    number: str = ""  # the course site's own, to tell apart two students with one name

    @property
    def label(self) -> str:
        return f"{self.student} ({self.number})" if self.number else self.student

    def stamp(self) -> list[tuple[object, ...]]:
        """The name, size and times of each file, which change whenever the work does."""
        try:
            files = [f for e in self.entries for f in (_files(e) if e.is_dir() else [e])]
            found = {file.resolve(): file.stat() for file in files}
        except OSError as error:  # copy_to will tell the student
            return [(str(error),)]
        return [(f, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for f, s in found.items()]

    def copy_to(self, folder: Path, wanted: str) -> Path:
        """Copy it, so that running it changes nothing, and give the file to run."""
        try:
            copies: dict[Path, Path] = {}
            for entry, name in self.entries.items():
                if entry.is_dir():
                    copies |= {file: folder / file.relative_to(entry) for file in _files(entry)}
                else:
                    copies[entry] = folder / name
            _require_room(file.stat().st_size for file in copies)
            for file, copy in copies.items():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            if not _ending(".py", copies.values()):
                _unpack(_ending(".zip", copies.values()), folder)
            main = _main(_files(folder), wanted)
            return main.rename(main.with_suffix(".py"))
        except OSError as error:
            raise Fault(f"It could not be read ({error.strerror}); hand it in again.") from None


def find_submissions(path: Path, skip: Collection[Path] = ()) -> list[Submission]:
    """The work in one file, or in a folder that has files or a folder for each student."""
    entries = [path]
    if path.is_dir():
        entries = [e for e in path.iterdir() if not _is_clutter(e) and e.name not in INDEXES]
        entries = [entry for entry in entries if entry.resolve() not in skip]
    elif _ending(".zip", entries):
        raise InputError(f"Unpack {path} if it holds a class, or say whose it is with --student.")
    if not entries:
        raise InputError(f"{path} holds no submissions; put a file or a folder in it for each.")
    students: dict[tuple[str, str], list[_Upload]] = {}
    for upload in map(_upload, sorted(entries)):
        students.setdefault((identity(upload.student), upload.number), []).append(upload)
    namesakes = Counter(name for name, _ in students)

    found = []
    for (name, number), uploads in sorted(students.items()):
        whole = [u.entry for u in uploads if u.entry.is_dir() or _ending(".py", [u.entry])]
        if len(whole) > 1 and not number:
            raise InputError(f"{whole[0]} and {whole[1]} are from one student; keep one of them.")
        last = max(upload.time for upload in uploads)
        kept = {upload.entry: upload.file for upload in uploads if upload.time == last}
        found.append(Submission(uploads[0].student, kept, number if namesakes[name] > 1 else ""))
    return found


def identity(student: str) -> str:
    """A name without the differences that file systems and typing add: case, and accents' form."""
    return unicodedata.normalize("NFC", student).strip().casefold()


class _Upload(NamedTuple):
    entry: Path
    student: str
    file: str
    number: str = ""
    time: str = ""


def _upload(entry: Path) -> _Upload:
    """What the name of a file or a folder says about it."""
    name = unicodedata.normalize("NFC", entry.name)
    for export in EXPORTS:
        if match := re.fullmatch(export, name):
            parts = match.groupdict("")
            file = parts["file"] + parts.get("end", "")  # Canvas numbers a second try: agent-1.py
            file = file if file[:1].strip(".") else name
            return _Upload(entry, parts["name"], file, parts["id"], parts.get("time", ""))
    return _Upload(entry, name if entry.is_dir() else Path(name).stem, name)


def _is_clutter(entry: Path) -> bool:
    return entry.name.startswith(".") or entry.name in CLUTTER


def _ending(suffix: str, files: Iterable[Path]) -> list[Path]:
    return [file for file in files if file.suffix.lower() == suffix]


def _files(folder: Path) -> list[Path]:
    """The files below a folder. A link is left out, since it could lead to a classmate's work."""
    found = []
    for entry in sorted(folder.iterdir()):
        if not (_is_clutter(entry) or entry.is_symlink() or (entry / "pyvenv.cfg").exists()):
            found += _files(entry) if entry.is_dir() else [entry]
    return found


def _require_room(sizes: Iterable[int]) -> None:
    if sum(max(size, BLOCK) for size in sizes) > MAX_BYTES:
        raise Fault(f"It is over {MAX_BYTES // 10**6} MB; hand in only what it needs.")


def _unpack(archives: Iterable[Path], folder: Path) -> None:
    sizes: list[int] = []
    for archive in archives:
        try:
            with zipfile.ZipFile(archive) as packed:  # it keeps every member inside the folder
                sizes += [member.file_size for member in packed.infolist()]
                _require_room(sizes)
                packed.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, EOFError):
            raise Fault(f"{archive.name} cannot be unpacked; hand in the files in it.") from None


def _main(files: list[Path], wanted: str) -> Path:
    programs = _ending(".py", files)
    named = [file for file in programs if file.name.casefold() == wanted.casefold()]
    top = min((len(file.parts) for file in named), default=0)
    choices = [file for file in named if len(file.parts) == top] or programs
    if len(choices) != 1:
        held = listing([file.name for file in files], str, most=8)
        raise Fault(f"Hand in one Python file, or a folder with one {wanted}; this has {held}.")
    return choices[0]
