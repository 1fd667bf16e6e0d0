"""Terms as dictionary keys.

Python's own hashing will not do: it takes True for 1, refuses lists, and overflows on deep terms.
`freeze` leaves a usual atom as it is, and writes anything else as one flat tuple, each shape
before its arguments: f(a, g(X)) becomes (("f", 2), "a", ("g", 1), (Var, 0)). Variables are
numbered as they are met, so terms that differ only in the names of variables freeze alike.
"""

from collections.abc import Sequence
from typing import Any

from peaslab.logic.terms.terms import PLAIN, Var, flatten, hashes, same_atom, unflatten, var

_AS_THEY_ARE = PLAIN | {tuple}  # the usual atoms, and shapes


class _Unhashable:
    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Unhashable) and same_atom(self.value, other.value)


def freeze(term: Any, numbers: dict[Any, int] | None = None) -> Any:
    """The key of a resolved term. Its variables are numbered in `numbers`."""
    if type(term) in PLAIN:
        return term
    if type(term) is tuple and PLAIN.issuperset(map(type, term)):
        return ((tuple, len(term)), *term)
    if numbers is None:
        numbers = {}
    key = [each if type(each) in _AS_THEY_ARE else _encode(each, numbers) for each in flatten(term)]
    return tuple(key) if isinstance(key[0], tuple) else key[0]


def _encode(symbol: Any, numbers: dict[Any, int]) -> Any:
    if isinstance(symbol, Var):
        return Var, numbers.setdefault(symbol, len(numbers))
    if type(symbol) is bool:
        return bool, symbol
    return symbol if hashes(symbol) else (_Unhashable, _Unhashable(symbol))


def thaw(key: Any, variables: Sequence[Any] | None = None) -> Any:
    """The term that a key stands for, with new variables unless they are given."""
    if type(key) is not tuple:
        return key
    fresh: dict[int, Any] = {}

    def decode(symbol: Any) -> Any:
        what, value = symbol[0], symbol[1]
        if what is Var:
            return variables[value] if variables else fresh.setdefault(value, var())
        return value if what is bool else value.value if what is _Unhashable else symbol

    return unflatten([decode(each) if type(each) is tuple else each for each in key])


def size(key: Any) -> int:
    """How many symbols a key has."""
    return len(key) if type(key) is tuple else 1
