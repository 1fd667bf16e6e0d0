"""Unification of terms that are written as text, with each step shown."""

from dataclasses import dataclass
from typing import Any

from peaslab.common import InputError, brief
from peaslab.logic.firstorder.parsing import FirstOrderParser
from peaslab.logic.firstorder.terms import Term, write
from peaslab.logic.firstorder.work import MAX_STEPS, MAX_SYMBOLS, ProofBudget
from peaslab.logic.terms import terms, unification


@dataclass(frozen=True, repr=False)
class Unification:
    """True if the terms unify. `bindings` is then their most general unifier, as text."""

    bindings: dict[str, str] | None
    steps: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.bindings is not None

    def __repr__(self) -> str:
        if self.bindings is None:
            return "\n".join(self.steps)
        pairs = ", ".join(f"{name}/{value}" for name, value in self.bindings.items())
        return "\n".join([*self.steps, f"{{{pairs}}}"])


def unify(left: str, right: str) -> Unification:
    """Make two atoms or terms, `left` and `right`, the same. Names from u to z are variables.

    >>> unify("Knows(John, x)", "Knows(y, Mother(y))")
    match the parts of Knows(John, x) and Knows(y, Mother(y))
    bind y to John
    bind x to Mother(John)
    {y/John, x/Mother(John)}
    """
    steps = []

    def note(step: unification.UnificationStep) -> None:
        if type(step.left) is not str:  # a step on two names only repeats the step on their terms
            steps.append(_describe(step))

    bindings = unification.unify(_read(left), _read(right), trace=note)
    if bindings is None:
        return Unification(None, tuple(steps))
    values = {write(x): _text(terms.resolve(x, bindings)) for x in bindings}
    return Unification(values, tuple(steps))


def _describe(step: unification.UnificationStep) -> str:
    rule, left, right = step
    if rule == "split" and left[0] != right[0]:
        rule = "clash"
    elif rule == "split" and len(left) == 1:
        rule = "same"
    return unification.WORDING[rule].format(_text(left), _text(right))


def _read(text: Any) -> Term:
    if not isinstance(text, str):
        raise InputError(f"{brief(text)} is not a term; give text, such as 'Knows(John, x)'.")
    parser = FirstOrderParser(text)
    term = parser.term()
    parser.take("end", "the end")
    return term


def _text(term: Term) -> str:
    if not ProofBudget(MAX_STEPS).fits([term]):
        raise InputError(f"A term is too large to show; the limit is {MAX_SYMBOLS:,} symbols.")
    return write(term)
