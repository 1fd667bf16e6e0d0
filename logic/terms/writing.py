"""Terms written as text that reads back the same."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from peaslab.common import InputError, brief
from peaslab.logic.terms.syntax import ARGUMENT, CLAUSE, PYTHON, STANDARD, SYMBOLS, String, Syntax
from peaslab.logic.terms.terms import Cons, Term, Var, is_number, isvar, unroll

MAX_LENGTH = 5_000_000  # pieces of text in one term
OPERAND = -1  # in place of a priority: an atom here needs brackets if it is an operator

_BARE = re.compile(rf"[^\W\d_]\w*|(?!/\*|\.\Z){SYMBOLS}+|[!;]|\{{\}}")
_RUN_TOGETHER = re.compile(rf"\w\w|{SYMBOLS}{{2}}|\d'|''")
_ESCAPED = {
    letter: "\\" + code for letter, code in zip("\\\n\t\r\a\b\f\v", "\\ntrabfv", strict=True)
}


def atom(name: str) -> str:
    """A name, in quotes if it needs them."""
    return name if _BARE.fullmatch(name) and not name[0].isupper() else _quote(name, "'")


def _quote(text: str, quote: str) -> str:
    escaped = {**_ESCAPED, quote: "\\" + quote}
    letters = (escaped.get(c, c if c.isprintable() else f"\\x{ord(c):X}\\") for c in text)
    return quote + "".join(letters) + quote


def numeral(number: int | float) -> str:
    if isinstance(number, int):
        return str(int(number) if abs(number) < 1e100 else Decimal(number))  # str() has a limit
    if not math.isfinite(number):
        return {"inf": "1.0Inf", "-inf": "-1.0Inf", "nan": "1.5NaN"}[str(number)]
    text = repr(float(number))
    if 1e15 <= abs(number) < 1e16:  # Prolog turns to exponents one digit before Python does
        text = f"{Decimal(text).normalize():e}"
    digits, e, exponent = text.partition("e")
    return digits + ("" if "." in digits else ".0") + (e and f"e{int(exponent):+}")


def write(
    term: Any,
    loosest: int = CLAUSE,
    *,
    strict: bool = False,
    names: dict[Any, str] | None = None,
    syntax: Syntax = STANDARD,
) -> str:
    """The text of a term. If `strict`, a Python object that has no such text is an error.

    An operator that binds more loosely than the priority `loosest` gets brackets. `names` is a dict
    from variables to their names, and `syntax` holds the operators.

    >>> print(write(Term("at", ("Ann", (1, 2), Term("-", (3, 4))))))
    at('Ann', [1, 2], 3 - 4)
    """
    return Writer(syntax, {} if names is None else names, strict=strict).write(term, loosest)


class _WordOperator(str):
    """An infix operator such as `mod`. If it needs a space before it, it gets one after it too."""


@dataclass
class Writer:
    """One way of writing terms. `names` has those of the variables, and gains any that it lacks."""

    syntax: Syntax = field(default_factory=lambda: STANDARD)
    names: dict[Any, str] = field(default_factory=dict)
    strict: bool = False
    quoted: bool = True
    comma: str = ", "
    spaced: bool = True  # around every infix operator, and not only where the reader needs it
    lettered: bool = False  # whether '$VAR'(1) stands for the variable B

    def write(self, term: Any, loosest: int = CLAUSE) -> str:
        if type(term) is int or type(term) is str:
            return self._simple(term, loosest)
        out: list[str] = []
        stack: list[Iterator[Any]] = [iter([(term, loosest)])]
        while stack:  # each iterator gives bits of text, and (term, priority) pairs to expand
            piece = next(stack[-1], None)
            if piece is None:
                stack.pop()
            elif type(piece) is list:
                out += piece
            elif type(piece) is tuple and self._has_parts(piece[0]):
                stack.append(self._pieces(*piece))
            elif text := self._simple(*piece) if type(piece) is tuple else piece:
                if out and _RUN_TOGETHER.match(out[-1][-1] + text[0]):
                    out.append(" ")
                    text += " " * (type(text) is _WordOperator)
                out.append(text)
            if len(out) > MAX_LENGTH:
                raise InputError(f"A term is too long to write: over {MAX_LENGTH:,} symbols.")
        return "".join(out)

    def _has_parts(self, term: Any) -> bool:
        is_record = hasattr(term, "_fields") and not self.strict  # a NamedTuple shows its fields
        return isinstance(term, Term | Cons | tuple | list) and not is_record

    def _name(self, name: str) -> str:
        return atom(name) if self.quoted else name

    def _pieces(self, term: Any, loosest: int) -> Iterator[Any]:
        if not isinstance(term, Term):
            items, tail = unroll(term, {})
            yield from ("[", *self._separated(items))
            if not isinstance(tail, tuple | list):
                yield from (" | " if self.spaced else "|", (tail, ARGUMENT))
            yield "]"
        elif self.lettered and term.name == "$VAR" and (letter := _letter(*term.args)):
            yield letter
        elif term.name == "{}" and len(term.args) == 1:
            yield from ("{", (term.args[0], CLAUSE), "}")
        elif (priority := self._priority(term)) > 0:
            pieces = self._operation(term.name, term.args)
            yield from ("(", *pieces, ")") if priority > loosest else pieces
        elif term.args:
            yield from (self._name(term.name) + "(", *self._separated(term.args), ")")
        else:
            yield self._name(term.name)

    def _separated(self, items: Any) -> Iterator[Any]:
        if items and all(type(item) is int for item in items):  # these never run together
            texts = [self.comma] * (2 * len(items) - 1)
            texts[::2] = map(numeral, items)
            yield texts
            return
        for number, item in enumerate(items):
            if number:
                yield self.comma
            yield item, ARGUMENT

    def _priority(self, term: Any) -> int:
        """That of the operator at the top of a term, or 0 if there is none."""
        if not isinstance(term, Term) or len(term.args) not in (1, 2):
            return 0
        name, syntax = term.name, self.syntax
        if len(term.args) == 2:
            operator = syntax.infix.get(name)
        else:
            operator = syntax.prefix.get(name) or syntax.postfix.get(name)
        return operator.priority if operator else 0

    def _operation(self, name: str, args: tuple[Any, ...]) -> list[Any]:
        text = name if name in (",", "|") else self._name(name)
        if len(args) == 2:
            infix = self.syntax.infix[name]
            if name == ",":
                text = self.comma
            elif self.spaced:
                text = f" {text} "
            elif text[-1].isalnum():
                text = _WordOperator(text)
            return [_side(args[0], infix.left), text, _side(args[1], infix.right)]
        (operand,) = args
        if name not in self.syntax.prefix:
            return [_side(operand, self.syntax.postfix[name].left), text]
        loosest = self.syntax.prefix[name].right
        first, limit = (
            operand,
            loosest,
        )  # -(a) and -1 would read as other terms, so see what is next
        while 0 < self._priority(first) <= limit and len(first.args) == 2:
            first, limit = first.args[0], self.syntax.infix[first.name].left
        apart = (
            (self.spaced and not isvar(first))
            or (name == "-" and is_number(first))
            or self._priority(first) > limit
            or (type(first) is str and self.syntax.is_operator(first))
            or (self.spaced and name == "\\+")
        )
        return [text + " " * apart, _side(operand, loosest)]

    def _simple(self, value: Any, loosest: int) -> str:
        if type(value) is int:
            return numeral(value)
        if isvar(value):
            return self._variable(value)
        if isinstance(value, String):
            return _quote(value, '"') if self.quoted else str(value)
        if isinstance(value, str):
            is_operator = self.syntax.is_operator(value) or (self.strict and value == "not")
            return f"({self._name(value)})" if is_operator and loosest < 0 else self._name(value)
        for text, constant in PYTHON.items():
            if type(value) is type(constant) and value == constant and self.spaced:
                return text if self.strict else str(value)
        if isinstance(value, int | float) and not isinstance(value, bool):
            return numeral(value)
        if not self.strict:
            return repr(value)
        if getattr(value, "ndim", None) == 0:  # a NumPy number
            return self._simple(value.item(), loosest)
        raise InputError(f"{brief(value)} has no form as text; store it as a Term, or use pickle.")

    def _variable(self, variable: Any) -> str:
        """Its own name if Prolog would take that for a variable, and otherwise a numbered one."""
        if variable not in self.names:
            name = str(variable.token) if type(variable) is Var else ""
            good = re.fullmatch(r"\w+", name) and (name[0].isupper() or re.match(r"_\D", name))
            self.names[variable] = name if good else f"_{len(self.names) + 1}"
        return self.names[variable]


def _side(operand: Any, loosest: int) -> tuple[Any, int]:
    return operand, OPERAND if isinstance(operand, str) else loosest


def _letter(number: Any = None, *more: Any) -> str:
    """The name of the variable that numbervars gave this number: A to Z, then A1 and so on."""
    if more or type(number) is not int or number < 0:
        return "_" if not more and type(number) is str and number == "_" else ""
    lap, letter = divmod(number, 26)
    return chr(ord("A") + letter) + (numeral(lap) if lap else "")
