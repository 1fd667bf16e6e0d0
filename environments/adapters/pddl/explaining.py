"""Saying why: what each step of a plan is for, and which part of a condition fails."""

from collections.abc import Callable, Sequence

from peaslab.environments.adapters.pddl.grounding import Grounder
from peaslab.environments.adapters.pddl.schemas import (
    Binding,
    Connective,
    FactPattern,
    Lifted,
    LiftedProblem,
    Quantifier,
)
from peaslab.environments.adapters.pddl.task import Condition, GroundAction, Signed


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


def first_failure(
    grounder: Grounder, formula: Lifted, binding: Binding, passes: Callable[[Condition], bool]
) -> str:
    """The first part of a conjunction that does not pass a test, as text, or "" if all do."""
    if isinstance(formula, Connective | Quantifier) and formula.word in ("and", "forall"):
        parts = grounder.cases(formula, binding)
        return next(filter(None, (first_failure(grounder, *each, passes) for each in parts)), "")
    fine = passes(grounder.condition(formula, binding))
    return "" if fine else _written(grounder.problem, formula, binding)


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
