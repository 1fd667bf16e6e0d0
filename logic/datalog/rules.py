"""Datalog rules, and which clauses can be written as them.

An argument is a variable or a frozen constant. Every variable must get its value from a positive
atom, or from arithmetic outside recursion; that is what makes the set of consequences finite.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from math import prod
from typing import Any, NamedTuple

from peaslab.logic.datalog.clauses import CONTROL, FIXED, Clause, chain, is_a, parts
from peaslab.logic.relations.arithmetic import COMPARISONS, evaluate
from peaslab.logic.rules.library import standard_order
from peaslab.logic.terms.keys import freeze, thaw
from peaslab.logic.terms.reading import Place
from peaslab.logic.terms.terms import Term, isvar, resolve, unknowns, walk

MAX_BRANCHES = 64  # a clause with ";" becomes one rule for each way through it
MAX_LITERALS = 50


class Atom(NamedTuple):
    source: Any  # a predicate, or a table
    args: tuple[Any, ...]
    negated: bool = False
    needs: tuple[Any, ...] = ()  # the variables that a negation must know first


class Test(NamedTuple):
    """A function of some variables. It must be true or, if there is a `result`, equal to that."""

    function: Callable[..., Any]
    needs: tuple[Any, ...]
    result: tuple[Any, ...] = ()
    place: Place = Place()


Literal = Atom | Test


class Rule(NamedTuple):
    head: Atom
    body: tuple[Literal, ...]


def variables(terms: Iterable[Any]) -> list[Any]:
    return [term for term in terms if isvar(term)]


def mentions(literal: Literal) -> list[Any]:
    return variables(literal.args if isinstance(literal, Atom) else literal.needs + literal.result)


def binds(literal: Literal) -> list[Any]:
    return [] if isinstance(literal, Atom) and literal.negated else mentions(literal)


def ordered(body: Sequence[Literal], known: Iterable[Any]) -> Iterator[Literal]:
    """The literals in a good order for joining: filters as soon as they can run, then the atom
    about which most is known. It stops early if some literal never can run."""
    left, known = list(body), set(known)

    def promise(position: int) -> tuple[Any, ...]:
        literal = left[position]
        # A test stays behind what was written before it, which may be there to guard it.
        guarded = isinstance(literal, Test) and any(
            (isinstance(earlier, Atom) and not earlier.negated) or known.issuperset(earlier.needs)
            for earlier in left[:position]
        )
        if guarded or not known.issuperset(literal.needs):
            return (0,)
        if isinstance(literal, Test) or literal.negated or known.issuperset(mentions(literal)):
            return 3, -position
        joined = len(known.intersection(mentions(literal)))
        constants = len(literal.args) - len(mentions(literal))
        told = getattr(literal.source, "told", False)
        return 1, joined > 0, joined + constants, told, -position

    while left and promise(best := max(range(len(left)), key=promise)) > (0,):
        known.update(binds(left[best]))
        yield left.pop(best)


class _NotDatalog(Exception):
    pass


def rules_of(clause: Clause, recursive: bool) -> list[Rule] | None:
    """The Datalog rules that say what a clause says, or None if there are none."""
    if recursive not in clause.translated:
        try:
            rules = [_rule(clause, goals, recursive) for goals in _branches(clause.body)]
            clause.translated[recursive] = [rule for rule in rules if rule]
        except _NotDatalog:
            clause.translated[recursive] = None
    return clause.translated[recursive]  # type: ignore[no-any-return]


def _branches(body: Any) -> list[list[Any]]:
    if is_a(body, ";"):
        found = [branch for part in chain(body, ";") for branch in _branches(part)]
    elif is_a(body, ","):
        options = [_branches(part) for part in chain(body, ",")]
        if len(options) > MAX_LITERALS or prod(map(len, options)) > MAX_BRANCHES:
            raise _NotDatalog
        found = [[goal for goals in way for goal in goals] for way in product(*options)]
    else:
        found = [[] if body == "true" else [body]]
    return found


def _rule(clause: Clause, goals: list[Any], recursive: bool) -> Rule | None:
    if clause.python:
        raise _NotDatalog
    equal: dict[Any, Any] = {}  # X = Y is done now, by writing one for the other throughout
    bound: set[Any] = set()
    for goal in goals:
        (name, _), args = parts(goal)
        if is_a(goal, "="):
            a, b = (walk(arg, equal) for arg in args)
            if _flat((a,)) != _flat((b,)):
                if not isvar(a) and not isvar(b):
                    return None
                equal |= {a: b} if isvar(a) else {b: a}
        elif name[:1] == "@" or name in ("==", "\\=="):
            if not bound.issuperset(unknowns(args, {})):  # these look at the moment they run
                raise _NotDatalog
        elif parts(goal)[0] not in FIXED:
            bound.update(variables(args))
    written = [set(unknowns(term, equal)) for term in (clause.head, *goals)]
    body = []
    for number, goal in enumerate(goals, 1):
        if not is_a(goal, "="):
            shared = set().union(*written[:number], *written[number + 1 :])
            body.append(_literal(resolve(goal, equal), shared, recursive, clause.place))
    head = Atom(clause.predicate, _flat(resolve(clause.args, equal)))
    order = list(ordered(body, ()))
    known = {variable for literal in order for variable in binds(literal)}
    if len(order) < len(body) or not known.issuperset(mentions(head)):
        raise _NotDatalog
    return Rule(head, tuple(body))


def _flat(args: Iterable[Any]) -> tuple[Any, ...]:
    if any(not isvar(arg) and unknowns(arg, {}) for arg in args):
        raise _NotDatalog
    return tuple(arg if isvar(arg) else freeze(arg) for arg in args)


def _literal(goal: Any, shared: set[Any], recursive: bool, place: Place) -> Literal:
    predicate, args = parts(goal)
    name, needs = predicate.name, tuple(unknowns(args, {}))
    if predicate not in FIXED:
        return Atom(predicate, _flat(args))
    if predicate in (("\\+", 1), ("not", 1)):
        inner, inner_args = parts(args[0])
        local = [v for v in variables(inner_args) if v not in shared]
        if inner not in FIXED and len(local) == len(set(local)):
            return Atom(inner, _flat(inner_args), True, tuple(v for v in needs if v in shared))
    elif name == "is" and not recursive:
        needs = tuple(unknowns(args[1], {}))
        return Test(partial(_value, args[1], needs), needs, _flat(args[:1]), place)
    elif predicate not in CONTROL and predicate.arity == 2 and name not in ("is", ":-"):
        if name in ("\\=", "\\==", "dif") and len(needs) == 2 and all(map(isvar, args)):
            return Test(COMPARISONS["=\\="], needs)
        return Test(partial(_holds, Term(name, args), needs), needs, (), place)
    raise _NotDatalog


def _value(expression: Any, names: tuple[Any, ...], *values: Any) -> Any:
    return evaluate(expression, dict(zip(names, map(thaw, values), strict=True)))


def _holds(test: Term, names: tuple[Any, ...], *values: Any) -> Any:
    bindings = dict(zip(names, map(thaw, values), strict=True))
    if test.name in COMPARISONS:
        return COMPARISONS[test.name](*(evaluate(arg, bindings) for arg in test.args))
    left, right = resolve(test.args, bindings)
    if test.name[0] == "@":
        return COMPARISONS[test.name[1:]](standard_order(left), standard_order(right))
    return (freeze(left) == freeze(right)) == (test.name == "==")
