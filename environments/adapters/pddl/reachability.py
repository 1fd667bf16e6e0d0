"""Which facts and actions can ever come up? Datalog answers, by ignoring what actions delete.

Each schema gives a few rules. For `pick-up ?x`, which needs (clear ?x) and adds (holding ?x):

    pick-up(X) :- block(X), clear(X).
    holding(X) :- pick-up(X).

Their consequences are far fewer than all the ways to fill in the variables. A condition that is
not a plain conjunction is left out here, which only lets more through; `grounding` tests it.
"""

import operator
from collections import defaultdict
from collections.abc import Iterator, Set
from typing import Any

from peaslab.common import BudgetError
from peaslab.environments.adapters.pddl.schemas import (
    Connective,
    FactPattern,
    Key,
    Lifted,
    LiftedProblem,
    Probabilistic,
    Quantifier,
    Variables,
    When,
    conjuncts,
    pieces,
)
from peaslab.logic.datalog import Evaluator, Rule
from peaslab.logic.datalog.rules import Atom, Literal, Test
from peaslab.logic.goals.store import Facts
from peaslab.logic.terms.terms import var, vars

ROWS_PER_ACTION = 12  # room for the facts, and for the joins on the way


def reachable(
    problem: LiftedProblem, fluents: Set[str], max_actions: int
) -> tuple[list[Key], list[Key]]:
    """The facts of `fluents`, the predicates that can change, and the actions. Both are sorted."""
    program = ReachabilityRules(problem, fluents)
    # One question gathers all the answers, since each would work out the same consequences.
    width = max((arity for _, arity in program.rules), default=0)
    gathered, sources = ("found", 1 + width), list(program.rules)
    for number, source in enumerate(sources):
        args = tuple(vars(source[1]))
        head = Atom(gathered, (number, *args, *[""] * (width - len(args))))
        program.rules[gathered].append(Rule(head, (Atom(source, args),)))

    evaluator = Evaluator()
    evaluator.max_facts = ROWS_PER_ACTION * max_actions + 10 * len(problem.initial.parts)
    evaluator.define({p: [*program.told.get(p, ()), r] for p, r in program.rules.items()})
    found: dict[str, list[Key]] = {"fact": [], "action": []}
    try:
        table = evaluator.table(gathered, (), ())
    except BudgetError:
        raise too_large(max_actions) from None
    for number, *row in table:
        (kind, name), arity = sources[number]
        found[kind].append((name, *row[:arity]))
        if len(found["action"]) > max_actions:
            raise too_large(max_actions)
    return sorted(found["fact"]), sorted(found["action"])


def too_large(max_actions: int) -> BudgetError:
    return BudgetError("Grounding", max_actions, "actions", "max_actions", "use fewer objects")


class ReachabilityRules:
    """A problem as Datalog. A predicate is (("fact" or "action", its name), its arity)."""

    def __init__(self, problem: LiftedProblem, fluents: Set[str]) -> None:
        self.problem, self.fluents = problem, fluents
        self.rules: dict[Any, list[Rule]] = defaultdict(list)
        self.tables: dict[Any, Facts] = {}  # of the static predicates, and of the types
        self.told: dict[Any, list[Facts]] = {}  # what the others start with
        for fact in pieces(problem.initial):
            if isinstance(fact, FactPattern) and fact.positive:
                source = self._atom(fact).source
                if not isinstance(source, Facts):
                    (source,) = self.told.setdefault(source, [Facts(len(fact.args))])
                source.add(fact.args)
        for name, parameters, precondition, effect in problem.schemas:
            head = Atom((("action", name), len(parameters)), _terms(v for v, _ in parameters))
            self._rule(head, [*self._needs(precondition), *self._typed(parameters)])
            self._effect(effect, [head])

    def _rule(self, head: Atom, body: list[Literal]) -> None:
        atoms = [part for part in body if isinstance(part, Atom) and not part.negated]
        filters = [part for part in body if isinstance(part, Test) or part.negated]
        self.rules[head.source].append(Rule(head, (*atoms, *filters)))

    def _atom(self, fact: FactPattern) -> Atom:
        if fact.predicate in self.fluents:
            source: Any = ("fact", fact.predicate), len(fact.args)
            self.rules.setdefault(source, [])
        else:
            source = self.tables.setdefault(fact.predicate, Facts(len(fact.args)))
        return Atom(source, _terms(fact.args))

    def _typed(self, variables: Variables) -> Iterator[Atom]:
        for name, types in variables:
            if types not in self.tables:
                self.tables[types] = Facts(1, zip(self.problem.of_type(types)))
            yield Atom(self.tables[types], (var(name),))

    def _needs(self, condition: Lifted) -> Iterator[Literal]:
        for part in conjuncts(condition):
            if not isinstance(part, FactPattern):
                continue
            variables = _terms(term for term in part.args if term.startswith("?"))
            if part.predicate == "=" and len(variables) == 2:
                yield Test(operator.eq if part.positive else operator.ne, variables)
            elif part.predicate != "=" and part.positive:
                yield self._atom(part)
            elif part.predicate != "=" and part.predicate not in self.fluents:
                yield self._atom(part)._replace(negated=True, needs=variables)

    def _effect(self, effect: Lifted, body: list[Literal]) -> None:
        match effect:
            case FactPattern(positive=True):
                self._rule(self._atom(effect), body)
            case Connective(parts=parts):
                for part in parts:
                    self._effect(part, body)
            case Quantifier(variables=variables, body=inside):
                self._effect(inside, [*body, *self._typed(variables)])
            case When(condition=condition, body=inside):
                self._effect(inside, [*self._needs(condition), *body])
            case Probabilistic(outcomes=outcomes):
                for _, outcome in outcomes:
                    self._effect(outcome, body)


def _terms(names: Any) -> tuple[Any, ...]:
    return tuple(var(name) if name.startswith("?") else name for name in names)
