"""Reification: a flag, the last variable of each pruner, is 1 if something holds and 0 if not."""

from peaslab.logic.constraints.incremental.domains import Ends, complement, contains, intersection
from peaslab.logic.constraints.incremental.linear import post_order
from peaslab.logic.constraints.incremental.store import ConstraintStore, Pruner

UNKNOWN = (0, 1)  # the domain of a flag that has no value yet


def can_be_equal(a: Ends, b: Ends) -> bool:
    """A quick test, which looks at holes only if one of the two has its value."""
    if b[0] == b[-1]:
        return contains(a, b[0])
    return contains(b, a[0]) if a[0] == a[-1] else a[0] <= b[-1] and b[0] <= a[-1]


def whether_equal(store: ConstraintStore, pruner: Pruner) -> bool:
    """The flag is `data` if x == y."""
    x, y, flag = pruner.scope
    if (d := flag.domain)[0] == d[-1]:
        return store.merge(x, y) if d[0] == pruner.data else store.separate(x, y, 0)
    a, b = x.domain, y.domain
    if (k := b[0]) == b[-1] and a[0] != a[-1] and (a[0] <= k <= a[1] or contains(a, k)):
        return False  # the usual case: X #= 3, and X may still be 3 or not
    if not can_be_equal(a, b):
        store.update(flag, (1 - pruner.data,) * 2)
        return not (x.definition or y.definition) or store.drop(x, y)
    return (x is y or (a[0] == a[-1] and a == b)) and store.fix(flag, pruner.data)


def whether_ordered(store: ConstraintStore, pruner: Pruner) -> bool:
    """x + data <= y."""
    (x, y, flag), gap = pruner.scope, pruner.data
    if (d := flag.domain)[0] == d[-1]:
        return post_order(store, x, y, gap) if d[0] else post_order(store, y, x, 1 - gap)
    if x is y and not gap:
        return store.fix(flag, 1)
    holds = x.domain[-1] + gap <= y.domain[0]
    if holds or x.domain[0] + gap > y.domain[-1]:
        return store.fix(flag, int(holds)) and store.drop(x, y)
    return False


def whether_within(store: ConstraintStore, pruner: Pruner) -> bool:
    """x is in the set `data`."""
    x, flag = pruner.scope
    if flag.value is not None:
        store.keep(x, pruner.data if flag.value else complement(pruner.data))
        return True
    shared = intersection(x.domain, pruner.data)
    return shared in ((), x.domain) and store.fix(flag, int(bool(shared)))


def connective(store: ConstraintStore, pruner: Pruner) -> bool:
    """`data` is the value with which one side decides the whole: 1 for "or", and 0 for "and"."""
    (x, y, flag), decisive = pruner.scope, pruner.data
    if x.domain == UNKNOWN:
        x, y = y, x
    if (decisive, decisive) in (x.domain, y.domain):
        return store.fix(flag, decisive) and store.drop(y)
    if x.domain != UNKNOWN:
        return store.merge(y, flag)
    return flag.value == 1 - decisive and store.merge(x, flag) and store.merge(y, flag)


def negation(store: ConstraintStore, pruner: Pruner) -> bool:
    x, flag = pruner.scope
    if (value := x.value) is not None:
        return store.fix(flag, 1 - value)
    return (value := flag.value) is not None and store.fix(x, 1 - value)


def provided(store: ConstraintStore, pruner: Pruner) -> bool:
    """Post another pruner, `data`, if the flag becomes 1. So a division waits for its divisor."""
    *scope, flag = pruner.scope
    if flag.value:
        store.post(pruner.data[0], scope, pruner.data[1])
    return flag.value is not None
