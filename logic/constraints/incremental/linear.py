"""Weighted sums: equal to a number, at most a number, or anything but a number."""

from functools import lru_cache
from math import gcd
from typing import Any

from peaslab.logic.constraints.incremental.domains import (
    INF,
    SUP,
    Ends,
    between,
    complement,
    intersection,
    negated,
    shifted,
)
from peaslab.logic.constraints.incremental.store import (
    ON_BOUNDS,
    ON_VALUE,
    ConstraintStore,
    Inconsistent,
    IntVar,
    Pruner,
    require,
)

Terms = dict[IntVar, int]  # the weight of each variable, which is never 0
Span = tuple[int, IntVar, Any, Any]  # a weight, its variable, and the least and most that they add


def post_equal(store: ConstraintStore, terms: Terms, total: int) -> None:
    common = gcd(*terms.values()) or 1
    require(total % common == 0)
    weights = [weight // common for weight in terms.values()]
    if not total and sum(abs(weight) == 1 for weight in weights) < 2:
        for i, x in enumerate(terms):  # in 3x = 2y + 4z, x must be even
            if (step := gcd(*weights[:i], *weights[i + 1 :])) > 1:
                store.post(equal, (x, IntVar()), ((1, -step), 0), ON_BOUNDS)
    store.post(equal, terms, (weights, total // common), ON_BOUNDS)


def post_at_most(store: ConstraintStore, terms: Terms, total: int) -> None:
    store.post(at_most, terms, (tuple(terms.values()), total), ON_BOUNDS)


def post_unequal(store: ConstraintStore, terms: Terms, total: int) -> None:
    weights = tuple(terms.values())
    if weights in ((1, -1), (-1, 1)):
        x, y = terms
        store.separate(x, y, total * weights[1])
    else:
        store.post(unequal, terms, (weights, total), ON_VALUE)


def post_order(store: ConstraintStore, x: IntVar, y: IntVar, gap: int = 0) -> bool:
    """x + gap <= y."""
    store.post(at_most, (x, y), ((1, -1), -gap), ON_BOUNDS)
    return True


def open_terms(pruner: Pruner) -> tuple[list[Span], int, Any, Any]:
    """The terms that have no value yet, the total left for them, and their least and most sum."""
    weights, total = pruner.data
    spans = []
    least = most = 0
    for weight, x in zip(weights, pruner.scope):  # noqa: B905 (strict is slow)
        d = x.domain
        low, high = d[0], d[-1]
        if low == high:
            total -= weight * low
            continue
        if weight != 1:
            low, high = (
                (weight * low, weight * high) if weight > 0 else (weight * high, weight * low)
            )
        least += low
        most += high
        spans.append((weight, x, low, high))
    return spans, total, least, most


def equal(store: ConstraintStore, pruner: Pruner) -> bool:
    spans, total, least, most = open_terms(pruner)
    if not least <= total <= most:
        raise Inconsistent
    count = len(spans)
    if count == 1:
        weight, x, _, _ = spans[0]
        if total % weight:
            raise Inconsistent
        return store.fix(x, total // weight)
    if 1 < count < 4:
        (a, x, _, _), (b, y, _, _), z = spans[0], spans[1], spans[-1][1]
        if x is y or (count == 3 and (z is x or z is y)):
            return _combine_repeats(store, spans, total)
        if count == 2 and a * b in (1, -1):
            if a != b and not total:
                return store.merge(x, y)
            for_x, for_y = _mirrored(x.domain, y.domain, -a * b, total * a)
            store.update(x, for_x)
            store.update(y, for_y)
            store.rest(pruner)
            return bool(for_x[0] == for_x[-1])
    if count and _squeeze(store, spans, total, least, most):
        store.rest(pruner)
    return not count


def _combine_repeats(store: ConstraintStore, spans: list[Span], total: int) -> bool:
    """If a variable stands twice in a short sum, post it afresh: x + y - x = 0 is y = 0."""
    terms: Terms = {}
    for weight, x, _, _ in spans:
        terms[x] = terms.get(x, 0) + weight
    post_equal(store, {x: weight for x, weight in terms.items() if weight}, total)
    return True


@lru_cache(maxsize=1 << 12)  # a search meets the same few domains again and again
def _mirrored(x: Ends, y: Ends, sign: int, offset: int) -> tuple[Ends, Ends]:
    """x = sign * y + offset, which carries the holes in one domain over to the other."""
    x = intersection(x, negated(y, offset) if sign < 0 else shifted(y, offset))
    return x, negated(x, offset) if sign < 0 else shifted(x, -offset)


def at_most(store: ConstraintStore, pruner: Pruner) -> bool:
    weights, total = pruner.data
    if weights == (1, -1) and (x := pruner.scope[0]) is not (y := pruner.scope[1]):
        store.clip(x, INF, y.domain[-1] + total)  # x <= y + total, the usual case
        store.clip(y, x.domain[0] - total, SUP)
        store.rest(pruner)
        return bool(x.domain[-1] <= y.domain[0] + total)
    spans, total, least, most = open_terms(pruner)
    if len(spans) == 2 and spans[0][1] is spans[1][1] and spans[0][0] == -spans[1][0]:
        least = most = 0
    require(least <= total)
    if most <= total:
        return True
    _squeeze(store, spans, total, least, None)
    return len(spans) == 1


def _squeeze(store: ConstraintStore, spans: list[Span], total: int, least: Any, most: Any) -> bool:
    """Give each term only the room that the others leave it. Without `most`, it may fall freely.

    True means that doing it again would gain nothing: no end was rounded or fell in a hole, and no
    variable got its value.
    """
    if least is INF or most is SUP:
        _squeeze_unbounded(store, spans, total, most is not None)
        return False
    rise, fall = total - least, SUP if most is None else most - total
    room = rise if rise < fall else fall
    is_final = True
    for weight, x, low, high in spans:
        if high - low > room:
            low, high = (INF if most is None else high - fall), low + rise
            if weight < 0:
                low, high = high, low
            old = x.domain
            if weight != 1:
                low, high = -(-low // weight), high // weight
            store.update(x, new := between(old, low, high))
            first, last = new[0], new[-1]
            in_hole = (first > low and first > old[0]) or (last < high and last < old[-1])
            if in_hole or first == last or weight * weight != 1:
                is_final = False
    return is_final


def _squeeze_unbounded(
    store: ConstraintStore, spans: list[Span], total: int, is_equation: bool
) -> None:
    ceilings = _without_each([low for _, _, low, _ in spans], INF)
    floors = _without_each([high if is_equation else SUP for *_, high in spans], SUP)
    for (weight, x, _, _), least, most in zip(spans, ceilings, floors, strict=True):
        low, high = total - most if is_equation else INF, total - least
        if weight < 0:
            low, high = high, low
        store.clip(x, -(-low // weight), high // weight)


def _without_each(numbers: list[Any], infinity: Any) -> list[Any]:
    """For each number, the sum of the others."""
    finite = [number for number in numbers if number is not infinity]
    whole, endless = sum(finite), len(numbers) - len(finite)
    if not endless:
        return [whole - number for number in numbers]
    return [whole if endless == 1 and number is infinity else infinity for number in numbers]


def unequal(store: ConstraintStore, pruner: Pruner) -> bool:
    spans, total, _, _ = open_terms(pruner)
    if len(spans) == 1:
        weight, x, _, _ = spans[0]
        return total % weight != 0 or store.remove(x, total // weight)
    return not spans and require(total)


def far_apart(store: ConstraintStore, pruner: Pruner) -> bool:
    """abs(x - y) >= data."""
    for x, y in (pruner.scope, pruner.scope[::-1]):
        if (value := x.value) is not None:
            store.keep(y, complement((value - pruner.data + 1, value + pruner.data - 1)))
            return True
    return False
