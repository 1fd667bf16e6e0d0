"""The search itself: depth-first as in Prolog, and interleaving as in miniKanren, at once.

The leftmost branch runs depth-first, a turn of a few hundred steps at a time. That is quickest
for a finite puzzle. If a whole turn passes without its coming back to its oldest choice, that
choice becomes a branch of its own, so that no endless branch can starve another.

Once a query has gone deep, the other branches interleave: each takes one call further, and then
waits for its next turn (see branches.py). That is what a program run backwards needs. They get
most of the time while the leftmost branch keeps going deeper, and little of it otherwise. A branch
can lie so far down the tree that its turn never seems to come, so some turns go round in line.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count
from operator import length_hint
from typing import Any

from peaslab.logic.goals.branches import Fork, SearchBranch, share
from peaslab.logic.goals.constrained import constrained
from peaslab.logic.goals.query import Inquiry, OrderMatters
from peaslab.logic.goals.state import PASSIVE, Outcome, SearchTask, State
from peaslab.logic.terms.keys import freeze, size

TURN, SHORT_TURN = 500, 40  # in steps, depth-first and interleaving
SHALLOW, DEEPENING = 0.25, 16  # steps of interleaving for each depth-first step, in the two cases
IN_LINE = 8  # one such turn in this many goes to the branch that is next in line
MAX_COPY = 2000  # a state with more bindings is too large to copy at every call
ANSWER_COST = 8  # in steps, so that a flood of answers runs out of budget in good time
DISJUNCTION: type = type(iter([0]))  # alternatives in a list are clauses; any others are values


class Settle(SearchTask):
    """Force the goals that began to wait at or after a place in the log, until none is left."""

    __slots__ = ("since",)

    def __init__(self, since: int = 0) -> None:
        self.since = since

    def step(self, state: State) -> Outcome:
        if not state.waiting:
            return True
        active = (wait for wait in state.waiting.values() if wait.goal.rank < PASSIVE)
        waits = [wait for wait in active if wait.place >= self.since]
        if not waits:
            return True
        first = min(waits, key=lambda wait: (wait.goal.rank, wait.place))
        state.end(first)
        state.todo = self, state.todo
        return first.goal.force(state)


class _Give(SearchTask):
    """An outcome, held back until the goals that the same step woke have run."""

    __slots__ = ("outcome",)

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome

    def step(self, state: State) -> Outcome:
        return self.outcome


ANSWER, PAUSE = SearchTask(), SearchTask()  # these end a branch's turn, with an answer or without
BACKTRACK = _Give(False)


class ElseChoice:
    """A choice with one alternative, for when the goals tried after it have no more answers."""

    def __init__(self, goal: SearchTask, state: State, *, fair: bool) -> None:
        self.goal: SearchTask | None = goal
        self.fair = fair  # whether those goals may spread over several branches
        self.fork: Fork | None = None  # what holds them, once they do
        state.choices.append((state.mark(), self, state.todo, -1))
        state.conditions += 1

    def __iter__(self) -> "ElseChoice":
        return self

    def __next__(self) -> SearchTask:
        goal, self.goal = self.goal, None
        if goal is None:
            raise StopIteration
        return goal

    def __length_hint__(self) -> int:
        return int(self.goal is not None)


class GoalSearch:
    """The branches that are alive, and whose turn it is."""

    def __init__(self, query: Inquiry, parent: "GoalSearch | None" = None) -> None:
        self.query, self.parent = query, parent
        self.queue: deque[SearchBranch] = deque()  # every branch, and some that have ended
        self.tables: dict[Any, Any] = {}  # those that this search is filling
        self.running: Any = None  # the branch whose turn it is
        self.paused: list[State] = []  # the ways in which that turn has reached another call

    def start(self, goal: SearchTask, last: SearchTask = ANSWER) -> State:
        state = State(self, (goal, (Settle(), (last, None))))
        self.add(state)
        return state

    def add(self, state: State) -> None:
        """Start a branch in a tree of its own. All but the first are there to fill tables."""
        self.queue.append(branch := SearchBranch(state))
        Fork(None, branch, None, -1)

    def turns(self) -> Iterator[State | None]:
        """After each turn, give its state if it has reached an answer, and otherwise None."""
        query, queue = self.query, self.queue
        leftmost: Any = queue[0]
        root, owed = leftmost.parent, 0.0  # how many steps the other branches are owed
        for number in count(1):
            while leftmost is not None and leftmost.state is None:
                leftmost = leftmost.successor
            while queue and queue[0].state is None:
                queue.popleft()
            if not queue:
                return
            if leftmost is not None and (owed <= 0 or len(queue) == 1):
                record = query.billed
                steps, answer = self._turn(leftmost, interleave=False)
                owed = TURN * SHALLOW if answer else steps * SHALLOW
                if query.billed > record and not answer:
                    owed = steps * DEEPENING
                    leftmost.neglect += TURN // 5  # it may be a runaway, so split it sooner
            else:
                if root.first is None or number % IN_LINE == 0 or not query.is_deep:
                    queue.rotate(-1)
                    branch, forks = queue[-1], 1
                else:
                    branch, forks = root.next_branch()
                if branch.parent is None:  # it is the "otherwise" of an undecided condition
                    continue
                if branch is leftmost:  # it has turns of its own, but may be split now
                    self.running, steps, answer = branch, 8 * forks, None
                else:
                    steps, answer = self._turn(branch, interleave=query.is_deep)
                owed -= TURN * SHALLOW if answer else steps
            yield answer
            branch = self.running
            if branch.state is not None and (choices := branch.state.choices):
                # Taking turns at answers too lets the first few show every side of a disjunction.
                two_sides = answer and len(choices) > 1 and type(choices[0][1]) is DISJUNCTION
                if two_sides or branch.neglect >= TURN:
                    self._split(branch)

    def _split(self, branch: SearchBranch) -> None:
        """Make the oldest choice a branch of its own, once enough work has paid for the copy."""
        state = branch.state
        mark, alternatives, _, depth = choice = state.choices[0]
        condition = type(alternatives) is ElseChoice and alternatives.goal is not None
        if (condition and not alternatives.fair) or mark[0] + mark[1] > branch.credit + TURN:
            return
        twin = SearchBranch(state.fork(mark, (BACKTRACK, None)), after=branch)
        twin.state.choices.append(choice)
        self.queue.append(twin)
        del state.choices[0]
        branch.credit = 0
        if condition:
            alternatives.fork = Fork(branch, branch, None, -1)
            alternatives.fork.otherwise = twin
        else:
            if depth >= 0:
                branch.rise(depth)
            Fork(branch, twin, branch, depth)

    def commit(self, condition: ElseChoice, *, once: bool) -> None:
        """The running branch has met a condition. If `once`, no other way to meet it is tried."""
        state, fork = self.running.state, condition.fork
        state.conditions -= 1
        if once and fork is not None:
            fork.keep_only(self.running)
            state.choices.clear()
            self.paused.clear()
        elif once:
            while state.choices.pop()[1] is not condition:
                pass
        elif fork is not None and fork.otherwise is not None:
            fork.otherwise.state = None
            fork.otherwise = None
        condition.goal = None

    def _turn(self, branch: SearchBranch, *, interleave: bool) -> tuple[int, State | None]:
        """Run a branch for a while. Returns the steps taken, and its state if that is an answer."""
        self.running, state, paused = branch, branch.state, self.paused
        choices, woken, todo = state.choices, state.woken, state.todo
        interleave = interleave and len(state.bindings) < MAX_COPY
        depth, answer = state.depth, None
        came_back = -branch.neglect  # the step at which it last tried its oldest choice
        outcome: Any
        for steps in range(1, TURN + 1):
            goal, rest = todo
            if goal is ANSWER or goal is PAUSE:
                todo, answer = (BACKTRACK, rest), state if goal is ANSWER else None
                break
            if goal.depth >= 0:
                if not interleave or steps == 1 or _undecided(state):
                    depth = goal.depth
                elif choices:
                    paused.append(state.copy(todo))
                    goal = BACKTRACK
                elif paused or steps > SHORT_TURN:
                    break
                else:  # there was only one way to get here, so it may go straight on
                    branch.rise(depth := goal.depth)
            state.todo = rest
            outcome = goal.step(state)
            todo = state.todo

            if (
                outcome is True
                or isinstance(outcome, SearchTask)
                or (woken and outcome is not False)
            ):
                if outcome is not True:
                    todo = outcome if isinstance(outcome, SearchTask) else _Give(outcome), todo
                while woken:
                    todo = woken.pop(), todo
                continue
            if outcome is not False:
                choices.append((state.mark(), iter(outcome), todo, depth))

            while choices:  # go back to the newest choice that has an alternative left
                mark, alternatives, todo, depth = choices[-1]
                if len(choices) == 1:
                    came_back = steps
                if (alternative := next(alternatives, None)) is None:
                    choices.pop()
                    continue
                if not length_hint(alternatives, 1):
                    choices.pop()
                state.undo(mark)
                todo = alternative, todo
                break
            else:
                branch.state = None
                break
        state.todo, state.depth = todo, depth
        branch.credit += steps
        branch.neglect = steps - came_back
        if interleave and (paused or branch.state is not None):
            self._spread(branch, depth)
        elif branch.state is None:
            branch.leave()
        self.query.spend(steps)
        return steps, answer

    def _spread(self, branch: SearchBranch, depth: int) -> None:
        """Give a branch to each state that a turn has led to, by a call at this depth."""
        states, self.paused = self.paused, []
        if branch.state is not None:
            states.append(branch.state)
        branch.state, branches = states[0], [branch]
        for state in states[1:]:
            branches.append(SearchBranch(state, after=branches[-1]))
        self.queue += branches[1:]
        self.running = branches[-1]
        self.running.credit, self.running.neglect = branch.credit, branch.neglect
        share(branches, depth)
        for each in branches:
            if (next_depth := each.state.todo[0].depth) >= 0 and not each.state.choices:
                each.rise(next_depth)


def _undecided(state: State) -> bool:
    """Whether going back would reach the "otherwise" of a condition that has not yet failed."""
    return bool(state.conditions) and any(
        type(choice[1]) is ElseChoice and choice[1].goal is not None for choice in state.choices
    )


def answers(query: Inquiry, term: Any, goal: SearchTask) -> Iterator[Any]:
    """Each different value that a goal gives to a term.

    A relation may hide a conda, so it is not known in advance whether equalities may go first. They
    do until one is reached, and then the search starts again with the goals in their written order.
    """
    seen: set[Any] = set()
    with closing(query.snapshot):
        query.may_reorder = True
        with suppress(OrderMatters):
            yield from _new_answers(query, term, goal, seen)
            return
        query.may_reorder = query.reordered = False
        yield from _new_answers(query, term, goal, seen)


def _new_answers(query: Inquiry, term: Any, goal: SearchTask, seen: set[Any]) -> Iterator[Any]:
    search = GoalSearch(query)
    search.start(goal)
    try:
        for state in filter(None, search.turns()):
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
