"""Noticing that a submission uses a banned module, by itself or through a library.

Imports are checked as they happen, and so is every call. A call into a banned module is the
student's doing unless it was made by something that the student was given, such as the world.
"""

import gc
import sys
import threading
from collections.abc import Sequence
from functools import cache, partial
from types import FrameType, ModuleType
from typing import Any

from peaslab.experiments.grading.student.explaining import Forbidden, is_own

# Any agent is made of these, so no ban covers them.
CONTRACTS = (
    "peaslab.agents.core.contract",
    "peaslab.agents.core.learner",
    "peaslab.agents.core.wrappers",
    "peaslab.probability.beliefs",
    "peaslab.probability.distributions",
    "peaslab.probability.streams",
)
ISOLATION = "peaslab.agents.isolation"
# What these call is their own affair: Counter.most_common is not a way to reach heapq.
NEUTRAL = (*CONTRACTS, "peaslab.experiments.grading", "importlib", "_frozen_importlib",
           ISOLATION, "collections", "_pytest")  # fmt: skip
# Students try their work with these. What they need to run and score an agent is not a use of it,
# but the agent itself must not be a banned one.
TRIALS = ("simulate", "train", "evaluate", "compare", "sweep",
          "Episode", "Training", "Evaluation", "Results")  # fmt: skip


class Bans:
    """In a `with` block, a use of one of the `banned` modules raises `Forbidden`.

    `given` names the instructor's modules.
    """

    def __init__(self, banned: Sequence[str] = (), given: Sequence[str] = ()) -> None:
        self.banned, self.given = tuple(banned), tuple(given)
        self.caught: Forbidden | None = None
        self.collecting = False
        if banned:
            gc.callbacks.append(self._note_collection)
        # These are asked at every call, so each answer is kept.
        self._ban, self._was_given = cache(self._find_ban), cache(self._is_given)
        # Much of Python's own library is written in C, and only the slower hook sees those calls.
        in_c = any(name in sys.stdlib_module_names for name in banned)
        self.hooks: tuple[Any, ...] = (sys.settrace, threading.settrace)
        if in_c:
            self.hooks = sys.setprofile, threading.setprofile

    def __enter__(self) -> None:
        self.caught = None
        for hook in self.hooks if self.banned else ():
            hook(self._watch)

    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        for hook in self.hooks if self.banned else ():
            hook(None)
        if self.caught and self.caught is not error:  # the student's code caught it
            raise self.caught

    def pardon(self) -> None:
        """Watch afresh, after a use that stopped the code which made it."""
        self.__enter__()

    def check_import(self, module: ModuleType, names: Sequence[str]) -> None:
        """Check `import module`, or else `from module import names`."""
        if "*" in names:
            names = getattr(module, "__all__", [name for name in vars(module) if name[0] != "_"])
        if not is_own(getattr(module, "__file__", "")):
            for thing in [getattr(module, name, module) for name in names] or [module]:
                self.check_value(thing, "imports")

    def check_value(self, thing: Any, verb: str) -> None:
        """Check a module, a function, a class, or an instance of one, and what it is made from."""
        if isinstance(thing, partial):
            thing = thing.func
        if isinstance(thing, ModuleType):
            leads_to_contract = any(_is_in(contract, [thing.__name__]) for contract in CONTRACTS)
            parts = [] if leads_to_contract else [(thing.__name__, thing.__name__)]
        else:
            kind = thing if isinstance(thing, type) else type(thing)
            named = [thing, *kind.__mro__] if callable(thing) else kind.__mro__
            parts = [
                (getattr(p, "__name__", kind.__name__), str(getattr(p, "__module__", "")))
                for p in named
            ]
        for name, home in parts:
            if (ban := self._ban(home)) and not is_own(
                getattr(sys.modules.get(home), "__file__", "")
            ):
                self._refuse(f"{verb} {ban}" if name == ban else f"{verb} {name} from {ban}")

    def _note_collection(self, phase: str, details: Any) -> None:
        """The garbage collector runs anyone's clean-up code, in the middle of the student's."""
        self.collecting = phase == "start"

    def _watch(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call":
            home = frame.f_globals.get("__name__")
        elif event == "c_call":
            home = function.__module__
        else:
            return
        if (ban := self._ban(home)) and (event == "c_call" or not is_own(frame.f_code.co_filename)):
            self._check_call(frame, ban, function)

    def _check_call(self, frame: FrameType, ban: str, function: Any) -> None:
        """Go up the stack to the student's code, and see what it called."""
        called: FrameType | None = None
        caller: FrameType | None = frame
        is_acting = frame.f_code.co_name == "act"  # so it is a banned agent, whoever runs it
        while caller and not is_own(caller.f_code.co_filename):
            home = str(caller.f_globals.get("__name__"))
            is_wrapper = is_acting or caller.f_code.co_qualname.startswith(
                ("reads_rules.", "Guard.")
            )
            if called and is_wrapper and _is_in(home, [ISOLATION]):
                caller = caller.f_back  # it only stands between the student and what they called
                continue
            if self._was_given(home):
                return
            if called and self._ban(home) and "<" not in caller.f_code.co_qualname:
                return  # that call has been judged already
            called, caller = caller, caller.f_back
        if caller is None or self.collecting:
            return
        if called is None:
            self._refuse(f"calls {function.__name__} from {ban}")
        else:
            home, name = str(called.f_globals.get("__name__")), called.f_code.co_qualname
            is_trial = name.split(".")[0] in TRIALS and _is_in(home, ["peaslab.experiments"])
            if is_trial and not is_acting and not self._ban(home):
                return
            if not (_is_in(home, ["peaslab"]) and "<locals>" in name):  # as `problem.successors` is
                self._refuse(f"calls {name}{' from' if self._ban(home) else ', and so uses'} {ban}")

    def _is_given(self, home: str) -> bool:
        is_world = _is_in(home, ["peaslab.environments"]) and not self._ban(home)
        is_course = home not in sys.modules or _is_in(home, self.given)  # or it came in a pickle
        return is_world or is_course or _is_in(home, NEUTRAL)

    def _find_ban(self, module: Any) -> str:
        """The banned name that covers a module, or ""."""
        name = str(module).removeprefix("_")  # heapq's functions say that they are _heapq's
        if _is_in(name, CONTRACTS):
            return ""
        return next((ban for ban in self.banned if _is_in(name, [ban])), "")

    def _refuse(self, deed: str) -> None:
        self.caught = Forbidden(f"It {deed}, which this assignment forbids; write that yourself.")
        raise self.caught


def _is_in(module: str, packages: Sequence[str]) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in packages)
