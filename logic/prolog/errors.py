"""What `throw` throws: ISO's error terms, and the words for one that nothing catches."""

from collections.abc import Callable
from typing import Any

from peaslab.common import InputError
from peaslab.logic.prolog.cells import CONS, NIL, Ref, StringTerm, chain, copy, deref, fresh, is_a
from peaslab.logic.prolog.convert import show

_EXPECTED = {
    "integer": "a whole number",
    "callable": "a goal",
    "not_less_than_zero": "a number that is 0 or more",
    "predicate_indicator": "name/arity, as in parent/2",
    "atomic": "an atom or a number",
    "text": "text",
}
_UNDEFINED = {"zero_divisor": "it divides by zero", "float_overflow": "it is too large"}


class PrologError(InputError):
    """An error that rules threw and did not catch. `term` is what `catch` would have been given."""

    term: Any = None


class Thrown(Exception):
    """A term on its way to a `catch`. `words` makes its message, which is seldom needed."""

    def __init__(self, ball: Any, words: Callable[[], str] | None = None) -> None:
        self.ball, self.words = copy(ball), words

    def message(self, culprit: str) -> str:
        """`culprit` names the predicate that threw it."""
        if self.words:
            return self.words()
        if not is_a(self.ball, "error"):
            return f"Nothing catches {show(self.ball)}, which was thrown; put catch/3 around it."
        match self.ball[1]:
            case "instantiation_error":
                return f"{culprit} needs a value for an argument that is still a variable."
            case ("type_error" | "domain_error", str(kind), value):
                article = "an" if kind.startswith(tuple("aeiou")) else "a"
                expected = _EXPECTED.get(kind, f"{article} {kind.replace('_', ' ')}")
                return f"{culprit} needs {expected}, not {show(value)}."
            case ("existence_error", str(kind), value):
                return f"There is no {kind} {show(value)}."
        return f"{culprit} stopped with the error {show(self.ball[1])}."


class Halted(Exception):
    """`halt` ends the query or the loading of a file, and never Python."""


def error(formal: Any, words: Callable[[], str] | None = None) -> Thrown:
    return Thrown(("error", formal, fresh()), words)


def unbound() -> Thrown:
    return error("instantiation_error")


def wrong_type(kind: str, value: Any) -> Thrown:
    """The error for a value of the wrong type, or for a variable in place of any value."""
    return unbound() if type(deref(value)) is Ref else error(("type_error", kind, value))


def out_of_domain(kind: str, value: Any) -> Thrown:
    return unbound() if type(deref(value)) is Ref else error(("domain_error", kind, value))


def no_value(reason: str, expression: Any) -> Thrown:
    cause = _UNDEFINED.get(reason, "it has no value")
    formal = "evaluation_error", reason
    return error(formal, lambda: f"Cannot work out {show(expression)}: {cause}.")


def forbidden(action: str, kind: str, value: Any, message: str) -> Thrown:
    return error(("permission_error", action, kind, value), lambda: message)


def need_integer(term: Any) -> int:
    if type(term := deref(term)) is not int:
        raise wrong_type("integer", term)
    return term


def need_natural(term: Any) -> int:
    if (number := need_integer(term)) < 0:
        raise out_of_domain("not_less_than_zero", number)
    return number


def need_atom(term: Any) -> str:
    if type(term := deref(term)) is not str:
        raise wrong_type("atom", term)
    return term


def need_callable(term: Any) -> Any:
    """A goal or a head, without any module before it: all predicates share one."""
    while is_a(term := deref(term), ":") and type(deref(term[1])) is str:
        term = term[2]
    if type(term) not in (str, tuple):
        raise wrong_type("callable", term)
    return term


def need_list(term: Any, spend: Callable[[int], None]) -> list[Any]:
    *items, end = chain(term, CONS)
    spend(len(items))
    if end is not NIL:
        raise unbound() if type(end) is Ref else wrong_type("list", term)
    return items


def need_list_or_open(term: Any) -> None:
    """Check an argument that is about to be unified with a list."""
    if (end := chain(term, CONS)[-1]) is not NIL and type(end) is not Ref:
        raise wrong_type("list", term)


def need_character(term: Any) -> str:
    """A character, given as an atom of one letter or as its code."""
    if type(term := deref(term)) is StringTerm:
        term = term.text
    if type(term) is str and len(term) == 1:
        return term
    if type(term) is not int:
        raise wrong_type("character", term)
    if not 0 <= term <= 0x10FFFF:
        raise error(("representation_error", "character_code"))
    return chr(term)
