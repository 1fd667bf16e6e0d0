"""The places that a world's rules can change, kept from one search to the next.

Comparing a large map takes longer than a short search. So a large variable is watched in every call
only if the code may change it, and otherwise in calls 1, 2, 4, 8...
"""

import gc
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any

from peaslab.agents.isolation import hints
from peaslab.agents.isolation.objects import FIXED
from peaslab.agents.isolation.outside import quietly
from peaslab.agents.isolation.places import (
    Contents,
    Generator,
    Namespace,
    Place,
    Sealed,
    Variable,
    Watch,
    same,
)
from peaslab.agents.isolation.reach import AGENT, NEAR, WORLD, Reach
from peaslab.agents.isolation.twins import twins_among
from peaslab.common.contents import compared_fields, is_simple
from peaslab.environments.core.worlds import World
from peaslab.environments.derived.noting import Record, record_of, records
from peaslab.probability.streams import generators_kept

MOST_LARGE = 20  # variables that are remembered, so as to pass them by
ALIAS = ""  # stands for whatever is changed through a local variable
_MAKERS = ("__init__", "__post_init__", "__new__")
_ASSIGNS = frozenset({"STORE_ATTR", "STORE_GLOBAL", "STORE_DEREF", "DELETE_ATTR", "DELETE_GLOBAL"})
_WRITES = _ASSIGNS | {"STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR", "append", "extend", "add"}
_METHODS = re.compile(
    r"(add|append|clear|discard|extend|fill|insert|pop|put|remove|reverse|rotate|sort|update)"
    r"(left|item|_\w+)?|set(default|_\w+)|\w+_update"
)
_MAKES = re.compile(r"BUILD_|CALL|LIST_|SET_|DICT_|BINARY_OP|END_FOR|SWAP")
Change = tuple[Place, Contents]


def _let_go(phase: str, about: dict[str, int], records: Any = records) -> None:
    for record in [*records.values()] if about["generation"] == 2 else ():
        record.large, record.last, record.plain = [], None, None


gc.callbacks.append(_let_go)


class Look:
    """A world's places as they are now, and what its code suggests about them."""

    def __init__(self, reach: Reach, world: Any, record: Record | None = None) -> None:
        self.world, self.record = world, record or Record()
        self.places = [p for p in reach.places if p.side != AGENT and type(p) is not Generator]
        self.watch, self.seen = Watch(self.places), dict[Any, Change]()
        self.twins = twins_among(place.thing for place in self.places)
        rules = [code for code in reach.codes if code.co_name not in _MAKERS]
        read = {ALIAS}.union(*map(_read_by, reach.codes))
        self.changed = set[str]().union(*map(_changed_by, rules))
        self.written = self.changed if read & hints.ANY_VARIABLE else self.changed & read
        self.assigned = self.written & {n for c in rules for n in hints.changed_by(c, _ASSIGNS)}
        named = {word for code in rules for word in hints.mentions(code)[1]}
        kinds = (
            place.thing for place in self.places if place.side and isinstance(place.thing, type)
        )
        self.record.is_suspect |= bool(self.written) or any(
            _may_be_unsound(k, named) for k in kinds
        )

    def may_change(self, place: Place) -> bool:
        return not self.written.isdisjoint([ALIAS, *place.label.split(".")])

    def is_log(self, place: Place) -> bool:
        """Whether this is a counter, or a container with one name, that the code only writes to."""
        if (name := place.label.rpartition(".")[2]) in self.written or name not in self.changed:
            return False
        holders = (
            type(other)
            for other in self.places
            for each in (other.saved[0].values() if type(other) is Namespace else other.saved)
            if each is place.thing
        )
        return type(place) is Variable or [*holders] == [Namespace]

    def glancer(self) -> Callable[[], None] | None:
        """A function to call after each move, since a flag may be flipped and flipped back."""
        self.seen, room, places = {}, NEAR, list[Place]()
        for place in self.places if self.written else ():
            if type(place) is Namespace:
                is_own = place.thing is vars(self.world)  # where a rule may make a new one
                for name in self.assigned if is_own else self.assigned & {*place.saved[0]}:
                    label = f"{place.label}.{name}".lstrip(".")
                    places.append(Variable(place.thing, label, place.side, name))
            elif type(place) is Variable:
                places += [place] * (not self.assigned.isdisjoint(place.label.split(".")))
            elif type(place) is not Sealed and self.may_change(place) and place.size() < room:
                room -= place.size()
                places.append(place)
            if len(places) > NEAR // 10:
                break
        watch = Watch(places)

        def glance() -> None:
            nonlocal watch
            if changes := watch.changes():
                self.seen |= {place.key: (place, place.read()) for place in changes}
                watch = Watch([place for place in watch.places if place.key not in self.seen])

        return glance if places else None

    def changes(self) -> list[Change]:
        """What this job and earlier ones have changed, if only for a while, but no logs."""
        found = self.seen | {place.key: (place, place.read()) for place in self.watch.changes()}
        if not (found or self.record.earlier):
            return []
        ours = {id(place.thing) for place in self.places}
        for key, (place, left) in self.record.earlier.items():
            now = found[key][0].saved if key in found else place.read()
            if key[0] in ours and same(now, left):  # unless the user has edited it since
                found[key] = place, found[key][1] if key in found else left
        found = {
            key: (place, left)
            for key, (place, left) in found.items()
            if type(place) is not Sealed and place.side != AGENT and not self.is_log(place)
        }
        self.record.earlier = {
            key: (place, left)
            for key, (place, left) in found.items()
            if len(left) < NEAR // 10 and all(map(is_simple, left))
        }
        return [*found.values()]

    @contextmanager
    def traceless(self) -> Iterator[None]:
        """For questions that the user did not ask: the world is then left as it is now."""
        left, seen = [(place, place.read()) for place in self.watch.changes()], dict(self.seen)
        try:
            with quietly(), generators_kept():
                yield
        finally:
            for place, contents in [*((p, p.saved) for p in self.watch.changes()), *left]:
                if type(place) is not Sealed:
                    place.write(contents)
            self.seen = seen


def look_at(world: Any, users: list[Any]) -> Look | None:
    """The world as a job begins, or None if there is no user's code in it."""
    record = record_of(users[0] if users else world)
    record.looks += 1
    is_due, last = record.looks.bit_count() == 1, record.last
    if isinstance(last, Look) and last.world is world and not is_due:
        if not last.watch.changes() and last.watch.steady:
            return last
    elif not (users or is_due) and (world is record.plain or not _holds_code(world)):
        return None
    reach = Reach()
    reach.seen = {} if is_due else {id(thing): thing for thing in record.large}
    reach.follow([world], "the world", WORLD)
    if not reach.has_users_code:
        record.plain = world
        return None
    look, sizes, firsts = Look(reach, world, record), Counter[str](), dict[str, Any]()
    for place in reach.places:
        if not isinstance(place.thing, type | World) and id(place.thing) not in reach.modules:
            sizes[place.label] += place.size()
            firsts.setdefault(place.label, place)
    large = {label for label in sizes if sizes[label] > NEAR and not look.may_change(firsts[label])}
    found = [firsts[label].thing for label in large]
    found += [each for each in reach.seen.values() if _is_large_table(each)]
    kept = {id(thing): thing for thing in (*(() if is_due else record.large), *found)}
    record.large = [*kept.values()][-MOST_LARGE:]
    record.last = None if large else look
    return look


def _holds_code(world: Any) -> bool:
    return FunctionType in map(type, getattr(world, "__dict__", {}).values())


def _is_large_table(thing: Any) -> bool:
    return type(thing) in FIXED and len(thing) > NEAR and is_simple(next(iter(thing)))


@lru_cache(maxsize=4096)
def _read_by(code: CodeType) -> set[str]:
    """The names that some code reads, other than to write to them."""
    writing = hints.starts(steps := hints.instructions(code), _WRITES)
    read = {str(s.argval) for s in steps if "LOAD" in s.opname and hints.start(s) not in writing}
    return read.union(*(_read_by(each) for each in code.co_consts if type(each) is CodeType))


@lru_cache(maxsize=4096)
def _changed_by(code: CodeType) -> set[str]:
    """The names that some code may change, apart from what it has just made."""
    words = hints.mentions(code)[1]
    ways = _WRITES.union(filter(_METHODS.fullmatch, words))
    changed = (hints.changed_by(code, ways) & words) - ways
    names = changed - ({*code.co_varnames, *code.co_cellvars} - {*code.co_names})
    aliases = {*code.co_varnames[: code.co_argcount]} - ({"self", "cls"} if names else set())
    for step, after in pairwise(hints.instructions(code)):
        if after.opname == "STORE_FAST" and not _MAKES.match(step.opname):
            aliases.add(after.argval)
    inner = (_changed_by(each) for each in code.co_consts if type(each) is CodeType)
    return names.union([ALIAS] if changed & aliases else [], *inner)


def _may_be_unsound(kind: Any, named: set[str]) -> bool:
    """Whether a user's class has an `==` of its own, or the rules make objects that can change."""
    if issubclass(kind, World | type) or compared_fields(kind) is not None:
        return False
    if issubclass(kind, tuple | Enum):
        return kind.__eq__ not in (tuple.__eq__, object.__eq__)
    return kind.__eq__ is not object.__eq__ or kind.__name__ in named
