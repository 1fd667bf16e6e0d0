"""The Datalog rules that say what a clause says, if there are any.

A constant is the key of a term without variables. A clause is translated only if Prolog would take
it the same way, so each test must come after the goals that bind its variables, or wait for them.
"""

import operator
import sys
from collections.abc import Iterable
from functools import partial
from itertools import islice, product, starmap
from math import prod
from typing import Any

from peaslab.logic.datalog.rules import Atom, DatalogRule, Literal, Test, binds, mentions, ordered
from peaslab.logic.prolog.budget import Budget
from peaslab.logic.prolog.cells import (
    Ref,
    Renaming,
    arguments,
    chain,
    deref,
    fresh,
    from_key,
    functor,
    is_a,
    key,
    rebuild,
    symbols,
    variables,
)
from peaslab.logic.prolog.clauses import ARITHMETIC, NEGATIONS, ORDERINGS, Clause
from peaslab.logic.prolog.compiler.inline import COMPARE
from peaslab.logic.prolog.database import Database
from peaslab.logic.prolog.errors import Thrown
from peaslab.logic.prolog.machine import Machine
from peaslab.logic.prolog.procedures import BUILTINS
from peaslab.logic.terms.terms import var

MAX_BRANCHES = 64  # a clause with ";" becomes one rule for each way through it
MAX_LITERALS = 50
LONG_FORMULA = 40  # symbols
_SUMS = (("+", 2), ("-", 2))
_DIFFERENT = {("\\=", 2), ("\\==", 2), ("dif", 2)}


class _NotDatalog(Exception):
    pass


def rules_of(database: Database, clause: Clause, recursive: bool) -> list[DatalogRule] | None:
    try:
        head, body = clause.renamed()
        ways = _branches(body)
        rules = (_RuleWriter(database, recursive).rule(head, way, len(ways) == 1) for way in ways)
        return [rule for rule in rules if rule]
    except _NotDatalog:
        return None


def _branches(body: Any) -> list[list[Any]]:
    if is_a(body, ";"):
        return [branch for part in chain(body, ";") for branch in _branches(part)]
    if not is_a(body, ","):
        return [[] if body == "true" else [body]]
    options = [_branches(part) for part in chain(body, ",")]
    if len(options) > MAX_LITERALS or prod(map(len, options)) > MAX_BRANCHES:
        raise _NotDatalog
    return [[goal for goals in way for goal in goals] for way in product(*options)]


class _RuleWriter:
    def __init__(self, database: Database, recursive: bool) -> None:
        self.database, self.recursive = database, recursive
        self.machine = Machine(database, Budget(sys.maxsize))  # for = now, and for tests later
        self.machine.catching = True  # so that arithmetic does not wait
        self.names: dict[Ref, Any] = {}

    def rule(self, head: Any, goals: list[Any], is_whole_body: bool) -> DatalogRule | None:
        """None if the goals can never hold."""
        may_wait = is_whole_body and not any(is_a(goal, "=") for goal in goals)
        try:
            shared = self._shared(head, goals, may_wait)
            if shared is None:
                return None
            body = [self._literal(goal, shared) for goal in goals if not is_a(goal, "=")]
            conclusion = Atom(functor(head), self._flat(arguments(head)))
        finally:
            self.machine.undo(0)
        order = list(ordered(body, ()))
        known = {variable for literal in order for variable in binds(literal)}
        if len(order) < len(body) or not known.issuperset(mentions(conclusion)):
            raise _NotDatalog
        return DatalogRule(conclusion, tuple(body))

    def _shared(self, head: Any, goals: list[Any], may_wait: bool) -> set[Ref] | None:
        """Do each X = Y now, check the order of the tests, and give the variables in two goals."""
        places = [set(variables(term)) for term in (head, *goals)]
        written = [each for each in set().union(*places) if sum(each in p for p in places) > 1]
        bound: list[Any] = []
        for goal in goals:
            if is_a(goal, "="):
                if not self.machine.unify(goal[1], goal[2]):
                    return None
            elif self._is_atom(goal) or is_a(goal, "is"):
                bound.append(goal[1] if is_a(goal, "is") else goal)
            elif functor(goal) in ORDERINGS or not (may_wait or functor(goal) in ARITHMETIC):
                needs = set(variables(goal)).intersection(map(deref, written))
                if not needs.issubset(variables(("bound", *bound))):
                    raise _NotDatalog
        return set(variables(("written", *written)))

    def _is_atom(self, goal: Any) -> bool:
        return type(goal) in (str, tuple) and self.database.defines(*functor(goal))

    def _flat(self, args: Iterable[Any]) -> tuple[Any, ...]:
        args = list(map(deref, args))
        if any(type(arg) is tuple and variables(arg) for arg in args):
            raise _NotDatalog
        return tuple(self.names.setdefault(a, var()) if type(a) is Ref else key(a) for a in args)

    def _literal(self, goal: Any, shared: set[Ref]) -> Literal:
        kind, args = functor(goal), arguments(goal)
        if self._is_atom(goal):
            return Atom(kind, self._flat(args))
        if kind in NEGATIONS and self._is_atom(inner := args[0]):
            local = [a for a in map(deref, arguments(inner)) if type(a) is Ref and a not in shared]
            needs = self._flat(each for each in variables(inner) if each in shared)
            if len(local) == len(set(local)):
                return Atom(functor(inner), self._flat(arguments(inner)), True, needs)
        elif kind in _DIFFERENT and len(variables(goal)) == 2:
            return Test(partial(starmap, operator.ne), self._flat(args))
        elif kind == ("is", 2) and not self.recursive:
            return self._test(_value, args[1])._replace(result=self._flat(args[:1]))
        elif kind in (ARITHMETIC | ORDERINGS | _DIFFERENT) - {("is", 2)}:
            if kind not in ARITHMETIC:
                self._flat(args)  # which checks that it builds no terms
            return self._test(_holds, goal)
        raise _NotDatalog

    def _test(self, work_out: Any, term: Any) -> Test:
        renaming = Renaming()
        pattern = rebuild(term, renaming.__getitem__)
        function = partial(_with_values, self.machine, work_out, pattern, list(renaming.values()))
        quick = _quick_on_integers(term, list(renaming), work_out is _holds, function)
        return Test(quick or partial(starmap, function), self._flat(renaming))


def _with_values(m: Machine, work_out: Any, pattern: Any, cells: list[Ref], *values: Any) -> Any:
    for cell, value in zip(cells, values, strict=True):
        cell.ref = from_key(value)
    try:
        return work_out(m, pattern)
    except Thrown as thrown:
        raise m.uncaught(thrown) from None


def _quick_on_integers(term: Any, cells: list[Ref], is_test: bool, in_general: Any) -> Any:
    """A sum, or a comparison of sums, written in Python, which is far quicker than evaluating.

    The text holds only numbers, operators and names made here. None if the term has anything else.
    """
    names, stack = {cell: f"x{i}" for i, cell in enumerate(cells)}, []
    parts = list(islice(symbols(term), LONG_FORMULA))
    if not cells or len(parts) == LONG_FORMULA:
        return None
    for part in reversed(parts):
        if type(part) is Ref or (type(part) is int and abs(part) < 2**63):
            stack.append(names[part] if type(part) is Ref else str(part))
        elif functor(part) in _SUMS or (is_test and part is term and part[0] in COMPARE):
            stack.append(f"({stack.pop()} {COMPARE.get(part[0], part[0])} {stack.pop()})")
        else:
            return None
    args, are_whole = ", ".join(names.values()), " is ".join(f"type({x})" for x in names.values())
    value = f"{stack[0]} if {are_whole} is int else in_general({args})"
    return eval(f"lambda rows: [{value} for {args}, in rows]", {"in_general": in_general})


def _value(m: Machine, expression: Any) -> Any:
    BUILTINS["is", 2].test(m, result := fresh(), expression)  # type: ignore[misc]
    m.trail.clear()
    return key(result)


def _holds(m: Machine, goal: Any) -> Any:
    name, left, right = map(deref, goal)
    return BUILTINS[name, 2].test(m, left, right)  # type: ignore[misc]
