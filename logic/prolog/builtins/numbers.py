"""Arithmetic as predicates, counting, random numbers and the clock."""

import math
import time
from itertools import count
from typing import Any

from peaslab.logic.prolog.arithmetic import check, equate
from peaslab.logic.prolog.cells import Ref, deref, is_a, make_list
from peaslab.logic.prolog.errors import need_atom, need_integer, need_natural, out_of_domain
from peaslab.logic.prolog.functions import COMPARISONS
from peaslab.logic.prolog.machine import Frame, Machine
from peaslab.logic.prolog.procedures import builtin, control


def _add_comparison(name: str) -> None:
    builtin(name)(lambda m, left, right: check(m, name, left, right))


for _name in COMPARISONS:
    _add_comparison(_name)

builtin("is")(lambda m, result, expression: equate(m, result, expression))
builtin("plus")(lambda m, left, right, total: _plus(m, *map(deref, (left, right, total))))
builtin("get_time", effects=True)(lambda m, now: m.unify(now, time.time()))


def _plus(m: Machine, left: Any, right: Any, total: Any) -> bool:
    if type(total) is not Ref and (type(left) is Ref) != (type(right) is Ref):
        unknown, known = (left, right) if type(left) is Ref else (right, left)
        return equate(m, unknown, ("-", total, known))
    return equate(m, total, ("+", left, right))


@builtin("succ")
def _succ(m: Machine, number: Any, following: Any) -> bool:
    if type(deref(following)) is not Ref:
        after = need_natural(following)
        if type(deref(number)) is Ref:
            return after > 0 and m.unify(number, after - 1)
    return m.unify(following, need_natural(number) + 1)


@control("between")
def _between(m: Machine, low: Any, high: Any, number: Any, k: Frame) -> Frame | None:
    first = need_integer(low)
    endless = deref(high) in ("inf", "infinite", math.inf)
    last = math.inf if endless else need_integer(high)
    if type(deref(number)) is not Ref:
        return k if first <= need_integer(number) <= last else None
    return m.choose(number, count(first) if endless else range(first, int(last) + 1), k)


@builtin("set_random", effects=True)
def _set_random(m: Machine, option: Any) -> bool:
    if not is_a(option := deref(option), "seed", 1):
        raise out_of_domain("random_option", option)
    seed = deref(option[1])
    m.database.seed = time.time_ns() if seed == "random" else need_integer(seed)
    return True


@builtin("statistics", effects=True)
def _statistics(m: Machine, name: Any, value: Any) -> bool:
    seconds = time.process_time()
    if (name := need_atom(name)) in ("cputime", "process_cputime", "inferences"):
        return m.unify(value, m.budget.steps if name == "inferences" else seconds)
    if name not in ("runtime", "walltime"):
        raise out_of_domain("key", name)
    now = int(1000 * (seconds if name == "runtime" else time.monotonic()))
    before, m.tables[name] = m.tables.get(name, now), now
    return m.unify(value, make_list([now, now - before]))
