"""Global constraints, which are about a whole group of variables."""

from collections.abc import Sequence
from operator import gt

from peaslab.logic.constraints.incremental.domains import (
    Ends,
    contains,
    from_values,
    is_finite,
    narrowed,
    size,
    union,
    values,
)
from peaslab.logic.constraints.incremental.linear import post_order
from peaslab.logic.constraints.incremental.logical import can_be_equal
from peaslab.logic.constraints.incremental.store import ConstraintStore, IntVar, Pruner, require
from peaslab.logic.constraints.tuned.masks import bits, from_bits, matching


def different(store: ConstraintStore, pruner: Pruner) -> bool:
    """Take each value that is in use from the others. `data` has the places still open."""
    scope = pruner.scope
    taken, places = [], []
    for i in pruner.data:
        if (d := scope[i].domain)[0] == d[-1]:
            taken.append(d[0])
        else:
            places.append(i)
    store.trail.append((pruner, "data", pruner.data))
    pruner.data = places
    if len(taken) > 1:
        require(len(set(taken)) == len(taken))
    used = tuple(taken)
    for i in places if used else ():
        if (new := narrowed(scope[i].domain, used, 0)) is not None:
            store.update(scope[i], new)
    return len(places) < 2


class DomainMasks(dict[Ends, int]):
    """The bit mask of each domain. A value gets its bit when it is first seen."""

    def __init__(self) -> None:
        self.bits: dict[int, int] = {}
        self.numbers: list[int] = []

    def __missing__(self, d: Ends) -> int:
        if len(self) > 10_000:
            self.clear()
        for value in values(d):
            if value not in self.bits:
                self.bits[value] = len(self.numbers)
                self.numbers.append(value)
        mask = self[d] = from_bits([self.bits[value] for value in values(d)])
        return mask


def distinct(store: ConstraintStore, pruner: Pruner) -> bool:
    """Keep only the values with which all can still differ. It needs `different` beside it."""
    numbering, count = pruner.data, len(pruner.scope)
    small, masks, large = [], [], []
    for x in pruner.scope:
        if (d := x.domain)[0] == d[-1]:
            continue
        if d in numbering or size(d) <= count:
            small.append(x)
            masks.append(numbering[d])
        elif is_finite(d):
            large.append(x)  # it will always find a value, so it cannot matter to the others
    store.spend(4 * len(masks))
    # Values can be ruled out only if some k variables have just k values between them.
    sizes = sorted(map(int.bit_count, masks))
    if all(map(gt, sizes, range(1, len(sizes) + bool(large)))):
        return False
    usable, needed = _supported(masks)
    for x, before, after in zip(small, masks, usable, strict=True):
        if before != after:
            for bit in bits(before ^ after):
                store.remove(x, numbering.numbers[bit])
    for x in large:
        for bit in bits(needed):
            store.remove(x, numbering.numbers[bit])
    return False


def _supported(masks: Sequence[int]) -> tuple[list[int], int]:
    """The bits that each mask can have while all have one of their own, and those always in use.

    This is Régin's method. Given one matching, a mask can take another's bit if that one can move
    on, and so on, until one takes a spare bit or the bit that the first gave up.
    """
    holders = matching(masks)
    require(holders is not None)
    moves = {1 << bit: masks[i] for bit, i in (holders or {}).items()}
    held = sum(moves)
    yielding = _leading_to(~held, moves)
    usable = [mask & yielding for mask in masks]
    stuck = needed = held & ~yielding
    while stuck:
        start = stuck & -stuck
        circle = _reached_from(start, moves, _leading_to(start, moves) & stuck)
        stuck ^= circle
        for bit in bits(circle):
            i = holders[bit]  # type: ignore[index]
            usable[i] = masks[i] & circle
            del moves[1 << bit]
    return usable, needed


def _leading_to(goal: int, moves: dict[int, int]) -> int:
    """The goal's bits, and those from which some moves lead there."""
    while True:
        before = goal
        for bit, onward in moves.items():
            if onward & goal:
                goal |= bit
        if goal == before:
            return goal


def _reached_from(start: int, moves: dict[int, int], within: int) -> int:
    reached = frontier = start
    while frontier:
        bit = frontier & -frontier
        new = moves[bit] & within & ~reached
        reached, frontier = reached | new, frontier ^ bit | new
    return reached


def connected(store: ConstraintStore, pruner: Pruner) -> bool:
    """For a circuit: each variable names the next place, from 1, and all can reach each other."""
    moves = {2 << i: from_bits(list(values(x.domain))) for i, x in enumerate(pruner.scope)}
    store.spend(4 * len(moves))
    require(_reached_from(2, moves, _leading_to(2, moves)) == sum(moves))
    return False


def cardinality(store: ConstraintStore, pruner: Pruner) -> bool:
    """Each key in `data` is used as often as its count says. The counts come last in the scope."""
    keys, split = pruner.data, len(pruner.scope) - len(pruner.data)
    xs, counts = pruner.scope[:split], pruner.scope[split:]
    store.spend(len(keys) * split // 4)
    for key, count in zip(keys, counts, strict=True):
        able = [x for x in xs if contains(x.domain, key)]
        unsure = [x for x in able if len(x.domain) > 2 or x.domain[0] != x.domain[1]]
        sure = len(able) - len(unsure)
        store.clip(count, sure, len(able))
        if count.value in (sure, len(able)):
            for x in unsure:
                store.remove(x, key) if count.value == sure else store.fix(x, key)
    return False


def cardinality_matching(store: ConstraintStore, pruner: Pruner) -> bool:
    """The same as a matching, in which a key has a seat for each time that it may be used.

    There must be one in which fillers take up the seats that are left, but never one that is owed.
    """
    keys, split = pruner.data, len(pruner.scope) - len(pruner.data)
    xs, counts = pruner.scope[:split], pruner.scope[split:]
    given = [x.value for x in xs]
    unsure = [x for x, value in zip(xs, given, strict=True) if value is None]
    seats, optional, total = {}, 0, 0
    for key, count in zip(keys, counts, strict=True):
        least, most = (max(end - given.count(key), 0) for end in count.ends)
        seats[key] = (1 << most) - 1 << total
        optional |= (1 << most) - (1 << least) << total
        total += most
    require(total >= len(unsure))
    masks = [sum([seats[value] for value in values(x.domain)]) for x in unsure]
    require(matching(masks + [optional] * (total - len(unsure))) is not None)
    usable, _ = _supported(masks)
    store.spend(4 * total)
    for x, before, after in zip(unsure, masks, usable, strict=False):
        if before != after:
            store.keep(x, from_values([key for key in keys if seats[key] & after]))
    return False


def element(store: ConstraintStore, pruner: Pruner) -> bool:
    """The scope is an index from 1, the entries, and the entry at that index."""
    scope = pruner.scope
    index, result = scope[0], scope[-1]
    if index.value is not None:  # programs often use it just to index a list
        return store.merge(scope[index.value], result)
    places = [i for i in values(index.domain) if can_be_equal(scope[i].domain, result.domain)]
    store.keep(index, from_values(places))
    if len(places) == 1:
        return store.merge(scope[places[0]], result)
    store.keep(result, union(*[scope[i].domain for i in places]))
    return False


def fitting(scope: Sequence[IntVar], rows: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    for i, x in enumerate(scope):
        allowed = {value for value in {row[i] for row in rows} if contains(x.domain, value)}
        rows = [row for row in rows if row[i] in allowed]
    return rows


def table(store: ConstraintStore, pruner: Pruner) -> bool:
    """The variables are one of the rows in `data`."""
    store.spend(len(pruner.data))
    is_last = sum(x.value is None for x in pruner.scope) <= 1
    require(rows := fitting(pruner.scope, pruner.data))
    store.assign(pruner, "data", rows)
    for x, column in zip(pruner.scope, zip(*rows, strict=True), strict=True):
        store.keep(x, from_values(set(column)))
    return is_last


def lexical(store: ConstraintStore, pruner: Pruner) -> bool:
    """The scope is x1, y1, x2, y2 and so on, where x1 <= y1 has been posted already."""
    x, y, *rest = pruner.scope
    if x.value is None or y.value is None:
        return False
    if x.value == y.value:
        post_lexical(store, rest)
    return True


def post_lexical(store: ConstraintStore, pairs: Sequence[IntVar]) -> None:
    if pairs:
        post_order(store, pairs[0], pairs[1])
        store.post(lexical, pairs)
