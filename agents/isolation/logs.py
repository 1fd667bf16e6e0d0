"""Telling a log, whose entries stay after a run, from a memory, which is only put back.

A wrong guess here changes what the user can read afterwards, and never an episode's score.
"""

import sys
from collections.abc import Iterator
from itertools import islice
from traceback import walk_stack
from types import CodeType
from typing import Any

from peaslab.agents.isolation.copies import Copier
from peaslab.agents.isolation.hints import CLEARING, changed_by, entries
from peaslab.agents.isolation.leftovers import Leftovers, has_leftovers
from peaslab.agents.isolation.objects import MUTABLE
from peaslab.agents.isolation.ownership import is_users, is_users_code
from peaslab.agents.isolation.places import Place
from peaslab.agents.isolation.reach import WORLD

FROM_ELSEWHERE: set[int] = set()  # in a worker: the objects that the user holds in the parent


class Habits:
    """What some code does with its containers."""

    def __init__(self, codes: set[CodeType]) -> None:
        self.cleared = {name for code in codes for name in changed_by(code, CLEARING)}
        found = list(map(entries, codes))
        sets, reads = (set[Any]().union(*(each[n] for each in found)) for n in (0, 1))
        self.variables = sets & reads

    def gather(self, place: Place, leftovers: Leftovers) -> None:
        """An entry that serves as a variable is not left: the user's next edit might equal it."""
        name = place.label.rpartition(".")[2]
        if keys := [key for holder, key in self.variables if holder == name]:
            place.put_back(keys)
        if not keys or place.changes():
            is_scratch = place.stays and name in self.cleared and place.side != WORLD
            leftovers.gather(place, always=is_scratch)


def logs_given_to(agent: Copier) -> dict[str, Any]:
    """The containers that an agent holds, that start empty, and that the user holds too.

    They are logs, so they are not copied.
    """
    held = (part for part in agent.met.values() if isinstance(part, MUTABLE))
    if not (logs := {id(part): part for part in held if not part or has_leftovers(part)}):
        return {}
    found = {f"log {n}": log for n, (key, log) in enumerate(logs.items()) if key in FROM_ELSEWHERE}
    for name, value in _variables(agent):
        if name[0] != "_" and (id(value) in logs or id(value) not in agent.met):
            parts = enumerate([value, *islice(_inside(value), 100)])
            found |= {f"{name}[{n - 1}]" if n else name: p for n, p in parts if id(p) in logs}
    return found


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
    if is_users_code(kind := type(value)) and not hasattr(kind, "act"):
        value = getattr(value, "__dict__", None)
    return value.values() if type(value) is dict else value if type(value) in MUTABLE else ()
