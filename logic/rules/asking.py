"""Questions to a knowledge base: their answers, their proofs, and where they fail."""

import itertools
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, repeat
from typing import Any

from peaslab.common import InputError
from peaslab.logic.relations.facts import Lookup
from peaslab.logic.rules.clauses import FIXED, Clause, chain, is_a, join, parts
from peaslab.logic.rules.compiling import compiled
from peaslab.logic.rules.proofs import Proof
from peaslab.logic.rules.reading import Place, read
from peaslab.logic.rules.solving import Solver
from peaslab.logic.rules.statements import Fact, Statement
from peaslab.logic.rules.writing import write
from peaslab.logic.search.control import Do
from peaslab.logic.search.freezing import freeze, thaw
from peaslab.logic.search.goals import And, Eq, Goal
from peaslab.logic.search.machine import Query, Search, answers
from peaslab.logic.search.state import State
from peaslab.logic.search.store import Facts, Row, in_order, others
from peaslab.logic.search.terms import Term, Var, unknowns, var

MAX_DEPTH, MAX_CASES, MAX_GOALS = 12, 3, 200  # of what why_not shows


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


def _goal(solver: Solver, clause: Clause, proof: Any = None) -> Goal:
    use = compiled(clause, solver.explaining).use
    return Do(lambda state: use(clause.args, proof, solver, state))


def ask(solver: Solver, query: Query, clause: Clause) -> Iterator[dict[str, Any]]:
    names = [str(variable.token) for variable in clause.args]
    if (rows := _straight_from_tables(solver, query, clause, names)) is not None:
        return rows
    found = answers(query, clause.args, _goal(solver, clause))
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


def _first(query: Query, goal: Goal) -> State | None:
    search = Search(query)
    search.start(goal)
    return next(filter(None, search.turns()), None)


def why(solver: Solver, query: Query, clause: Clause) -> Proof | None:
    # Finding the answer first is quick, and leaves the slower search for its proof less to do.
    values = next(answers(query, clause.args, _goal(solver, clause)), None)
    if values is None:
        return None
    proof, explain = var(), Solver(solver.program, solver)
    pinned = And((Eq(clause.args, values), _goal(explain, clause, proof)))
    # A rule that tests for unbound variables may hold only for the question as it was put.
    state = _first(query, pinned) or _first(query, _goal(explain, clause, proof))
    assert state is not None
    step = state.walk(proof).fix(state)
    if len(step.premises) == 1:
        return step.premises[0].proof()  # type: ignore[no-any-return]
    premises = tuple(premise.proof() for premise in step.premises)
    return Proof(write(state.resolve(clause.body)), "", premises, True)


def why_not(solver: Solver, query: Query, clause: Clause) -> Proof | None:
    if _first(query, _goal(solver, clause)):
        return None
    diagnosis = _Diagnosis(solver, query)
    cases = diagnosis.of_body(clause.body, clause, 0)
    if len(cases) == 1 and not is_a(clause.body, ","):
        return cases[0]
    return Proof(write(clause.body), "", tuple(cases), False)


class _Diagnosis:
    """For each rule that could have proved a goal, find the first goal in it that stops it."""

    def __init__(self, solver: Solver, query: Query) -> None:
        self.solver, self.query = solver, query
        self.seen: set[Any] = set()

    def instances(self, term: Any, goals: list[Any], origin: Clause) -> list[Any]:
        """The first few forms that a term takes when these goals hold."""
        clause = Clause(Term("query", [term]), join(goals), origin.place, origin.python)
        return list(islice(answers(self.query, term, _goal(self.solver, clause)), MAX_CASES))

    def of_body(self, body: Any, origin: Clause, depth: int) -> list[Proof]:
        goals = _tests_last(chain(body, ","))
        culprits = goals[:1]
        for count in range(1, len(goals)):
            try:
                further = self.instances(goals[count], goals[:count], origin)
            except InputError:  # these goals need a value from a later one
                continue
            if not further:
                break
            culprits = further
        return [self.of_goal(goal, origin, depth) for goal in culprits]

    def of_goal(self, goal: Any, origin: Clause, depth: int) -> Proof:
        predicate, args = parts(goal)
        premises: list[Proof] = []
        if predicate in (("\\+", 1), ("not", 1)):
            denied = Clause("query", args[0], origin.place, origin.python)
            reason, premises = "the opposite holds", [why(self.solver, self.query, denied)]  # type: ignore[list-item]
        elif predicate in ((",", 2), (";", 2)):
            reason = "no branch holds"
            for branch in chain(goal, ";"):
                if not is_a(branch, "->"):
                    premises += self.of_body(branch, origin, depth)
                    continue
                taken = self.instances(branch.args[1], [branch.args[0]], origin)
                premises += self.of_body(taken[0] if taken else branch.args[0], origin, depth)
                if taken:
                    break
        elif predicate not in self.solver.program.parts:
            reason = "false"
        elif not (rules := list(self.rules_for(goal))):
            ruled = self.solver.program.clauses[predicate]
            reason = "no fact or rule matches" if ruled else "no such fact"
        elif freeze(goal) in self.seen:
            reason = "shown above"
        elif depth > MAX_DEPTH or len(self.seen) > MAX_GOALS:
            reason = "ask why not of this goal to see more"
        else:
            self.seen.add(freeze(goal))
            reason = "no rule succeeds" if len(rules) > 1 else rules[0][0].label
            for rule, body in rules:
                cases = self.of_body(body, rule, depth + 1)
                by_rule = [Proof(rule.label, "", tuple(cases), False)]
                premises += by_rule if len(rules) > 1 else cases
        return Proof(write(goal), reason, tuple(premises), False)

    def rules_for(self, goal: Any) -> Iterator[tuple[Clause, Any]]:
        """The rules whose heads match a goal, each with its body as that match leaves it."""
        predicate, args = parts(thaw(freeze(goal)))
        for rule in self.solver.program.clauses[predicate]:
            if state := _first(self.query, Eq(args, rule.args)):
                yield rule, state.resolve(rule.body)


def _tests_last(goals: list[Any]) -> list[Any]:
    """Move each test that waits for a later goal to the end, where the search would run it."""
    known: set[Any] = set()
    now, later = [], []
    for position, goal in enumerate(goals):
        predicate, args = parts(goal)
        needs = set(unknowns(args[1:] if predicate.name == "is" else args, {})) - known
        is_test = predicate in FIXED and predicate.arity < 3 and predicate.name not in ";,=->"
        if is_test and needs.intersection(unknowns(tuple(goals[position + 1 :]), {})):
            later.append(goal)
        else:
            now.append(goal)
            known.update(unknowns(args, {}))
    return now + later
