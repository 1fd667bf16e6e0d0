"""Propagators: each takes the domains of its variables and drops values that cannot work.

`narrow(masks)` gives the narrower masks, or None if the constraint cannot hold. It may leave
hopeless values in, but once every variable has one value its verdict is exact.
"""

import math
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

from unification import Var

from peaslab.logic.constraints.expressions import Constraint
from peaslab.logic.constraints.intervals import FALSE, Spans, bounds, can_squeeze, squeeze
from peaslab.logic.constraints.tuned.masks import Universe, bits, from_bits

Masks = tuple[int, ...]

MAX_TRIALS = 400  # a constraint with no propagator of its own tries up to this many combinations
MAX_SHIFTS = 12


class Propagator:
    scope: Sequence[int]  # the numbers of its variables, none of them twice

    def narrow(self, masks: Masks) -> Masks | None:
        raise NotImplementedError


class Pigeonhole(Propagator):
    """The counting half of all-different. The network itself removes values that are taken."""

    def __init__(self, scope: Sequence[int]) -> None:
        self.scope = scope

    def narrow(self, masks: Masks) -> Masks | None:
        once = twice = 0
        for mask in masks:
            twice |= once & mask
            once |= mask
        spare = once.bit_count() - len(masks)
        if spare:
            return masks if spare > 0 else None
        # Every value must be used, so one that fits a single variable belongs to it.
        lonely, narrowed = once ^ twice, masks
        for mask in masks:
            own = mask & lonely
            if own and own != mask:
                if own & (own - 1):
                    return None
                i = masks.index(mask)
                narrowed = (*narrowed[:i], own, *narrowed[i + 1 :])
        return narrowed


class Linear(Propagator):
    """low <= the weighted sum <= high. Each term gets only the room that the others leave it."""

    def __init__(self, terms: dict[int, int], low: int, high: int, universe: Universe) -> None:
        self.scope, self.weights = tuple(terms), tuple(terms.values())
        self.low, self.high, self.universe = low, high, universe

    def spans(self, masks: Masks) -> tuple[list[int], list[int]]:
        """The least and the most that each term can add."""
        numbers, lows, highs = self.universe.numbers, [], []
        for weight, mask in zip(self.weights, masks):  # noqa: B905 (strict is slow)
            a = weight * numbers[(mask & -mask).bit_length() - 1]
            b = weight * numbers[mask.bit_length() - 1]
            if weight < 0:
                a, b = b, a
            lows.append(a)
            highs.append(b)
        return lows, highs

    def narrow(self, masks: Masks) -> Masks | None:
        lows, highs = self.spans(masks)
        rise, fall = self.high - sum(lows), sum(highs) - self.low
        room = rise if rise < fall else fall
        if room < 0:
            return None
        narrowed = list(masks)
        for i, weight in enumerate(self.weights):
            if highs[i] - lows[i] > room:
                a, b = highs[i] - fall, lows[i] + rise
                if weight < 0:
                    a, b = b, a
                narrowed[i] &= self.universe.between(-(-a // weight), b // weight)
                if not narrowed[i]:
                    return None
        return tuple(narrowed)


class Plus(Linear):
    """x + y - z == low. Once x or y has few values left, each is tried by one shift of the other.

    That carries holes in one domain over to the next, which reasoning about ends does not.
    """

    def narrow(self, masks: Masks) -> Masks | None:
        x, y, z = masks
        if swapped := y.bit_count() < x.bit_count():
            x, y = y, x
        if x.bit_count() > MAX_SHIFTS:
            return super().narrow(masks)
        offset = self.low - self.universe.numbers[0]  # bit of x + bit of y == bit of z + offset
        z = z << offset if offset >= 0 else z >> -offset
        xs = ys = zs = 0
        while x:
            bit = x.bit_length() - 1
            x ^= 1 << bit
            if sums := y << bit & z:
                xs, ys, zs = xs | 1 << bit, ys | sums >> bit, zs | sums
        if not xs:
            return None
        z = zs >> offset if offset >= 0 else zs << -offset
        return (ys, xs, z) if swapped else (xs, ys, z)


class Avoid(Linear):
    """The weighted sum is not `low` (which equals `high`). It acts when one variable is left."""

    def narrow(self, masks: Masks) -> Masks | None:
        free = [i for i, mask in enumerate(masks) if mask & (mask - 1)]
        if len(free) > 1:
            return masks
        lows, _ = self.spans(masks)
        if not free:
            return None if sum(lows) == self.low else masks
        (i,) = free
        value, remainder = divmod(self.low - sum(lows) + lows[i], self.weights[i])
        banned = 0 if remainder else self.universe.between(value, value)
        return (*masks[:i], masks[i] & ~banned, *masks[i + 1 :])


class Within(Propagator):
    """One variable stays within a mask."""

    def __init__(self, x: int, allowed: int) -> None:
        self.scope, self.allowed = (x,), allowed

    def narrow(self, masks: Masks) -> Masks | None:
        return (masks[0] & self.allowed,) if masks[0] & self.allowed else None


class Reified(Propagator):
    """A flag is 1 when a constraint holds and 0 when its denial does. Both have one scope."""

    def __init__(self, flag: int, claim: Propagator, denial: Propagator, zero: int) -> None:
        self.scope, self.claim, self.denial = (flag, *claim.scope), claim, denial
        self.zero, self.one = zero, zero << 1

    def narrow(self, masks: Masks) -> Masks | None:
        flag, rest = masks[0], masks[1:]
        if_true = self.claim.narrow(rest) if flag & self.one else None
        if_false = self.denial.narrow(rest) if flag & self.zero else None
        if if_false is None:
            return None if if_true is None else (self.one, *if_true)
        return (self.zero, *if_false) if if_true is None else masks


class RowMasks(Propagator):
    """A table. Each value has a mask of the rows that use it, so no row is ever visited."""

    def __init__(self, scope: Sequence[int], rows: Sequence[Sequence[int]]) -> None:
        self.scope = scope
        users: list[dict[int, list[int]]] = [{} for _ in scope]
        for number, row in enumerate(rows):
            for column, bit in zip(users, row, strict=True):
                column.setdefault(bit, []).append(number)
        self.users = [{bit: from_bits(found) for bit, found in column.items()} for column in users]

    def narrow(self, masks: Masks) -> Masks | None:
        choices = [
            [(bit, column.get(bit, 0)) for bit in bits(mask)]
            for column, mask in zip(self.users, masks, strict=True)
        ]
        alive = -1
        for column in choices:
            alive &= sum([rows for _, rows in column])
        if not alive:
            return None
        return tuple([from_bits([bit for bit, rows in col if rows & alive]) for col in choices])


class Trial(Propagator):
    """Any constraint at all: trimmed by interval arithmetic, then tried on every combination."""

    def __init__(
        self,
        rule: Constraint,
        scope: Sequence[int],
        spell: Callable[[int, int], list[Any]],
        numeric: Sequence[tuple[int, Var]],
        universe: Universe,
    ) -> None:
        self.rule, self.scope, self.spell, self.universe = rule, scope, spell, universe
        self.numeric = numeric  # the whole-number variables, each with its place in the scope
        self.known: dict[Masks, Masks | None] = {}
        self.trims = can_squeeze(rule)

    def narrow(self, masks: Masks) -> Masks | None:
        if masks in self.known:
            return self.known[masks]
        sizes = list(map(int.bit_count, masks))
        trials = math.prod(sizes)
        # Among many variables the same case seldom comes twice, so trying it does not pay.
        limit = MAX_TRIALS if len(masks) <= 3 or not self.numeric or trials in sizes else 1
        if trials > min(limit, 10):
            trimmed = self.trim(masks) if self.trims else masks
            if trials > limit or trimmed != masks:
                return trimmed
        if len(self.known) > 2000 or max(masks).bit_length() > 10_000:
            self.known.clear()
        self.known[masks] = narrowed = self.try_all(masks)
        if narrowed is not None:
            self.known[narrowed] = narrowed
        return narrowed

    def try_all(self, masks: Masks) -> Masks | None:
        holds, variables = self.rule.holds, self.rule.variables
        choices = [self.spell(x, mask) for x, mask in zip(self.scope, masks, strict=True)]
        good = [row for row in product(*choices) if holds(dict(zip(variables, row)))]  # noqa: B905
        if not good:
            return None
        return tuple([self.universe.mask([*{*column}]) for column in zip(*good, strict=True)])

    def trim(self, masks: Masks) -> Masks | None:
        """Cut off the ends of the domains that interval arithmetic rules out."""
        ends, spans = self.universe.ends, Spans()
        before = {x: ends(masks[i]) for i, x in self.numeric}
        box = before.copy()
        if bounds(self.rule, box, spans) == FALSE or not squeeze(self.rule, 1, 1, box, spans):
            return None
        narrowed = list(masks)
        for i, x in self.numeric:
            if box[x] is not before[x]:
                narrowed[i] &= self.universe.between(*box[x])
        return tuple(narrowed) if all(narrowed) else None
