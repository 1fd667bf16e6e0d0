"""Unification tuned for the search: it binds in place, and seldom needs the occurs check.

The plain version is in terms/unification.py.
"""

from collections.abc import Iterable
from typing import Any

from peaslab.logic.goals.query import Inquiry
from peaslab.logic.terms.terms import (
    ATOM,
    CONS,
    KINDS,
    PLAIN,
    SEQUENCE,
    TERM,
    VARIABLE,
    Cons,
    Slice,
    Var,
    Variable,
    resolve,
    same_atom,
    split,
    unknowns,
)

LARGE = 64  # parts in a term, from which it pays to remember those already visited


class Substitution:
    __slots__ = ("bindings", "query", "watchers")
    query: Inquiry
    bindings: dict[Any, Any]
    watchers: dict[Any, Any]  # its keys are the variables whose binding calls `wake`

    def wake(self, variable: Any) -> None:
        raise NotImplementedError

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
        self.query.spend(steps)

    def unify(self, left: Any, right: Any) -> bool:
        """Bind variables to make two terms equal. After False, the branch must fail."""
        bindings, watchers, kinds = self.bindings, self.watchers, KINDS
        pairs: Any = ((left, right),)
        later: list[Any] = []
        met: dict[tuple[int, int], Any] = {}
        rounds = 0
        while True:
            for a, b in pairs:
                if type(a) is Variable and a not in bindings and a not in watchers:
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
                    elif kind == CONS == other:
                        later.append(((a.head, b.head), (a.tail, b.tail)))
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

    def clash(self, term: Any, constant: Any) -> bool:
        """Whether a term plainly differs from an atom or (). False if only unifying can tell."""
        if type(constant) in PLAIN:
            term = self.walk(term)
            return type(term) in PLAIN and bool(term != constant)
        return type(constant) is tuple and not constant and isinstance(self.walk(term), Cons)

    def unifier(self, left: Any, right: Any) -> list[tuple[Any, Any]] | None:
        """The bindings that would make two terms equal, the last first. Nothing is woken."""
        bindings, watchers, self.watchers = self.bindings, self.watchers, {}
        before, possible = len(bindings), self.unify(left, right)
        self.watchers = watchers
        needed = [bindings.popitem() for _ in range(len(bindings) - before)]
        return needed if possible else None

    def _pair_up(self, a: Any, kind: int, b: Any, other: int) -> Iterable[Any] | None:
        """The parts of two compounds that must be equal, or None if their shapes differ."""
        if kind == TERM == other:
            same = a.name == b.name and len(a.args) == len(b.args)
            return zip(a.args, b.args) if same else None  # noqa: B905
        if kind == SEQUENCE != other:
            a, kind, b, other = b, other, a, kind
        if other == SEQUENCE != kind:
            if not b:
                return None
            self.embed(b)
            b = Slice(b, 0)
            if kind == CONS:
                return (a.head, b.head), (a.tail, b.tail)
        (shape, parts), (other_shape, other_parts) = split(a), split(b)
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
        elif kind != ATOM and not self._embed_cell(value, variable):
            self.embed(value)
            held = type(variable) is not Variable or variable.embedded
            if held and variable in set(self.unknowns(value)):
                return False
        self.bindings[variable] = value
        if variable in self.watchers:
            self.wake(variable)
        return True

    def _embed_cell(self, cell: Any, variable: Any) -> bool:
        """Embed [Head | Tail] if one look at each part shows that the variable is not in it."""
        if type(cell) is not Cons:
            return False
        for part in cell.head, cell.tail:
            if type(part) is Variable:
                part.embedded = True
                if part is variable or type(self.bindings.get(part, 0)) not in PLAIN:
                    return False
            elif type(part) not in PLAIN:
                return False
        return True

    def embed(self, term: Any) -> None:
        """Note that the variables written in this term are about to be held by a binding."""
        known = self.query.embedded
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
