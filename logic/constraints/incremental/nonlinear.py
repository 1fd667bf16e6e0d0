"""Products, quotients, remainders, powers and extremes. The last variable of each is the result."""

from functools import lru_cache
from itertools import count
from typing import Any

from peaslab.logic.constraints.incremental.domains import (
    INF,
    SUP,
    Ends,
    between,
    ceiling,
    contains,
    from_runs,
    from_values,
    intersection,
    is_finite,
    negated,
    runs,
    union,
)
from peaslab.logic.constraints.incremental.store import ConstraintStore, IntVar, Pruner, require

# Each pruner's data is the operation itself, as a function that gives None where it has no value.

MAX_BOUND_BITS = 100_000  # a larger bound is not worth working out


def function(store: ConstraintStore, pruner: Pruner) -> bool:
    """Any operation at all: wait for its arguments."""
    *args, result = pruner.scope
    numbers = [x.value for x in args]
    if None in numbers:
        return False
    value = pruner.data(*numbers)
    return require(value is not None) and store.fix(result, value)


def times(store: ConstraintStore, pruner: Pruner) -> bool:
    x, y, z = pruner.scope
    if x.value is None:
        x, y = y, x
    if (factor := x.value) is not None:
        return function(store, pruner) or _scale(store, factor, y, z)
    if x is y:
        return _fixed_power(store, x, 2, z)
    if x.domain[0] > 0 < y.domain[0] and z is not x and z is not y and z.domain[-1] is not SUP:
        return _positive_product(store, x, y, z)
    if not contains(z.domain, 0):
        store.remove(x, 0)
        store.remove(y, 0)
        if z in (x, y):
            return store.fix(y if z is x else x, 1)
    elif z.value == 0 and not (contains(x.domain, 0) and contains(y.domain, 0)):
        return store.fix(x if contains(x.domain, 0) else y, 0)
    _divide_out(store, x, y, z)
    _divide_out(store, y, x, z)
    corners = [a * b for a in x.ends for b in y.ends]
    store.clip(z, _tamed(min(corners), INF), _tamed(max(corners), SUP))
    return False


def _positive_product(store: ConstraintStore, x: IntVar, y: IntVar, z: IntVar) -> bool:
    """The usual case, which has no signs to think about."""
    low, high = z.domain[0], z.domain[-1]
    for a, b in (x, y), (y, x):
        store.clip(a, -(-low // b.domain[-1]) if low > 0 else 1, high // b.domain[0])
    store.clip(z, x.domain[0] * y.domain[0], x.domain[-1] * y.domain[-1])
    return False


def _tamed(bound: Any, otherwise: Any) -> Any:
    return otherwise if type(bound) is int and bound.bit_length() > MAX_BOUND_BITS else bound


def _scale(store: ConstraintStore, factor: int, y: IntVar, z: IntVar) -> bool:
    if factor == 1:
        return store.merge(y, z)
    if factor == 0 or y is z:
        return store.fix(z, 0)
    for_y, for_z = _scaled(y.domain, z.domain, factor)
    store.update(z, for_z)
    store.update(y, for_y)
    return False


@lru_cache(maxsize=1 << 12)
def _scaled(y: Ends, z: Ends, factor: int) -> tuple[Ends, Ends]:
    step, turn = abs(factor), negated if factor < 0 else tuple
    z = intersection(z, turn(tuple([end * step for end in y])))
    return intersection(y, from_runs([(ceiling(a, step), b // step) for a, b in runs(turn(z))])), z


def _divide_out(store: ConstraintStore, x: IntVar, y: IntVar, z: IntVar) -> None:
    """Move the ends of x to where x * y can be z, taking the two signs of y in turn."""
    (low, high), (least, most) = z.ends, y.ends
    if low <= 0 <= high and least <= 0 <= most:
        return
    found: Ends = ()
    for a, b, c, d in ((low, high, max(least, 1), most), (-high, -low, max(-most, 1), -least)):
        if c <= d:
            first, last = ceiling(a, d if a > 0 else c), b // (c if b >= 0 else d)
            found += between(x.ends, first, last)
    require(found)
    store.clip(x, min(found), max(found))


def absolute(store: ConstraintStore, pruner: Pruner) -> bool:
    x, z = pruner.scope
    is_last = z.value is not None
    for_x, for_z = _with_sizes(x.domain, z.domain)
    store.update(x, for_x)
    store.update(z, for_z)
    return is_last


@lru_cache(maxsize=1 << 12)  # a search meets the same few domains again and again
def _with_sizes(x: Ends, z: Ends) -> tuple[Ends, Ends]:
    z = between(z, 0, SUP)
    x = intersection(x, union(z, negated(z)))
    return x, intersection(z, union(x, negated(x)))


def maximum(store: ConstraintStore, pruner: Pruner) -> bool:
    return function(store, pruner) or _extreme(store, pruner, sign=1)


def minimum(store: ConstraintStore, pruner: Pruner) -> bool:
    return function(store, pruner) or _extreme(store, pruner, sign=-1)


def _extreme(store: ConstraintStore, pruner: Pruner, sign: int) -> bool:
    """The comments and names are for the maximum. The minimum is its mirror image."""

    def ends(v: IntVar) -> Ends:
        return v.ends if sign > 0 else negated(v.ends)

    def clip(v: IntVar, *limits: Any) -> None:
        store.clip(v, *(limits if sign > 0 else negated(limits)))

    x, y, z = pruner.scope
    if y.value is not None:
        x, y = y, x
    (x_low, x_high), (y_low, y_high) = ends(x), ends(y)
    clip(z, max(x_low, y_low), max(x_high, y_high))
    z_low, z_high = ends(z)
    clip(x, INF, z_high)
    clip(y, INF, z_high)
    if x_low == x_high and (y_low > x_high or z_low == z_high > x_high):
        return store.merge(z, y)
    if y_high < x_low and (x_low == x_high or z_low < z_high):
        return store.merge(z, x)
    return bool(x_low == x_high == z_high)


def floor_quotient(store: ConstraintStore, pruner: Pruner) -> bool:
    return function(store, pruner) or _quotient(store, pruner, truncates=False)


def truncated_quotient(store: ConstraintStore, pruner: Pruner) -> bool:
    return function(store, pruner) or _quotient(store, pruner, truncates=True)


def _quotient(store: ConstraintStore, pruner: Pruner, truncates: bool) -> bool:
    x, y, z = pruner.scope
    store.remove(y, 0)

    def divide(a: Any, b: Any) -> Any:
        return ceiling(a, b) if truncates and (a < 0) != (b < 0) else a // b

    if (divisor := y.value) is not None:
        if divisor == 1:
            return store.merge(x, z)
        step, turn = abs(divisor), negated if divisor < 0 else tuple
        store.keep(
            z, from_runs([(divide(a, step), divide(b, step)) for a, b in runs(turn(x.domain))])
        )
        sources = [
            (
                (a - 1) * step + 1 if truncates and a <= 0 else a * step,
                b * step if truncates and b < 0 else (b + 1) * step - 1,
            )
            for a, b in runs(z.domain)
        ]
        is_last = z.value is not None
        store.keep(x, turn(from_runs(sources)))
        return is_last
    (low, high), (least, most) = x.ends, y.ends
    if low == high:
        one_sign = least > 0 or most < 0
        corners = [divide(low, least), divide(low, most)] if one_sign else [low, -low]
        store.clip(z, min(corners), max(corners))
        if low >= 0 and z.domain[0] > 0:
            store.clip(y, low // (z.domain[-1] + 1) + 1, low // z.domain[0])
        elif z.value == 0 and low and (truncates or low > 0):
            store.keep(y, (INF, -abs(low) - 1, abs(low) + 1, SUP)[0 if truncates else 2 :])
    elif (result := z.value) is not None:
        if low >= 0 and least >= 0:
            store.clip(x, least * result, most * (result + 1) - 1)
    elif x is y:
        return store.fix(z, 1)
    else:
        reach = max(-low, high)
        store.clip(z, 0 if low >= 0 and least >= 0 else -reach, reach)
    return False


def modulo(store: ConstraintStore, pruner: Pruner) -> bool:
    x, y, z = pruner.scope
    store.remove(y, 0)
    if function(store, pruner):
        return True
    if (divisor := y.value) is None:
        return x is y and store.fix(z, 0)
    if abs(divisor) == 1:
        return store.fix(z, 0)
    if z.value is None and x.domain[0] >= 0 and x.domain[-1] < divisor:
        return store.merge(x, z)
    store.clip(z, min(0, divisor + 1), max(0, divisor - 1))
    # Move each end of x inwards, to the nearest number whose remainder lies between z's ends.
    (low, high), (least, most), step = x.ends, z.ends, abs(divisor)
    if low is not INF and not least <= low % divisor <= most:
        low += (least - low) % step
    if high is not SUP and not least <= high % divisor <= most:
        high -= (high - most) % step
    store.clip(x, low, high)
    return False


def remainder(store: ConstraintStore, pruner: Pruner) -> bool:
    x, y, z = pruner.scope
    store.remove(y, 0)
    if function(store, pruner):
        return True
    (low, high), reach = x.ends, max(map(abs, y.ends)) - 1
    if x is y or not reach:
        return store.fix(z, 0)
    if (divisor := y.value) is None:
        if low == high:
            store.clip(z, 0 if low >= 0 and y.domain[0] >= 0 else -abs(low), abs(low))
        else:
            store.clip(z, max(min(low, 0), -reach), min(max(high, 0), reach))
        return False
    if z.value is None and -divisor < low and high < divisor:
        return store.merge(x, z)
    store.clip(z, -reach, reach)
    if divisor > 0 and is_finite(x.domain):
        store.clip(z, min(low, 0), max(high, 0))
    if low >= 0 and (wanted := z.value) is not None:
        last = high if high is SUP else high - (high - wanted) % (reach + 1)
        require(wanted >= 0)
        store.clip(x, low + (wanted - low) % (reach + 1), last)
        return False
    for end in (low, high) if is_finite(x.domain) else ():
        if not contains(z.domain, pruner.data(end, divisor)):
            store.remove(x, end)
    return False


def power(store: ConstraintStore, pruner: Pruner) -> bool:
    x, y, z = pruner.scope
    base, exponent, result = x.value, y.value, z.value
    if base == 1 or exponent == 0:
        return store.fix(z, 1)
    if exponent == 1:
        return store.merge(x, z)
    if function(store, pruner):
        return True
    if exponent is not None:
        return exponent > 0 and _fixed_power(store, x, exponent, z)
    (low, _), (least, most) = x.ends, y.ends
    if base == 0:
        store.clip(z, 0, 1)
        if result is not None or not contains(y.domain, 0):
            store.keep(y, (0, 0) if result else (1, SUP))
            return store.fix(z, result or 0)
    elif base is not None and base > 0:
        if least >= 0:
            store.clip(z, _raised(base, least, 1), _raised(base, most, SUP))
        if 0 < z.domain[-1] < SUP:
            top = _logarithm(z.domain[-1], base)
            store.clip(y, top if result is not None else INF, top)
    elif result is not None and result > 1 and low > 1:
        store.clip(y, 1, _logarithm(result, low))
        store.clip(x, low, _root(result, y.domain[0]))
    elif low > 0 and least > 0:
        store.clip(z, _raised(low, least, 1), SUP)
    return False


def _fixed_power(store: ConstraintStore, x: IntVar, exponent: int, z: IntVar) -> bool:
    is_even = exponent % 2 == 0
    if is_even:
        store.clip(z, 0, SUP)
    if (result := z.value) is not None:
        root = _root(abs(result), exponent)
        require(root**exponent == abs(result))
        store.keep(x, from_values([-root, root] if is_even else [root if result > 0 else -root]))
        return True
    for a, b in ((x, z), (z, x)):
        if not contains(a.domain, 0):
            store.remove(b, 0)
    low, high = x.ends
    near, far = (max(low, -high, 0), max(-low, high)) if is_even else (low, high)
    if near is not INF:
        store.clip(z, _raised(near, exponent, INF), _raised(far, exponent, SUP))
    least, most = z.ends
    if least >= 0 and most is not SUP:
        top = _root(most, exponent)
        bottom = _root(least - 1, exponent) + 1 if least else 0
        store.update(x, intersection(x.domain, (-top if is_even and low < 0 else bottom, top)))
    return False


def _raised(base: Any, exponent: Any, otherwise: Any) -> Any:
    if type(base) is not int or (abs(base) - 1).bit_length() * exponent > MAX_BOUND_BITS:
        return otherwise
    return base**exponent


def _logarithm(number: int, base: int) -> int:
    """The largest n with base**n <= number."""
    return next(n for n in count() if not (number := number // base))


def _root(number: int, degree: int) -> int:
    """The largest r with r**degree <= number, by Newton's method."""
    if degree >= number.bit_length():
        return min(number, 1)
    guess: int = 1 << ceiling(number.bit_length(), degree)
    while (better := ((degree - 1) * guess + number // guess ** (degree - 1)) // degree) < guess:
        guess = better
    return guess
