"""Terms as dictionary keys.

Python's own hashing will not do: it takes True for 1, refuses lists, and overflows on deep terms.
`freeze` leaves a usual atom as it is, and writes anything else as one flat tuple, each shape
before its arguments: f(a, g(X)) becomes (("f", 2), "a", ("g", 1), (Var, 0)). Variables are
numbered as they are met, so terms that differ only in the names of variables freeze alike.
"""

from collections.abc import Sequence
from typing import Any

from peaslab.common import InputError
from peaslab.logic.terms.terms import ATOM, KINDS, PLAIN, VARIABLE, Var, build, split, var

MAX_SYMBOLS = 5_000_000


class _Unhashable:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Unhashable) and same_atom(self.value, other.value)


def same_atom(a: Any, b: Any) -> bool:
    """Python's equality, except that True is not 1 and that arrays are taken whole."""
    if a is b:
        return True
    apart = any(type(each) is bool or getattr(each, "shape", ()) != () for each in (a, b))
    return not apart and bool(a == b)


def freeze(term: Any, numbers: dict[Any, int] | None = None) -> Any:
    """The key of a resolved term. Its variables are numbered in `numbers`."""
    if type(term) in PLAIN:
        return term
    if type(term) is tuple and PLAIN.issuperset(map(type, term)):
        return ((tuple, len(term)), *term)
    if numbers is None:
        numbers = {}
    flat: list[Any] = []
    stack = [term]
    while stack:
        part = stack.pop()
        kind = KINDS[type(part)]
        if type(part) in PLAIN:
            flat.append(part)
        elif kind == VARIABLE:
            flat.append((Var, numbers.setdefault(part, len(numbers))))
        elif kind != ATOM:
            shape, args = split(part)
            flat.append(shape)
            stack.extend(reversed(args))
            if len(flat) > MAX_SYMBOLS:
                raise InputError(
                    f"A term grew past the limit of {MAX_SYMBOLS:,} symbols; "
                    "look for a rule that keeps doubling it."
                )
        elif type(part) is bool:
            flat.append((bool, part))
        else:
            try:
                hash(part)
            except TypeError:
                flat.append((_Unhashable, _Unhashable(part)))
            else:
                flat.append(part)
    return tuple(flat) if isinstance(flat[0], tuple) else flat[0]


def thaw(key: Any, variables: Sequence[Any] | None = None) -> Any:
    """The term that a key stands for, with new variables unless they are given."""
    if type(key) is not tuple:
        return key
    fresh: dict[int, Any] = {}
    stack: list[Any] = []
    for symbol in reversed(key):
        if not isinstance(symbol, tuple):
            stack.append(symbol)
        elif (what := symbol[0]) is Var:
            number = symbol[1]
            stack.append(variables[number] if variables else fresh.setdefault(number, var()))
        elif what is bool:
            stack.append(symbol[1])
        elif what is _Unhashable:
            stack.append(symbol[1].value)
        else:
            first = len(stack) - symbol[1]
            stack[first:] = [build(symbol, stack[first:][::-1])]
    return stack[0]


def size(key: Any) -> int:
    """How many symbols a key has."""
    return len(key) if type(key) is tuple else 1
