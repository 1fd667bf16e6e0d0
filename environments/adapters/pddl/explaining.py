"""Saying why: what each step of a plan is for, and which part of a condition fails."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import prod

from peaslab.environments.adapters.pddl.grounding import Grounder, Instance
from peaslab.environments.adapters.pddl.schemas import (
    Binding,
    Connective,
    FactPattern,
    Key,
    Lifted,
    LiftedProblem,
    Quantifier,
    Schema,
    pieces,
)
from peaslab.environments.adapters.pddl.task import Condition, GroundAction, Signed

MAX_LINKS, MAX_TRIES = 6, 2000  # of a chain of causes, and the groundings of a schema for one link

Test = Callable[[Condition], bool]


def purposes(
    problem: LiftedProblem,
    goal: Condition,
    actions: Sequence[GroundAction],
    states: Sequence[frozenset[str]],
) -> tuple[str, ...]:
    """For each step, its *causal links*: the facts that it changes, and what first needs them."""
    needed = dict.fromkeys(goal.literals(states[-1]), len(actions))  # by which step, or the goal
    said = []
    for step in reversed(range(len(actions))):
        action, before = actions[step], states[step]
        served: dict[int, list[str]] = {}
        for fact in sorted(before ^ states[step + 1]):
            literal: Signed = fact, fact not in before
            if literal in needed:
                written = fact if literal[1] else problem.negate(fact)
                served.setdefault(needed.pop(literal), []).append(written)
        links = [
            f"{' and '.join(facts)} for "
            + ("the goal" if user == len(actions) else f"action {user + 1}, {actions[user].name}")
            for user, facts in sorted(served.items())
        ]
        said.append("gives " + "; ".join(links) if links else "no later condition needs its facts")
        for when, _ in action.effect.parts((action.precondition,)):
            if all(condition.holds(before) for condition in when):
                needed |= dict.fromkeys(when[-1].literals(before), step)
    return tuple(reversed(said))


def first_failure(grounder: Grounder, formula: Lifted, binding: Binding, passes: Test) -> str:
    """The first part of a conjunction that does not pass a test, as text, or "" if all do."""
    failure = next(_failures(grounder, formula, binding, passes), None)
    return _written(grounder.problem, *failure) if failure else ""


def _failures(
    grounder: Grounder, formula: Lifted, binding: Binding, passes: Test
) -> Iterator[Instance]:
    if isinstance(formula, Connective | Quantifier) and formula.word in ("and", "forall"):
        for part in grounder.cases(formula, binding):
            yield from _failures(grounder, *part, passes)
    elif not passes(grounder.condition(formula, binding)):
        yield formula, binding


def causes(grounder: Grounder, passes: Test) -> list[str]:
    """Why the goal fails: the action that comes nearest to giving it, what that lacks, and so on.

    The last is often the mistake, such as a fact that was left out of :init.
    """
    problem, said, seen = grounder.problem, list[str](), set[str]()
    wanted, binding = next(_failures(grounder, problem.goal, {}, passes), (None, {}))
    while isinstance(wanted, FactPattern) and len(said) < MAX_LINKS:
        seen.add(fact := _written(problem, wanted, binding))
        if not (givers := list(_givers(problem, wanted.key(binding), wanted.positive))):
            return [*said, f"no action gives {fact}"]
        nearest: tuple[Key, list[Instance]] | None = None
        misfit = ""
        for schema, fixed in givers:
            domains = [problem.of_type(types) for _, types in schema.parameters]
            for place, (name, types) in enumerate(schema.parameters):
                if name in fixed:
                    domains[place] = (fixed[name],) * (fixed[name] in domains[place])
                if not domains[place]:
                    who = f"{fixed[name]} is not" if name in fixed else "no object is"
                    misfit = f"{schema.name} cannot give {fact}, as {who} of the type {types[0]}"
            if prod(map(len, domains)) > MAX_TRIES:
                return said
            for objects in product(*domains):
                key = schema.name, *objects
                unmet = list(_failures(grounder, schema.precondition, grounder.bind(key), passes))
                circular = any(_written(problem, *each) in seen for each in unmet)
                if not circular and (nearest is None or len(unmet) < len(nearest[1])):
                    nearest = key, unmet
        if nearest is None or not nearest[1]:
            return [*said, misfit] if misfit else said
        wanted, binding = nearest[1][0]
        said.append(f"{problem.write(nearest[0])} needs {_written(problem, wanted, binding)}")
    return said


def _givers(problem: LiftedProblem, fact: Key, positive: bool) -> Iterator[tuple[Schema, Binding]]:
    """Each schema that can add, or else delete, a fact, with the variables that this fixes."""
    for schema in problem.schemas:
        for piece in pieces(schema.effect):
            if isinstance(piece, FactPattern) and piece.positive == positive:
                pairs = zip(piece.args, fact[1:], strict=False)
                fixed = {term: value for term, value in pairs if term.startswith("?")}
                if piece.key(fixed) == fact:
                    yield schema, fixed


def _written(problem: LiftedProblem, formula: Lifted, binding: Binding) -> str:
    if isinstance(formula, FactPattern):
        fact = problem.write(formula.key(binding))
        return fact if formula.positive else problem.negate(fact)
    if isinstance(formula, Connective):
        return problem.write(
            (formula.word, *(_written(problem, p, binding) for p in formula.parts))
        )
    assert isinstance(formula, Quantifier)
    names = {name: name.partition(" ")[0] for name, _ in formula.variables}
    typed = " ".join(f"{names[name]} - {' '.join(types)}" for name, types in formula.variables)
    return f"({formula.word} ({typed}) {_written(problem, formula.body, binding | names)})"
