"""kanren's `with variables("x"):`, inside which ordinary values stand for variables.

The search knows a variable by its type, so the marked values are swapped for real ones first.
"""

from collections.abc import Set
from copy import copy
from typing import Any

from peaslab.common import InputError
from peaslab.logic.goals.control import Neq
from peaslab.logic.goals.goals import Eq, Goal, Junction
from peaslab.logic.relations.arithmetic import Arithmetic
from peaslab.logic.relations.facts import Lookup
from peaslab.logic.relations.lists import ListGoal
from peaslab.logic.terms.keys import freeze, thaw
from peaslab.logic.terms.terms import Var, var


def unmark(term: Any, goal: Goal, marked: Set[Any]) -> tuple[Any, Goal]:
    """The term and the goal, with a variable in place of each marked value."""
    numbers = {freeze(value): number for number, value in enumerate(marked)}
    variables: dict[Any, int] = {var(): number for number in numbers.values()}

    def swap(*terms: Any) -> Any:
        key = freeze(terms, variables)
        symbols = [(Var, numbers[each]) if each in numbers else each for each in key]
        return thaw(tuple(symbols), list(variables))

    def rewrite(goal: Goal) -> Goal:
        if isinstance(goal, Junction):
            return type(goal)([rewrite(part) for part in goal.goals])
        if isinstance(goal, Eq | Neq | ListGoal):
            return type(goal)(*swap(*goal.terms()))
        if isinstance(goal, Arithmetic | Lookup):
            twin = copy(goal)
            twin.args = swap(*goal.args)
            return twin
        raise InputError(  # it may build goals later, in which a marked value would go unseen
            "Inside `with variables(...)`, goals can be only equalities, list relations, "
            "arithmetic and facts; for others, make each variable with var()."
        )

    if any(type(key) is tuple for key in numbers):
        raise InputError("`with variables(...)` can mark only plain values, such as strings.")
    return swap(term)[0], rewrite(goal)
