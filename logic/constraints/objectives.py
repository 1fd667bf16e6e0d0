"""Minimising and maximising, by asking again and again for a solution that is better."""

from collections.abc import Callable, Iterator
from typing import Any

from peaslab.common import InputError
from peaslab.logic.constraints.decimals import in_whole_units
from peaslab.logic.constraints.expressions import AnyOf, Expression, Operation, expression
from peaslab.logic.goals.goals import Goal, Outcome
from peaslab.logic.goals.state import State

MAX_IMPROVEMENTS = 10_000


def minimise(cost: Any) -> "Objective":
    """Keep only the solutions that make this as small as it can be."""
    return Objective(expression(cost) * 1)


def maximise(gain: Any) -> "Objective":
    """Keep only the solutions that make this as large as it can be."""
    return Objective(-expression(gain))


class Objective(Goal):
    def __init__(self, cost: Expression) -> None:
        self.cost = in_whole_units(cost)

    def optimise(self, goals: list[Any], solve: Callable[[Any, Any], Iterator[Any]]) -> list[Any]:
        """The goals, and one more that only their best solutions meet.

        `solve(variables, goals)` gives the values of the variables in each solution. Each attempt
        asks for better by a margin, which grows while attempts succeed and shrinks when one fails.
        """
        cost, variables = self.cost, self.cost.variables
        plain = [goal for goal in goals if not isinstance(goal, Objective)]

        def attempt(*demands: Any) -> Any:
            for values in solve(variables, [*plain, *demands]):
                return cost.value(dict(zip(variables, values, strict=True)))
            return None

        # These hold whenever the cost has a value, so they make sure that it has one.
        least = attempt(*(term == term for term in _essentials(cost)))
        if least is None:
            return [*goals, AnyOf(())]
        margin, floor = 0, None  # no solution costs less than the floor
        for _ in range(MAX_IMPROVEMENTS):
            if (better := attempt(cost < least - margin)) is not None:
                least, margin = better, 2 * margin + 1
            else:
                floor, margin = least - margin, margin // 4
            if floor is not None:
                if least <= floor:
                    return [*goals, cost <= least]
                margin = min(margin, (least - floor) // 2)
        raise InputError("The objective seems to improve without end; give it a bound.")

    def step(self, state: State) -> Outcome:
        raise InputError(
            "minimise and maximise compare all the answers of a query, so they cannot go inside "
            "another goal; give them to run itself."
        )


def _essentials(term: Expression) -> Iterator[Expression]:
    """The variables of a term, and any part of it that might divide by zero."""
    if not term.parts or (isinstance(term, Operation) and term.symbol in ("/", "//", "%", "**")):
        yield term
    else:
        for part in term.parts:
            yield from _essentials(part)
