"""Unification as the textbook gives it (Russell and Norvig, figure 9.1), on a plain dict.

The goal search has a tuned version, `State.unify`, which the tests compare with this one.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from peaslab.logic.terms.terms import (
    KINDS,
    SEQUENCE,
    VARIABLE,
    Bindings,
    Slice,
    isvar,
    resolve,
    same_atom,
    split,
    unknowns,
    walk,
)
from peaslab.logic.terms.writing import write

Rule = Literal["same", "bind", "split", "occurs", "clash"]
WORDING = {
    "same": "{} is already {}",
    "bind": "bind {} to {}",
    "split": "match the parts of {} and {}",
    "occurs": "fail: {} occurs in {}",
    "clash": "fail: {} differs from {}",
}


class UnificationStep(NamedTuple):
    """The rule that was used on a pair of terms, which show the bindings made so far."""

    rule: Rule
    left: Any
    right: Any

    def __str__(self) -> str:
        names = {each: str(each.token) for each in unknowns((self.left, self.right), {})}
        sides = (write(side, names=names) for side in (self.left, self.right))
        return WORDING[self.rule].format(*sides)


def unify(
    left: Any,
    right: Any,
    bindings: Bindings | None = None,
    trace: Callable[[UnificationStep], object] | None = None,
) -> dict[Any, Any] | None:
    """The most general bindings that make two terms equal, or None if there are none.

    The result is a new dict that extends `bindings`. A value in it may hold variables that are
    bound too; `resolve` fills them in. `trace` is called with each step.

    >>> from peaslab.logic import Term, var
    >>> x, y = var("x"), var("y")
    >>> left, right = Term("knows", ("john", x)), Term("knows", (y, Term("mother", (y,))))
    >>> found = unify(left, right, trace=print)
    match the parts of knows(john, x) and knows(y, mother(y))
    bind y to john
    bind x to mother(john)
    >>> print(resolve(x, found))
    mother(john)
    """
    bindings = dict(bindings or {})
    pairs = [(left, right)]  # a stack in place of recursion, since terms may be very deep
    while pairs:
        a, b = (walk(side, bindings) for side in pairs.pop())
        if isvar(b) and not isvar(a):
            a, b = b, a
        rule = _rule(a, b, bindings)
        if trace:
            trace(UnificationStep(rule, resolve(a, bindings), resolve(b, bindings)))
        if rule == "bind":
            bindings[a] = b
        elif rule == "split":
            pairs += reversed(list(zip(_open(a, b)[1], _open(b, a)[1], strict=True)))
        elif rule != "same":
            return None
    return bindings


def _rule(a: Any, b: Any, bindings: Bindings) -> Rule:
    if isvar(a):
        if isvar(b) and b in {a}:
            return "same"
        return "occurs" if a in set(unknowns(b, bindings)) else "bind"
    if _is_compound(a) and _is_compound(b):
        return "split" if _open(a, b)[0] == _open(b, a)[0] else "clash"
    if _is_compound(a) or _is_compound(b):
        return "clash"
    return "same" if same_atom(a, b) else "clash"


def _is_compound(term: Any) -> bool:
    return KINDS[type(term)] > VARIABLE


def _open(term: Any, other: Any) -> tuple[Any, Any]:
    """A compound's shape and arguments. Beside [Head | Tail], a whole list is seen that way too."""
    if KINDS[type(term)] == SEQUENCE != KINDS[type(other)] and term:
        term = Slice(term, 0)
    return split(term)
