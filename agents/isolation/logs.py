"""Telling a log, whose entries stay after a run, from a memory, which is only put back."""

import sys
from collections import deque
from collections.abc import Iterator
from itertools import islice
from traceback import walk_stack
from types import CodeType, FunctionType
from typing import Any

from peaslab.agents.isolation.copies import Copier
from peaslab.agents.isolation.hints import CLEARING, STORING, changed_by, entries
from peaslab.agents.isolation.joining import Sums
from peaslab.agents.isolation.leftovers import Leftovers, Writing
from peaslab.agents.isolation.objects import MUTABLE
from peaslab.agents.isolation.ownership import is_users, is_users_code
from peaslab.agents.isolation.places import Place
from peaslab.agents.isolation.reach import WORLD

FROM_ELSEWHERE: set[int] = set()  # in a worker: the logs that the user holds in the parent


class Habits:
    """What some code does with its containers."""

    def __init__(self, codes: set[CodeType], agents: set[CodeType]) -> None:
        worlds = (changed_by(code) for code in codes - agents if code.co_name != "__init__")
        self.edits = set[str]().union(*map(changed_by, agents)).difference(*worlds)  # the agent's
        self.cleared = {name for code in codes for name in changed_by(code, CLEARING)}
        self.tables = {name for code in codes for name in changed_by(code, STORING)}
        uses = set[Any]().union(*map(entries, codes))
        sets, adds, collects, reads = (
            {each[1:] for each in uses if each[0] == use}
            for use in ("set", "add", "collect", "read")
        )
        self.variables = {(name, key) for name, key in (sets | adds) & reads if key is not ...}
        self.sums = {name: Sums((list, set, dict)) for name, _ in collects}
        for name, _ in adds:
            # One that the code also looks into may be a table of values, so only counts add up.
            kinds = (int,) if (name, ...) in reads else (int, float, list, set, dict)
            self.sums[name] = Sums(kinds, frozenset(key for n, key in sets if n == name))

    def gather(self, place: Place, leftovers: Leftovers) -> None:
        """An entry that serves as a variable is not left: the user's next edit might equal it."""
        name = place.label.rpartition(".")[2]
        if keys := [key for holder, key in self.variables if holder == name]:
            place.put_back(keys)
        if not keys or place.changes():
            place.sums = self.sums.get(name, Sums())
            is_scratch = place.stays and name in self.cleared and place.side != WORLD
            leftovers.gather(place, always=is_scratch)

    def gather_learned(self, place: Place, leftovers: Leftovers) -> None:
        """A training's table takes the place of the last one's, but its log is added to that."""
        name, thing = place.label.rpartition(".")[2], place.thing
        is_list = isinstance(thing, list | deque) or getattr(thing, "default_factory", 0) is list
        is_log = is_list and name not in self.tables | self.cleared and place.added() is not None
        leftovers.gather(place, always=not is_log)
        leftovers.learned[place.key] = place.read()


def logs_given_to(agent: Copier) -> dict[str, Any]:
    """The containers that an agent holds, that start empty, and that the user holds too.

    They are logs, so they are not copied.
    """
    held = (part for part in agent.met.values() if isinstance(part, MUTABLE))
    if not (logs := {id(part): part for part in held if not part}):
        return {}
    found = {f"log {n}": log for n, (key, log) in enumerate(logs.items()) if key in FROM_ELSEWHERE}
    for name, value in _variables(agent):
        if name[0] != "_":
            parts = enumerate([value, *islice(_inside(value), 100)])
            found |= {f"{name}[{n - 1}]" if n else name: p for n, p in parts if id(p) in logs}
    return found


def entries_in_copy(copier: Copier, agent: Any, copy: Any) -> list[tuple[Any, Any]]:
    """Each empty list that an agent was handed, with what a copy has put in its own."""
    pairs = [(log, getattr(copy, name, log)) for name, log in _attributes(agent).items()]
    lists = [
        (a, b) for a, b in pairs if type(a) is type(b) and type(a) in (list, deque) and a is not b
    ]
    given = set(map(id, logs_given_to(copier).values())) if lists else set()
    return [(log, entries) for log, entries in lists if id(log) in given]


def writing_of(agent: Copier) -> Writing:
    classes = (base for kind in agent.kept if isinstance(kind, type) for base in kind.__mro__)
    members = [*agent.kept, *(each for kind in classes for each in vars(kind).values())]
    functions = [f for f in members if type(f) is FunctionType and is_users_code(f)]
    codes = {f.__code__ for f in functions if f.__name__ not in ("__init__", "__post_init__")}
    names = set[str]().union(*map(changed_by, codes))
    named = (pair for part in agent.met.values() for pair in _attributes(part).items())
    changed = [value for name, value in named if name in names]
    changed += [each for value in changed for each in _inside(value)]
    return codes, set(map(id, changed))


def _attributes(thing: Any) -> dict[str, Any]:
    return getattr(thing, "__dict__", {}) if is_users_code(type(thing)) else {}


def _variables(agent: Copier) -> Iterator[tuple[str, Any]]:
    """Those of the agent's modules, and of the user's functions that are running."""
    homes = {"__main__", *(kind.__module__ for kind in agent.kept if isinstance(kind, type))}
    spaces = [getattr(sys.modules.get(home), "__dict__", {}) for home in sorted(homes)]
    spaces = [space for space in spaces if is_users(space.get("__name__"))]
    for frame, _ in walk_stack(sys._getframe(1)):
        if is_users(frame.f_globals.get("__name__")):
            spaces += frame.f_globals, frame.f_locals
    for space in {id(space): space for space in spaces}.values():
        yield from list(space.items())


def _inside(value: Any) -> Any:
    if not hasattr(type(value), "act"):
        value = _attributes(value) or value
    return value.values() if type(value) is dict else value if type(value) in MUTABLE else ()
