"""Ctrl-C during a call into PySAT. Every call that solves or encodes goes through here.

PySAT puts in a SIGINT handler of its own, which jumps straight out of the C++ code and raises
`pysolvers.error` or `pycard.error`. That leaves three things wrong: its handler is still in place,
and would jump into a call that has ended; SIGINT is blocked; and the solver is half way through
changing its data.
"""

import signal
from collections.abc import Callable
from typing import Any


def interruptible(call: Callable[..., Any], *args: Any) -> Any:
    """`call(*args)`, with Ctrl-C as KeyboardInterrupt. After that, do not use the solver again."""
    try:
        return call(*args)
    except Exception as error:
        if type(error).__module__ not in ("pysolvers", "pycard") or "interrupt" not in str(error):
            raise
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT) or signal.SIG_DFL)
    if hasattr(signal, "pthread_sigmask"):  # Windows does not block signals
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    if solver := getattr(call, "__self__", None):
        solver.delete = lambda: None  # freeing half-changed data could crash, so it is left
    signal.raise_signal(signal.SIGINT)  # the program's own handler gets its turn
    raise KeyboardInterrupt
