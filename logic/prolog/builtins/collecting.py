"""findall and sorting, on which the library builds bagof, setof and the aggregates."""

from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from typing import Any

from peaslab.logic.prolog.cells import (
    NIL,
    Ref,
    Renaming,
    deref,
    is_a,
    join,
    make_list,
    order,
    rebuild,
)
from peaslab.logic.prolog.errors import (
    need_atom,
    need_list,
    need_natural,
    out_of_domain,
    wrong_type,
)
from peaslab.logic.prolog.machine import Frame, Machine, call
from peaslab.logic.prolog.procedures import builtin, control
from peaslab.logic.prolog.waiting import conditions, settle


@control("findall", effects=True)
def _findall(m: Machine, template: Any, goal: Any, result: Any, k: Frame) -> Frame:
    return _findall_onto(m, template, goal, result, NIL, k)


@control("findall", effects=True)
def _findall_onto(m: Machine, template: Any, goal: Any, result: Any, tail: Any, k: Frame) -> Frame:
    bag: list[Any] = []
    waiting: list[Any] = []  # the goals, such as dif, that the copies are still subject to
    height = m.push((_deliver, bag, waiting, result, tail, k))
    m.assign(m, "distinct", False)
    m.spend(20)
    if m.counting:
        m.assign(m, "counting", False)
    return call, goal, (collect, template, bag, waiting, height, k)


def collect(m: Machine, frame: Frame) -> Frame | None:
    _, template, bag, waiting, height, _ = frame
    if m.waits and (owed := settle(m, height, frame)):
        return owed
    answer = rebuild(template, (renaming := Renaming()).__getitem__, m.spend)
    if renaming and (goals := conditions(m, template)):
        waiting += rebuild(("goals", *goals), renaming.__getitem__, m.spend)[1:]
    bag.append(answer)
    m.spend(2)
    return None


def _deliver(m: Machine, frame: Frame) -> Any:
    _, bag, waiting, result, tail, k = frame
    found = make_list(bag, tail)
    if waiting:
        return call, join([*waiting, ("=", result, found)]), k
    if tail is NIL and type(result := deref(result)) is Ref and not result.hooks:
        result.ref = found  # the answers are copies, so they need no occurs check
        m.trail.append(result)
        return k
    return k if m.unify(result, found) else None


def _sorted(
    m: Machine, items: Any, result: Any, by: Callable[[Any], Any], direction: str = "@=<"
) -> bool:
    """With "@<" or "@>", only the first of the items that sort alike is kept."""
    keyed = [(order(by(item)), item) for item in need_list(items, m.spend)]
    m.spend(sum(len(key) for key, _ in keyed))
    keyed.sort(key=itemgetter(0), reverse=direction in ("@>", "@>="))
    if "=" not in direction:
        keyed = [next(alike) for _, alike in groupby(keyed, itemgetter(0))]
    return m.unify(result, make_list([item for _, item in keyed]))


def _key_of_pair(pair: Any) -> Any:
    if not is_a(pair, "-"):
        raise wrong_type("pair", pair)
    return pair[1]


builtin("sort")(lambda m, items, result: _sorted(m, items, result, deref, "@<"))
builtin("msort")(lambda m, items, result: _sorted(m, items, result, deref))
builtin("keysort")(lambda m, pairs, result: _sorted(m, pairs, result, _key_of_pair))


@builtin("sort")
def _sort_by(m: Machine, position: Any, direction: Any, items: Any, result: Any) -> bool:
    position = need_natural(position)
    if (direction := need_atom(direction)) not in ("@<", "@=<", "@>", "@>="):
        raise out_of_domain("order", direction)

    def argument(item: Any) -> Any:
        if type(item) is not tuple or position >= len(item):
            raise wrong_type("compound", item)
        return item[position]

    return _sorted(m, items, result, argument if position else deref, direction)
