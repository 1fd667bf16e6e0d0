"""Ties Prolog's variables to the store's, and Prolog's backtracking to the store's trail."""

from collections.abc import Callable
from typing import Any

from peaslab.logic.constraints.incremental.domains import EVERYTHING, Ends
from peaslab.logic.constraints.incremental.store import (
    ConstraintStore,
    Inconsistent,
    IntVar,
    constant,
    current,
)
from peaslab.logic.prolog.cells import Hooks, Ref, deref, fresh
from peaslab.logic.prolog.clpfd.residuals import goals_on
from peaslab.logic.prolog.convert import show
from peaslab.logic.prolog.errors import error, wrong_type
from peaslab.logic.prolog.machine import Machine, Undo


class Attribute:
    """The hook on a Prolog variable that has a domain."""

    __slots__ = ("variable",)

    def __init__(self, variable: IntVar) -> None:
        self.variable = variable

    def wake(self, m: Machine, cell: Ref) -> bool:
        x, value = current(self.variable), deref(cell)
        if type(value) is int:
            return x.value == value or change(m, ConstraintStore.fix, x, value)
        if type(value) is not Ref:
            message = (
                f"A variable with constraints is a whole number, so it cannot be {show(value)}."
            )
            raise error(("type_error", "integer", value), lambda: message)
        if (y := attached(value)) is not None:
            return x is y or change(m, ConstraintStore.merge, x, y)
        m.watch(value, self)
        return True

    def goals(self) -> list[Any]:
        return goals_on(current(self.variable), _as_term)


def _as_term(x: IntVar) -> Any:
    """A variable of the store's in a goal. One that names part of an expression gets a cell now."""
    if (x := current(x)).value is not None:
        return x.value
    if x.owner is None:
        x.owner = fresh()
        x.owner.hooks = Hooks({Attribute(x): None})
    return deref(x.owner)


def attached(cell: Ref) -> IntVar | None:
    for hook in cell.hooks or ():
        if type(hook) is Attribute:
            return current(x) if (x := hook.variable).merged else x
    return None


def variable(m: Machine, term: Any) -> IntVar:
    """The store's variable for a Prolog variable or a whole number."""
    while type(term) is Ref and term.ref is not None:
        term = term.ref
    if type(term) is int:
        return constant(term)
    if type(term) is not Ref:
        raise wrong_type("integer", term)
    if not term.hooks or (x := attached(term)) is None:
        m.watch(term, Attribute(x := IntVar(owner=term)))
    return x


def domain_of(term: Any) -> Ends:
    if type(term := deref(term)) is int:
        return term, term
    if type(term) is not Ref:
        raise wrong_type("integer", term)
    return x.domain if (x := attached(term)) else EVERYTHING


def change(m: Machine, action: Callable[..., Any], *args: Any) -> bool:
    """Do `action(store, *args)`, propagate, and bind the variables that now have values."""
    if (store := m.tables.get(ConstraintStore)) is None:
        store = m.tables[ConstraintStore] = ConstraintStore(m.spend)
    m.trail.append(Undo(store, "height"))
    try:
        action(store, *args)
        settled = store.finish()
    except Inconsistent:
        return False
    for x in settled:
        if (cell := x.owner) is not None:
            value = x.merged.owner if x.merged else x.domain[0]
            if cell.ref is None and len(cell.hooks) == 1 and not x.merged:  # none else to tell
                cell.ref = value
                m.trail.append(cell)
            elif not m.unify(cell, value):
                return False
    return True
