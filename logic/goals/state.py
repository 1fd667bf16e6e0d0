"""One branch of a search: what it has bound, what it has still to do, and where it can go back to.

Bindings are only ever added, and a dict remembers their order, so going back is a matter of
popping the newest until the dict has its old length. Waiting goals are undone from a log.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from peaslab.logic.terms.terms import (
    ATOM,
    CONS,
    KINDS,
    PLAIN,
    SEQUENCE,
    TERM,
    VARIABLE,
    Slice,
    Var,
    Variable,
    resolve,
    same_atom,
    split,
    unknowns,
)

if TYPE_CHECKING:
    from peaslab.logic.goals.goals import Goal
    from peaslab.logic.goals.machine import Search

Todo = tuple["Goal", Any]  # a linked list: the next goal, and the rest
Mark = tuple[int, int, Any]  # how many bindings, how long a log, which store
Choice = tuple[Mark, Iterator["Goal"], Todo, int]  # the alternatives left, and their kind

# The kinds of choice: among values, among the branches of a disjunction, and what to do once
# everything above it has been tried, as negation needs.
VALUES, BRANCHES, OTHERWISE = range(3)
LARGE = 64  # parts in a term, from which it pays to remember those already visited


class Wait(NamedTuple):
    goal: "Goal"
    variables: tuple[Any, ...]
    place: int  # in the log


class State:
    """Goals read and change the search through this."""

    def __init__(self, search: "Search", todo: Todo) -> None:
        self.search, self.todo = search, todo
        self.bindings: dict[Any, Any] = {}
        self.choices: list[Choice] = []
        self.store: Any = None  # a constraint solver's; replace it, never change it in place
        self.waiting: dict[int, Wait] = {}  # by place
        self.watchers: dict[Any, list[Wait]] = {}
        self.log: list[Wait] = []  # each wait appears when it begins, and again when it ends
        self.woken: list[Goal] = []
        self.conditions = 0  # how many OTHERWISE choices are open
        self.credit = 0  # steps taken since it last paid for a copy of itself
        self.neglect = 0  # steps since it last came back to its oldest choice
        self.finished = False
        self.successor: State | None = None  # the branch that depth-first order would try next

    def walk(self, term: Any) -> Any:
        """Follow a variable to its value, or to a variable that has none."""
        bindings = self.bindings
        while KINDS[type(term)] == VARIABLE and term in bindings:
            term = bindings[term]
        return term

    def resolve(self, term: Any) -> Any:
        """The term with every bound variable replaced by its value."""
        term = self.walk(term)
        return term if KINDS[type(term)] <= VARIABLE else resolve(term, self.bindings, self.spend)

    def unknowns(self, term: Any) -> list[Any]:
        """The variables in a term that have no value yet."""
        return unknowns(term, self.bindings, self.spend)

    def spend(self, steps: int) -> None:
        """Charge the budget for work that took much longer than one step."""
        self.search.query.spend(steps)

    def descend(self, depth: int, relation: Any, args: Iterable[Any]) -> None:
        """Note a call deeper than any before. On its way down a finite list, it is no runaway."""
        query = self.search.query
        if any(type(arg) is Slice and 4 * arg.start >= depth for arg in map(self.walk, args)):
            query.billed = query.steps
        query.reach("calls", depth, relation)

    def unify(self, left: Any, right: Any) -> bool:
        """Bind variables to make two terms equal. After False, the branch must fail."""
        bindings, kinds = self.bindings, KINDS
        pairs: Any = ((left, right),)
        later: list[Any] = []
        met: dict[tuple[int, int], Any] = {}
        rounds = 0
        while True:
            for a, b in pairs:
                if type(a) is Variable and a not in bindings and not self.waiting:
                    # A fresh variable and an atom, the commonest pair, need none of bind's checks.
                    value = bindings.get(b, b) if type(b) is Variable else b
                    if type(value) in PLAIN:
                        bindings[a] = value
                        continue
                while (kind := kinds[type(a)]) == VARIABLE and a in bindings:
                    a = bindings[a]
                while (other := kinds[type(b)]) == VARIABLE and b in bindings:
                    b = bindings[b]
                if a is b:
                    continue
                if kind == VARIABLE:
                    if not self.bind(a, b, other):
                        return False
                elif other == VARIABLE:
                    if not self.bind(b, a, kind):
                        return False
                elif kind == ATOM or other == ATOM:
                    if type(a) in PLAIN and type(b) in PLAIN:
                        if a != b:
                            return False
                    elif kind != other or not same_atom(a, b):
                        return False
                elif rounds < LARGE or (id(a), id(b)) not in met:
                    if rounds >= LARGE:
                        met[id(a), id(b)] = a, b
                    if type(a) is tuple is type(b):
                        if len(a) != len(b):
                            return False
                        later.append(zip(a, b))  # noqa: B905 (the keyword would double its cost)
                    elif (parts := self._pair_up(a, kind, b, other)) is None:
                        return False
                    else:
                        later.append(parts)
            if not later:
                if rounds > LARGE:
                    self.spend(rounds)
                return True
            pairs = later.pop()
            rounds += 1

    def _pair_up(self, a: Any, kind: int, b: Any, other: int) -> Iterable[Any] | None:
        """The parts of two compounds that must be equal, or None if their shapes differ."""
        if kind == CONS == other:
            return (a.head, b.head), (a.tail, b.tail)
        if kind == TERM == other:
            same = a.name == b.name and len(a.args) == len(b.args)
            return zip(a.args, b.args) if same else None  # noqa: B905
        if kind == SEQUENCE != other:
            a, kind, b, other = b, other, a, kind
        shape, parts = split(a)
        if other == SEQUENCE != kind and b:
            self.embed(b)
            b = Slice(b, 0)
        other_shape, other_parts = split(b)
        return zip(parts, other_parts) if shape == other_shape else None  # noqa: B905

    def bind(self, variable: Any, value: Any, kind: int) -> bool:
        """Give a value to a variable, unless the value contains it (the occurs check).

        Searching the value every time would make recursion down a list quadratic. But a variable
        that no binding has ever held cannot be found by that search, and most are of this sort.
        """
        if kind == VARIABLE:
            if type(value) is Variable:
                value.embedded = True
            elif type(variable) is Var is type(value) and variable.token == value.token:
                return True
        elif kind != ATOM:
            self.embed(value)
            held = type(variable) is not Variable or variable.embedded
            if held and variable in set(self.unknowns(value)):
                return False
        self.bindings[variable] = value
        if self.waiting and variable in self.watchers:
            for wait in self.watchers[variable]:
                if wait.place in self.waiting:
                    self.end(wait)
                    self.woken.append(wait.goal)
        return True

    def embed(self, term: Any) -> None:
        """Note that the variables written in this term are about to be held by a binding."""
        known = self.search.query.embedded
        stack, visited, work = [term], [], 0
        while stack:
            term = stack.pop()
            kind = KINDS[type(term)]
            if kind in (CONS, TERM):
                if term.embedded:
                    continue
                term.embedded = True
                parts = (term.head, term.tail) if kind == CONS else term.args
            elif id(term) in known:
                continue
            else:
                parts = term if kind == SEQUENCE else split(term)[1]
                visited.append(term)
                work += len(parts)
                if work > LARGE:  # a tuple cannot carry a flag, so the query remembers it
                    known.update((id(each), each) for each in visited)
                    visited.clear()
            for part in parts:
                if type(part) is Variable:
                    part.embedded = True
                elif KINDS[type(part)] > VARIABLE:
                    stack.append(part)

    def wait(self, goal: "Goal", variables: Iterable[Any]) -> bool:
        """Put a goal aside until one of these unbound variables is bound. Returns True."""
        self._begin(Wait(goal, tuple(variables), len(self.log)))
        return True

    def _begin(self, wait: Wait) -> None:
        self.log.append(wait)
        self.waiting[wait.place] = wait
        for variable in wait.variables:
            self.watchers.setdefault(variable, []).append(wait)

    def end(self, wait: Wait) -> None:
        self.log.append(wait)
        del self.waiting[wait.place]

    def company(self, alike: Callable[["Goal"], bool]) -> list[Wait]:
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
                    for other in self.watchers[variable]:
                        new = other.place in self.waiting and other.place not in found
                        if new and alike(other.goal):
                            found[other.place] = other
                            linked.append(other)
        return linked[1:]

    def mark(self) -> Mark:
        return len(self.bindings), len(self.log), self.store

    def undo(self, mark: Mark) -> None:
        """Go back to how things were at a mark."""
        bound, logged, self.store = mark
        bindings, log = self.bindings, self.log
        for _ in range(len(bindings) - bound):
            bindings.popitem()
        while len(log) > logged:
            self.woken.clear()
            wait = log.pop()
            if wait.place != len(log):
                self.waiting[wait.place] = wait
                continue
            del self.waiting[wait.place]
            for variable in wait.variables:
                self.watchers[variable].pop()
                if not self.watchers[variable]:
                    del self.watchers[variable]

    def fork(self, mark: Mark, todo: Todo) -> "State":
        """A new branch, as this one was at a mark, with no choices to go back to."""
        bound, logged, store = mark
        twin = State(self.search, todo)
        twin.bindings, twin.store = dict(islice(self.bindings.items(), bound)), store
        for place, wait in enumerate(islice(self.log, logged)):
            (twin._begin if wait.place == place else twin.end)(wait)
        return twin


def endless(values: Iterable[Any], state: State) -> Iterator[Any]:
    """Values from a source that never runs dry. Going further into it is like going deeper."""
    query = state.search.query
    for taken, value in enumerate(values):
        query.spend(1)
        query.reach("values", taken)
        yield value
