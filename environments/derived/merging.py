"""Whether it is safe to take equal states for one, when they are not the same inside.

Such *twins* are safe if they behave alike, and so do all the twins that they lead to. That is tried
by following them. Twins that differ in a path or a counter never run out, so first a `StandIn` is
put in each such attribute. If the rules answer as before, the attribute is left aside. If not, and
the twins do not run out, the attribute counts towards something, as fuel does.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence, Sized
from enum import Enum
from itertools import cycle, islice
from numbers import Real
from typing import Any

from peaslab.common.contents import Field, contents, differences, replaced
from peaslab.common.plain import hashable
from peaslab.environments.derived.probing import Test, Ways, are_alike, merged, tried, ways
from peaslab.environments.derived.walks import reachable

MOST_USES = 2000  # of one stand-in, since a loop over it may never end
LONG = 2**20  # its length, when it answers yes
MOST_KEPT = 10_000  # twins; the rest are found again by following the first of each set
FAR = 5000  # twins that are followed beyond the work of the job, when an attribute is new
NONE, UNCLEAR, CLEAR = range(3)  # the effect that some attributes are seen to have


class StandIn:
    """Absorbs whatever is done to it, and answers each test with the next of its `replies`."""

    def __init__(self, *replies: bool) -> None:
        vars(self).update(replies=cycle(replies), uses=0, tests=0, reads=0, matches=0)

    def _absorb(self, *arguments: Any, **options: Any) -> "StandIn":
        vars(self)["uses"] += 1
        if self.uses > MOST_USES:
            raise RecursionError
        return self

    def _reply(self, other: Any = None) -> bool:
        vars(self._absorb())["tests"] += 1
        return bool(next(self.replies))

    def _read(self) -> int:
        """An index or a hash has many values, so two replies do not cover them."""
        vars(self._absorb())["reads"] += 1
        return 1

    def __eq__(self, other: object) -> bool:
        vars(self)["matches"] += 1
        return self._reply()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._absorb()

    def __iter__(self) -> Iterator[Any]:
        return iter([self] * self._reply())

    def __len__(self) -> int:
        return LONG * self._reply()

    def __repr__(self) -> str:
        return "?"

    __hash__ = __index__ = _read
    __bool__ = __contains__ = __lt__ = __le__ = __gt__ = __ge__ = _reply


_OPERATORS = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"]
_OTHERS = ["neg", "abs", "round", "call", "getitem", "setitem", "setattr", "copy", "deepcopy"]
for _name in (*_OPERATORS, *(f"r{name}" for name in _OPERATORS), *_OTHERS):
    setattr(StandIn, f"__{_name}__", StandIn._absorb)


class Merges:
    """The states of one world that a job has met, in sets of equal ones."""

    def __init__(self, world: Any, tests: Sequence[Test], followed: set[Any] | None) -> None:
        self.world, self.tests = world, tests
        self.followed = followed  # the attributes whose twins were followed far, or None not to
        self.firsts: dict[Any, Any] = {}  # the first of each set
        self.met: dict[int, Any] = {}  # those of them that have come up since the last check
        self.twins: list[Any] = []
        self.hidden: dict[Field | None, tuple[Any, Any]] = {}  # where twins differ, with a pair
        self.counters: set[Field | None] = set()  # those of them that hold more or less of a thing
        self.examples = defaultdict[Any, dict[Any, Any]](dict)  # for `is` and `isinstance` to test
        self.known: set[Any] = set()  # attributes and types that can show nothing new
        self.checked = 0  # how many were hidden at the last check

    def add(self, states: list[Any]) -> None:
        try:
            firsts = list(map(self.firsts.setdefault, states, states))
        except TypeError:  # then the job cannot use it as a key either
            firsts = [self.firsts.setdefault(s, s) if hashable(s) is s else s for s in states]
        self.met.update(zip(map(id, firsts), firsts, strict=True))
        for first, state in zip(firsts, states, strict=True):
            if first is not state and (found := differences(first, state, self.counters)):
                if len(self.twins) < MOST_KEPT:
                    self.twins.append(state)
                for field, one, other in found:
                    if (field, type(one), type(other)) not in self.known:
                        self._learn(field, one, other, (first, state))

    def _learn(self, field: Field | None, one: Any, other: Any, pair: tuple[Any, Any]) -> None:
        """Take in a pair of twins, and the values in which they differ."""
        self.hidden.setdefault(field, pair)
        if field and type(other) is field[0] and pair[0] is next(iter(self.firsts)):
            return  # that the start has no parent says nothing about the other states
        for value in (one, other):
            if value is None or isinstance(value, bool | Enum):
                self.examples[field][type(value), value] = value
            elif field and type(one) is not type(other) and type(value) is not field[0]:
                self.examples[field].setdefault(type(value), value)
        are_sized = isinstance(one, Sized) and isinstance(other, Sized)
        are_real = isinstance(one, Real) and isinstance(other, Real)
        is_amount = tried(len, one) != tried(len, other) if are_sized else are_real
        if is_amount and field not in self.counters:
            self.counters.add(field)
            self.hidden[field] = pair
        has_cases = isinstance(one, bool | Enum) or isinstance(other, bool | Enum)
        if not has_cases and (field in self.counters or not are_sized):
            self.known.add((field, type(one), type(other)))

    def require_alike(self) -> None:
        """Raise `UnrepeatableError` if some equal states must not be taken for one."""
        states = [*(self.firsts if len(self.hidden) > self.checked else self.met).values()]
        for pair in self.hidden.values() if len(self.hidden) > self.checked else ():
            self._compare(*pair, ways(self.world, pair[0], self.tests), ())
        fields, self.checked = {field for field in self.hidden if field}, len(self.hidden)
        if not self._effect(fields, states) and None not in self.hidden:
            return
        groups = {field: {field} for field in self.hidden if field}
        effects = {field: self._effect(group, states) for field, group in groups.items()}
        matter = {each for field in groups if effects[field] for each in groups[field]}
        if not matter and None not in self.hidden:  # then they matter only together
            matter, effects = fields, dict.fromkeys(fields, self._effect(fields, states))
        culprits = [f for f in effects if effects[f] == CLEAR and f in self.counters]
        most = 10 * len(self.firsts) + FAR // 5 if culprits else 3 * len(states)
        if self.followed is not None and not (culprits or self.followed.issuperset(self.hidden)):
            most += FAR
        if self._follow([*self.twins, *states], fields - matter, most) and culprits:
            raise merged(self.world, "states", *self.hidden[culprits[0]], _names(culprits))
        if self.followed is not None:
            self.followed.update(self.hidden)

    def _effect(self, fields: set[Field], states: list[Any]) -> int:
        """What other values in these attributes do. Any that they are passed on to are added."""
        effects, count = {NONE}, len(fields)
        for state in states if fields else ():
            if (effect := self._effect_in(state, fields)) == CLEAR:
                return CLEAR
            if len(fields) > count:
                return self._effect(fields, states)
            effects.add(effect)
        return max(effects)

    def _effect_in(self, state: Any, fields: set[Field]) -> int:
        real, effect = ways(self.world, state, self.tests), NONE  # first, to fill any cache

        def differs(new: dict[Field, Any], stand_in: StandIn) -> int:
            if (twin := tried(replaced, state, new)) is state:
                return NONE
            other = ways(self.world, twin, self.tests)
            matches = stand_in.matches
            is_alike = are_alike(real, other)
            if (stand_in.matches or not is_alike) and _failures(other) > _failures(real):
                return UNCLEAR
            if not is_alike:
                tried(set, (outcome[0] for outcome in other[1]))  # to see whether == reads it
                is_steady = are_alike(real, ways(self.world, state, self.tests))
                return CLEAR if is_steady and stand_in.matches == matches else UNCLEAR
            for one, its in zip(real[1], other[1], strict=False):
                for field, _, _ in differences(one[0], its[0], fields) if one[2] == its[2] else ():
                    if field:
                        fields.add(field)
            return NONE

        for turn, replies in enumerate([(True,), (False,), (True, False), (False, True)]):
            stand_in = StandIn(*replies)
            seen = differs(dict.fromkeys(fields, stand_in), stand_in)
            if stand_in.reads or seen == UNCLEAR:
                return UNCLEAR
            effect = max(effect, seen)
            if stand_in.tests <= min(turn, 1):
                break
        for field in fields & self.examples.keys():
            for value in self.examples[field].values():
                effect = max(effect, UNCLEAR * (differs({field: value}, StandIn(True)) == CLEAR))
        return effect

    def _follow(self, starts: list[Any], aside: Collection[Field], most: int) -> bool:
        """Compare twins with the first of their set. Say whether there are more than `most`."""
        states: dict[Any, Any] = {}
        known: dict[int, Ways] = {}

        def keys(found: Any) -> list[Any]:
            new = {
                (id(first), contents(state, aside)): (first, state)
                for state in found
                if (first := self.firsts.get(hashable(state))) is not None
            }
            states.update(new)
            return list(new)

        def successors(key: Any) -> list[Any]:
            first, state = states[key]
            if id(first) not in known:
                known[id(first)] = ways(self.world, first, self.tests)
            its = self._compare(first, state, known[id(first)], aside)
            return keys(outcome[0] for outcome in its[1])

        walk = reachable(first := keys(starts), successors, both_ends=True)
        return any(islice(walk, most + len(first), None))

    def _compare(self, first: Any, twin: Any, known: Ways, aside: Collection[Field]) -> Ways:
        its = known if twin is first else ways(self.world, twin, self.tests)
        # If the first has itself come to behave otherwise, the fault is of another kind.
        if not are_alike(its, known) and are_alike(known, ways(self.world, first, self.tests)):
            found = {field for field, _, _ in differences(first, twin)} - {*aside}
            raise merged(self.world, "states", first, twin, _names(found))
        return its


def _failures(found: Ways) -> int:
    said, outcomes = found
    marks = [*said, outcomes[-1][1]] if outcomes else said
    return [type(mark) for mark in marks].count(type)


def _names(fields: Collection[Field | None]) -> str:
    return " and ".join(sorted(f"{f[0].__name__}.{f[1]}" for f in fields if f))
