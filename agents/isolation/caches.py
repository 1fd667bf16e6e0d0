"""A `functools.cache` is kept from episode to episode, but it must not become a memory.

So each new answer is saved before the user's code can change it, and put back like any variable.
An answer that came from a random draw, or from what the episode had changed, is not kept.
Nor are the answers from before the user edited a setting that the function reads.
A cache has no hook for a new answer, so while a run lasts its function is given other code.
"""

import gc
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from itertools import islice
from types import CodeType, FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from peaslab.agents.isolation.hints import mentions
from peaslab.agents.isolation.outside import Listener, files_written
from peaslab.agents.isolation.ownership import is_users_code
from peaslab.agents.isolation.places import Variable, Watch
from peaslab.agents.isolation.settings import MOST, settings_of
from peaslab.environments.core.worlds import World
from peaslab.environments.derived.audit import GeneratorWatch

CACHE = "the cache of"  # how the label of a place in a cached answer starts
CLOSELY, SELDOM = 20, 50  # which new answers are checked: an episode's first, and then a few
Save = Callable[["Memo", list[Any], tuple[Any, ...]], None]
_heard: dict[FunctionType, tuple[CodeType, list["Memo"]]] = {}
# The settings of each cached function, as the last run found them.
_then: WeakKeyDictionary[FunctionType, dict[Any, Any]] = WeakKeyDictionary()
_files: WeakKeyDictionary[FunctionType, dict[str, Any]] = WeakKeyDictionary()  # that it has read


def code_of(function: FunctionType) -> CodeType:
    """The code that the user wrote for a function."""
    return _heard[function][0] if function in _heard else function.__code__


class Memo:
    """One cached function. If its answers hold for one episode only, it `forgets` the new ones."""

    def __init__(self, cached: Any, label: str, side: str) -> None:
        self.cached, self.label, self.side = cached, f"{CACHE} {label}", side
        self.function: FunctionType = cached.__wrapped__
        tables = (part for part in gc.get_referents(cached) if type(part) is dict)
        self.table = next((t for t in tables if t is not vars(cached)), {})
        self.is_bounded = cached.cache_parameters()["maxsize"] is not None
        self.known, self.misses, self.forgets = len(self.table), 0, False
        self.ending: Any = None
        self.owners: list[Any] | None = None
        self.own: set[Any] = set()  # the places that the function changes itself, such as a count

    def drop_if_stale(self, things: Iterable[Any]) -> None:
        """Empty the cache if a setting or a file that it reads was edited since the last run.

        The objects that it is called with, or is a method of, are among the `things`.
        """
        if self.owners is None:
            self.owners = [thing for thing in things if is_users_code(type(thing))][: MOST // 2]
        now, then = settings_of(self.function, self.owners, code_of), _then.get(self.function)
        if then is None:  # `check` may have filled a world's rule under other settings
            kinds = (type(owner) for owner in self.owners if isinstance(owner, World))
            is_stale = any(getattr(k, self.function.__name__, None) is self.cached for k in kinds)
        else:
            is_stale = any(then[key] != now[key] for key in then.keys() & now.keys())
        files = _files.get(self.function, {})
        if is_stale or any(_version(file) != files[file] for file in files.keys() - files_written):
            self.cached.cache_clear()
            files.clear()
        _then[self.function] = (then or {}) | now

    def answers(self) -> list[Any]:
        if not self.is_bounded:
            return list(self.table.values())
        others = {*map(id, (*self.table, self.table, vars(self.cached), self.function))}
        return [part for part in gc.get_referents(self.cached) if id(part) not in others]

    def listen(self, save: Save, generators: list[Any], watch: Watch) -> None:
        """Until `stop`, give `save` each call's new answers and its arguments."""
        self.save, self.generators, self.watch = save, generators, watch
        self.known = len(self.table)
        self.before, code = self.function.__code__, code_of(self.function)
        _heard.setdefault(self.function, (code, []))[1].append(self)
        if not code.co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR):
            relay = _relay(len(code.co_freevars))
            constants = tuple(self._answer if c is ... else c for c in relay.co_consts)
            self.function.__code__ = relay.replace(co_consts=constants)

    def is_used_since(self) -> bool:
        """Whether answers have come or gone since the run stopped, and so are not saved."""
        return bool(self.cached.cache_info()[1:] != self.ending)

    def stop(self) -> None:
        self.ending = self.cached.cache_info()[1:]
        self.function.__code__ = self.before
        _heard[self.function][1].remove(self)
        if not _heard[self.function][1]:
            del _heard[self.function]

    def forget(self) -> None:
        """At the end of an episode, drop the answers that no other may be given."""
        self.misses = 0
        if self.forgets and self.is_bounded:
            self.cached.cache_clear()
        while self.forgets and len(self.table) > self.known:
            self.table.popitem()

    def _answer(self, *arguments: Any, **options: Any) -> Any:
        function, count, relay = self.function, len(self.table), self.function.__code__
        function.__code__, memos = _heard[function]  # so that a recursion is no deeper or slower
        self.misses += 1
        is_checked = self.misses <= CLOSELY or self.misses % SELDOM == 0
        generators, before = (
            (GeneratorWatch(*self.generators), self._changed()) if is_checked else (None, {})
        )
        try:
            with (ear := Listener()).listening():
                answer = function(*arguments, **options)
        finally:
            function.__code__ = relay if self in memos else function.__code__
        for file in ear.consulted:
            _files.setdefault(function, {}).setdefault(file, _version(file))
        inner = 0 if self.is_bounded else max(0, len(self.table) - count)
        after = self._changed() if generators else {}
        self.own |= {key for key in after if key not in before or after[key] != before[key]}
        for memo in memos:  # there are several if one run is inside another
            memo.forgets |= bool(generators and (generators.drawn() or before.keys() - self.own))
            memo.save(memo, [answer, *islice(reversed(self.table.values()), inner)], arguments)
        return answer

    def _changed(self) -> dict[Any, list[int]]:
        """What this episode has changed among the variables that the function names."""
        code = code_of(self.function)
        names = {*mentions(code)[0], *code.co_freevars}
        named = [p for p in self.watch.changes() if p.label.partition(".")[0] in names]
        # A variable that had no value has only been set up, as a client of a service may be.
        used = (p for p in named if not (type(p) is Variable and p.was_unset()))
        return {place.key: list(map(id, place.read())) for place in used}


def _version(file: str) -> Any:
    with suppress(OSError):
        return (about := os.stat(file)).st_mtime_ns, about.st_size
    return None


@cache
def _relay(cells: int) -> CodeType:
    """Code that calls its constant `...`, and fits a function whose closure has so many cells."""
    names = "".join(f"cell{number}, " for number in range(cells))
    source = f"lambda {names}: lambda *a, **k: (f := ...) and f(*a, **k) if 1 else [{names}]"
    code: CodeType = eval(source)(*range(cells)).__code__
    return code
