"""Why a query holds, and why it does not."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from peaslab.common import InputError
from peaslab.logic.datalog.clauses import FIXED, Clause, chain, is_a, join, parts
from peaslab.logic.goals.goals import And, Eq
from peaslab.logic.goals.machine import answers, first
from peaslab.logic.goals.query import Query
from peaslab.logic.rules.asking import ask, goal_of
from peaslab.logic.rules.proofs import Proof
from peaslab.logic.rules.retracing import Explainer
from peaslab.logic.rules.solving import Solver
from peaslab.logic.terms.keys import freeze, thaw
from peaslab.logic.terms.terms import Term, unknowns, var
from peaslab.logic.terms.writing import write

MAX_DEPTH, MAX_CASES, MAX_GOALS = 12, 3, 200  # of what why_not shows


def why(
    solver: Solver, query: Query, clause: Clause, answer: dict[str, Any] | None = None
) -> Proof | None:
    # Finding the answer first is quick, and leaves the slower search for its proof less to do.
    if answer is None and (answer := next(ask(solver, query, clause), None)) is None:
        return None
    given = Eq(clause.args, tuple(answer.get(str(name.token), name) for name in clause.args))
    proof, explain = var(), Explainer(solver)
    goal = goal_of(explain, clause, proof)
    # A rule that tests for unbound variables may hold only for the question as it was put.
    state = first(query, And((given, goal))) or first(query, And((goal, given)))
    if state is None:
        return None
    step = state.walk(proof).fix(state)
    if len(step.premises) == 1:
        return step.premises[0].proof()  # type: ignore[no-any-return]
    premises = tuple(premise.proof() for premise in step.premises)
    return Proof(write(state.resolve(clause.body)), "", premises, True)


def why_not(solver: Solver, query: Query, clause: Clause) -> Proof | None:
    if first(query, goal_of(solver, clause)):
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
        return list(islice(answers(self.query, term, goal_of(self.solver, clause)), MAX_CASES))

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
            if state := first(self.query, Eq(args, rule.args)):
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
