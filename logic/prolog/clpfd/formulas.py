"""Posting constraints that are joined by #\\/, #==> and the like. Each part gets a flag, 0 or 1."""

from functools import reduce
from typing import Any

from peaslab.logic.constraints.incremental import logical
from peaslab.logic.constraints.incremental.domains import complement, from_values
from peaslab.logic.constraints.incremental.store import ConstraintStore, IntVar, Pruner, constant
from peaslab.logic.prolog.cells import Ref, deref, functor, is_a
from peaslab.logic.prolog.clpfd.expressions import COMPARISONS, ORDERS, flatten
from peaslab.logic.prolog.clpfd.ranges import read_domain
from peaslab.logic.prolog.clpfd.solver import domain_of, variable
from peaslab.logic.prolog.errors import need_list, out_of_domain
from peaslab.logic.prolog.machine import Machine

CONNECTIVES = ("#\\/", "#/\\", "#\\", "#==>", "#<==", "#<==>")


def post_formula(store: ConstraintStore, m: Machine, formula: Any) -> None:
    todo: list[tuple[Any, IntVar]] = []

    def flag_of(term: Any) -> IntVar:
        if functor(term := deref(term)) in (("#", 1), ("?", 1)):
            term = deref(term[1])
        if (
            is_a(term, "#=")
            and type(one := deref(term[2])) is int
            and one == 1
            and _is_flag(term[1])
        ):  # B #= 1 is just B
            term = deref(term[1])
        if type(term) is Ref or (type(term) is int and term in (0, 1)):
            store.clip(flag := variable(m, term), 0, 1)
        else:
            todo.append((term, flag := IntVar((0, 1))))
        return flag

    if is_a(formula, "#<==>"):  # both sides share one flag
        shared = [flag_of(formula[1]), flag_of(formula[2])]
    else:
        shared = [flag_of(formula), constant(1)]
    for term, flag in todo:  # which grows as it goes
        m.spend(10)
        flag.definition = _post_part(store, m, term, flag, flag_of)
    store.merge(*shared)


def _is_flag(term: Any) -> bool:
    return type(term := deref(term)) is Ref and domain_of(term) == (0, 1)


def _post_part(store: ConstraintStore, m: Machine, term: Any, flag: IntVar, flag_of: Any) -> Pruner:
    name, arity = functor(term)
    if arity == 2 and name in COMPARISONS:
        return _post_comparison(store, m, term, flag)
    if listed := _one_of(term):
        return store.post(logical.whether_within, (variable(m, listed[0]), flag), listed[1])
    match term:
        case ("in", x, domain):
            return store.post(logical.whether_within, (variable(m, x), flag), read_domain(domain))
        case ("#\\", inner):
            return store.post(logical.negation, (flag_of(inner), flag))
        case ("#\\/" | "#/\\", a, b):
            return store.post(
                logical.connective, (flag_of(a), flag_of(b), flag), int(name == "#\\/")
            )
        case ("#==>", a, b) | ("#<==", b, a):
            return store.post(logical.connective, (flag_of(("#\\", a)), flag_of(b), flag), 1)
        case ("#<==>" | "#\\", a, b):
            sides = flag_of(a), flag_of(b), flag
            return store.post(logical.whether_equal, sides, int(name == "#<==>"))
        case ("tuples_in", tuples, rows):
            spelt = flag_of(_spelt_out(m, tuples, rows))
            return store.post(logical.connective, (spelt, constant(0), flag), 1)
    raise out_of_domain("clpfd_reifiable_expression", term)


def _post_comparison(store: ConstraintStore, m: Machine, term: Any, flag: IntVar) -> Pruner:
    """A comparison that divides by zero is false, whichever comparison it is."""
    guards: list[IntVar] = []
    sides = [flatten(store, m, side, guards=guards) for side in term[1:]]
    holds = IntVar((0, 1)) if guards else flag
    if term[0] in ORDERS:
        swapped, gap = ORDERS[term[0]]
        pruner = store.post(logical.whether_ordered, (*sides[:: -1 if swapped else 1], holds), gap)
    else:
        pruner = store.post(logical.whether_equal, (*sides, holds), int(term[0] == "#="))
    for guard in guards:
        holds.definition, both = pruner, flag if guard is guards[-1] else IntVar((0, 1))
        pruner, holds = store.post(logical.connective, (guard, holds, both), 0), both
    return pruner


def _one_of(term: Any) -> tuple[Any, Any] | None:
    """X #= 1 #\\/ X #= 3 is the domain of X, and X #\\= 1 #/\\ X #\\= 3 is its complement."""
    if not (is_a(term, "#\\/") or is_a(term, "#/\\")):
        return None
    relation = "#=" if term[0] == "#\\/" else "#\\="
    cell, numbers, stack = None, [], [term]
    while stack:
        if is_a(part := deref(stack.pop()), term[0]):
            stack += part[1:]
            continue
        if not is_a(part, relation):
            return None
        x, number = sorted(map(deref, part[1:]), key=lambda side: type(side) is int)
        if type(x) is not Ref or type(number) is not int or (cell := cell or x) is not x:
            return None
        numbers.append(number)
    listed = from_values(numbers)
    return cell, listed if relation == "#=" else complement(listed)


def _spelt_out(m: Machine, tuples: Any, relation: Any) -> Any:
    """tuples_in as a formula: for each tuple, some row equals it in every place."""

    def joined(name: str, parts: list[Any], empty: int) -> Any:
        return reduce(lambda a, b: (name, a, b), parts) if parts else empty

    def is_row(items: list[Any], row: list[Any]) -> Any:
        return joined("#/\\", [("#=", *pair) for pair in zip(items, row, strict=True)], 1)

    items, rows = (
        [need_list(each, m.spend) for each in need_list(lists, m.spend)]
        for lists in (tuples, relation)
    )
    options = [[is_row(each, row) for row in rows if len(row) == len(each)] for each in items]
    return joined("#/\\", [joined("#\\/", each, 0) for each in options], 1)
