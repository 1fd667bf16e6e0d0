"""Stopping an episode that has hung, so that the rest of an experiment can go on."""

import ctypes
import faulthandler
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

GRACE = 3.0  # seconds for an interrupted episode to give way, before its process is ended

_beat: ContextVar[Callable[[float], None]] = ContextVar("beat", default=lambda extra: None)


class Hung(BaseException):
    """Raised inside the stuck code. It is no Exception, so `except Exception` lets it through."""


@contextmanager
def watchdog(seconds: float | None, expendable: bool) -> Iterator[Callable[[], None]]:
    """Give a function to call at each sign of life. After `seconds` without one, raise Hung.

    Code can swallow that, or be stuck outside Python. Then an `expendable` process is ended.
    """
    if seconds is None or sys.platform == "emscripten":  # a browser has no timer and no threads
        yield lambda: None
        return
    last, tick = time.monotonic(), min(1.0, seconds / 4)

    def beat(extra: float = 0) -> None:
        nonlocal last
        last = time.monotonic() + extra
        if extra:
            overdue()

    def overdue() -> bool:
        left = last + seconds - time.monotonic()
        if expendable and left > 0:
            faulthandler.dump_traceback_later(max(seconds, left) + tick + GRACE, exit=True)
        return left <= 0

    has_alarm = sys.platform != "win32" and threading.current_thread() is threading.main_thread()
    overdue()
    token = _beat.set(beat)
    try:
        with (_alarm if has_alarm else _sentry)(tick, overdue):
            yield beat
    finally:
        _beat.reset(token)
        if expendable:
            faulthandler.cancel_dump_traceback_later()


def allow(seconds: float) -> None:
    """Give the watched code this much longer for its next sign of life."""
    _beat.get()(seconds)


@contextmanager
def _alarm(tick: float, overdue: Callable[[], bool]) -> Iterator[None]:
    """A signal, which also wakes code that is asleep or waiting."""

    def ring(*_: object) -> None:
        if overdue():
            raise Hung

    handler = signal.signal(signal.SIGALRM, ring)
    timer = signal.setitimer(signal.ITIMER_REAL, tick, tick)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)


@contextmanager
def _sentry(tick: float, overdue: Callable[[], bool]) -> Iterator[None]:
    """A thread, which works everywhere but can only interrupt code that is running."""
    watched, finished = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def patrol() -> None:
        while not finished.wait(tick):
            if overdue():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(watched, ctypes.py_object(Hung))

    sentry = threading.Thread(target=patrol, daemon=True)
    sentry.start()
    try:
        yield
    finally:
        finished.set()
        sentry.join()
