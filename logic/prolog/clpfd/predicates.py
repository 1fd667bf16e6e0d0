"""The predicates of library(clpfd) that are written in Python. library/clpfd.pl has the rest."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from peaslab.logic.constraints.incremental import groups
from peaslab.logic.constraints.incremental.domains import from_values, size
from peaslab.logic.constraints.incremental.store import (
    ON_VALUE,
    ConstraintStore,
    IntVar,
    require,
)
from peaslab.logic.prolog.cells import Ref, deref, is_a
from peaslab.logic.prolog.clpfd.expressions import COMPARISONS, differ, equate, order
from peaslab.logic.prolog.clpfd.formulas import CONNECTIVES, post_formula
from peaslab.logic.prolog.clpfd.labeling import labeling
from peaslab.logic.prolog.clpfd.ranges import read_domain, write_domain, write_end
from peaslab.logic.prolog.clpfd.solver import attached, change, domain_of, variable
from peaslab.logic.prolog.errors import need_integer, need_list, out_of_domain
from peaslab.logic.prolog.machine import Machine
from peaslab.logic.prolog.waiting import Wait

Constrain = Callable[..., None]  # (store, machine, *arguments)


def _variables(m: Machine, items: Any) -> list[IntVar]:
    return [variable(m, item) for item in need_list(items, m.spend)]


def _within(store: ConstraintStore, m: Machine, item: Any, domain: Any) -> None:
    store.keep(variable(m, item), read_domain(domain))


def _all_within(store: ConstraintStore, m: Machine, items: Any, domain: Any) -> None:
    xs, allowed = _variables(m, items), read_domain(domain)
    for x in xs:
        store.keep(x, allowed)


def _all_different(store: ConstraintStore, m: Machine, items: Any) -> None:
    xs = _variables(m, items)
    store.post(groups.different, xs, range(len(xs)), ON_VALUE)


def _all_distinct(store: ConstraintStore, m: Machine, items: Any) -> None:
    xs = _variables(m, items)
    store.post(groups.different, xs, range(len(xs)), ON_VALUE)
    # Groups over the same values, such as the rows of a sudoku, share their masks.
    span = min([x.domain[0] for x in xs], default=0), max([x.domain[-1] for x in xs], default=0)
    masks = m.tables.setdefault((groups.DomainMasks, span), groups.DomainMasks())
    store.post(groups.distinct, xs, masks, is_global=True)


def _circuit(store: ConstraintStore, m: Machine, items: Any) -> None:
    xs = _variables(m, items)
    for place, x in enumerate(xs, 1):
        store.clip(x, 1, len(xs))
        if len(xs) > 1:
            store.remove(x, place)
    if xs:
        _all_distinct(store, m, items)
        store.post(groups.connected, xs, is_global=True)


def _element(store: ConstraintStore, m: Machine, index: Any, items: Any, result: Any) -> None:
    xs = _variables(m, items)
    store.clip(i := variable(m, index), 1, len(xs))
    store.post(groups.element, (i, *xs, variable(m, result)))


def _tuples_in(store: ConstraintStore, m: Machine, tuples: Any, relation: Any) -> None:
    listed = (need_list(row, m.spend) for row in need_list(relation, m.spend))
    rows = [tuple(map(need_integer, row)) for row in listed]
    for items in need_list(tuples, m.spend):
        xs = _variables(m, items)
        store.post(groups.table, xs, [row for row in rows if len(row) == len(xs)])


def _cardinality(store: ConstraintStore, m: Machine, items: Any, pairs: Any, how: Any) -> None:
    xs, counts = _variables(m, items), {}
    for pair in need_list(pairs, m.spend):
        if not is_a(pair, "-"):
            raise out_of_domain("gcc_pair", pair)
        if (key := need_integer(pair[1])) in counts:
            raise out_of_domain("gcc_unique_key_pairs", pairs)
        counts[key] = variable(m, pair[2])
    allowed = from_values(counts)
    for x in xs:
        store.keep(x, allowed)
    scope = *xs, *counts.values()
    store.post(groups.cardinality, scope, tuple(counts))
    if deref(how) != "value":
        store.post(groups.cardinality_matching, scope, tuple(counts), is_global=True)


def _lex_chain(store: ConstraintStore, m: Machine, lists: Any) -> None:
    for first, second in pairwise([_variables(m, each) for each in need_list(lists, m.spend)]):
        require(len(first) == len(second))
        groups.post_lexical(store, [x for pair in zip(first, second, strict=True) for x in pair])


def _scalar_product(m: Machine, weights: Any, items: Any, relation: Any, total: Any) -> bool:
    numbers, cells = list(map(need_integer, need_list(weights, m.spend))), need_list(items, m.spend)
    if (relation := deref(relation)) not in COMPARISONS:
        raise out_of_domain("scalar_product_relation", relation)
    whole: Any = 0
    for number, cell in zip(numbers, cells, strict=False):
        domain_of(cell)  # which checks its type
        whole = "+", whole, cell if number == 1 else ("*", number, cell)
    return len(numbers) == len(cells) and PREDICATES[relation, 2](m, whole, total)


def _on_order(m: Machine, sign: Any, left: Any, right: Any) -> bool:
    """For zcompare: once the sign is <, = or >, the two compare so."""

    def attempt() -> bool | list[Ref]:
        if type(known := deref(sign)) is Ref:
            return [known]
        return known in ("<", "=", ">") and PREDICATES[f"#{known}", 2](m, left, right)

    return Wait(("zcompare", sign, left, right), attempt).wake(m)


def _on_flag(m: Machine, flag: Any, cell: Any, value: Any) -> bool:
    """For zcompare: once the flag is 1, the cell has the value."""

    def attempt() -> bool | list[Ref]:
        return [known] if type(known := deref(flag)) is Ref else not known or m.unify(cell, value)

    return Wait(("$fd_if", flag, cell, value), attempt).wake(m)


def _fd_dom(m: Machine, item: Any, domain: Any) -> bool:
    d = domain_of(item)
    return m.unify(domain, ("..", *d) if d[0] == d[-1] else write_domain(d))


def _fd_degree(m: Machine, item: Any, degree: Any) -> bool:
    x = attached(item) if type(item := deref(item)) is Ref else variable(m, item)
    return m.unify(degree, x.degree if x else 0)


def _posting(constrain: Constrain) -> Callable[..., bool]:
    return lambda m, *args: change(m, constrain, m, *args)


def _formula(name: str, m: Machine, *args: Any) -> bool:
    return change(m, post_formula, m, (name, *args))


PREDICATES: dict[tuple[str, int], Callable[..., Any]] = {
    ("#=", 2): equate,
    ("#\\=", 2): differ,
    ("#=<", 2): lambda m, a, b: order(m, a, b, 0),
    ("#<", 2): lambda m, a, b: order(m, a, b, 1),
    ("#>=", 2): lambda m, a, b: order(m, b, a, 0),
    ("#>", 2): lambda m, a, b: order(m, b, a, 1),
    ("#\\", 1): partial(_formula, "#\\"),
    **{(name, 2): partial(_formula, name) for name in CONNECTIVES},
    ("in", 2): _posting(_within),
    ("ins", 2): _posting(_all_within),
    ("all_different", 1): _posting(_all_different),
    ("all_distinct", 1): _posting(_all_distinct),
    ("circuit", 1): _posting(_circuit),
    ("element", 3): _posting(_element),
    ("tuples_in", 2): _posting(_tuples_in),
    ("lex_chain", 1): _posting(_lex_chain),
    ("$fd_cardinality", 3): _posting(_cardinality),
    ("scalar_product", 4): _scalar_product,
    ("$fd_on_order", 3): _on_order,
    ("$fd_if", 3): _on_flag,
    ("labeling", 2): labeling,
    ("fd_var", 1): lambda m, x: type(x := deref(x)) is Ref and attached(x) is not None,
    ("fd_inf", 2): lambda m, x, end: m.unify(end, write_end(domain_of(x)[0])),
    ("fd_sup", 2): lambda m, x, end: m.unify(end, write_end(domain_of(x)[-1])),
    ("fd_size", 2): lambda m, x, count: m.unify(count, write_end(size(domain_of(x)))),
    ("fd_dom", 2): _fd_dom,
    ("fd_degree", 2): _fd_degree,
}
