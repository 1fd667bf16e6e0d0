"""What runs leave behind: it is there for the user to read, and hidden from later runs.

After a run, a list that the agent logged to has every episode's entries. The next run finds it as
it was before the first, unless the user has changed it since.
"""

import sys
from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from peaslab.agents.isolation.places import Contents, Place, Variable
from peaslab.agents.isolation.reach import WORLD


class Leftover(NamedTuple):
    place: Place  # whose `saved` is what it held before
    left: Contents
    learned: bool  # by a training, so that agents which only use it may see it


_LEFT: dict[int, list[Leftover]] = {}  # by the id of the object, oldest first


class Leftovers:
    """Hides earlier runs' leftovers from one run, and gathers its own."""

    def __init__(self, learns: bool) -> None:
        self.learns = learns
        self.earlier: dict[int, list[Leftover]] = {}
        self.hidden: list[tuple[Place, Contents]] = []
        self.gathered: dict[Any, tuple[Place, Contents | None, Contents]] = {}
        self.covered: set[Any] = set()

    def cover(self, place: Place, contents: Contents) -> None:
        """Give a place other contents for as long as the run lasts."""
        self.hidden.append((place, place.read()))
        place.write(contents)

    def hide_in(self, things: Iterable[Any]) -> bool:
        """Hide the leftovers in these objects, and say whether there were any."""
        count = len(self.hidden)
        for thing in things if _LEFT else ():
            self.hide(thing)
        return len(self.hidden) > count

    def hide(self, thing: Any) -> None:
        if id(thing) in _LEFT:
            still = self.earlier.setdefault(id(thing), [])
            for each in reversed(_LEFT.pop(id(thing))):
                if each.place.key in self.covered:
                    still.insert(0, each)
                elif each.place.holds(each.left):
                    still.insert(0, each)
                    if self.learns or not each.learned:
                        self.cover(each.place, each.place.saved)
                    else:
                        self.covered.add(each.place.key)

    def gather(self, place: Place, always: bool = False) -> None:
        """Note what an episode did to a place: what it added, or else how it left it."""
        now = place.read()
        added = place.added(now)
        is_log = type(now[0]) in (list, dict, set) if type(place) is Variable else False
        if place.side == WORLD and type(place) is not Variable:  # a world stays as it was written
            stays = added is not None and isinstance(place.thing, list | deque)
        else:
            stays = always or place.stays or (is_log and place.side != WORLD)
        if stays and (added is None or always):
            self.gathered[place.key] = place, now, []
        elif stays:
            self.gathered.setdefault(place.key, (place, None, []))[2].extend(added or ())

    def leave(self, learned: bool) -> None:
        """Once all has been put back, show the earlier leftovers again, and add this run's."""
        for place, contents in reversed(self.hidden):
            place.write(contents)
        for place, last, added in self.gathered.values():
            stack = self.earlier.setdefault(id(place.thing), [])
            place.saved = place.read()
            place.write((place.saved if last is None else last) + added)
            mine = [n for n, each in enumerate(stack) if each.place.key == place.key]
            if mine and (learned or not stack[mine[-1]].learned):  # the two are hidden as one
                place.saved = stack.pop(mine[-1]).place.saved
            stack.append(Leftover(place, place.read(), learned))
        _LEFT.update(self.earlier)
        for key, stack in list(_LEFT.items()):  # forget an object that only these records hold
            if not stack or sys.getrefcount(stack[0].place.thing) <= 1 + len(stack):
                del _LEFT[key]


class Learned:
    """What a training put outside the agent, such as a table in its class. It goes with the agent.

    It is in place whenever the agent is run, shipped or fingerprinted, so a pickle needs none.
    """

    __shared__ = True

    def __init__(self, places: tuple[Place, ...] = ()) -> None:
        self.contents = [(place, place.read()) for place in places]

    def __reduce__(self) -> tuple[Any, ...]:
        return Learned, ()
