"""The pytest plugin that runs an assignment's tests on a submission, each when the grader asks."""

import inspect
import io
import os
import random
import re
import sys
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from math import inf
from numbers import Real
from pathlib import Path
from typing import Any

import pytest

from peaslab.common import suggest
from peaslab.experiments.grading.student.explaining import FOLDER, explain, is_own
from peaslab.experiments.grading.student.work import Work

Serve = Callable[[Work, Any], None]
# No setting of this machine's may change a mark, and nothing is written beside the tests.
OPTIONS = ["--capture=no", "-qq", "--tb=short", "--color=no", "--strict-markers", "-c", os.devnull,
           "-p", "no:cacheprovider", "-p", "no:faulthandler", "-W", "ignore"]  # fmt: skip


def run_pytest(file: str, serve: Serve) -> str:
    """Collect the tests and `serve` the grader. If they cannot be collected, return the reason."""
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    examiner = Examiner(Path(file).parent, serve)
    place = [f"--rootdir={examiner.private}", f"--confcutdir={examiner.private}"]
    with redirect_stdout(io.StringIO()) as report:
        pytest.main([file, *OPTIONS, *place], plugins=[examiner])
    return examiner.mistake or report.getvalue().strip()[-3000:] or "pytest could not start."


class Examiner(Work):
    """Its methods are pytest's hooks and fixtures, and the grader's requests `load` and `test`."""

    def __init__(self, folder: Path, serve: Serve) -> None:
        super().__init__()
        self.private, self.serve, self.output, self.mistake = folder, serve, sys.stdout, ""
        self.errors: list[tuple[str, BaseException]] = []

    def load(self, file: str, variant: int) -> None:
        self.number, self.work = variant, FOLDER / file
        if self.work.suffix not in (".py", ".ipynb"):
            return
        module = self._load(self.work)

        def missing(name: str) -> Any:
            said = f"{file} has no {name!r}{suggest(name, vars(module))}; keep the handout's names."
            raise AttributeError("\n".join([said, *self.faults[:3]]))

        vars(module).setdefault("__getattr__", missing)
        self.work = module  # type: ignore[assignment]

    def test(self, number: int) -> tuple[str, str]:
        """Run one test: "passed", "failed" or "flagged", and why."""
        item, following = [*self.items, None][number : number + 2]
        assert item is not None
        self.errors = []
        random.seed(0)
        with _silence() if item.get_closest_marker("hidden") else nullcontext():
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if not self.errors:
            return "passed", ""
        phase, error = self.errors[0]
        frames = traceback.extract_tb(error.__traceback__)
        by_student = any(is_own(frame.filename) for frame in frames)
        is_missing = isinstance(error, AttributeError) and frames[-1].name == "missing"
        said = explain(error)
        if isinstance(error, pytest.fail.Exception) or is_missing:
            said = str(error)[:3000]
        elif not by_student and isinstance(error, pytest.skip.Exception):
            return "flagged", f"The test was skipped: {error}"
        elif not by_student and _is_the_tests_fault(error):
            return "flagged", f"In the {phase} of the test: {_last_line(error)}"
        if isinstance(error, AssertionError) and not by_student:
            said = _plain_assertion(said)
        checked = [frame.line for frame in frames if Path(frame.filename) == item.path]
        if checked and not (by_student or is_missing or _has_own_words(error)):
            said += f"\nThe check was: {checked[-1]}"
        return "failed", said

    @pytest.fixture(scope="session")
    def student(self) -> Any:
        """The submission: a module or, if the assignment's `file` is not Python, its path."""
        return self.work

    @pytest.fixture(scope="session")
    def variant(self) -> int:
        """The student's own number, which comes from their name."""
        return self.number

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "points(n): what the test is worth; by default, 1")
        config.addinivalue_line("markers", "hidden: feedback says only whether the test passed")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        # Hidden tests come last, so that nothing of theirs can show in another test's message.
        self.items = sorted(session.items, key=lambda item: bool(item.get_closest_marker("hidden")))
        described = [self._described(item) for item in self.items]
        if not described and not session.testsfailed:
            self.mistake = "It has no tests; start the name of each with test_."
        if not session.testsfailed and not self.mistake:
            with redirect_stdout(self.output):
                self.serve(self, described)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        if call.excinfo:
            call.excinfo.traceback = call.excinfo.traceback[-10:]  # a deep one is slow to format
        report = yield
        if call.excinfo:
            self.errors.append((call.when, call.excinfo.value))
        return report

    def _described(self, item: Any) -> tuple[str, float, bool]:
        mark = item.get_closest_marker("points")
        worth = [*mark.args, *mark.kwargs.values()] if mark else [1]
        if not (len(worth) == 1 and isinstance(worth[0], Real) and 0 <= float(worth[0]) < inf):
            self.mistake, worth = f"The points of {item.name} must be one number from 0 up.", [0]
        function, bracket, case = item.name.partition("[")
        said = (inspect.getdoc(getattr(item, "function", None)) or "").partition("\n")[0]
        name = said.rstrip(".") or function.removeprefix("test").replace("_", " ").strip()
        hidden = bool(item.get_closest_marker("hidden"))
        return f"{name} {bracket}{case}".strip()[:200], float(worth[0]), hidden


def _is_the_tests_fault(error: BaseException) -> bool:
    """Whether no answer could be to blame. A TypeError, say, may well come from a wrong one."""
    return isinstance(error, pytest.FixtureLookupError | NameError | ImportError)


def _last_line(error: BaseException) -> str:
    if isinstance(error, pytest.FixtureLookupError):
        return f"there is no fixture {error.argname!r}."
    return traceback.format_exception_only(error)[-1].strip()[:1000]


def _has_own_words(error: BaseException) -> bool:
    is_failure = isinstance(error, AssertionError | pytest.fail.Exception)
    return is_failure and bool(str(error)) and not str(error).startswith("assert ")


def _plain_assertion(said: str) -> str:
    """pytest's account of an `assert`, without the addresses, which differ from run to run."""
    said = re.sub(r"<(?:function|module) '?([\w.<>]+)'? (?:at|from) [^>]*>", r"\1", said)
    own_words, is_explained, _ = said.partition("\nassert ")
    if is_explained:  # the test has a message of its own, whose later lines pytest has indented
        return own_words.replace("\n  ", "\n")
    lines = re.sub(r" at 0x[0-9a-fA-F]+", "", said).splitlines()
    noise = re.compile(r"\s*$|.*Use -v|.*use '-vv'|\s*\+ +(where|and) +[\w.<>]+ = \w+\.\w+$")
    said = "\n".join(line for line in lines if not noise.match(line))
    return re.sub(r"^assert ", "This is false: ", said)


@contextmanager
def _silence() -> Iterator[None]:
    """Lose all that is printed, which could give a hidden test's input away."""
    saved = os.dup(1)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.dup2(saved, 2)
        os.close(saved)
