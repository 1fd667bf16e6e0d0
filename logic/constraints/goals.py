"""Constraints as goals of `run`.

A constraint waits while other goals bind its variables, and is tested as they do. When a branch
has nothing else to run, all the waiting constraints go to the solver together, and each solution
becomes a branch of the search. So the order in which goals are written does not matter.
"""

from collections.abc import Iterator
from typing import Any

from peaslab.logic.constraints.effort import Effort
from peaslab.logic.constraints.errors import NoDomainError
from peaslab.logic.constraints.expressions import AllOf, Constraint, expression, is_variable, post
from peaslab.logic.constraints.objectives import Preference
from peaslab.logic.constraints.problem import CSP
from peaslab.logic.constraints.routes import Route
from peaslab.logic.constraints.vocabulary import (
    AllDifferent,
    Clue,
    Domain,
    Pending,
    all_different,
    flatten,
)
from peaslab.logic.goals.goals import FINITE, STUCK, And, Eq, Goal, Outcome
from peaslab.logic.goals.query import Inquiry
from peaslab.logic.goals.state import State
from peaslab.logic.terms.terms import isvar


@post.register(AllOf | Clue)
def post_each(rule: AllOf | Clue, state: State) -> Outcome:
    return And([part for part in rule.parts if isinstance(part, Goal)])


@post.register(Constraint)
def check_or_wait(rule: Constraint, state: State) -> Outcome:
    """Test a constraint as far as the bindings allow, and wait for the rest."""
    values = {x: state.resolve(x) for x in rule.variables}
    if (restated := _open_lists(rule, values)) is not None:
        return restated
    unbound = state.unknowns(tuple(values.values()))
    if not unbound:
        return rule.restate(values) if isinstance(rule, Pending) else rule.holds(values)
    if isinstance(rule, Domain | AllDifferent) and len(unbound) < len(values):
        # These can fail long before their last variable is bound, which spares other goals work.
        known = {x for x, value in values.items() if not (isvar(value) or state.unknowns(value))}
        parts = tuple(part for part in rule.parts if known.issuperset(part.variables))
        so_far = Domain(parts, rule.values) if isinstance(rule, Domain) else AllDifferent(parts)
        if not so_far.holds(values):
            return False
    return state.wait(Waiting(rule, STUCK if isinstance(rule, Pending) else FINITE), unbound)


def _open_lists(rule: Constraint, values: dict[Any, Any]) -> Constraint | None:
    """The rule again, if it was given a variable that has since become a list of variables."""
    if not isinstance(rule, Domain | AllDifferent) or tuple not in map(type, values.values()):
        return None
    terms = [values[part.variables[0]] if is_variable(part) else part for part in rule.parts]
    if isinstance(rule, AllDifferent):
        return all_different(terms) if len(terms) == 1 and type(terms[0]) is tuple else None
    if tuple in map(type, terms) and tuple not in map(type, rule.values[:1000]):
        return Domain(tuple(map(expression, flatten(terms))), rule.values)
    return None


class Waiting(Goal):
    __slots__ = ("rank", "rule")

    def __init__(self, rule: Constraint, rank: int) -> None:
        self.rule, self.rank = rule, rank

    def step(self, state: State) -> Outcome:
        return check_or_wait(self.rule, state)

    def terms(self) -> tuple[Any, ...]:
        return self.rule.variables

    def describe(self, state: State) -> str:
        return repr(self.rule)

    def force(self, state: State) -> Outcome:
        unbound = state.unknowns(self.rule.variables)
        if self.rank == STUCK:
            raise NoDomainError(unbound[0])
        company: list[Any] = state.company(_is_ready)
        rules = dict.fromkeys([self.rule, *(wait.goal.rule for wait in company)])
        wishes = sorted((r for r in rules if isinstance(r, Preference)), key=lambda r: r.order)
        musts = [rule for rule in rules if not isinstance(rule, Preference)]
        problem = CSP([*musts, *_bindings(rules, state)], partial=True)
        if problem.impossible or state.unknowns(tuple(problem.domains)):
            state.wait(self, unbound)
            return _labellings(problem, wishes, state.search.query)
        # Nothing here has a domain, but a goal such as primeo may yet supply the values.
        for wait in company:
            state.end(wait)
            state.wait(Waiting(wait.goal.rule, STUCK), wait.variables)
        return state.wait(Waiting(self.rule, STUCK), unbound)


def _is_ready(goal: Goal) -> bool:
    """Whether it is a constraint that can go to the solver."""
    return isinstance(goal, Waiting) and not isinstance(goal.rule, Pending)


def _bindings(rules: dict[Constraint, None], state: State) -> Iterator[Constraint]:
    """What unification has settled about the rules' variables, said as constraints."""
    for x in {x: None for rule in rules for x in rule.variables}:
        value = state.resolve(x)
        if not state.unknowns(value):
            yield Domain((expression(x),), (value,))
        elif isvar(value) and value is not x:
            yield expression(x) == value


def _labellings(problem: CSP, wishes: list[Preference], query: Inquiry) -> Iterator[Goal]:
    route, paid = Route(effort := Effort(query.max_steps)), 0
    try:
        objectives = [wish.objective for wish in wishes]
        if wishes and wishes[-1].final:
            assignments = route.best_assignments(problem, route.optimise(problem, objectives))
        elif wishes:
            assignments = route.best_first(problem, objectives[-1])
        else:
            assignments = route.assignments(problem)
        for assignment in assignments:
            effort.hide_progress()
            query.spend(effort.counts.steps - paid)
            paid = effort.counts.steps
            yield Eq(tuple(assignment), tuple(assignment.values()))
    finally:
        effort.hide_progress()
    query.spend(effort.counts.steps - paid + 10 * len(problem.constraints))
