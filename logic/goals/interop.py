"""kanren's goals in our search, and ours in kanren's.

kanren has two forms of goal. A tuple, (function, *arguments), is called with its arguments filled
in, and may raise to say that it is too early. A function takes a substitution, which is a dict of
bindings, and gives a stream of larger ones.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache
from itertools import tee
from typing import Any

import kanren.arith
from kanren import goalify, permuteq, seteq, variables
from kanren.core import EarlyGoalError
from unification import reify, unifiable, unify
from unification.core import _reify, _unify

from peaslab.common import InputError, brief
from peaslab.logic.goals import goals
from peaslab.logic.goals.goals import ENDLESS, STUCK, Eq, Goal, LazyOr, Outcome, as_goal
from peaslab.logic.goals.machine import Search
from peaslab.logic.goals.query import Query
from peaslab.logic.goals.state import State
from peaslab.logic.goals.tabling import DEPTH
from peaslab.logic.terms.terms import Cons, Term, resolve, split, unknowns

# These of kanren's names serve as they are.
__all__ = ["EarlyGoalError", "goalify", "permuteq", "reify", "seteq", "unifiable", "unify"]
__all__ += ["adopt", "goaleval", "substitutions", "variables"]


@cache
def _replacements() -> dict[Any, Callable[..., Goal]]:
    """The goals that we can run without calling kanren, or filling in their arguments first."""
    from peaslab.logic.relations import arithmetic, lists

    ours: dict[Any, Callable[..., Goal]] = {
        kanren.core.lallgreedy: _in_order,
        kanren.core.lallfirst: _in_order,
        kanren.core.lall: _in_order,
        goals.lall: goals.lall,
        kanren.arith.mul: arithmetic.mulo,
        kanren.arith.div: arithmetic.divo,
    }
    for theirs, module, names in (
        (kanren.core, goals, "eq lany conde lanyseq condeseq"),
        (kanren.goals, lists, "membero conso heado tailo"),
    ):
        for name in names.split():
            ours[getattr(theirs, name)] = ours[getattr(module, name)] = getattr(module, name)
    ours[kanren.goals.appendo] = lambda front, back, whole, *_: lists.appendo(front, back, whole)
    return ours


def _in_order(*parts: Any) -> Goal:
    return goals.And([as_goal(part) for part in parts])


def adopt(goal: Any) -> Goal:
    if isinstance(goal, tuple) and goal and callable(goal[0]):
        function, *args = goal
        replacement = _replacements().get(function) if function.__hash__ else None
        return replacement(*args) if replacement else Deferred(function, tuple(args))
    if goal is kanren.core.success or goal is kanren.core.fail:
        return goals.success if goal is kanren.core.success else goals.fail
    if getattr(goal, "__module__", None) == "kanren.core" and hasattr(goal, "goals"):
        goal.goals, branches = tee(goal.goals)  # its lany, which would drop a branch that waits
        return goals.lanyseq(branches)
    if callable(goal):
        return Stream(goal)
    if isinstance(goal, list) and any(isinstance(each, Goal) for each in goal):
        raise InputError("A list of goals is not a goal; write lall(*goals) or lany(*goals).")
    raise InputError(
        f"{brief(goal)} is not a goal; build one with eq, membero or another relation "
        "(== compares at once, unless its variables are made with unknown())."
    )


def goaleval(goal: Any) -> Goal:
    """Any goal as a function from a substitution to a stream of them, as in kanren."""
    return as_goal(goal)


class Deferred(Goal):
    """A goal in tuple form."""

    def __init__(self, function: Callable[..., Any], args: tuple[Any, ...]) -> None:
        self.function, self.args, self.depth = function, args, DEPTH.get()
        self.name = getattr(function, "__name__", "goal")

    def step(self, state: State) -> Outcome:
        state.search.query.reach("calls", self.depth, self.name)
        state.spend(8)
        args = state.resolve(self.args)
        outer = DEPTH.set(self.depth + 1)
        try:
            goal = as_goal(self.function(*args))
        except (EarlyGoalError, TypeError) as error:
            if not (unknown := state.unknowns(args)):
                raise
            return state.wait(Postponed(self, error), unknown)
        finally:
            DEPTH.reset(outer)
        # A relation that lists values from an iterator may list for ever, as the usual prime test
        # does. Once another goal has bound its argument it will only need to test it.
        lazy = type(goal) is LazyOr and not self.function.__module__.startswith("kanren")
        if lazy and (unknown := state.unknowns(args)):
            return state.wait(Postponed(self, goal), unknown)
        return goal

    def terms(self) -> Sequence[Any]:
        return self.args


class Postponed(Goal):
    """A kanren goal to try again, and what came of the last try: an error, or an endless goal."""

    def __init__(self, goal: Goal, result: Goal | Exception) -> None:
        self.goal, self.result = goal, result
        self.rank = ENDLESS if isinstance(result, Goal) else STUCK

    def step(self, state: State) -> Outcome:
        return self.goal

    def force(self, state: State) -> Outcome:
        if isinstance(self.result, Goal):
            return self.result
        if isinstance(self.result, EarlyGoalError):
            return self.goal.force(state)
        raise self.result


class Stream(Goal):
    """A goal in function form."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function, self.name = function, getattr(function, "__name__", "goal")

    def step(self, state: State) -> Outcome:
        state.spend(len(state.bindings) // 32)
        return self._results(dict(state.bindings))

    def _results(self, before: dict[Any, Any]) -> Iterator[Goal]:
        try:
            for after in self.function(dict(before)):
                if after is not False:  # how `yield unify(...)` reports a failure
                    new = tuple(variable for variable in after if variable not in before)
                    yield Eq(new, tuple(after[variable] for variable in new))
                else:
                    yield goals.fail
        except EarlyGoalError as error:
            yield _Retry(self, error, len(before))


class _Retry(Goal):
    """Nothing says which variables a function needs, so it is tried again after all the rest."""

    rank = goals.NEGATION

    def __init__(self, goal: Stream, error: Exception, bound: int) -> None:
        self.goal, self.error, self.bound = goal, error, bound

    def step(self, state: State) -> Outcome:
        return state.wait(self, ())

    def force(self, state: State) -> Outcome:
        if len(state.bindings) > self.bound:
            return self.goal
        return state.wait(Postponed(self.goal, self.error), ())


def substitutions(goal: Goal, substitution: dict[Any, Any]) -> Iterator[dict[Any, Any]]:
    """Run a goal of ours from a substitution of kanren's."""
    search = Search(Query())
    first = search.start(goal)
    first.bindings.update(substitution)
    first.embed(tuple(substitution.values()))
    own = unknowns(tuple(goal.terms() or ()), substitution)
    with closing(search.query.snapshot):
        for state in filter(None, search.turns()):
            if any(wait.variables for wait in state.waiting.values()):
                raise InputError(
                    "kanren cannot carry a constraint such as neq on unbound variables; "
                    "bind them first, or use run from peaslab.logic."
                )
            # kanren's reify recurses, so it is spared the work for the goal's own variables.
            yield state.bindings | {v: state.resolve(v) for v in own if v in state.bindings}


def _unify_compounds(a: Any, b: Any, substitution: dict[Any, Any]) -> Any:
    if isinstance(a, Cons) != isinstance(b, Cons):
        cell, items = (a, b) if isinstance(a, Cons) else (b, a)
        return bool(items) and unify((cell.head, cell.tail), (items[0], items[1:]), substitution)
    (shape, parts), (other_shape, other_parts) = split(a), split(b)
    return shape == other_shape and unify(tuple(parts), tuple(other_parts), substitution)


# Teach kanren's own unify and reify about our compounds.
_reify.add(((Term, Cons), dict), resolve)
_unify.add((Term, Term, dict), _unify_compounds)
_unify.add((Cons, (Cons, tuple, list), dict), _unify_compounds)
_unify.add(((tuple, list), Cons, dict), _unify_compounds)
