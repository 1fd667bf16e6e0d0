"""Goals about goals: disequality, negation, conditions, and collecting answers.

All but the first need to know that a goal has no more answers. They leave an `ElseChoice` choice
and run the goal after it: the search comes back to that choice when all else has failed.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from peaslab.logic.goals.goals import (
    NEGATION,
    PASSIVE,
    And,
    Eq,
    Goal,
    GoalLike,
    Outcome,
    as_goals,
    fail,
    lall,
    success,
)
from peaslab.logic.goals.machine import ElseChoice, Settle
from peaslab.logic.goals.query import OrderMatters
from peaslab.logic.goals.state import State
from peaslab.logic.terms.keys import freeze, size, thaw
from peaslab.logic.terms.terms import ATOM, KINDS, PLAIN, Term, isvar


class Neq(Goal):
    __slots__ = ("left", "right")
    rank = PASSIVE

    def __init__(self, left: Any, right: Any) -> None:
        self.left, self.right = left, right

    def step(self, state: State) -> Outcome:
        left, right = state.walk(self.left), state.walk(self.right)
        if type(left) in PLAIN and type(right) in PLAIN:
            return bool(left != right)
        if type(left) in PLAIN and isvar(right):
            left, right = right, left
        if type(right) in PLAIN and isvar(left):
            return NoneOf.exclude(left, right, state)
        needed = state.unifier(left, right)
        if not needed:
            return needed is None
        # They can become equal only if every binding just tried is made, so watching one will do.
        return state.wait(self, filter(isvar, needed[0]))

    def remainder(self, state: State) -> list[Term]:
        """Only the part that is not yet settled: (x, 2) and (1, 2) come down to x and 1."""
        needed = state.unifier(self.left, self.right) or []
        pair = needed[0] if len(needed) == 1 else tuple(zip(*reversed(needed), strict=True))
        return [Term("dif", state.resolve(pair))]

    def terms(self) -> Sequence[Any]:
        return self.left, self.right

    def mapped(self, change: Callable[[Any], Any]) -> Goal:
        return Neq(change(self.left), change(self.right))


class NoneOf(Goal):
    """A run of `neq` goals between one variable and atoms, as one goal that is quick to check.

    The atoms are the first `count` keys of `places`, a dict that longer runs go on filling.
    """

    __slots__ = ("count", "places", "variable")
    rank = PASSIVE

    def __init__(self, variable: Any, places: dict[Any, int]) -> None:
        self.variable, self.places, self.count = variable, places, len(places)

    @staticmethod
    def exclude(variable: Any, atom: Any, state: State) -> bool:
        places: dict[Any, int] = {}
        if (last := state.last_wait(variable)) and type(run := last.goal) is NoneOf:
            state.end(last)
            places = run.places
            if len(places) > run.count:  # another branch has added its own
                state.spend(run.count // 16)
                places = dict(islice(places.items(), run.count))
        places.setdefault(atom, len(places))
        return state.wait(NoneOf(variable, places), (variable,))

    def step(self, state: State) -> Outcome:
        value = state.walk(self.variable)
        if type(value) in PLAIN:
            return self.places.get(value, self.count) >= self.count
        if isvar(value) or KINDS[type(value)] == ATOM:
            return And([Neq(value, atom) for atom in islice(self.places, self.count)])
        return True

    def remainder(self, state: State) -> list[Term]:
        return [Term("dif", (self.variable, atom)) for atom in islice(self.places, self.count)]


class Patient(Goal):
    """A goal whose result depends on what is bound, so it waits for its inputs if they may come."""

    rank = NEGATION
    inputs: Sequence[Any] | None

    def step(self, state: State) -> Outcome:
        if self.inputs is None:
            return state.wait(self, ())
        unknown = state.unknowns(self.inputs) if self.inputs else ()
        return state.wait(self, unknown[:1]) if unknown else self.force(state)

    def terms(self) -> Sequence[Any] | None:
        return self.inputs


class If(Patient):
    """Go on from the first answer of a condition, or do something else if it has none."""

    once = True

    def __init__(self, condition: Goal, then: Goal, other: Goal, inputs: Any = ()) -> None:
        self.condition, self.then, self.other, self.inputs = condition, then, other, inputs

    def force(self, state: State) -> Outcome:
        otherwise = ElseChoice(self.other, state, fair=True)

        def commit(state: State) -> bool:
            state.search.commit(otherwise, once=self.once)
            return True

        return And((self.condition, Settle(len(state.log)), Do(commit), self.then))


class Committed(If):
    """A clause of conda or condu. It does not wait, so its place among the goals matters."""

    def __init__(self, condition: Goal, then: Goal, other: Goal, *, once: bool) -> None:
        super().__init__(condition, then, other)
        self.once = once

    def force(self, state: State) -> Outcome:
        if state.query.reordered:
            raise OrderMatters
        return super().force(state)

    def terms(self) -> Sequence[Any] | None:
        return And((self.condition, self.then, self.other)).terms()


class Collect(Patient):
    """Gather a term from every answer of a goal, into the list `results`."""

    inputs = None

    def __init__(self, term: Any, goal: Goal, results: Any) -> None:
        self.term, self.goal, self.results = term, goal, results

    def force(self, state: State) -> Outcome:
        bag: list[Any] = []

        def keep(state: State) -> bool:
            key = freeze(state.resolve(self.term))  # a copy, whose variables are its own
            state.spend(size(key) // 4)
            bag.append(thaw(key))
            return False

        deliver = Do(lambda state: Eq(self.results, tuple(bag)))
        ElseChoice(deliver, state, fair=False)  # so the bag is in order
        return And((self.goal, Settle(len(state.log)), Do(keep)))


class Do(Goal):
    """A goal whose step is a function."""

    __slots__ = ("action",)

    def __init__(self, action: Callable[[State], Outcome]) -> None:
        self.action = action

    def step(self, state: State) -> Outcome:
        return self.action(state)


def neq(left: Any, right: Any) -> Goal:
    """The terms `left` and `right` differ, now and whatever is bound later."""
    return Neq(left, right)


def noto(*goals: GoalLike) -> Goal:
    """The goals have no answer. A variable that nothing else binds means "for any value"."""
    goal = lall(*goals)
    terms = goal.terms()
    return If(goal, fail, success, None if terms is None else tuple(terms))


def conda(*clauses: Iterable[GoalLike]) -> Goal:
    """Like `conde`, but uses only the first of the `clauses` whose first goal has an answer.

    >>> from peaslab.logic import eq, membero, run, var
    >>> x = var()
    >>> run(0, x, conda([membero(x, ())], [membero(x, (1, 2))], [eq(x, 3)]))
    (1, 2)
    """
    return _first_clause(clauses, once=False)


def condu(*clauses: Iterable[GoalLike]) -> Goal:
    """Like `conda` on these `clauses`, but uses only the first answer of that first goal."""
    return _first_clause(clauses, once=True)


def onceo(*goals: GoalLike) -> Goal:
    """The first answer of the goals together, and no other."""
    return condu([lall(*goals)])


def _first_clause(clauses: Sequence[Iterable[GoalLike]], *, once: bool) -> Goal:
    goal: Goal = fail
    for clause in reversed(clauses):
        condition, *rest = as_goals(clause) or [success]
        goal = Committed(condition, And(rest), goal, once=once)
    return goal


def findallo(term: Any, goal: GoalLike, results: Any) -> Goal:
    """`results` has the value of `term` in each answer of the goal, once the others have run."""
    return Collect(term, lall(goal), results)
