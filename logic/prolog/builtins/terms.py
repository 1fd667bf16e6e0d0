"""Testing, comparing, building and taking apart terms."""

from collections.abc import Callable
from itertools import count
from typing import Any

from peaslab.logic.prolog.cells import (
    CONS,
    NIL,
    Foreign,
    Ref,
    StringTerm,
    arguments,
    chain,
    compare,
    compound,
    copy,
    deref,
    fresh,
    functor,
    join,
    key,
    make_list,
    variables,
)
from peaslab.logic.prolog.errors import (
    need_atom,
    need_integer,
    need_list,
    need_list_or_open,
    need_natural,
    out_of_domain,
    unbound,
    wrong_type,
)
from peaslab.logic.prolog.functions import COMPARISONS
from peaslab.logic.prolog.machine import Frame, Machine, call
from peaslab.logic.prolog.procedures import builtin, control
from peaslab.logic.prolog.waiting import conditions
from peaslab.logic.terms.terms import is_number

_TYPES: dict[str, Callable[[Any], bool]] = {
    "var": lambda term: type(term) is Ref,
    "nonvar": lambda term: type(term) is not Ref,
    "atom": lambda term: type(term) is str,
    "integer": lambda term: type(term) is int,
    "rational": lambda term: type(term) is int,
    "float": lambda term: type(term) is float,
    "number": lambda term: is_number(term.value if type(term) is Foreign else term),
    "string": lambda term: type(term) is StringTerm,
    "atomic": lambda term: type(term) not in (Ref, tuple),
    "compound": lambda term: type(term) is tuple,
    "callable": lambda term: type(term) in (str, tuple),
    "attvar": lambda term: type(term) is Ref and any(hook.goals() for hook in term.hooks or ()),
}
_ORDERINGS = {"==": "=:=", "\\==": "=\\=", "@<": "<", "@>": ">", "@=<": "=<", "@>=": ">="}


def _add_type_test(name: str, test: Callable[[Any], bool]) -> None:
    builtin(name)(lambda m, term: test(deref(term)))


def _add_ordering(name: str, holds: Callable[[int, int], bool]) -> None:
    builtin(name)(lambda m, left, right: holds(compare(left, right, m.spend), 0))


for _name, _test in _TYPES.items():
    _add_type_test(_name, _test)
for _name, _comparison in _ORDERINGS.items():
    _add_ordering(_name, COMPARISONS[_comparison])

builtin("=", "unify_with_occurs_check")(Machine.unify)
builtin("\\=")(lambda m, left, right: not m.could_unify(left, right))
builtin("=@=")(lambda m, left, right: key(left) == key(right))
builtin("\\=@=")(lambda m, left, right: key(left) != key(right))
builtin("ground")(lambda m, term: not variables(term, m.spend))
builtin("copy_term_nat")(lambda m, term, twin: m.unify(twin, copy(term, m.spend)))


@builtin("is_list")
def _is_list(m: Machine, term: Any) -> bool:
    m.spend(len(parts := chain(term, CONS)))
    return parts[-1] is NIL


@builtin("compare")
def _compare(m: Machine, sign: Any, left: Any, right: Any) -> bool:
    if type(deref(sign)) is not Ref and need_atom(sign) not in ("<", "=", ">"):
        raise out_of_domain("order", sign)
    return m.unify(sign, "<=>"[compare(left, right, m.spend) + 1])


@builtin("term_variables")
def _term_variables(m: Machine, term: Any, found: Any) -> bool:
    need_list_or_open(found)
    return m.unify(found, make_list(variables(term, m.spend)))


@builtin("subsumes_term")
def _subsumes(m: Machine, general: Any, specific: Any) -> bool:
    mark, before = len(m.trail), key(specific)
    subsumes = m.unify(general, specific) and key(specific) == before
    m.undo(mark)
    return bool(subsumes)


@control("copy_term", "duplicate_term")
def _copy_term(m: Machine, term: Any, twin: Any, k: Frame) -> Frame | None:
    _, term, *goals = copy(("copy", term, *conditions(m, term)), m.spend)
    if goals:
        return call, join([*goals, ("=", twin, term)]), k
    return k if m.unify(twin, term) else None


@builtin("copy_term")
def _copy_with_goals(m: Machine, term: Any, twin: Any, goals: Any) -> bool:
    whole = "copy", term, make_list(conditions(m, term))
    return m.unify(("copy", twin, goals), copy(whole, m.spend))


def _assemble(name: Any, args: list[Any]) -> Any:
    if type(name) is Ref:
        raise unbound()
    if args and type(name) is not str:
        raise wrong_type("atom", name)
    if type(name) is tuple:
        raise wrong_type("atomic", name)
    return compound(name, args)


@builtin("functor")
def _functor(m: Machine, term: Any, name: Any, arity: Any) -> bool:
    if type(term := deref(term)) is not Ref:
        found, size = functor(term)
        return m.unify(name, str(found) if size else found) and m.unify(arity, size)
    if type(name := deref(name)) in (tuple, Ref):
        raise wrong_type("atomic", name)
    m.spend(size := need_natural(arity))
    return m.unify(term, _assemble(name, [fresh() for _ in range(size)]))


@builtin("=..")
def _univ(m: Machine, term: Any, parts: Any) -> bool:
    if type(term := deref(term)) is not Ref:
        need_list_or_open(parts)
        m.spend(len(args := arguments(term)))
        return m.unify(parts, make_list([str(term[0]) if args else term, *args]))
    if not (items := need_list(parts, m.spend)):
        raise out_of_domain("non_empty_list", NIL)
    return m.unify(term, _assemble(items[0], items[1:]))


@control("arg")
def _arg(m: Machine, position: Any, term: Any, arg: Any, k: Frame) -> Frame | None:
    if type(term := deref(term)) is not tuple:
        raise wrong_type("compound", term)
    if type(deref(position)) is Ref:
        return m.choose(("-", position, arg), (("-", n, term[n]) for n in range(1, len(term))), k)
    return k if 0 < (n := need_integer(position)) < len(term) and m.unify(arg, term[n]) else None


@control("length")
def _length(m: Machine, items: Any, size: Any, k: Frame) -> Frame | None:
    *known, end = chain(items, CONS)
    m.spend(len(known))
    wanted = None if type(size := deref(size)) is Ref else need_natural(size)
    if end is NIL:
        return k if m.unify(size, len(known)) else None
    if type(end) is not Ref:
        raise wrong_type("list", items)

    def longer_by(extra: int) -> Any:
        m.spend(2 * extra)
        return "-", make_list([fresh() for _ in range(extra)]), len(known) + extra

    extras = count() if wanted is None else [wanted - len(known)] * (wanted >= len(known))
    return m.choose(("-", end, size), map(longer_by, extras), k)


@builtin("numbervars")
def _numbervars(m: Machine, term: Any, start: Any, end: Any) -> bool:
    first, free = need_integer(start), variables(term, m.spend)
    named = all(m.unify(each, ("$VAR", n)) for n, each in enumerate(free, first))
    return named and m.unify(end, first + len(free))
