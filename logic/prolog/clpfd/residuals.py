"""The constraints that are still open, as goals. An answer shows them, and a copy posts them."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import chain
from typing import Any

from peaslab.logic.constraints.incremental import groups, linear, logical
from peaslab.logic.constraints.incremental.domains import EVERYTHING
from peaslab.logic.constraints.incremental.store import IntVar, Pruner, current
from peaslab.logic.prolog.cells import make_list, serial
from peaslab.logic.prolog.clpfd.ranges import write_domain

_RELATIONS = {linear.equal: "#=", linear.at_most: "#=<", linear.unequal: "#\\="}


def goals_on(x: IntVar, as_term: Callable[[IntVar], Any]) -> list[Any]:
    """A constraint is the same goal from each of its variables, so repeats can be dropped."""
    goals = list(_separations(x, as_term))
    pruners = dict.fromkeys(chain(*x.watchers))
    distinct = [pruner.scope for pruner in pruners if pruner.prune is groups.distinct]
    for pruner in pruners:
        if pruner.prune is groups.different and pruner.scope in distinct:
            continue
        if pruner.alive and (goal := _goal(pruner, list(map(as_term, pruner.scope)))):
            goals.append(goal)
    if x.domain != EVERYTHING or not goals:
        goals.insert(0, ("in", as_term(x), write_domain(x.domain)))
    return goals


def _separations(x: IntVar, as_term: Callable[[IntVar], Any]) -> Iterator[Any]:
    for y, offsets in x.apart:
        if y is not current(y) or y.value is not None:
            continue
        if len(offsets) == 1 and offsets[0]:
            larger, smaller = (y, x) if offsets[0] > 0 else (x, y)
            yield "#\\=", as_term(larger), ("+", as_term(smaller), abs(offsets[0]))
            continue
        a, b = sorted((as_term(x), as_term(y)), key=serial)
        yield ("#\\=", ("abs", ("-", a, b)), abs(offsets[0])) if offsets[0] else ("#\\=", a, b)


def _goal(pruner: Pruner, terms: list[Any]) -> Any:
    """None for a pruner that only helps another."""
    data, (*args, last) = pruner.data, terms
    match pruner.prune:
        case linear.equal | linear.at_most | linear.unequal:
            return _sum(_RELATIONS[pruner.prune], terms, *data)
        case linear.far_apart:
            return "#>=", ("abs", ("-", *terms)), data
        case logical.whether_equal:
            return "#<==>", ("#=" if data else "#\\=", *args), last
        case logical.whether_ordered:
            return "#<==>", ("#<" if data else "#=<", *args), last
        case logical.whether_within:
            return "#<==>", ("in", args[0], write_domain(data)), last
        case logical.connective:
            joined = "#\\/" if data else "#/\\", *args
            return joined if last == 1 else ("#<==>", joined, last)
        case logical.negation:
            return "#<==>", ("#\\", *args), last
        case logical.provided:
            return "#==>", last, ("#=", (data[1].name, *args[:-1]), args[-1])
        case groups.different:
            return "all_different", make_list(terms)
        case groups.distinct:
            return "all_distinct", make_list(terms)
        case groups.connected:
            return "circuit", make_list(terms)
        case groups.cardinality:
            split = len(terms) - len(data)
            pairs = [("-", *pair) for pair in zip(data, terms[split:], strict=True)]
            return "global_cardinality", make_list(terms[:split]), make_list(pairs)
        case groups.cardinality_matching:
            return None
        case groups.element:
            return "element", args[0], make_list(args[1:]), last
        case groups.table:
            return "tuples_in", make_list([make_list(terms)]), make_list(map(make_list, data))
        case groups.lexical:
            return "lex_chain", make_list([make_list(terms[::2]), make_list(terms[1::2])])
    return "#=", (data.name, *args), last


def _sum(relation: str, terms: list[Any], weights: list[int], total: int) -> Any:
    left: list[Any] = []
    right: list[Any] = []
    for weight, term in zip(weights, terms, strict=True):
        if type(term) is int:
            total -= weight * term
        else:
            part = term if abs(weight) == 1 else ("*", abs(weight), term)
            (left if weight > 0 else right).append(part)
    if total > 0 or not right:
        right.append(total)
    elif total:
        left.append(-total)
    sides = (reduce(lambda a, b: ("+", a, b), side or [0]) for side in (left, right))
    return relation, *sides
