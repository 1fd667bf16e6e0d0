"""Goals, and the three that all others are made from: equality, and, or.

A new kind of goal subclasses `Goal` and says what one `step` of it does. That is also how a
constraint solver joins in, with no more than this:

    state.store = new_store       keep an immutable value, which backtracking restores
    state.wait(goal, variables)   step `goal` again when one of the variables is bound
    goal.force(state)             called when only waiting goals are left, to label them
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from itertools import tee
from typing import Any, TypeAlias

from peaslab.common import InputError
from peaslab.logic.goals.state import State
from peaslab.logic.terms.terms import show

# What a step comes to: success or failure, a goal to carry on with, or goals to try in turn.
Outcome: TypeAlias = "bool | Goal | Iterable[Goal]"

# Ours, or either of kanren's forms: (function, *arguments), or a function of a substitution.
GoalLike: TypeAlias = tuple[Any, ...] | Callable[[Any], Any]

# When only waiting goals are left, the one of lowest rank is forced. Choosing among finitely many
# values comes first; a STUCK goal is an error; a PASSIVE one holds, and is never forced.
FINITE, ENDLESS, NEGATION, STUCK, PASSIVE = range(5)


class Goal:
    """Something to make true."""

    __slots__ = ()
    rank = STUCK

    def step(self, state: State) -> Outcome:
        """Do a little of the work. Alternatives may be lazy, but must not look at `state`."""
        raise NotImplementedError

    def force(self, state: State) -> Outcome:
        """Stop waiting, because nothing else will bind the variables."""
        raise InputError(
            f"{self.describe(state)} needs a value that no other goal gives it; "
            "add a goal that binds its variables."
        )

    def describe(self, state: State) -> str:
        values = ", ".join(show(state.resolve(term)) for term in self.terms() or ())
        return f"{getattr(self, 'name', type(self).__name__.lower())}({values})"

    def terms(self) -> Sequence[Any] | None:
        """The terms that it talks about, if known. A negation waits for their variables."""
        return None

    def difference(self, state: State) -> tuple[Any, Any] | None:
        """For a goal that is still waiting at an answer: two terms that it keeps unequal."""
        return None

    def __call__(self, substitution: dict[Any, Any]) -> Iterator[dict[Any, Any]]:
        """Act as a goal of kanren's, so that `kanren.run` can use it."""
        from peaslab.logic.goals.interop import substitutions

        return substitutions(self, substitution)


class Eq(Goal):
    __slots__ = ("left", "right")

    def __init__(self, left: Any, right: Any) -> None:
        self.left, self.right = left, right

    def step(self, state: State) -> Outcome:
        return state.unify(self.left, self.right)

    def terms(self) -> Sequence[Any]:
        return self.left, self.right


class Junction(Goal):
    __slots__ = ("goals",)

    def __init__(self, goals: Sequence[Goal]) -> None:
        self.goals = goals

    def terms(self) -> Sequence[Any] | None:
        found: list[Any] = []
        stack = list(self.goals)
        while stack:
            goal = stack.pop()
            if isinstance(goal, Junction):
                stack.extend(goal.goals)
            elif (terms := goal.terms()) is None:
                return None
            else:
                found.extend(terms)
        return found


class And(Junction):
    __slots__ = ()

    def step(self, state: State) -> Outcome:
        todo = state.todo
        for goal in reversed(self.goals):
            todo = goal, todo
        state.todo = todo
        return True


class Or(Junction):
    __slots__ = ()

    def step(self, state: State) -> Outcome:
        return self.goals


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
    if isinstance(goal, Goal):
        return goal
    from peaslab.logic.goals.interop import adopt

    return adopt(goal)


def eq(left: Any, right: Any) -> Goal:
    """The two terms are equal."""
    return Eq(left, right)


def lall(*goals: GoalLike) -> Goal:
    """All the goals hold."""
    parts = _as_goals(goals)
    # Equalities go first: they make no choices, and each one narrows the choices of the rest.
    return And([g for g in parts if type(g) is Eq] + [g for g in parts if type(g) is not Eq])


def lany(*goals: GoalLike) -> Goal:
    """At least one of the goals holds."""
    return Or(_as_goals(goals))


def conde(*clauses: Iterable[GoalLike]) -> Goal:
    """`conde([a, b], [c, d])` is (a and b) or (c and d)."""
    return Or([And(_as_goals(clause)) for clause in clauses])


def lanyseq(goals: Iterable[GoalLike]) -> Goal:
    """`lany` over any iterable of goals, even an endless one."""
    return LazyOr(map(as_goal, goals))


def condeseq(clauses: Iterable[Iterable[GoalLike]]) -> Goal:
    """`conde` over any iterable of clauses, even an endless one."""
    return LazyOr(And(_as_goals(clause)) for clause in clauses)


def everyg(relation: Callable[[Any], GoalLike], items: Iterable[Any]) -> Goal:
    """The relation holds of every item."""
    return lall(*((relation, item) for item in items))


def conjuncts(goal: Goal) -> list[Any]:
    """The goals that a conjunction is made of, however it is bracketed."""
    found, stack = [], [goal]
    while stack:
        goal = stack.pop()
        if type(goal) is And:
            stack.extend(reversed(goal.goals))
        else:
            found.append(goal)
    return found


def _as_goals(goals: Iterable[GoalLike]) -> list[Goal]:
    if isinstance(goals, Goal):
        raise InputError("Each clause of conde is a list of goals; write conde([a], [b]).")
    return [goal if isinstance(goal, Goal) else as_goal(goal) for goal in goals]
