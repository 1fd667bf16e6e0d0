"""The process that a submission runs in. It is sent percepts, and answers with actions.

The grader's requests are pickled, since the grader is trusted. Each answer is one line of JSON.
"""

import json
import os
import pickle
import random
import re
import sys
import threading
import time
import traceback
from collections.abc import Sequence
from contextlib import ExitStack
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from peaslab.agents.core.contract import AgentStream, admit, learns, settle
from peaslab.agents.core.wrappers import enter
from peaslab.agents.isolation.loading import folder_at, load_file
from peaslab.agents.isolation.snapshots import Snapshot
from peaslab.agents.learning.adapters import as_agent
from peaslab.common import AgentError, PeaslabError, suggest
from peaslab.environments.core.contract import takes
from peaslab.environments.core.worlds import illegal_action, name_of
from peaslab.experiments.catalog import build
from peaslab.probability.streams import AGENT
from peaslab.views.notes import text

FOLDER = Path.cwd()  # a copy of the submission
PULSE = 0.2  # seconds between reports of the line that is running


class Player:
    """The student's agent. Each public method answers the request of that name."""

    def __init__(self) -> None:
        self.scope = ExitStack()
        self.worlds: dict[str, str] = {}

    def share(self, worlds: dict[str, str], others: dict[str, str]) -> None:
        """Let the instructor's modules be imported. A student's own file of the same name wins in
        the student's code, unless it is an old copy of a world's module.
        """
        sys.meta_path[:] = [Course(others | worlds), *sys.meta_path]
        self.worlds = worlds

    def load(self, file: str, name: str) -> None:
        random.seed(0)  # so that a file which trains as it loads gets the same marks each time
        home = Path(file).resolve().parent
        folder_at(str(home)).overruled = {
            name for name, course in self.worlds.items() if _is_old_copy(name, home, Path(course))
        }
        defined = vars(load_file(file))
        if name not in defined:
            raise AgentError(
                f"{file} has no {name!r}{suggest(name, defined)}; "
                f"give that name to your function or class, as in def {name}(percept)."
            )
        if isinstance(defined[name], type) and not takes(defined[name], 0):
            raise AgentError(
                f"{name}() is made with no arguments; give __init__ defaults for them."
            )
        self.original = as_agent(build(name, defined[name], {}))

    def enter(self, briefing: bytes, steps: int) -> None:
        self.world, self.steps = pickle.loads(briefing), steps
        admit(self.original, self.world)
        self.scope.close()
        snapshot = Snapshot(self.original, shared=self.world)
        self.fresh = self.scope.enter_context(snapshot.copies())

    def begin(self, key: int, legal: Sequence[Any]) -> None:
        self.rng, self.legal = AgentStream(key, AGENT), legal
        self.last: tuple[Any, ...] = ()
        self.agent = enter(self.fresh(key), self.world, self.steps, self.rng, lambda: self.legal)

    def act(self, percept: Any, legal: Sequence[Any], reward: float) -> list[Any]:
        agent, self.legal = self.agent, legal
        if self.last and learns(agent):
            seen, taken = self.last
            agent.learn(seen, taken, reward, percept, False)
        action, reason = settle(agent.act(percept), agent.reason, self.rng)
        if action not in legal:
            raise illegal_action(name_of(agent), action, legal)
        self.last, belief = (percept, action), agent.belief
        why = "It gave no reason." if reason is None else text(reason, 2000)
        believed = None if belief is None else text(belief, 500)
        return [legal.index(action), why, believed, int(agent.expanded)]


class Course:
    """Lets Python import the instructor's modules, each from its own folder."""

    def __init__(self, folders: dict[str, str]) -> None:
        self.folders = folders

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.folders[name]]) if name in self.folders else None


class Requests(pickle.Unpickler):
    """A percept's class comes with its first instance, and after that by number."""

    classes: dict[int, type] = {}

    def persistent_load(self, pid: tuple[int, bytes | None]) -> type:
        number, pickled = pid
        if pickled is not None:
            self.classes[number] = pickle.loads(pickled)
        return self.classes[number]


def _is_old_copy(module: str, home: Path, course: Path) -> bool:
    """Whether a student's module defines one of the classes in the instructor's, or nothing."""

    def defined(folder: Path, pattern: bytes) -> set[bytes]:
        files = [*folder.glob(f"{module}.py"), *(folder / module).rglob("*.py")]
        return {name for file in files for name in re.findall(pattern, file.read_bytes())}

    classes, anything = rb"class (\w+)[(:]", rb"def |class |import |="
    return bool(defined(home, classes) & defined(course, classes)) or not defined(home, anything)


def explain(error: BaseException) -> str:
    """What went wrong, what to do about it, and the student's own lines that led there."""
    frames = _own(traceback.extract_tb(error.__traceback__))
    if isinstance(error, SyntaxError | ValueError) and "null bytes" in str(error):
        return "A file is not plain text; save it from your editor as UTF-8."
    if isinstance(error, SyntaxError):
        place = f"{Path(error.filename or 'The file').name}, line {error.lineno or 1}"
        return f"{place} is not valid Python: {error.msg}.\n    {(error.text or '').strip()}"
    if isinstance(error, SystemExit):
        cause = "It called exit(); return an action instead, and let the world end the episode."
    elif isinstance(error, EOFError) and frames and "input" in (frames[-1].line or ""):
        cause = "It called input(), but nobody is there to type; decide from the percept."
    elif isinstance(error, MemoryError):
        cause = "It ran out of memory; look for a list or a table that is far too large."
    elif isinstance(error, ModuleNotFoundError):
        cause = f"{error}; do without it or, if it is yours, hand in a folder that includes it."
    elif isinstance(error, PeaslabError):
        cause = str(error)
    else:
        cause = traceback.format_exception_only(error)[-1].strip()
    return "\n".join([cause[:2000], *map(_place, frames[-4:])])


def _own(frames: Sequence[traceback.FrameSummary]) -> list[traceback.FrameSummary]:
    return [frame for frame in frames if Path(frame.filename).is_relative_to(FOLDER)]


def _place(frame: traceback.FrameSummary) -> str:
    file = Path(frame.filename).relative_to(FOLDER).as_posix()
    return f"    {file}, line {frame.lineno}: {(frame.line or '')[:200]}"


def main() -> None:
    # The pipes move out of the way, so that print() and input() cannot reach them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    turn, student, dumps = threading.Lock(), threading.get_ident(), json.dumps

    def answer(kind: str, value: Any) -> None:
        with turn:
            answers.write(dumps([kind, value]).encode() + b"\n")
            answers.flush()

    def pulse() -> None:
        """Tell the grader where an endless loop is, and stop if the grader has gone."""
        while True:
            time.sleep(PULSE)
            frames = _own(traceback.extract_stack(sys._current_frames()[student]))
            try:
                answer("at", _place(frames[-1]) if frames else "")
            except OSError:
                os._exit(1)

    threading.Thread(target=pulse, daemon=True).start()
    player = Player()
    answer("ok", None)
    while requests.peek(1):
        try:
            method, *arguments = Requests(requests).load()
            reply = "ok", getattr(player, method)(*arguments)
        except BaseException as error:
            reply = "fault", explain(error)
        answer(*reply)
    os._exit(0)  # without waiting for any thread that the student started


if __name__ == "__main__":
    main()
