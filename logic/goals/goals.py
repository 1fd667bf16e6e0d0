"""Goals, and the three that all others are made from: equality, and, or.

A new kind of goal subclasses `Goal` and says what one `step` of it does. That is also how a
constraint solver joins in, with no more than this:

    state.wait(goal, variables)   step `goal` again when one of the variables is bound
    goal.force(state)             called when only waiting goals are left, to label them
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from copy import copy
from functools import singledispatch
from itertools import pairwise, tee
from typing import Any, TypeAlias

from peaslab.common import InputError, brief
from peaslab.logic.goals.machine import GoalSearch
from peaslab.logic.goals.query import Inquiry
from peaslab.logic.goals.state import (
    ENDLESS as ENDLESS,
    FINITE as FINITE,
    NEGATION as NEGATION,
    PASSIVE as PASSIVE,
    STUCK as STUCK,
    Outcome as Outcome,
    SearchTask,
    State,
)
from peaslab.logic.terms.runaway import IS_TIME_TO_LOOK, check_stack
from peaslab.logic.terms.terms import unknowns

# Ours, or either of kanren's forms: (function, *arguments), or a function of a substitution.
GoalLike: TypeAlias = tuple[Any, ...] | Callable[[Any], Any]


class Goal(SearchTask):
    """Something to make true."""

    __slots__ = ()

    def mapped(self, change: Callable[[Any], Any]) -> "Goal":
        """The same goal, with the function `change` applied to its terms.

        A goal that builds more goals later cannot do this, and raises `InputError`.
        """
        raise InputError(
            "Inside `with variables(...)`, goals can be only equalities, list relations, "
            "arithmetic and facts; for others, make each variable with var()."
        )

    def __call__(self, substitution: dict[Any, Any]) -> Iterator[dict[Any, Any]]:
        """Act as a goal of kanren's, so that `kanren.run` can use it."""
        search = GoalSearch(Inquiry())
        first = search.start(self)
        first.bindings.update(substitution)
        first.embed(tuple(substitution.values()))
        own = unknowns(tuple(self.terms() or ()), substitution)
        with closing(search.query.snapshot):
            for state in filter(None, search.turns()):
                if any(wait.variables for wait in state.waiting.values()):
                    raise InputError(
                        "kanren cannot carry a constraint such as neq on unbound variables; "
                        "bind them first, or use run from peaslab.logic."
                    )
                # kanren's reify recurses, so it is spared the work for the goal's own variables.
                yield state.bindings | {v: state.resolve(v) for v in own if v in state.bindings}


class Eq(Goal):
    __slots__ = ("left", "right")

    def __init__(self, left: Any, right: Any) -> None:
        self.left, self.right = left, right

    def step(self, state: State) -> Outcome:
        return state.unify(self.left, self.right)

    def terms(self) -> Sequence[Any]:
        return self.left, self.right

    def mapped(self, change: Callable[[Any], Any]) -> Goal:
        return Eq(change(self.left), change(self.right))


class Applied(Goal):
    """A relation applied to arguments, which are all the terms that it will ever talk about."""

    __slots__ = ("args",)
    args: Sequence[Any]

    def terms(self) -> Sequence[Any]:
        return self.args

    def mapped(self, change: Callable[[Any], Any]) -> Goal:
        twin = copy(self)
        twin.args = tuple(map(change, self.args))
        return twin


class CompoundGoal(Goal):
    __slots__ = ("goals",)

    def __init__(self, goals: Sequence[Any]) -> None:
        self.goals = goals

    def mapped(self, change: Callable[[Any], Any]) -> Goal:
        return type(self)([goal.mapped(change) for goal in self.goals])

    def terms(self) -> Sequence[Any] | None:
        found: list[Any] = []
        stack = list(self.goals)
        while stack:
            goal = stack.pop()
            if isinstance(goal, CompoundGoal):
                stack.extend(goal.goals)
            elif (terms := goal.terms()) is None:
                return None
            else:
                found.extend(terms)
        return found


class And(CompoundGoal):
    __slots__ = ()

    def step(self, state: State) -> Outcome:
        goals, done = self.goals, 0
        for goal in goals:  # most clauses fail at an opening equality, so those are done at once
            if type(goal) is not Eq:
                break
            if not state.unify(goal.left, goal.right):
                return False
            done += 1
        todo, left = state.todo, len(goals)
        while left > done:
            left -= 1
            todo = goals[left], todo
        state.todo = todo
        return True


class EqualitiesFirst(And):
    """Equalities make no choices, and each narrows the choices of the rest, so they go first.

    Only a goal that commits, such as conda, could tell. See `answers` for what happens then.
    """

    __slots__ = ()

    def step(self, state: State) -> Outcome:
        if not state.query.may_reorder:
            return And.step(self, state)
        state.query.reordered = True
        return And(sorted(self.goals, key=lambda goal: type(goal) is not Eq)).step(state)


class Or(CompoundGoal):
    __slots__ = ()

    def step(self, state: State) -> Outcome:
        """Pass over the first clauses if one look rules them out, as it does most base cases."""
        goals, skipped = self.goals, 0
        for clause in goals:
            if type(clause) is not And or not clause.goals:
                break
            first = clause.goals[0]
            if type(first) is not Eq or not state.clash(first.left, first.right):
                break
            skipped += 1
        return goals[-1] if skipped == len(goals) - 1 else goals[skipped:]


class LazyOr(Goal):
    """A disjunction whose branches come from an iterator, which may never end."""

    __slots__ = ("goals",)

    def __init__(self, goals: Iterable[Goal]) -> None:
        self.goals = tee(goals, 1)[0]  # so that every visit starts from the first

    def step(self, state: State) -> Outcome:
        return copy(self.goals)


success, fail = And(()), Or(())


def as_goal(goal: GoalLike) -> Goal:
    """Our form of any goal."""
    return goal if isinstance(goal, Goal) else adopt(goal)


@singledispatch
def adopt(goal: Any) -> Goal:
    """Our form of something else. interop.py registers kanren's two forms of goal."""
    if isinstance(goal, list) and any(isinstance(each, Goal) for each in goal):
        raise InputError("A list of goals is not a goal; write lall(*goals) or lany(*goals).")
    raise InputError(
        f"{brief(goal)} is not a goal; build one with eq, membero or another relation "
        "(== compares at once, unless its variables are made with unknown())."
    )


def eq(left: Any, right: Any) -> Goal:
    """The terms `left` and `right` are equal."""
    if next(IS_TIME_TO_LOOK):
        check_stack()
    return Eq(left, right)


def lall(*goals: GoalLike) -> Goal:
    """All the goals hold."""
    parts = as_goals(goals)
    is_late = any(type(a) is not Eq and type(b) is Eq for a, b in pairwise(parts))
    return EqualitiesFirst(parts) if is_late else And(parts)


def lany(*goals: GoalLike) -> Goal:
    """At least one of the goals holds."""
    return Or(as_goals(goals))


def conde(*clauses: Iterable[GoalLike]) -> Goal:
    """One of the `clauses` holds: `conde([a, b], [c, d])` is (a and b) or (c and d)."""
    options = []
    for clause in clauses:  # relations build one at every call, and a comprehension is slower
        options.append(And(as_goals(clause)))
    return Or(options)


def lanyseq(goals: Iterable[GoalLike]) -> Goal:
    """`lany` over any iterable of goals, even an endless one."""
    return LazyOr(map(as_goal, goals))


def condeseq(clauses: Iterable[Iterable[GoalLike]]) -> Goal:
    """`conde` over any iterable of clauses, even an endless one."""
    return LazyOr(And(as_goals(clause)) for clause in clauses)


def everyg(relation: Callable[[Any], GoalLike], items: Iterable[Any]) -> Goal:
    """The `relation` holds of each of the `items`."""
    return lall(*((relation, item) for item in items))


def conjuncts(goal: Goal) -> list[Any]:
    """The goals that a conjunction is made of, however it is bracketed."""
    found, stack = [], [goal]
    while stack:
        goal = stack.pop()
        if isinstance(goal, And):
            stack.extend(reversed(goal.goals))
        else:
            found.append(goal)
    return found


def as_goals(goals: Iterable[GoalLike]) -> list[Goal]:
    if type(goals) is not list and isinstance(goals, Goal):
        raise InputError("Each clause is a list of goals; write conde([a], [b]).")
    parts: list[Any] = [*goals]
    for part in parts:
        if not isinstance(part, Goal):
            return [as_goal(each) for each in parts]
    return parts
