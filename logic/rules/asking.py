"""Questions to a knowledge base, and their answers."""

import itertools
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, repeat
from typing import Any

from peaslab.common import InputError
from peaslab.logic.datalog.clauses import Clause, is_a, parts
from peaslab.logic.goals.control import Do
from peaslab.logic.goals.goals import Goal
from peaslab.logic.goals.machine import answers
from peaslab.logic.goals.query import Query
from peaslab.logic.goals.store import Facts, Row, in_order, others
from peaslab.logic.relations.facts import Lookup
from peaslab.logic.rules.compiling import compiled
from peaslab.logic.rules.solving import Solver
from peaslab.logic.rules.statements import Fact, Statement
from peaslab.logic.terms.keys import freeze, thaw
from peaslab.logic.terms.reading import Place, read
from peaslab.logic.terms.terms import Term, Var, unknowns


@lru_cache(maxsize=1024)
def question_in(text: str) -> Clause:
    found = list(islice(read(text), 2))
    if len(found) != 1:
        raise InputError("Ask one query, such as parent(ann, Who); join goals with commas.")
    term, _ = found[0]
    term = term.args[0] if is_a(term, "?-", 1) else term
    if is_a(term, ":-"):
        raise InputError("That is a rule, not a query; tell it instead.")
    return question(Clause("query", term, Place()), named=True)


def question(clause: Clause, named: bool = False) -> Clause:
    """A clause whose head lists the variables that an answer gives values to.

    Those are not the anonymous ones, nor those that live only inside a negation or a findall.
    """
    shown: dict[Any, None] = {}
    stack = [clause.body]
    while stack:
        predicate, args = parts(stack.pop())
        if predicate in ((",", 2), (";", 2), ("->", 2), ("once", 1)):
            stack += reversed(args)
        elif predicate not in (("\\+", 1), ("not", 1), ("forall", 2)):
            if predicate in (("findall", 3), ("aggregate_all", 3)):
                args = args[2:]
            elif predicate in (("bagof", 3), ("setof", 3)):
                hidden, goal = set(unknowns(args[0], {})), args[1]
                while is_a(goal, "^"):
                    hidden, goal = hidden | set(unknowns(goal.args[0], {})), goal.args[1]
                args = (*(v for v in unknowns(goal, {}) if v not in hidden), args[2])
            shown |= dict.fromkeys(unknowns(args, {}))
    names = [v for v in shown if not named or (type(v) is Var and v.token[0] != "_")]
    return Clause(Term("query", names), clause.body, clause.place, clause.python)


def goal_of(solver: Solver, clause: Clause, proof: Any = None) -> Goal:
    use = compiled(clause, solver.explaining).use
    return Do(lambda state: use(clause.args, proof, solver, state))


def ask(solver: Solver, query: Query, clause: Clause) -> Iterator[dict[str, Any]]:
    names = [str(variable.token) for variable in clause.args]
    if (rows := _straight_from_tables(solver, query, clause, names)) is not None:
        return rows
    found = answers(query, clause.args, goal_of(solver, clause))
    # A query without variables has one answer at most, so there is no need to look for more.
    return (dict(zip(names, values, strict=True)) for values in islice(found, None if names else 1))


def _straight_from_tables(
    solver: Solver, query: Query, clause: Clause, names: list[str]
) -> Iterator[dict[str, Any]] | None:
    """The answers to one goal on facts or Datalog need no search: they are rows of a table."""
    predicate, args = parts(clause.body)
    columns = tuple(i for i, arg in enumerate(args) if not unknowns(arg, {}))
    if tuple(args[i] for i in others(columns, len(args))) != clause.args:
        return None
    values, evaluator = tuple(freeze(args[i]) for i in columns), solver.program.evaluator
    if predicate in evaluator.facts:
        rests = evaluator.facts[predicate].match(columns, values)
    elif not solver.bottom_up(predicate, query):
        return None
    elif len(names) == 2 and not columns and predicate in solver.program.recursive:
        (table,) = evaluator.tables(predicate, (), ())
        groups = [
            (thaw(key), _thawed(in_order(table.groups[key]))) for key in in_order(table.groups)
        ]
        x, y = names
        if table.column:
            return ({x: key, y: value} for key, values in groups for value in values)
        return ({x: value, y: key} for key, values in groups for value in values)
    else:
        rests = solver.rests(predicate, columns, values)
    if len(names) == 1:
        (x,) = names
        return ({x: value} for value in _thawed(rests))
    if tuple in set(map(type, itertools.chain.from_iterable(rests))):
        rests = [map(thaw, rest) for rest in rests]
    return map(dict, map(zip, repeat(names), rests))


def _thawed(values: list[Any]) -> list[Any]:
    return list(map(thaw, values)) if tuple in map(type, values) else values


def matching(table: Facts, told: Statement) -> list[Row]:
    """The rows that a fact to be retracted matches."""
    if isinstance(told, Fact):
        return [told.row] if told.row in table.rows else []
    if not isinstance(told, Clause) or told.body != "true":
        return []
    query = Query(max_steps=100 * (len(table) + 1) + 1_000_000, fair=False)
    return [
        tuple(map(freeze, args)) for args in answers(query, told.args, Lookup(table, told.args))
    ]
