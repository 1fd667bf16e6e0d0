"""What runs leave behind: it is there for the user to read, and hidden from later runs.

After a run, a list that the agent logged to has every episode's entries. The next run finds it as
it was before the first, with any changes that the user has made since.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from io import StringIO
from types import CodeType
from typing import Any, NamedTuple

from peaslab.agents.isolation.copies import is_array, owner_of
from peaslab.agents.isolation.hints import changed_by, entries, readers
from peaslab.agents.isolation.ownership import ATOMS
from peaslab.agents.isolation.places import (
    Bytes,
    Contents,
    Generator,
    Place,
    Variable,
    Watch,
    as_dict,
    same,
)
from peaslab.agents.isolation.reach import AGENT, UNNAMED, WORLD, Reach
from peaslab.agents.isolation.tables_and_files import DataFrameRows, Tensor, Text
from peaslab.common import AgentError


class Leftover(NamedTuple):
    place: Place
    untrained: Contents  # what a learner finds there
    trained: Contents  # what other agents find, such as a function that reads a trained table
    left: Contents  # what the user sees, with any edits
    made: Contents  # what the last run left
    users: set[CodeType]  # the code of the runs that changed it
    agents: frozenset[int] = frozenset()  # the ids of those that such a run used without a copy
    call: object = None  # the experiment that last changed it

    def is_of_this_call(self) -> bool:
        return self.call is not None and self.call is EXPERIMENT.get()

    def is_trained_table(self) -> bool:
        is_log = isinstance(self.place.thing, list | deque | StringIO)
        return not (is_log or same(self.trained, self.untrained))

    def as_edited(self) -> "Leftover":
        """This record, with the user's changes since."""
        if self.place.holds(self.left):
            return self
        untrained = self.place.with_edits(self.untrained, self.left)
        trained = self.place.with_edits(self.trained, self.left)
        if untrained is None or trained is None:  # then all of it counts as the user's
            untrained = trained = self.place.read()
        left = trained if self.trained is self.left else self.place.read()
        return self._replace(untrained=untrained, trained=trained, left=left)


class LeakError(AgentError):
    """One episode can affect another, through something that cannot be put back."""


Writing = tuple[set[CodeType], set[int]]  # an agent's code, and the ids of the parts it changes
EXPERIMENT: ContextVar[object] = ContextVar("experiment", default=None)
_LEFT: dict[int, dict[Any, Leftover]] = {}  # by the id of the object, and then the place's key


class Leftovers:
    """Hides earlier runs' leftovers from one run, and gathers its own."""

    def __init__(self, learns: bool) -> None:
        self.learns, self.earlier = learns, dict[Any, Leftover]()
        self.hidden: list[tuple[Place, Contents]] = []
        self.contents: list[Contents] = []  # all that will be written to a place later on
        self.gathered: dict[Any, tuple[Place, Contents | None, Contents]] = {}
        self.covered: set[Any] = set()  # the keys of the places that hold this agent's training
        self.learned: dict[Any, Contents] = {}  # by a training, without the logs of earlier ones

    def hide(self, thing: Any, side: str = AGENT) -> None:
        """What no code names stays in view, for functions outside the run such as a predicate."""
        records = _LEFT.get(id(thing), {})
        for key, each in list(records.items()):
            if side or each.place.side == UNNAMED or each.place.name:
                del records[key]
                self.earlier[key] = each = each.as_edited()
                self.contents += [each.untrained, each.trained, each.left, each.made]
                self._show(each.place, each.untrained if self.learns else each.trained)
        if not records:
            _LEFT.pop(id(thing), None)

    def hide_inside(self, parts: dict[int, Any], writing: Callable[[], Writing]) -> bool:
        """Hide what is left inside an agent with these parts, and say whether there was any.

        It sees what other code left in a thing that it was handed, unless it logs to that too.
        """
        left = [each for n in _LEFT.keys() & parts.keys() for each in _LEFT[n].values()]
        codes, changed = writing() if left else (set(), set())
        ids = set[int]()
        for each in left:
            is_own = each.is_of_this_call() or each.agents & parts.keys() or each.users & codes
            if is_own or (id(each.place.thing) in changed and not each.is_trained_table()):
                ids.add(id(each.place.thing))
        for number in ids:
            self.hide(parts[number])
        return bool(ids)

    def cover_all(self, trainings: list["Learned"], goes_on: bool) -> list[Place]:
        """Put in place what these trainings left outside their agents, and give those places."""
        found: dict[Any, tuple[Place, Contents]] = {}
        for place, contents in (pair for each in trainings for pair in each.contents):
            if not (goes_on or same(found.get(place.key, (place, contents))[1], contents)):
                raise LeakError(
                    f"This run uses two agents that were trained apart, but both keep what they "
                    f"learned in {place.label}; keep it in self."
                )
            found[place.key] = place, contents
        for place, contents in found.values():
            self._cover(place, contents, goes_on)
        return [place for place, _ in found.values()]

    def _cover(self, place: Place, contents: Contents, goes_on: bool) -> None:
        """Give a place what a training left there.

        A number that the user has assigned since stays, also in an entry such as `cfg["eps"]`.
        So does any edit, if training `goes_on`.
        """
        wanted: Contents | None = contents
        each = _LEFT.get(id(place.thing), {}).get(place.key)
        if type(place) is Variable:
            wanted = contents if type(contents[0]) not in ATOMS or _holds_leftover(place) else None
        elif goes_on and each and not place.holds(each.made):
            wanted = place.with_edits(contents, each.made)
        elif each and type(place.thing) is dict:
            wanted = _with_settings(each, contents, place.saved)
        if wanted is not None:
            self.covered.add(place.key)
            self.hide(place.thing)
            self._show(place, wanted)

    def _show(self, place: Place, contents: Contents) -> None:
        """Give a place other contents for as long as the run lasts."""
        self.hidden.append((place, before := place.read()))
        self.contents += [before, contents]
        place.write(contents)

    def gather(self, place: Place, always: bool = False) -> None:
        """Note what an episode did to a place: what it added, or else how it left it."""
        now, added = place.read(), place.added()
        if type(place) is Variable:
            is_log = added is not None or type(now[0]) in (list, dict, set)
            stays = place.stays or (is_log and place.side != WORLD)
            added = None if place.stays else added
        elif place.side == WORLD:  # a world stays as it was written, apart from its logs
            stays = added is not None and isinstance(place.thing, list | deque | StringIO)
        else:
            stays = place.stays
        if always or (stays and added is None):
            self.gathered[place.key] = place, now, []
        elif stays:
            self.gathered.setdefault(place.key, (place, None, []))[2].extend(added or ())

    def leave(self, reach: Reach, learned: bool) -> None:
        """Once all has been put back, show the earlier leftovers again, and add this run's."""
        seen = reach.seen.values() if self.gathered else ()
        agents = frozenset(id(x) for x in seen if hasattr(type(x), "act"))
        for place, contents in reversed(self.hidden):
            place.write(contents)
        for key, (place, last, added) in self.gathered.items():
            before = place.read()
            old = self.earlier.get(key, Leftover(place, before, before, before, before, set()))
            is_untrained = self.learns and key not in self.learned and key not in self.covered
            if is_untrained and old.is_trained_table():  # which a few episodes must not replace
                continue
            place.write(place.joined((before if last is None else last) + added))
            left = place.read()
            trained = old.trained
            if learned and key in self.learned:
                trained = self.learned[key] if last is None else left
            who = old.users | reach.codes, agents | old.agents, EXPERIMENT.get()
            self.earlier[key] = Leftover(place, old.untrained, trained, left, left, *who)
        for key, each in self.earlier.items():
            _LEFT.setdefault(id(each.place.thing), {})[key] = each
        for number, records in list(_LEFT.items()):  # forget an object that only these records hold
            if sys.getrefcount(next(iter(records.values())).place.thing) <= 1 + len(records):
                del _LEFT[number]

    def require_none_wanted(self, reach: Reach) -> None:
        """Refuse a run whose own code only reads what another left, and so found it missing."""
        for key, each in self.earlier.items():
            if key in self.gathered or key in self.covered or each.is_of_this_call():
                continue
            name, new = each.place.label, reach.codes - each.users
            if same(each.left, each.trained):  # a learner is not shown another's table or buffer
                is_table = type(each.place) in (Bytes, Tensor) or len(each.left) > len(
                    each.untrained
                )
                name = name.partition(".")[0] if self.learns and is_table else ""
            is_changed = any(name.rpartition(".")[2] in changed_by(code) for code in new)
            if name and not is_changed and readers(name, new):
                raise LeakError(
                    f"This run reads {name}, but what an earlier run left there is hidden; "
                    f"create it anew or, to use it, write {name} = copy.deepcopy({name})."
                )


def _with_settings(each: Leftover, trained: Contents, untrained: Contents) -> Contents:
    """A dict as it was trained, but with the user's values in the entries that code names."""
    ours, before, made = map(as_dict, (trained, untrained, each.made))
    name, now = each.place.label.rpartition(".")[2], each.place.thing
    for _, holder, key in {entry for code in each.users for entry in entries(code)}:
        is_setting = holder == name and key in now and type(now[key]) in ATOMS
        if is_setting and (now[key] is not made.get(key) or ours.get(key) is before.get(key)):
            ours[key] = now[key]
    return [part for pair in ours.items() for part in pair]


def _holds_leftover(place: Place) -> Leftover | None:
    each = _LEFT.get(id(place.thing), {}).get(place.key)
    return each if each and place.holds(each.made) else None


def left_in(thing: Any) -> Iterator[tuple[Place, Contents | None, Contents]]:
    """What runs have left in an object's places: their contents, or else what they added."""
    owner = owner_of(thing) if is_array(thing) and thing.flags.writeable else thing
    for each in _LEFT.get(id(owner), {}).values():
        if type(each.place) in (Place, Bytes, DataFrameRows, Tensor, Text, Variable):
            place = type(each.place)(thing, "", AGENT, each.place.name)
            now, place.saved, place.sums = place.saved, each.untrained, each.place.sums
            added = place.added()
            yield place, now if added is None else None, added or []


class Inputs:
    """All that some code reads, to tell later whether an answer that came from it still holds."""

    def __init__(self, reach: Reach) -> None:
        places = [p for p in reach.places if p.side and type(p) is not Generator]
        for module in reach.modules.values():
            places += [Variable(module.thing, name, WORLD, name) for name in module.sides]
        self.watch = Watch(places if reach.has_users_code else [])

    def are_edited(self) -> bool:
        """Whether anything has changed, other than by what runs have left there."""
        for place in self.watch.changes():
            if not ((each := _holds_leftover(place)) and same(each.untrained, place.saved)):
                return True
        return False


class Learned:
    """What a training put outside the agent, such as a table in its class. It goes with the agent.

    It is in place whenever the agent is run, shipped or fingerprinted, so a pickle needs none.
    """

    __shared__ = True

    def __init__(self, places: Any = ()) -> None:
        self.contents = [(p, p.read()) for p in {place.key: place for place in places}.values()]

    def __reduce__(self) -> tuple[Any, ...]:
        return Learned, ()
