"""What a variable may become: a symbol, a number, or anything without a certain part.

With `neq`, these let a relational interpreter say "any name" without trying names one by one.
"""

from typing import Any

from peaslab.logic.goals.control import Neq
from peaslab.logic.goals.goals import And, Applied, Goal, Outcome
from peaslab.logic.goals.state import NEGATION, PASSIVE, State
from peaslab.logic.terms.terms import (
    ATOM,
    KINDS,
    PLAIN,
    SEQUENCE,
    VARIABLE,
    Slice,
    Term,
    is_number,
    isvar,
    split,
)


class OfKind(Applied):
    __slots__ = ("name",)
    rank = PASSIVE

    def __init__(self, name: str, term: Any) -> None:
        self.name, self.args = name, (term,)

    def step(self, state: State) -> Outcome:
        term = state.walk(self.args[0])
        if not isvar(term):
            return isinstance(term, str) if self.name == "symbol" else is_number(term)
        for other in state.waiting_for(term):
            if type(other) is OfKind:
                return other.name == self.name
        return state.wait(self, (term,))

    def remainder(self, state: State) -> list[Term]:
        return [Term(self.name, (state.walk(self.args[0]),))]


class Absent(Applied):
    """It checks the parts that are known, and leaves a goal like itself on each variable."""

    __slots__ = ()
    rank = PASSIVE

    def __init__(self, part: Any, whole: Any) -> None:
        self.args = part, whole

    def step(self, state: State) -> Outcome:
        part = state.walk(self.args[0])
        if KINDS[type(part)] == VARIABLE < KINDS[type(state.walk(self.args[1]))]:
            # An unknown part could be anything in the whole, so checking it later is far quicker.
            return state.wait(_AbsentLater(*self.args), (part,))
        return self.force(state)

    def force(self, state: State) -> Outcome:
        part, bindings = state.walk(self.args[0]), state.bindings
        plain = type(part) in PLAIN  # so that it can equal only an atom
        differences: list[Goal] = []
        stack, seen = [self.args[1]], {}
        while stack:
            term = stack.pop()
            while (kind := KINDS[type(term)]) == VARIABLE and term in bindings:
                term = bindings[term]
            if plain and type(term) in PLAIN:
                if term == part:
                    return False
                continue
            if not plain or kind == ATOM:
                differences.append(Neq(part, term))
            if kind == VARIABLE:
                self._watch(part, term, state)
            elif kind != ATOM and id(term) not in seen:
                seen[id(term)] = term
                if kind == SEQUENCE and term and not plain:  # its tails are parts too
                    term = Slice(term, 0)
                stack += term if type(term) is tuple else split(term)[1]
        if len(seen) > 4:
            state.spend(len(seen))
        return And(differences) if differences else True

    @staticmethod
    def _watch(part: Any, variable: Any, state: State) -> None:
        for other in state.waiting_for(variable):
            if type(other) is Absent and other.args[0] is part:
                return
        state.wait(Absent(part, variable), (variable,))

    def remainder(self, state: State) -> list[Term]:
        return [Term("absent", (state.resolve(self.args[0]), self.args[1]))]


class _AbsentLater(Absent):
    __slots__ = ()
    rank = NEGATION


def symbolo(term: Any) -> Goal:
    """The term is a symbol, which in Python is a `str`, now or whenever it is bound."""
    return OfKind("symbol", term)


def numbero(term: Any) -> Goal:
    """The term is a number, now or whenever it is bound. True and False are not numbers."""
    return OfKind("number", term)


def absento(part: Any, whole: Any) -> Goal:
    """The term `part` is neither `whole` nor anywhere inside it, whatever is bound later.

    >>> from peaslab.logic import membero, run, var
    >>> x = var()
    >>> run(0, x, absento("nut", x), membero(x, ["nut", ("cake", ("nut",)), ("cake", "jam")]))
    (('cake', 'jam'),)
    """
    return Absent(part, whole)
