"""A generator that an episode makes with no seed, such as `default_rng()`, is seeded from its key.

It would ask the system for a seed. So while a run lasts, the functions that ask have stand-ins.
"""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from traceback import walk_stack
from types import FrameType
from typing import Any

from peaslab.probability.streams import SEEDS

_COPYING = ("copy", "numpy.random._pickle", "peaslab.agents.isolation")  # they set its state next
_IS_RUNNING = ContextVar("is_running", default=False)  # another thread is not part of the run
_seed = random.Random.seed


@contextmanager
def seeds_supplied() -> Iterator[None]:
    stand_ins = [(random.Random, "seed", _seed_one), (random, "seed", _seed_global)]
    if numpy := sys.modules.get("numpy.random.bit_generator"):
        stand_ins.append((numpy, "randbits", _bits))
    usual, token = [getattr(owner, name) for owner, name, _ in stand_ins], _IS_RUNNING.set(True)
    for owner, name, stand_in in stand_ins:
        setattr(owner, name, stand_in)
    try:
        yield
    finally:
        _IS_RUNNING.reset(token)
        for (owner, name, _), function in zip(stand_ins, usual, strict=True):
            setattr(owner, name, function)


def _seed_one(self: Any, a: Any = None, version: int = 2) -> None:
    _seed(self, _next(sys._getframe(1)) if a is None else a, version)


def _seed_global(a: Any = None, version: int = 2) -> None:
    _seed(random.random.__self__, _next(sys._getframe(1)) if a is None else a, version)  # type: ignore[attr-defined]


def _bits(count: int) -> int:
    seed = _next(sys._getframe(1))
    return random.SystemRandom().getrandbits(count) if seed is None else seed


def _next(frame: FrameType) -> int | None:
    """None for an import, or for Python's own library, as what they make outlasts the run."""
    callers = ((str(f.f_globals.get("__name__")), f.f_code.co_name) for f, _ in walk_stack(frame))
    module, function = next(caller for caller in callers if caller[0] != "random")
    if module.startswith(_COPYING):
        return 0
    above = next((name for name, _ in callers if name.startswith(("importlib", "peaslab"))), "")
    is_pythons = module != "__main__" and module.partition(".")[0] in sys.stdlib_module_names
    is_ours = _IS_RUNNING.get() and not is_pythons and not above.startswith("importlib")
    return SEEDS.next(function) if is_ours else None
