"""Which facts and actions can ever come up? Datalog answers, by ignoring what actions delete.

Each schema gives a few rules. For `pick-up ?x`, which needs (clear ?x) and adds (holding ?x):

    pick-up(X) :- block(X), clear(X).
    holding(X) :- pick-up(X).

Their consequences are far fewer than all the ways to fill in the variables. What Datalog
cannot easily say is left out here, which only lets more through; `grounding` tests it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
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
    pieces,
)
from peaslab.logic.datalog import DatalogRule, Evaluator
from peaslab.logic.datalog.rules import Atom, Blank, blanks, mentions
from peaslab.logic.store import Facts

ROWS_PER_ACTION = 12  # room for the facts, and for the joins on the way
MAX_WAYS = 8  # the rules into which the disjunctions of one precondition may split
MAX_FIXED = 12  # atoms without variables; hundreds would take long to order, and gain little

Body = list[Atom]


def reachable(
    problem: LiftedProblem, fluents: Set[str], max_actions: int
) -> tuple[list[Key], list[Key]]:
    """The facts of `fluents`, the predicates that can change, and the actions. Both are sorted."""
    program = ReachabilityRules(problem, fluents)
    # One question gathers all the answers, since each would work out the same consequences.
    width = max((arity for _, arity in program.rules), default=0)
    gathered, sources = ("found", 1 + width), list(program.rules)
    for number, source in enumerate(sources):
        args = blanks(source[1])
        head = Atom(gathered, (number, *args, *[""] * (width - len(args))))
        program.rules[gathered].append(DatalogRule(head, (Atom(source, args),)))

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
        self.variables: dict[str, Blank] = defaultdict(Blank)
        self.rules: dict[Any, list[DatalogRule]] = defaultdict(list)
        self.tables: dict[Any, Facts] = {}  # of the static predicates, and of the types
        self.tables["="] = Facts(2, ((name, name) for name in problem.objects["object"]))
        self.told: dict[Any, list[Facts]] = {}  # what the others start with
        for fact in pieces(problem.initial):
            if isinstance(fact, FactPattern) and fact.positive:
                source = self._atom(fact).source
                if not isinstance(source, Facts):
                    (source,) = self.told.setdefault(source, [Facts(len(fact.args))])
                source.add(fact.args)
        for name, parameters, precondition, effect in problem.schemas:
            head = Atom((("action", name), len(parameters)), self._terms(v for v, _ in parameters))
            self.rules[head.source] = []
            for way in self._ways(precondition):
                self._rule(head, [*way, *self._typed(parameters)])
            self._effect(effect, [head])

    def _rule(self, head: Atom, body: Body) -> None:
        fixed = [atom for atom in body if not mentions(atom)][:MAX_FIXED]
        atoms = sorted([a for a in body if mentions(a)] + fixed, key=lambda a: a.negated)
        self.rules[head.source].append(DatalogRule(head, tuple(atoms)))

    def _atom(self, fact: FactPattern) -> Atom:
        if fact.predicate in self.fluents:
            source: Any = ("fact", fact.predicate), len(fact.args)
            self.rules.setdefault(source, [])
        else:
            source = self.tables.setdefault(fact.predicate, Facts(len(fact.args)))
        return Atom(source, self._terms(fact.args))

    def _typed(self, variables: Variables) -> Iterator[Atom]:
        for name, types in variables:
            if types not in self.tables:
                self.tables[types] = Facts(1, zip(self.problem.of_type(types)))
            yield Atom(self.tables[types], (self.variables[name],))

    def _ways(self, condition: Lifted) -> list[Body]:
        """Bodies, of which one holds whenever the condition does."""
        match condition:
            case FactPattern(positive=True):
                return [[self._atom(condition)]]
            case FactPattern(args=args) if condition.predicate not in self.fluents:
                needs = self._terms(term for term in args if term.startswith("?"))
                return [[self._atom(condition)._replace(negated=True, needs=needs)]]
            case Connective("or", parts):
                ways = [way for part in parts for way in self._ways(part)]
                return ways if all(ways) and len(ways) <= MAX_WAYS else [[]]
            case Connective("and", parts):
                ways = [[]]
                for more in sorted(map(self._ways, parts), key=len):
                    if len(more) == 1 or len(ways) * len(more) <= MAX_WAYS:
                        ways = [way + other for way in ways for other in more]
                return ways
            case Quantifier("exists", variables, body):
                return [[*way, *self._typed(variables)] for way in self._ways(body)]
        return [[]]

    def _effect(self, effect: Lifted, body: Body) -> None:
        match effect:
            case FactPattern(positive=True):
                self._rule(self._atom(effect), body)
            case Connective(parts=parts):
                for part in parts:
                    self._effect(part, body)
            case Quantifier(variables=variables, body=inside):
                self._effect(inside, [*body, *self._typed(variables)])
            case When(condition=condition, body=inside):
                ways = self._ways(condition)
                self._effect(inside, [*ways[0], *body] if len(ways) == 1 else body)
            case Probabilistic(outcomes=outcomes):
                for _, outcome in outcomes:
                    self._effect(outcome, body)

    def _terms(self, names: Iterable[str]) -> tuple[Any, ...]:
        return tuple(self.variables[name] if name.startswith("?") else name for name in names)
