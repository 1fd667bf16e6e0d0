"""The constraint store: variables, the pruners that watch them, and a trail to undo it all."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from operator import neg
from typing import Any

from peaslab.logic.constraints.incremental.domains import (
    EVERYTHING,
    INF,
    SUP,
    Ends,
    between,
    contains,
    intersection,
    narrowed,
    without,
)

# When a pruner runs again: once a variable has its value, when an end moves, or at any loss.
ON_VALUE, ON_BOUNDS, ON_CHANGE = range(3)

# X > Y and Y > X would push each other's least value up for ever. So a variable with infinitely
# many values wakes its pruners only this often in one round. Its final value always wakes them.
MAX_WAKINGS = 3
DOMAIN = "domain"


class Inconsistent(Exception):
    """The constraints cannot all hold. Whoever catches it must undo the trail."""


class IntVar:
    """A whole-number variable. A constant is one with a single value."""

    __slots__ = ("apart", "definition", "domain", "merged", "owner", "watchers")

    def __init__(self, domain: Ends = EVERYTHING, owner: Any = None) -> None:
        self.domain = domain
        self.owner = owner  # what it stands for outside the store, if anything
        self.watchers: tuple[list[Pruner], ...] = [], [], []  # by when they are woken
        # (y, offsets) says that y != self + offset. Most puzzles consist mainly of these, so they
        # are handled in the store's own loop and have no pruners.
        self.apart: list[tuple[IntVar, tuple[int, ...]]] = []
        self.merged: IntVar | None = None  # the variable that has taken its place
        self.definition: Pruner | None = None  # see `ConstraintStore.drop`

    @property
    def value(self) -> int | None:
        d = self.domain
        return d[0] if d[0] == d[-1] else None

    @property
    def ends(self) -> tuple[Any, Any]:
        return self.domain[0], self.domain[-1]

    @property
    def degree(self) -> int:
        on_value, on_bounds, on_change = self.watchers
        return len(self.apart) + len(on_value) + len(on_bounds) + len(on_change)


@lru_cache(maxsize=1024)
def constant(value: int) -> IntVar:
    return IntVar((value, value))


Prune = Callable[["ConstraintStore", "Pruner"], bool | None]


class Pruner:
    """A posted constraint. `prune` narrows its variables, and gives True once it must hold."""

    __slots__ = ("alive", "data", "is_global", "prune", "queued", "scope", "size")

    def __init__(self, prune: Prune, scope: Iterable[IntVar], data: Any, is_global: bool) -> None:
        self.prune, self.scope, self.data, self.is_global = prune, tuple(scope), data, is_global
        self.alive, self.queued, self.size = True, False, len(self.scope)


class ConstraintStore:
    """Narrow domains and post pruners, then `finish`. Set `height` back to undo."""

    def __init__(self, spend: Callable[[int], None]) -> None:
        self.spend = spend
        self.trail: list[tuple[Any, str | None, Any]] = []  # no name means "pop this list"
        self.queues: tuple[deque[Pruner], deque[Pruner]] = deque(), deque()  # the costly ones last
        self.settled: list[IntVar] = []  # those that got a value, or were merged, in this round
        self.done = 0  # how many of those have been kept apart from others
        self.wakings: dict[IntVar, int] = {}

    @property
    def height(self) -> int:
        return len(self.trail)

    @height.setter
    def height(self, height: int) -> None:
        for owner, name, old in reversed(self.trail[height:]):
            if name is DOMAIN:
                owner.domain = old
            elif name:
                setattr(owner, name, old)
            else:
                owner.pop()
        del self.trail[height:]
        cheap, costly = self.queues
        if self.settled or cheap or costly:  # a round that failed leaves these behind
            self.settled, self.done = [], 0
            while queue := cheap or costly:
                queue.pop().queued = False

    def assign(self, owner: Any, name: str, value: Any) -> None:
        self.trail.append((owner, name, getattr(owner, name)))
        setattr(owner, name, value)

    def _append(self, items: list[Any], item: Any) -> None:
        items.append(item)
        self.trail.append((items, None, None))

    # ---- narrowing

    def update(self, x: IntVar, new: Ends) -> None:
        """Give a variable a part of its domain."""
        if not new:
            raise Inconsistent
        if new == (old := x.domain):
            return
        self.trail.append((x, DOMAIN, old))
        x.domain = new
        low, high = new[0], new[-1]
        on_value, on_bounds, woken = x.watchers
        if low == high:
            self.settled.append(x)
            woken = woken + on_bounds + on_value
        elif on_bounds and (low != old[0] or high != old[-1]):
            woken = woken + on_bounds if woken else on_bounds
        if not woken:
            return
        if low is INF or high is SUP:
            self.wakings[x] = count = self.wakings.get(x, 0) + 1
            if count > MAX_WAKINGS:
                return
        for pruner in reversed(woken):
            if pruner.alive and not pruner.queued:
                pruner.queued = True
                self.queues[pruner.is_global].append(pruner)

    def keep(self, x: IntVar, allowed: Ends) -> None:
        self.update(x, intersection(x.domain, allowed))

    def clip(self, x: IntVar, low: Any, high: Any) -> None:
        d = x.domain
        if low > d[0] or high < d[-1]:
            self.update(x, between(d, low, high))

    def fix(self, x: IntVar, value: int) -> bool:
        d = x.domain
        self.update(x, (value, value) if d[0] <= value <= d[1] or contains(d, value) else ())
        return True

    def remove(self, x: IntVar, value: int) -> bool:
        if (new := without(x.domain, value)) is not x.domain:
            self.update(x, new)
        return True

    # ---- posting

    def post(
        self,
        prune: Prune,
        scope: Iterable[IntVar],
        data: Any = None,
        when: int = ON_CHANGE,
        is_global: bool = False,
    ) -> Pruner:
        pruner = Pruner(prune, [current(x) if x.merged else x for x in scope], data, is_global)
        for x in pruner.scope:
            if x.domain[0] != x.domain[-1]:
                (watchers := x.watchers[when]).append(pruner)
                self.trail.append((watchers, None, None))
        pruner.queued = True
        self.queues[is_global].append(pruner)
        return pruner

    def separate(self, x: IntVar, y: IntVar, *offsets: int) -> bool:
        """y != x + offset, for each offset."""
        if x.merged or y.merged:
            x, y = current(x), current(y)
        if x is y:
            require(0 not in offsets)
        elif (value := x.domain[0]) == x.domain[-1]:
            for offset in offsets:
                self.remove(y, value + offset)
        elif (value := y.domain[0]) == y.domain[-1]:
            for offset in offsets:
                self.remove(x, value - offset)
        else:
            x.apart.append((y, offsets))
            y.apart.append((x, _opposite(offsets)))
            self.trail += (x.apart, None, None), (y.apart, None, None)
        return True

    def merge(self, x: IntVar, y: IntVar) -> bool:
        """Make two variables one. From now on, the pruners of both see the same variable."""
        old, new = current(x), current(y)
        if old is new:
            return True
        if old.domain != new.domain:
            self.keep(new, old.domain)
            self.update(old, new.domain)
        if new.value is not None:
            return True
        if new.owner is None or (old.owner is not None and old.degree > new.degree):
            old, new = new, old
        self.assign(old, "merged", new)
        self.assign(new, "definition", None)
        self.settled.append(old)
        for theirs, ours in zip(old.watchers, new.watchers, strict=True):
            for pruner in theirs:
                self._append(ours, pruner)
                if pruner.alive:
                    self.assign(pruner, "scope", tuple(map(current, pruner.scope)))
                    if not pruner.queued:
                        pruner.queued = True
                        self.queues[pruner.is_global].append(pruner)
        for other, offsets in old.apart:
            self.separate(new, other, *offsets)
        return True

    def drop(self, *unneeded: IntVar) -> bool:
        """Stop working out parts of a formula whose truth no longer depends on them.

        A variable that only names such a part has the pruner that works it out as its `definition`.
        """
        stack = list(unneeded)
        while stack:
            x = stack.pop()
            if x.definition and x.definition.alive and x.value is None:
                self.assign(x.definition, "alive", False)
                stack += x.definition.scope
        return True

    # ---- propagating

    def rest(self, pruner: Pruner) -> None:
        """Spare a pruner the run that its own changes asked for, when it would find nothing."""
        if pruner.queued:
            pruner.queued = False
            self.queues[pruner.is_global].remove(pruner)

    def finish(self) -> Sequence[IntVar]:
        """End a round, and give the variables that were settled in it."""
        cheap, costly = self.queues
        if not (self.settled or cheap or costly):
            return ()
        self.propagate()
        settled, self.settled, self.done = self.settled, [], 0
        return settled

    def propagate(self) -> None:
        """Prune until nothing changes."""
        cheap, costly = self.queues
        settled, done, work = self.settled, self.done, 0
        try:
            while True:
                if done < len(settled):
                    x = settled[done]
                    done += 1
                    if x.apart and not x.merged:
                        work += len(x.apart) // 2
                        self._keep_apart(x)
                elif queue := cheap or costly:
                    pruner = queue.popleft()
                    pruner.queued = False
                    if pruner.alive and pruner.prune(self, pruner):
                        self.trail.append((pruner, "alive", True))
                        pruner.alive = False
                    if (work := work + pruner.size) > 1000:
                        self.spend(work)
                        work = 0
                else:
                    self.done = done
                    return
        finally:
            self.wakings.clear()
            if work:
                self.spend(work)

    def _keep_apart(self, x: IntVar) -> None:
        value = x.domain[0]
        for y, offsets in x.apart:
            if (d := y.domain)[0] == d[-1]:
                if d[0] - value in offsets:
                    raise Inconsistent
            elif (new := narrowed(d, offsets, value)) is not None:
                if not new:
                    raise Inconsistent
                if not y.merged:
                    self.update(y, new)


@lru_cache(maxsize=1024)
def _opposite(offsets: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(map(neg, offsets))


def current(x: IntVar) -> IntVar:
    while x.merged:
        x = x.merged
    return x


def require(condition: object) -> bool:
    if not condition:
        raise Inconsistent
    return True
