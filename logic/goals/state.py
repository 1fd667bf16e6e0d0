"""One branch of a search: what it has bound, what it has still to do, and where it can go back to.

Bindings are only ever added, and a dict remembers their order, so going back is a matter of
popping the newest until the dict has its old length. Waiting goals are undone from a log.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeAlias

from kanren.core import EarlyGoalError

from peaslab.common import InputError
from peaslab.logic.goals.substitution import Substitution
from peaslab.logic.terms.terms import Slice, Term, show

# What a step comes to: success or failure, a goal to carry on with, or goals to try in turn.
Outcome: TypeAlias = "bool | SearchTask | Iterable[SearchTask]"
Todo = tuple["SearchTask", Any]  # a linked list: the next goal, and the rest
Mark = tuple[int, int, int]  # how many bindings, how long a log, how many conditions
Choice = tuple[Mark, Iterator["SearchTask"], Todo, int]  # with the alternatives left, and a depth

# When only waiting goals are left, the one of lowest rank is forced. Choosing among finitely many
# values comes first; a STUCK goal is an error; a PASSIVE one holds, and is never forced.
FINITE, ENDLESS, NEGATION, STUCK, PASSIVE = range(5)
ENTRIES_PER_STEP = 8  # what a copy costs, so that the budget limits memory too


class UnboundError(InputError, EarlyGoalError):  # type: ignore[misc]
    """A goal has waited for a value in vain."""


class SearchTask:
    """Anything that the search can run: a goal, or a step of its own."""

    __slots__ = ()
    rank = STUCK
    depth = -1  # for a call that may recurse: how many calls it is inside

    def step(self, state: "State") -> Outcome:
        """Do a little of the work. Alternatives may be lazy, but must not look at `state`."""
        raise NotImplementedError

    def force(self, state: "State") -> Outcome:
        """Stop waiting, because nothing else will bind the variables in `state`."""
        raise UnboundError(
            f"{self.describe(state)} needs a value that no other goal gives it; "
            "add a goal that binds its variables."
        )

    def describe(self, state: "State") -> str:
        """The goal as text, with the values that its variables have in `state`."""
        name = getattr(self, "name", type(self).__name__.lower())
        return show(state.resolve(Term(name, self.terms() or ())))

    def terms(self) -> Sequence[Any] | None:
        """The terms that it talks about, if known. A negation waits for their variables."""
        return None

    def remainder(self, state: "State") -> list[Term]:
        """For a goal that is still waiting in an answer's `state`: the conditions that it sets."""
        return []


class Suspension:
    __slots__ = ("goal", "place", "variables")

    def __init__(self, goal: SearchTask, variables: tuple[Any, ...], place: int) -> None:
        self.goal, self.variables, self.place = goal, variables, place  # its place in the log


class State(Substitution):
    """Goals read and change the search through this."""

    __slots__ = ("choices", "conditions", "depth", "log", "search", "todo", "waiting", "woken")

    def __init__(self, search: Any, todo: Todo) -> None:
        self.search, self.query, self.todo = search, search.query, todo
        self.bindings = {}
        self.watchers = {}  # for each variable, a linked list of its waits, the newest first
        self.choices: list[Choice] = []
        self.waiting: dict[int, Suspension] = {}  # by place
        self.log: list[Suspension] = []  # each wait appears when it begins, and again when it ends
        self.woken: list[SearchTask] = []
        self.depth = -1  # that of the last call
        self.conditions = 0  # how many negations, conditions and findalls it is inside

    def descend(self, depth: int, relation: Any, args: Iterable[Any]) -> None:
        """Note a call deeper than any before. On its way down a finite list, it is no runaway."""
        query = self.query
        if any(type(arg) is Slice and 4 * arg.start >= depth for arg in map(self.walk, args)):
            query.billed = query.steps
        query.reach("calls", depth, relation)

    def wait(self, goal: SearchTask, variables: Iterable[Any]) -> bool:
        """Put a goal aside until one of these unbound variables is bound. Returns True."""
        self._begin(Suspension(goal, tuple(variables), len(self.log)))
        return True

    def _begin(self, wait: Suspension) -> None:
        self.log.append(wait)
        self.waiting[wait.place] = wait
        for variable in wait.variables:
            older = live = self.watchers.get(variable)
            if older and older[0].place not in self.waiting:
                live = older[1]
            self.watchers[variable] = wait, live, older  # `undo` needs the one that has ended

    def _waits(self, variable: Any) -> list[Suspension]:
        """The waits for a variable that have not ended, the oldest first."""
        found, link = [], self.watchers.get(variable)
        while link is not None:
            wait, link, _ = link
            if wait.place in self.waiting:
                found.append(wait)
        return found[::-1]

    def last_wait(self, variable: Any) -> Suspension | None:
        """The newest wait for a variable, unless it has ended."""
        link = self.watchers.get(variable)
        return link[0] if link and link[0].place in self.waiting else None

    def waiting_for(self, variable: Any) -> list[SearchTask]:
        return [wait.goal for wait in self._waits(variable)] if variable in self.watchers else []

    def wake(self, variable: Any) -> None:
        self.query.steps += len(waits := self._waits(variable)) // 4
        for wait in waits:
            if wait.place in self.waiting:  # it may name the variable twice
                self.end(wait)
                self.woken.append(wait.goal)

    def end(self, wait: Suspension) -> None:
        self.log.append(wait)
        del self.waiting[wait.place]

    def company(self, alike: Callable[[Any], bool]) -> list[Suspension]:
        """For a goal being forced: the other waits of its kind that should be settled with it.

        They are the later ones, and any earlier one linked to those by a variable. The rest
        belong outside the negation or findall that is now being finished.
        """
        own = self.log[-1]  # the wait that was ended in order to force the goal
        found = {p: w for p, w in self.waiting.items() if p > own.place and alike(w.goal)}
        linked, seen = [own, *found.values()], set()
        for wait in linked:  # grows as it goes
            for variable in wait.variables:
                if variable not in seen:
                    seen.add(variable)
                    for other in self._waits(variable):
                        if other.place not in found and alike(other.goal):
                            found[other.place] = other
                            linked.append(other)
        return linked[1:]

    def mark(self) -> Mark:
        return len(self.bindings), len(self.log), self.conditions

    def undo(self, mark: Mark) -> None:
        """Go back to how things were at a mark."""
        bound, logged, self.conditions = mark
        bindings, log = self.bindings, self.log
        while len(bindings) > bound:
            bindings.popitem()
        while len(log) > logged:
            self.woken.clear()
            wait = log.pop()
            if wait.place != len(log):
                self.waiting[wait.place] = wait
                continue
            del self.waiting[wait.place]
            for variable in wait.variables:
                if older := self.watchers.pop(variable)[2]:
                    self.watchers[variable] = older

    def copy(self, todo: Todo) -> "State":
        """A new branch, as this one is now, with no choices to go back to."""
        twin = State(self.search, todo)
        twin.bindings, twin.conditions = self.bindings.copy(), self.conditions
        twin.waiting, twin.watchers = self.waiting.copy(), self.watchers.copy()
        twin.log = self.log.copy()
        self.query.steps += (len(self.bindings) + len(self.log)) // ENTRIES_PER_STEP
        return twin

    def fork(self, mark: Mark, todo: Todo) -> "State":
        """The same, as this one was at a mark."""
        twin = State(self.search, todo)
        bound, logged, twin.conditions = mark
        twin.bindings = dict(islice(self.bindings.items(), bound))
        for place, wait in enumerate(islice(self.log, logged)):
            (twin._begin if wait.place == place else twin.end)(wait)
        return twin


def endless(values: Iterable[Any], state: State) -> Iterator[Any]:
    """Values from a source that never runs dry. Going further into it is like going deeper."""
    query = state.query
    for taken, value in enumerate(values):
        query.spend(1)
        query.reach("values", taken)
        yield value
