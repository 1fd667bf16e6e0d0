"""What users' code does beyond Python's objects: the files that it opens, and whom it asks."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from contextvars import ContextVar
from functools import cache, wraps
from itertools import takewhile
from traceback import walk_stack
from types import CodeType, FrameType
from typing import Any, TextIO

from peaslab.agents.isolation.ownership import OUTPUTS, is_users
from peaslab.common.memory import collector_paused

_CALLS = ("subprocess.Popen", "os.system", "os.posix_spawn", "socket.connect", "socket.sendto")
_OPENS, _LISTS = ("open", "sqlite3.connect"), ("os.listdir", "os.scandir")
_EVENTS = {*_CALLS, *_OPENS, *_LISTS}
_SOURCES = {  # the built-in functions whose answers come from outside the program
    "another process": {"recv", "recv_into", "recvfrom", "read", "readline", "readinto", "read1"},
    "the clock": {"now", "time", "time_ns", "monotonic", "perf_counter", "process_time"},
    "the system's random numbers": {"urandom", "getrandom", "seed"},
}
_HOUSEKEEPING = (
    *("importlib", "_frozen_importlib", "numba", "linecache", *OUTPUTS),
    "peaslab.experiments.recovery",
    "peaslab.agents.language.replies",
)
EXISTENCE = "\0"  # follows a path of which only this was asked; no real path can hold it
_listeners: list["Listener"] = []
# These cover all the runs of this process, since a cache may have kept a file's contents.
files_read, files_written = set[str](), set[str]()


class Listener:
    """Hears of the files and processes that a run uses.

    Shared code is `exempt` for files, so it can keep a cache on disk. Code with a `functools.cache`
    is exempt for processes too, as it promises the same answers.
    """

    def __init__(self) -> None:
        self.exempt: dict[CodeType, bool] = {}
        self.called = False
        self.reached_out = self.wrote = False  # these count exempt code too
        self.written: set[str] = set()
        self.consulted: set[str] = set()  # read in some episode that had not yet written it anew
        self.overwritten: set[str] = set()  # in this episode
        self.looked_for: set[str] = set()

    @contextmanager
    def listening(self) -> Iterator[None]:
        _install()
        _listeners.append(self)
        usual, os.stat = os.stat, _stat if os.stat is _real_stat else os.stat
        try:
            yield
        finally:
            os.stat = usual
            _listeners.remove(self)

    def memory(self) -> str | None:
        """A file through which one episode can tell the next something."""
        return min(self.written & self.consulted, default=None)

    def opened(self, path: str, flags: int) -> None:
        if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL) and path not in self.overwritten:
            self.consulted.add(path)
        if flags & (os.O_WRONLY | os.O_RDWR):
            self.written.add(path)
        if flags & (os.O_TRUNC | os.O_EXCL):
            self.overwritten.add(path)


@cache
def _install() -> None:
    sys.addaudithook(_hear)  # a hook cannot be removed, so there is one for all runs
    for name in ("supports_dir_fd", "supports_fd", "supports_follow_symlinks"):
        if _real_stat in getattr(os, name):  # these say what `os.stat` can do
            getattr(os, name).add(_stat)


@wraps(_real_stat := os.stat)
def _stat(path: Any, **options: Any) -> Any:
    """Stands in for `os.stat`, which `os.path.exists` calls, and of which no hook is told."""
    if not isinstance(path, int) and _is_asked_by_user(sys._getframe(1)):
        files_read.add((whole := os.path.abspath(os.fsdecode(path))) + EXISTENCE)
        for ear in _listeners:
            ear.looked_for.add(whole)
    return _real_stat(path, **options)


def _is_asked_by_user(frame: FrameType) -> bool:
    """Whether the user's code made this call, itself or through Python's own library."""
    for caller, _ in walk_stack(frame):
        module = str(caller.f_globals.get("__name__"))
        if module.startswith(_HOUSEKEEPING) or module.split(".")[0] not in sys.stdlib_module_names:
            return is_users(module)
    return False


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if not _listeners or event not in _EVENTS:
        return
    if event in _LISTS:  # the names in a folder are an input too
        if not isinstance(arguments[0], int) and _is_asked_by_user(sys._getframe(1)):
            files_read.add(os.path.abspath(os.fsdecode(arguments[0] or ".")))
        return
    frames = [frame for frame, _ in walk_stack(sys._getframe(1))]
    modules = (str(frame.f_globals.get("__name__")) for frame in frames)
    if any(
        name.startswith(_HOUSEKEEPING) for name in takewhile(lambda m: not is_users(m), modules)
    ):
        return
    if event in _CALLS:
        for ear in _listeners:
            ear.reached_out = True
            ear.called |= not any(ear.exempt.get(frame.f_code) for frame in frames)
    elif isinstance(arguments[0], str | bytes | os.PathLike):
        path = os.path.abspath(os.fsdecode(arguments[0]))
        flags = arguments[2] if event == "open" else os.O_RDONLY
        if (os.path.isfile(path) or not os.path.exists(path)) and not path.startswith("/proc/"):
            if flags & (os.O_WRONLY | os.O_RDWR):
                files_written.update([path, path + EXISTENCE])
            else:
                files_read.add(path)
            for ear in _listeners:
                ear.wrote |= bool(flags & (os.O_WRONLY | os.O_RDWR))
                if not any(frame.f_code in ear.exempt for frame in frames):
                    ear.opened(path, flags)


@contextmanager
def quietly() -> Iterator[None]:
    """For work that the user did not ask for: drop what is printed or logged, in lists too."""
    with redirect_stdout(_nowhere()), redirect_stderr(_nowhere()), ExitStack() as stack:
        if logging := sys.modules.get("logging"):
            stack.callback(logging.disable, logging.root.manager.disable)
            logging.disable()
        stack.callback(_QUIET.reset, _QUIET.set(True))
        yield


_QUIET = ContextVar("quiet", default=False)
is_quiet = _QUIET.get


@cache
def _nowhere() -> TextIO:
    """A real file that stays open, since a library that is imported meanwhile may hold on to it."""
    return open(os.devnull, "w", encoding="utf-8")


def source_of_chance(job: Callable[[], Any]) -> str | None:
    """Do a job slowly, and say what it consulted that may answer differently another time."""
    found: list[str] = []

    def hear(frame: FrameType, event: str, function: Any) -> None:
        if event == "c_call":
            for source, names in _SOURCES.items():
                if function.__name__ in names and _is_outside(function, frame):
                    found.append(source)

    if sys.getprofile() is not None:  # a profiler is running, and there can be only one
        job()
        return None
    with collector_paused():  # it runs other people's code, which may well look at the clock
        sys.setprofile(hear)
        try:
            job()
        finally:
            sys.setprofile(None)
    return found[0] if found else None


def _is_outside(function: Any, caller: FrameType) -> bool:
    module, owner = str(caller.f_globals.get("__name__")), function.__self__
    if function.__name__ == "seed":
        return module == "random" and caller.f_locals.get("a", 0) is None
    if hasattr(owner, "seekable"):
        return not owner.closed and not owner.seekable()  # a pipe, rather than a file
    return not module.startswith(("peaslab.common", "peaslab.experiments", *_HOUSEKEEPING))
