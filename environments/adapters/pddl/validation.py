"""Checking somebody's plan, step by step, against the schemas as they were written."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from peaslab.common import InputError, brief, suggest
from peaslab.common.text import number
from peaslab.environments.adapters.pddl.explaining import first_failure
from peaslab.environments.adapters.pddl.grounding import Grounder
from peaslab.environments.adapters.pddl.schemas import Binding, Key, Lifted
from peaslab.environments.adapters.pddl.task import FactSet

# Planners may put "3:" before a step and "[1]" after it, and people may number their lines.
_STEP = re.compile(
    r"(?:(?:step\s*)?\d[\d.]*\s*[:.)]\s*)?"
    r"(?:\((?P<pddl>[^()]+)\)|(?P<call>\w[\w-]*\([^()]*\))|(?P<bare>[^()]+$))"
    r"\s*(?:\[[\d.]+\])?[\s,]*",
    re.IGNORECASE,
)


class Validation(NamedTuple):
    """Whether a plan works. It is true if so, and it prints as a sentence.

    `steps` and `cost` count the steps that could be done. `fault` says what went wrong next.
    """

    valid: bool
    steps: int
    cost: float
    fault: str = ""

    def __bool__(self) -> bool:
        return self.valid

    def __str__(self) -> str:
        steps = f"{self.steps:,} step{'s' * (self.steps != 1)}"
        return self.fault or f"The plan is valid: {steps}, cost {number(self.cost)}."


def read_plan(lines: Iterable[str], file: str = "") -> Iterator[Key]:
    """
    >>> list(read_plan(["0: (pick-up a) [1]", "; a comment", "Stack(A, B)"]))
    [('pick-up', 'a'), ('Stack', 'A', 'B')]
    """
    for line, written in enumerate(lines, start=1):
        text, place = str(written).partition(";")[0].strip(), 0
        while place < len(text):
            step = _STEP.match(text, place) if isinstance(written, str) else None
            words = re.findall(r"[^\s(),]+", step[step.lastindex or 0]) if step else []
            if not step or not words:
                message = f"expected an action such as (stack a b), not {brief(text[place:])}."
                raise InputError(message, file=file, line=line)
            yield tuple(words)
            place = step.end()


def validate(grounder: Grounder, plan: Iterable[Key], state: FactSet) -> Validation:
    problem, steps = grounder.problem, 0
    cost: float = 0

    def false_part(formula: Lifted, binding: Binding) -> str:
        return first_failure(grounder, formula, binding, lambda part: part.holds(state))

    for written in list(plan):
        key = written if problem.textbook else tuple(word.lower() for word in written)
        name, fault = problem.write(key), _malformed(grounder, key)
        if not fault:
            schema, binding = grounder.schemas[key[0]], grounder.bind(key)
            if part := false_part(schema.precondition, binding):
                fault = f"its precondition {part} is false"
            elif name in grounder.unpriced:
                fault = f"its cost, {grounder.unpriced[name]}, has no value"
        if fault:
            return Validation(False, steps, cost, f"Step {steps + 1}, {name}, fails: {fault}.")
        (change,) = grounder.effect(schema.effect, binding).changes(state)
        state, steps = change.apply(state), steps + 1
        cost += change.amount if problem.metric == "total-cost" else 1
    if part := false_part(problem.goal, {}):
        return Validation(False, steps, cost, f"At the end of the plan, the goal {part} is false.")
    return Validation(True, steps, cost)


def _malformed(grounder: Grounder, key: Key) -> str:
    name, *objects = key
    if name not in grounder.schemas:
        return f"there is no action {name}{suggest(name, grounder.schemas)}"
    parameters, known = grounder.schemas[name].parameters, grounder.problem.objects["object"]
    if len(objects) != len(parameters):
        return f"{name} takes {len(parameters)} argument{'s' * (len(parameters) != 1)}"
    for given, (_, types) in zip(objects, parameters, strict=True):
        if given not in known:
            return f"there is no object {given}{suggest(given, known)}"
        if given not in grounder.problem.of_type(types):
            return f"{given} is not of the type {' or '.join(types)}"
    return ""
