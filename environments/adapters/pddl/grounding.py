"""Grounding: putting objects in the place of variables, and deciding all that never changes."""

import logging
from collections.abc import Iterable, Iterator
from itertools import product
from math import prod

from peaslab.common import InputError, progress
from peaslab.environments.adapters.pddl.reachability import reachable, too_large
from peaslab.environments.adapters.pddl.schemas import (
    Binding,
    Connective,
    FactPattern,
    Increase,
    Key,
    Lifted,
    LiftedProblem,
    Probabilistic,
    Quantifier,
    pieces,
)
from peaslab.environments.adapters.pddl.task import (
    ALWAYS,
    NEVER,
    Condition,
    Effect,
    GroundAction,
    PlanningTask,
)

CASES_PER_ACTION = 10  # quantifiers may be written out this often, for each action allowed

Instance = tuple[Lifted, Binding]


class Grounder:
    """Makes `task` from a problem, and can ground any other of its formulas."""

    def __init__(self, problem: LiftedProblem, max_actions: int) -> None:
        self.problem, self.max_actions = problem, max_actions
        self.schemas = {schema.name: schema for schema in problem.schemas}
        changing = [schema.effect for schema in problem.schemas]
        changing += [part for part in problem.initial.parts if not isinstance(part, FactPattern)]
        inside = (piece for effect in changing for piece in pieces(effect))
        self.fluents = {piece.predicate for piece in inside if isinstance(piece, FactPattern)}
        given = (p for p in problem.initial.parts if isinstance(p, FactPattern) and p.positive)
        self.static = {fact.key({}) for fact in given if fact.predicate not in self.fluents}
        self.static |= {("=", name, name) for name in problem.objects["object"]}
        self.unpriced: dict[str, str] = {}  # an action that is left out: the value that it lacks

        facts, keys = reachable(problem, self.fluents, max_actions)
        self.facts = {key: problem.write(key) for key in facts}
        self.room: float = CASES_PER_ACTION * max_actions
        actions, goal = tuple(self._actions(keys)), self.condition(problem.goal, {})
        initial = self.effect(problem.initial, {})
        self.task = PlanningTask(tuple(self.facts.values()), actions, initial, goal)
        self.room = float("inf")
        if self.unpriced:
            remark = "%s has no value in :init, so %s cannot be done (%d such actions in all)."
            action, value = next(iter(self.unpriced.items()))
            logging.getLogger("peaslab").warning(remark, value, action, len(self.unpriced))

    def _actions(self, keys: list[Key]) -> Iterator[GroundAction]:
        priced = self.problem.metric == "total-cost"
        with progress("Grounding", len(keys)) as advance:
            for key in keys:
                advance(1)
                schema, binding, name = (
                    self.schemas[key[0]],
                    self.bind(key),
                    self.problem.write(key),
                )
                if (precondition := self.condition(schema.precondition, binding)) is NEVER:
                    continue
                try:
                    effect = self.effect(schema.effect, binding)
                except KeyError as missing:  # PDDL says that such an action is not applicable
                    self.unpriced[name] = self.problem.write(missing.args[0])
                    continue
                yield GroundAction(name, precondition, effect, effect.amount if priced else 1)

    def bind(self, action: Key) -> Binding:
        parameters = self.schemas[action[0]].parameters
        return {name: value for (name, _), value in zip(parameters, action[1:], strict=True)}

    def cases(self, formula: Connective | Quantifier, binding: Binding) -> Iterable[Instance]:
        """The parts of a connective, or the body of a quantifier with each choice of objects."""
        if isinstance(formula, Connective):
            return [(part, binding) for part in formula.parts]
        names = [name for name, _ in formula.variables]
        domains = [self.problem.of_type(types) for _, types in formula.variables]
        self.room -= prod(map(len, domains))
        if self.room < 0:
            raise too_large(self.max_actions)
        chosen = (dict(zip(names, objects, strict=True)) for objects in product(*domains))
        return ((formula.body, binding | choice) for choice in chosen)

    def condition(self, formula: Lifted, binding: Binding) -> Condition:
        """It is `ALWAYS` or `NEVER` if facts that cannot change are enough to decide it."""
        if isinstance(formula, FactPattern):
            formula = Connective("and", (formula,))
        assert isinstance(formula, Connective | Quantifier)
        if formula.word in ("or", "exists"):
            return _any(self.condition(*case) for case in self.cases(formula, binding))
        true, false, choices = list[str](), list[str](), list[tuple[Condition, ...]]()
        for part, values in self.cases(formula, binding):
            if not isinstance(part, FactPattern):
                if (inner := self.condition(part, values)) is NEVER:
                    return NEVER
                true += inner.true
                false += inner.false
                choices += inner.choices
            elif fact := self.facts.get(key := part.key(values)):
                (true if part.positive else false).append(fact)
            elif (key in self.static) != part.positive:
                return NEVER
        if not (true or false or choices):
            return ALWAYS
        return Condition(frozenset(true), frozenset(false), tuple(choices))

    def effect(self, formula: Lifted, binding: Binding) -> Effect:
        amount: float = 0
        adds, deletes = list[str](), list[str]()
        conditional, chances = [], []
        waiting: list[Instance] = [(formula, binding)]
        for part, values in waiting:
            if isinstance(part, FactPattern):
                if fact := self.facts.get(part.key(values)):
                    (adds if part.positive else deletes).append(fact)
            elif isinstance(part, Connective | Quantifier):
                waiting += self.cases(part, values)
            elif isinstance(part, Increase):
                amount += self._amount(part, values)
            elif isinstance(part, Probabilistic):
                chances.append(tuple((p, self.effect(each, values)) for p, each in part.outcomes))
            elif (condition := self.condition(part.condition, values)) is ALWAYS:
                waiting.append((part.body, values))
            elif condition is not NEVER:
                conditional.append((condition, self.effect(part.body, values)))
        return Effect(frozenset(adds), frozenset(deletes), amount, (*conditional,), (*chances,))

    def _amount(self, increase: Increase, binding: Binding) -> float:
        if increase.total != self.problem.metric:
            return 0
        if increase.function is None:
            return increase.amount
        value = self.problem.values[key := increase.function.key(binding)]
        if value < 0 and increase.total == "total-cost":
            raise InputError(f"{self.problem.write(key)} is {value}, but a cost is never negative.")
        return increase.amount * value


def _any(conditions: Iterable[Condition]) -> Condition:
    options = []
    for condition in conditions:
        if condition is ALWAYS:
            return ALWAYS
        if condition is not NEVER:
            options.append(condition)
    if len(options) < 2:
        return options[0] if options else NEVER
    return Condition(choices=(tuple(options),))
