"""An exception in a submission, in words for its author."""

import os
import traceback
from collections.abc import Sequence
from pathlib import Path

from peaslab.common import PeaslabError

FOLDER = Path.cwd()  # a copy of the submission
_INSIDE = os.path.join(FOLDER, "")


class Forbidden(BaseException):
    """A use of a banned module. It is no `Exception`, so that `except Exception` lets it pass."""


def explain(error: BaseException) -> str:
    """What went wrong, what to do about it, and the student's own lines that led there."""
    lines = own_lines(traceback.extract_tb(error.__traceback__))
    if isinstance(error, SyntaxError | ValueError) and "null bytes" in str(error):
        return "A file is not plain text; save it from your editor as UTF-8."
    if isinstance(error, SyntaxError):
        place = f"{Path(error.filename or 'The file').name}, line {error.lineno or 1}"
        return f"{place} is not valid Python: {error.msg}.\n    {(error.text or '').strip()}"
    if isinstance(error, SystemExit):
        cause = "It called exit(); return an answer instead."
    elif isinstance(error, EOFError) and lines and "input" in lines[-1]:
        cause = "It called input(), but nobody is there to type; use what the function is given."
    elif isinstance(error, MemoryError):
        cause = "It ran out of memory; look for a list or a table that is far too large."
    elif isinstance(error, ModuleNotFoundError):
        cause = f"{error}; do without it or, if it is yours, hand in a folder that includes it."
    elif isinstance(error, NotImplementedError) and not str(error):
        cause = "It raised NotImplementedError, so this part is not written yet."
    elif isinstance(error, PeaslabError | Forbidden | AssertionError) and str(error):
        cause = str(error)
    else:
        cause = f"It raised {type(error).__name__}: {error}".removesuffix(": ")
    notes = [str(note)[:3000] for note in getattr(error, "__notes__", ())[:3]]
    return "\n".join([cause[:3000], *lines[-4:], *notes])


def own_lines(frames: Sequence[traceback.FrameSummary]) -> list[str]:
    """The file, number and text of those lines that are the student's."""
    return [
        f"    {Path(frame.filename).relative_to(FOLDER).as_posix()}, line {frame.lineno}: "
        + (frame.line or "")[:200]
        for frame in frames
        if is_own(frame.filename)
    ]


def is_own(file: object) -> bool:
    return str(file).startswith(_INSIDE)
