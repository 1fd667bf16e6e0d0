"""The zip file that Gradescope builds an autograder from."""

import re
import shlex
import sys
import zipfile
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, requires, version
from importlib.resources import files
from pathlib import Path
from string import Template

from peaslab.common import InputError
from peaslab.common.files import FileName, replacing
from peaslab.experiments.grading.assignments import load_assignment
from peaslab.experiments.grading.folders import TABLE, UNFINISHED
from peaslab.experiments.grading.sites.downloads import read_names
from peaslab.experiments.grading.submissions import MAX_BYTES, files_below

PACKAGES = (
    "agents",
    "cli",
    "common",
    "environments",
    "experiments",
    "logic",
    "probability",
    "views",
)
SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd "$${AUTOGRADER:-/autograder}"
# The image's own Python may be too old, so uv finds or fetches the one that you used.
if ! command -v uv > /dev/null; then
    python3 -m pip --version > /dev/null || { apt-get update; apt-get install -y python3-pip; }
    python3 -m pip install --target tools uv
    PATH="$$PWD/tools/bin:$$PATH"
fi
uv venv --python $python venv
uv pip install --python venv/bin/python --compile-bytecode -r source/requirements.txt
site=$$(venv/bin/python -c "import sysconfig; print(sysconfig.get_path('purelib'))")
cp -r source/library/peaslab "$$site"
venv/bin/python -m compileall -q "$$site/peaslab"
"""
RUN = """#!/usr/bin/env bash
set -euo pipefail
cd "$${AUTOGRADER:-/autograder}"
# The name picks the student's variant. A group has that of its first member.
student=$$(venv/bin/python -c "
import json
users = json.load(open('submission_metadata.json', encoding='utf-8')).get('users') or [{}]
print(users[0].get('name') or 'student')")
exec venv/bin/python -m peaslab.cli grade $assignment submission --student "$$student" --out results
"""


def write_autograder(assignment: FileName, out: FileName = "autograder.zip") -> list[str]:
    """Write Gradescope's zip for an `assignment` file to `out`, and list the course's files in it.

    It holds the assignment's folder without students' work and grades, this very peaslab, and the
    versions of the libraries that are installed here. A requirements.txt there adds to them.
    """
    loaded, file = load_assignment(assignment), Path(assignment).resolve()
    _ = loaded.rubric, loaded.cases()  # a mistake is quicker to find here than on the site
    course = {f.relative_to(file.parent).as_posix(): f for f in _course_files(file.parent)}
    if loaded.tests and Path(loaded.tests).resolve() not in course.values():
        raise InputError(f"{loaded.tests} is not in the assignment's folder; move it there.")
    if sum(each.stat().st_size for each in course.values()) > MAX_BYTES:
        raise InputError(
            f"{file.parent} holds over {MAX_BYTES // 10**6} MB; give the assignment its own folder."
        )
    extra = "-r course/requirements.txt\n" * ("requirements.txt" in course)
    python, name = "{}.{}".format(*sys.version_info), shlex.quote(f"source/course/{file.name}")
    texts = {
        "setup.sh": Template(SETUP).substitute(python=python),
        "run_autograder": Template(RUN).substitute(assignment=name),
        "requirements.txt": "".join(f"{line}\n" for line in _requirements()) + extra,
    }
    with (
        replacing(out, binary=True) as target,
        zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for name, text in texts.items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100755 << 16  # Unix, and executable
            archive.writestr(member, text)
        for name, each in course.items():
            archive.write(each, f"course/{name}")
        for package in PACKAGES:
            folder = Path(str(files(f"peaslab.{package}")))
            for each in files_below(folder):
                archive.write(each, f"library/peaslab/{package}/{each.relative_to(folder)}")
    return list(course)


def _course_files(folder: Path) -> list[Path]:
    """All but archives, gradebooks, and the folders that have submissions or grades."""

    def is_about_students(entry: Path) -> bool:
        if entry.is_file():
            is_table = entry.suffix.lower() == ".csv" and re.search("(?i)grade|upload", entry.name)
            return bool(is_table) or entry.suffix.lower() == ".zip"
        inside = list(entry.iterdir())
        has_grades = any(each.name in (TABLE, UNFINISHED, "feedback.html") for each in inside)
        is_download = any(upload.from_site for upload in read_names([entry, *inside]))
        return has_grades or is_download or "submission" in entry.name.lower()

    left_out = [entry for entry in folder.iterdir() if entry.exists() and is_about_students(entry)]
    return [file for file in files_below(folder) if not any(map(file.is_relative_to, left_out))]


def _requirements() -> list[str]:
    """Each library that peaslab needs, at the version that is installed."""
    lines = {"pytest": "pytest"}
    for line in requires("peaslab") or ():
        if "extra ==" not in line:
            lines[re.split(r"[^\w.-]", line)[0]] = line
    for name in lines:
        with suppress(PackageNotFoundError):
            lines[name] = f"{name}=={version(name).partition('+')[0]}"
    return sorted(lines.values())
