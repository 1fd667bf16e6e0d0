"""Relations over lists, which are Python tuples or lists, or `cons` cells with an open end.

Each works on whole tuples when it can, which is quick. When a list is still open it waits, and if
nothing else fills the list in, it tries longer and longer ones, as the textbook definition would.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count, islice, permutations, repeat
from typing import Any

from kanren.core import EarlyGoalError

from peaslab.logic.goals.goals import ENDLESS, And, Applied, Eq, Goal, LazyOr, Outcome
from peaslab.logic.goals.state import State, endless
from peaslab.logic.store import in_order
from peaslab.logic.terms.terms import PLAIN, Cons, Variable, cons, isvar, unroll, var, vars

Items = Sequence[Any]
FEW_ITEMS = 64


class ListGoal(Applied):
    """A relation that can be solved outright once some list among its arguments is whole."""

    __slots__ = ()
    rank = ENDLESS
    lists: tuple[int, ...]  # the arguments of which one must be whole

    def __init__(self, *args: Any) -> None:
        self.args = args

    def step(self, state: State) -> Outcome:
        ends = []
        for position in self.lists:
            items, end = unroll(self.args[position], state.bindings)
            if len(items) > 64:
                state.spend(len(items) // 64)
            if isinstance(end, tuple | list):
                return self.solve(state, position, items, end)
            if not isvar(end):
                return False
            ends.append(end)
        return self.when_open(state, ends)

    def when_open(self, state: State, variables: Iterable[Any]) -> Outcome:
        return state.wait(self, variables)

    def solve(self, state: State, position: int, items: Items, empty: Any) -> Outcome:
        """Solve it, given the items of one argument and an empty list of the same type."""
        raise NotImplementedError

    def force(self, state: State) -> Outcome:
        if state.query.wants_all and not state.conditions and state.search.parent is None:
            return super().force(state)  # there are endlessly many lists, so trying all is vain
        return self.invent(state, *unroll(self.args[self.lists[0]], state.bindings))

    def invent(self, state: State, items: Items, end: Any) -> Outcome:
        """Try ever longer values for the open end of a list."""
        return (And((Eq(end, blanks), self)) for blanks in _longer_and_longer(state))


def _longer_and_longer(state: State) -> Iterator[tuple[Any, ...]]:
    for length in endless(count(), state):
        state.spend(length)
        yield tuple(vars(length))


class Member(ListGoal):
    """Membership of a list, or of any other collection of Python's."""

    __slots__ = ("landmarks",)
    lists = (1,)
    name = "membero"

    def __init__(self, item: Any, items: Any) -> None:
        self.args = item, items
        self.landmarks = _landmarks(item, (), 2) if type(item) is tuple else []

    def mapped(self, change: Callable[[Any], Any]) -> Goal:
        return Member(*map(change, self.args))

    def step(self, state: State) -> Outcome:
        item, whole = self.args[0], state.walk(self.args[1])
        if type(whole) is not tuple:
            if not isinstance(whole, Iterable):
                return super().step(state)
            whole = in_order(whole) if isinstance(whole, set | frozenset) else whole
        elif self.landmarks and len(whole) <= FEW_ITEMS:
            whole = self._plausible(whole, state.bindings)
            if len(whole) < 2:
                return bool(whole) and state.unify(item, whole[0])
        return map(Eq, repeat(item), whole)

    def solve(self, state: State, position: int, items: Items, empty: Any) -> Outcome:
        return map(Eq, repeat(self.args[0]), items)

    def invent(self, state: State, items: Items, end: Any) -> Iterator[Goal]:
        item = self.args[0]
        yield from map(Eq, repeat(item), items)
        for blanks in _longer_and_longer(state):
            yield Eq(end, cons(*blanks, item, var()))

    def _plausible(self, items: Items, bindings: dict[Any, Any]) -> Items:
        """Leave out the items that differ at a landmark: far cheaper than failing to unify."""
        for path, value in self.landmarks:
            kept = []
            for item in items:
                part = bindings.get(item, item) if type(item) is Variable else item
                for position in path:
                    if type(part) is not tuple or position >= len(part):
                        part = value  # only unifying can tell
                        break
                    part = part[position]
                    while type(part) is Variable and part in bindings:
                        part = bindings[part]
                if type(part) not in PLAIN or part == value:
                    kept.append(item)
            if not (items := kept):
                break
        return items


def _landmarks(pattern: Items, path: tuple[int, ...], depth: int) -> list[Any]:
    """The constants near the top of a pattern, each with the positions that lead to it."""
    found = []
    for position, part in enumerate(pattern[:FEW_ITEMS]):
        if type(part) is Variable:
            continue
        if type(part) in PLAIN:
            found.append(((*path, position), part))
        elif type(part) is tuple and depth > 1:
            found += _landmarks(part, (*path, position), depth - 1)
    return found


class Null(ListGoal):
    __slots__ = ()

    def step(self, state: State) -> Outcome:
        return state.walk(self.args[0]) is None or state.unify(self.args[0], ())


class Append(ListGoal):
    __slots__ = ()
    lists = (0, 2)

    def solve(self, state: State, position: int, items: Items, empty: Any) -> Outcome:
        front, back, whole = self.args
        last, end = unroll(back, state.bindings)
        closed = isinstance(end, tuple | list)
        if position == 0:
            state.spend((len(items) + len(last)) // 4)
            return state.unify(whole, cons(*items, *last, end) if closed else cons(*items, back))
        items, spend = cons(*items, empty), state.spend

        def cut(at: int) -> Goal:
            spend(len(items) // 8)
            return Eq((front, back), (items[:at], items[at:]))

        if closed:
            return len(last) <= len(items) and cut(len(items) - len(last))
        return map(cut, range(len(items) + 1))


class Length(ListGoal):
    __slots__ = ()
    lists = (0,)

    def step(self, state: State) -> Outcome:
        items, end = unroll(self.args[0], state.bindings)
        length = state.walk(self.args[1])
        if not isvar(end):
            return isinstance(end, tuple | list) and state.unify(length, len(items))
        if isvar(length):
            return self.when_open(state, (end, length))
        if not hasattr(length, "__index__") or length < len(items):
            return False
        state.spend(length)
        return state.unify(end, tuple(vars(length - len(items))))


class Select(ListGoal):
    __slots__ = ()
    lists = (1, 2)

    def solve(self, state: State, position: int, items: Items, empty: Any) -> Outcome:
        item, whole, rest = self.args
        items, spend = cons(*items, empty), state.spend

        def at(i: int) -> Goal:
            spend(len(items) // 8)
            if position == 1:
                return Eq((item, rest), (items[i], items[:i] + items[i + 1 :]))
            return Eq(whole, cons(*items[:i], item, items[i:]))

        return map(at, range(len(items) + (position == 2)))


class Permutation(ListGoal):
    __slots__ = ()
    lists = (0, 1)

    def solve(self, state: State, position: int, items: Items, empty: Any) -> Outcome:
        other = self.args[1 - position]
        if isvar(state.walk(other)) and not state.waiting and len(items) < 64:
            return map(
                Eq, repeat(other), map(list if type(empty) is list else tuple, permutations(items))
            )
        # One item at a time, so that a wrong beginning rules out all its endings at once.
        slots, lefts = vars(len(items)), [items, *vars(len(items))]
        picks = [Select(slot, *lefts[i : i + 2]) for i, slot in enumerate(slots)]
        return And([Eq(other, cons(*slots, empty)), *picks])


class Reverse(ListGoal):
    __slots__ = ()
    lists = (0, 1)

    def solve(self, state: State, position: int, items: Items, empty: Any) -> Outcome:
        return state.unify(self.args[1 - position], cons(*reversed(items), empty))


class Nth(ListGoal):
    __slots__ = ()
    lists = (1,)

    def solve(self, state: State, position: int, items: Items, empty: Any) -> Outcome:
        index, item = state.walk(self.args[0]), self.args[2]
        if isvar(index):
            return map(Eq, repeat((index, item)), enumerate(items))
        fits = hasattr(index, "__index__") and 0 <= index < len(items)
        return fits and state.unify(item, items[index])


def membero(item: Any, items: Any) -> Goal:
    """`item` is one of `items`, which may be any iterable, even an endless one."""
    if type(items) is zip:  # the usual way to say "side by side", and nearly always short
        start = tuple(islice(items, FEW_ITEMS))
        items = start if len(start) < FEW_ITEMS else chain(start, items)
    if type(items) is tuple:
        return Member(item, items)
    if isinstance(items, Iterator):
        return LazyOr(map(Eq, repeat(item), items))
    if isvar(items):
        return _MemberLater((_member_once_known, item, items))
    return Member(item, items)


class _MemberLater(tuple[Any, ...], Goal):
    """Membership of a variable. It is in kanren's tuple form too, so that kanren can put it off."""

    @cached_property
    def member(self) -> Member:
        return Member(*self[1:])

    def step(self, state: State) -> Outcome:
        return self.member.step(state)

    def terms(self) -> Sequence[Any]:
        return self[1:]

    def mapped(self, change: Callable[[Any], Any]) -> Goal:
        return self.member.mapped(change)


def _member_once_known(item: Any, items: Any) -> Goal:
    if isvar(items):
        raise EarlyGoalError
    return membero(item, items)


def appendo(front: Any, back: Any, whole: Any) -> Goal:
    """`whole` is `front` followed by `back`."""
    return Append(front, back, whole)


def conso(head: Any, tail: Any, whole: Any) -> Goal:
    """`whole` is `head` followed by the list `tail`."""
    return Eq(Cons(head, tail), whole)


def heado(head: Any, whole: Any) -> Goal:
    """`head` is the first item of the list `whole`."""
    return conso(head, var(), whole)


def tailo(tail: Any, whole: Any) -> Goal:
    """`tail` is the list `whole` without its first item."""
    return conso(var(), tail, whole)


def nullo(items: Any) -> Goal:
    """The list `items` is empty. As in kanren, None counts, but a variable becomes ()."""
    return Null(items)


def lengtho(items: Any, length: Any) -> Goal:
    """The list `items` has this `length`."""
    return Length(items, length)


def selecto(item: Any, whole: Any, rest: Any) -> Goal:
    """`rest` is `whole` with one `item` taken out."""
    return Select(item, whole, rest)


def permuteo(items: Any, shuffled: Any) -> Goal:
    """The list `shuffled` has the same members as `items`, in any order."""
    return Permutation(items, shuffled)


def reverseo(items: Any, backwards: Any) -> Goal:
    """`backwards` is the list `items` in reverse order."""
    return Reverse(items, backwards)


def ntho(index: Any, items: Any, item: Any) -> Goal:
    """`items[index]` is `item`, counting from 0."""
    return Nth(index, items, item)
