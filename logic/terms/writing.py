"""Terms written as text that reads back the same."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from peaslab.common import InputError, brief
from peaslab.logic.terms.reading import PYTHON
from peaslab.logic.terms.terms import Cons, Term, Var, isvar, unroll

ARGUMENT, CLAUSE = 999, 1200

# An operator's precedence, and the loosest that its left and right sides may be without brackets.
INFIX = {
    ":-": (1200, 1199, 1199),
    ";": (1100, 1099, 1100),
    "->": (1050, 1049, 1050),
    ",": (1000, 999, 1000),
    **dict.fromkeys(
        [
            r"=",
            r"\=",
            r"==",
            r"\==",
            r"<",
            r">",
            r"=<",
            r">=",
            r"=:=",
            r"=\=",
            r"@<",
            r"@>",
            r"@=<",
            r"@>=",
            r"is",
        ],
        (700, 699, 699),
    ),
    **dict.fromkeys(("+", "-"), (500, 500, 499)),
    **dict.fromkeys(("*", "/", "//", "mod", "rem", "div"), (400, 400, 399)),
    **dict.fromkeys(("**", "^"), (200, 199, 200)),
}
_BARE = re.compile(r"(?!(not|dynamic|discontiguous|table)\Z)[a-z]\w*")
_ESCAPED = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\t": "\\t"}


def atom(name: str) -> str:
    if _BARE.fullmatch(name):
        return name
    letters = (_ESCAPED.get(c, c if c.isprintable() else f"\\x{ord(c):x}\\") for c in name)
    return f"'{''.join(letters)}'"


def write(
    term: Any, loosest: int = CLAUSE, *, strict: bool = False, names: dict[Any, str] | None = None
) -> str:
    """The text of a term. If `strict`, a Python object that has no such text is an error.

    >>> print(write(Term("at", ("Ann", (1, 2), Term("-", (3, 4))))))
    at('Ann', [1, 2], 3 - 4)
    """
    if type(term) is str:
        return atom(term)
    names = {} if names is None else names
    out: list[str] = []
    stack: list[Iterator[Any]] = [iter([(term, loosest)])]
    while stack:  # each iterator gives bits of text, and (term, precedence) pairs to expand
        piece = next(stack[-1], None)
        if piece is None:
            stack.pop()
        elif isinstance(piece, str):
            out.append(piece)
        elif isinstance(piece[0], Term | Cons | tuple | list) and not (
            hasattr(piece[0], "_fields") and not strict
        ):
            stack.append(_pieces(*piece))
        elif isvar(piece[0]):
            out.append(_variable(piece[0], names))
        else:
            out.append(_atomic(piece[0], strict))
    return "".join(out)


def _pieces(term: Any, loosest: int) -> Iterator[Any]:
    if not isinstance(term, Term):
        items, tail = unroll(term, {})
        yield "["
        yield from _separated(items)
        if not isinstance(tail, tuple | list):
            yield from (" | ", (tail, ARGUMENT))
        yield "]"
        return
    name, args = term.name, term.args
    if len(args) == 2 and name in INFIX:
        precedence, left, right = INFIX[name]
        pieces = [(args[0], left), ", " if name == "," else f" {name} ", (args[1], right)]
    elif len(args) == 1 and name == "\\+":
        precedence, pieces = 900, ["\\+ ", (args[0], 900)]
    elif len(args) == 1 and name == "-":
        precedence, pieces = 200, ["-" if isvar(args[0]) else "- ", (args[0], 200)]
    else:
        functor = name if name == "not" else atom(name)
        precedence, pieces = 0, [functor, "(", *_separated(args), ")"] if args else [functor]
    yield from ("(", *pieces, ")") if precedence > loosest else pieces


def _separated(items: Any) -> Iterator[Any]:
    for number, item in enumerate(items):
        if number:
            yield ", "
        yield item, ARGUMENT


def _variable(variable: Any, names: dict[Any, str]) -> str:
    """Its own name if Prolog would take that for a variable, and otherwise a numbered one."""
    if variable not in names:
        name = str(variable.token) if type(variable) is Var else ""
        good = re.fullmatch(r"\w+", name) and (name[0].isupper() or re.match(r"_\D", name))
        names[variable] = name if good else f"_{len(names) + 1}"
    return names[variable]


def _atomic(value: Any, strict: bool) -> str:
    if isinstance(value, str):
        return atom(value)
    for text, constant in PYTHON.items():
        if type(value) is type(constant) and value == constant:
            return text if strict else str(value)
    if isinstance(value, int):
        return str(Decimal(value))  # str() stops at 4,300 digits
    if isinstance(value, float) and value == value:
        return repr(float(value))
    if not strict:
        return repr(value)
    if getattr(value, "ndim", None) == 0:  # a NumPy number
        return _atomic(value.item(), strict)
    raise InputError(f"{brief(value)} has no form as text; store it as a Term, or use pickle.")
