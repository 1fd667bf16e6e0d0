"""Terms on their way into the machine and out of it."""

from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any

from peaslab.logic.prolog.cells import (
    CONS,
    NIL,
    Foreign,
    Ref,
    StringTerm,
    chain,
    deref,
    fresh,
    make_list,
)
from peaslab.logic.terms import terms
from peaslab.logic.terms.syntax import STANDARD, String, Syntax
from peaslab.logic.terms.terms import ATOM, KINDS, PLAIN, SEQUENCE, VARIABLE, Cons, Term, cons, var
from peaslab.logic.terms.writing import write

Opened = tuple[Any, Callable[[list[Any]], Any] | None]  # a value, or parts and what joins them


class Labelled(str):
    """The name of a compound that was a NamedTuple, a dataclass or the like, and will be again."""

    shape: terms.Shape


def _labelled(name: str, shape: terms.Shape) -> Labelled:
    label = Labelled(name)
    label.shape = shape
    return label


def _translate(term: Any, open_up: Callable[[Any], Opened]) -> Any:
    """Translate a term from its leaves up. A part that is shared is translated once."""
    built: dict[int, tuple[Any, Any]] = {}
    stack: list[tuple[Any, Any, Iterator[Any], list[Any]]] = []
    parts: Iterator[Any] = iter((term,))
    done: list[Any] = []
    while True:
        for part in parts:
            if type(part := deref(part)) in PLAIN:
                done.append(part)
            elif id(part) in built:
                done.append(built[id(part)][1])
            else:
                inside, close = open_up(part)
                if close is None:
                    done.append(inside)
                else:
                    stack.append((part, close, parts, done))
                    parts, done = iter(inside), []
                    break
        else:
            if not stack:
                return done[0]
            finished = done
            part, close, parts, done = stack.pop()
            done.append(close(finished))
            built[id(part)] = part, done[-1]


def to_cells(term: Any, refs: dict[Any, Ref] | None = None) -> Any:
    """A Python term in the machine's form. `refs` gains the cell of each of its variables."""
    if type(term) is Term and term.args and PLAIN.issuperset(map(type, term.args)):
        return term.name, *term.args
    cells = {} if refs is None else refs

    def open_up(part: Any) -> Opened:
        kind = KINDS[type(part)]
        if kind == VARIABLE:
            return cells.setdefault(part, fresh()), None
        if kind == ATOM:
            return _atomic(part), None
        if isinstance(part, Cons):
            items, tail = terms.unroll(part, {})
            return (*items, tail), lambda done: make_list(done[:-1], done[-1])
        shape, args = terms.split(part)
        if type(part) is Term:
            return args, lambda done: (part.name, *done) if done else part.name
        if kind == SEQUENCE:
            first = CONS if type(part) is tuple else _labelled(CONS, shape)
            return args, lambda done: (first, done[0], make_list(done[1:])) if done else NIL
        if shape[0] is Cons:
            return args, lambda done: (CONS, *done)
        name = _labelled(repr(shape[2]) if type(part) is dict else type(part).__name__, shape)
        return (args, lambda done: (name, *done)) if args else (Foreign(part), None)

    return _translate(term, open_up)


def _atomic(value: Any) -> Any:
    if isinstance(value, str):
        plain = str.__str__(value)  # not str(), which may give the name of an Enum's member
        return StringTerm(plain) if isinstance(value, String) else plain
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):  # a NumPy number
        value = value.item()
    if isinstance(value, float):
        return float(value)
    return int(value) if type(value) is not bool and isinstance(value, Integral) else Foreign(value)


def from_cells(term: Any, names: dict[Ref, Any] | None = None) -> Any:
    """A term of the machine's as Python has it. `names` gains a variable for each unbound cell."""
    if type(term := deref(term)) in PLAIN:
        return term
    known = {} if names is None else names

    def open_up(part: Any) -> Opened:
        if type(part) is Ref:
            return known[part] if part in known else known.setdefault(part, var()), None
        if type(part) is not tuple:
            return () if part is NIL else String(part.text) if type(
                part
            ) is StringTerm else part.value, None
        name = part[0]
        is_list = name == CONS and len(part) == 3
        if type(name) is Labelled:
            inside = chain(part, CONS)[:-1] if is_list else part[1:]
            return inside, lambda done: terms.build(name.shape, done)
        if is_list:
            return chain(part, CONS), lambda done: cons(*done)
        return part[1:], lambda done: Term(name, done)

    return _translate(term, open_up)


def show(term: Any, names: dict[Ref, Any] | None = None, syntax: Syntax = STANDARD) -> str:
    """A term of the machine's, cut to fit in a message."""
    text = write(from_cells(term, dict(names or {})), syntax=syntax)
    return text if len(text) <= 80 else text[:79] + "…"
