"""The search itself: depth-first for speed, with turns for fairness.

A branch runs depth-first, as Prolog does, for a turn of a few hundred steps. If a whole turn
passes without its coming back to its oldest choice, that choice becomes a branch of its own and
joins the queue. So no endless branch can starve another. Every second turn goes to the leftmost
branch, so an answer never takes more than twice the steps that depth-first search would need.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import length_hint
from typing import Any, overload

from unification.variable import _global_logic_variables

from peaslab.common import InputError, brief
from peaslab.logic.goals.constrained import constrained
from peaslab.logic.goals.goals import (
    PASSIVE,
    And,
    Eq,
    Goal,
    GoalLike,
    Outcome,
    conjuncts,
    fail,
    lall,
)
from peaslab.logic.goals.query import MAX_STEPS, Query
from peaslab.logic.goals.state import BRANCHES, OTHERWISE, VALUES, State
from peaslab.logic.terms.keys import freeze, size

TURN = 500
ANSWER_COST = 8  # in steps, so that a flood of answers runs out of budget in good time


class Settle(Goal):
    """Force the goals that began to wait at or after a place in the log, until none is left."""

    __slots__ = ("since",)

    def __init__(self, since: int = 0) -> None:
        self.since = since

    def step(self, state: State) -> Outcome:
        if not state.waiting:
            return True
        waits = [wait for wait in state.waiting.values() if wait.place >= self.since]
        first = min(waits, key=lambda wait: (wait.goal.rank, wait.place), default=None)
        if first is None or first.goal.rank == PASSIVE:
            return True
        state.end(first)
        state.todo = self, state.todo
        return first.goal.force(state)


ANSWER, PAUSE = Goal(), Goal()  # these end a branch's turn, with an answer or without


class Search:
    """The branches that are alive, and whose turn it is."""

    def __init__(self, query: Query, parent: "Search | None" = None) -> None:
        self.query, self.parent = query, parent
        self.queue: deque[State] = deque()
        self.tables: dict[Any, Any] = {}  # those that this search is filling

    def start(self, goal: Goal, last: Goal = ANSWER) -> State:
        state = State(self, (goal, (Settle(), (last, None))))
        self.queue.append(state)
        return state

    def turns(self) -> Iterator[State | None]:
        """After each turn, give the branch if it has reached an answer, and otherwise None."""
        queue, leftmost_next = self.queue, False
        leftmost = queue[0] if queue else None
        while queue:
            while leftmost is not None and leftmost.finished:
                leftmost = leftmost.successor
            if leftmost_next and leftmost is not None:
                state = leftmost
            else:
                state = queue.popleft()
                if state.finished:
                    continue
                queue.append(state)
                if state is leftmost and len(queue) > 1:
                    continue  # it has turns of its own
            leftmost_next = state is not leftmost
            answered = self._turn(state)
            yield state if answered else None
            if self.query.fair and state.choices:
                # Taking turns at answers too lets the first few show every side of a disjunction.
                interleave = answered and len(state.choices) > 1 and state.choices[0][3] == BRANCHES
                if interleave or state.neglect >= TURN:
                    self._split(state)

    def _split(self, state: State) -> None:
        """Make the oldest choice a branch of its own, once enough work has paid for the copy."""
        mark, alternatives, todo, kind = state.choices[0]
        if kind != OTHERWISE and mark[0] + mark[1] <= state.credit + TURN:
            twin = state.fork(mark, (fail, None))
            twin.choices.append((mark, alternatives, todo, kind))
            del state.choices[0]
            state.credit, state.successor, twin.successor = 0, twin, state.successor
            self.queue.append(twin)

    def _turn(self, state: State) -> bool:
        """Run a branch for a while, and say whether it reached an answer."""
        choices, woken, unify = state.choices, state.woken, state.unify
        todo, starved, answered = state.todo, True, False
        outcome: Any
        for steps in range(1, TURN + 1):  # noqa: B007
            goal, todo = todo
            if type(goal) is Eq:  # the two commonest goals are done here, to save a call
                outcome = unify(goal.left, goal.right)
            elif type(goal) is And:
                for part in reversed(goal.goals):
                    todo = part, todo
                continue
            elif goal is ANSWER or goal is PAUSE:
                todo, answered = (fail, todo), goal is ANSWER
                break
            else:
                state.todo = todo
                outcome = goal.step(state)
                todo = state.todo

            if outcome is True or isinstance(outcome, Goal) or (woken and outcome is not False):
                if outcome is not True:
                    todo = outcome if isinstance(outcome, Goal) else _Choose(outcome), todo
                while woken:
                    todo = woken.pop(), todo
                continue
            if outcome is not False:
                kind = BRANCHES if type(outcome) is list else VALUES
                choices.append((state.mark(), iter(outcome), todo, kind))

            while choices:  # go back to the newest choice that has an alternative left
                mark, alternatives, todo, kind = choices[-1]
                starved = starved and len(choices) > 1
                if (alternative := next(alternatives, None)) is None:
                    choices.pop()
                    continue
                if kind != VALUES and not length_hint(alternatives):
                    choices.pop()
                    state.conditions -= kind == OTHERWISE
                state.undo(mark)
                todo = alternative, todo
                break
            else:
                state.finished = True
                break
        state.todo = todo
        state.credit += steps
        state.neglect = state.neglect + steps if starved else 0
        self.query.spend(steps)
        return answered


class _Choose(Goal):
    """Alternatives, held back until the goals that the same step woke have run."""

    __slots__ = ("alternatives",)

    def __init__(self, alternatives: Any) -> None:
        self.alternatives = alternatives

    def step(self, state: State) -> Outcome:
        return self.alternatives  # type: ignore[no-any-return]


def first(query: Query, goal: Goal) -> State | None:
    """The branch that reaches an answer first, as it stands there."""
    search = Search(query)
    search.start(goal)
    return next(filter(None, search.turns()), None)


def answers(query: Query, term: Any, goal: Goal) -> Iterator[Any]:
    """Each different value that a goal gives to a term."""
    search = Search(query)
    search.start(goal)
    seen: set[Any] = set()
    try:
        for state in search.turns():
            if state is not None:
                value = state.resolve(term)
                value, key = constrained(value, state) if state.waiting else (value, freeze(value))
                query.spend(ANSWER_COST + size(key) // 4)
                if seen:
                    query.reach("size", size(key))
                if key not in seen:
                    seen.add(key)
                    yield value
    finally:
        search.queue.clear()
        query.snapshot.close()


@overload
def run(n: int, x: Any, *goals: GoalLike, max_steps: int = ...) -> tuple[Any, ...]: ...
@overload
def run(n: None, x: Any, *goals: GoalLike, max_steps: int = ...) -> Iterator[Any]: ...
def run(n: int | None, x: Any, *goals: GoalLike, max_steps: int = MAX_STEPS) -> Any:
    """The first `n` values of `x` that satisfy the goals: all of them for 0, lazily for None.

    Raises BudgetError after `max_steps`, and InputError if a goal waits for a value in vain.

    >>> from peaslab.logic import membero, primeo, var
    >>> x = var()
    >>> run(0, x, primeo(x), membero(x, (14, 23, 29)))
    (23, 29)
    """
    if n is not None and (not hasattr(n, "__index__") or n < 0):
        raise InputError(
            f"run takes the number of answers first (0 for all, None for lazy), not {brief(n)}."
        )
    whole = lall(*goals)
    if _global_logic_variables:
        from peaslab.logic.relations.marked import unmark

        x, whole = unmark(x, whole, _global_logic_variables)
    mend = "ask for fewer answers, or table a relation that recurses for ever"

    def solve(term: Any, parts: Iterable[GoalLike]) -> Iterator[Any]:
        return answers(Query(max_steps, mend=mend), term, lall(*parts))

    # An objective is about all the answers at once, so it is handed the rest of the question.
    parts = conjuncts(whole)
    for objective in [goal for goal in parts if hasattr(goal, "optimise")]:
        parts = list(objective.optimise([goal for goal in parts if goal is not objective], solve))
    found = solve(x, parts)
    return found if n is None else tuple(islice(found, n or None))
