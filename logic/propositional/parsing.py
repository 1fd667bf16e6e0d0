"""Formulas from text, as people type them: `B <=> P | Q`, `B ⇔ P ∨ Q` or `B iff P or Q`."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from peaslab.common import InputError, brief
from peaslab.logic.propositional.formulas import (
    COUNTS,
    FALSE,
    MAX_DEPTH,
    SIGNS,
    TRUE,
    Formula,
    from_sympy,
    joined,
    negation,
    symbol,
    too_deep,
)

SPELLINGS = {
    "not": "~ ! ¬ - ∼ not",
    "and": "& && ∧ /\\ and",
    "or": "| || ∨ \\/ or",
    "xor": "^ ⊕ xor",
    "implies": "=> ==> -> --> >> → ⇒ ⟹ implies",
    "if": "<= <== <- << ← ⇐",
    "iff": "<=> <==> <-> == ↔ ⇔ ⟺ ≡ iff",
    "true": "true ⊤",
    "false": "false ⊥",
    **{kind: kind for kind in (*COUNTS, "(", ")", ",", ";")},
}
_KINDS = {text: kind for kind, texts in SPELLINGS.items() for text in texts.split()}
_MARKS = sorted((text for text in _KINDS if not text.isalpha()), key=len, reverse=True)
_TOKEN = re.compile(
    r"(?P<comment>#.*)|(?P<name>[^\W\d]\w*'*(?:\[[\w, -]*\])?)|(?P<number>[0-9]{1,9})|"
    + "|".join(map(re.escape, _MARKS))
    + r"|[^\s\ufeff]"
)
_CONNECTIVE = "a connective such as &, | or =>"
_LEVELS = {op: level for level, op in enumerate(SIGNS)} | {"if": 1}


def parse(source: Any) -> Formula:
    """One formula, from text or from a sympy expression.

    >>> parse("rain and not umbrella -> wet")
    rain & ~umbrella => wet
    """
    if isinstance(source, Formula):
        return source
    if isinstance(source, str):
        return _Parser(source).whole()
    if isinstance(source, bool):
        return TRUE if source else FALSE
    if hasattr(source, "free_symbols"):
        return from_sympy(source)
    raise InputError(f"{brief(source)} is not a formula; give text or a sympy expression.")


def sentences_in(source: Any) -> list[Any]:
    """The sentences in a collection, or in a text that has one to a line or `;` between them."""
    if isinstance(source, str):
        return list(_Parser(source).several()) if "\n" in source or ";" in source else [source]
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        return [source]
    unordered = isinstance(source, set | frozenset)  # a set's own order changes from run to run
    parts = sorted(source, key=str) if unordered else source
    return [sentence for part in parts for sentence in sentences_in(part)]


class _Token(NamedTuple):
    kind: str
    text: str
    offset: int


class _Parser:
    """Precedence climbing: `formula(level)` reads the connectives that bind at least so tightly."""

    def __init__(self, text: str) -> None:
        self.text, self.depth = text, 0
        self.tokens = (
            _Token(_KINDS.get(found[0].lower(), found.lastgroup or "?"), found[0], found.start())
            for found in _TOKEN.finditer(text)
            if found.lastgroup != "comment"
        )
        self.end = _Token("end", "", len(text.rstrip()))
        self.last = self.next = next(self.tokens, self.end)

    def whole(self) -> Formula:
        formula = self.formula(0)
        self.take("end", _CONNECTIVE)
        return formula

    def several(self) -> Iterator[Formula]:
        while self.next is not self.end:
            if self.next.kind == ";":
                self.take(";")
                continue
            yield self.formula(0)
            new_line = "\n" in self.text[self.last.offset : self.next.offset]
            if not (new_line or self.next.kind in (";", "end")):
                raise self.expected(_CONNECTIVE)

    def formula(self, level: int) -> Formula:
        left = self.operand()
        while _LEVELS.get(op := self.next.kind, -1) >= level:
            parts = [left]
            while _LEVELS.get(self.next.kind) == _LEVELS[op]:
                if len(parts) > 1 and op in ("iff", "if", "implies"):  # books disagree on these
                    raise self.error("a chain of arrows can be read in two ways; add brackets")
                self.take(self.next.kind)
                parts.append(self.formula(_LEVELS[op] + 1))
            left = Formula("implies", (parts[1], parts[0])) if op == "if" else joined(op, parts)
        return left

    def operand(self) -> Formula:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep()
        kind = self.next.kind
        if kind not in ("name", "not", "(", "true", "false", *COUNTS):
            raise self.expected("a symbol, '~' or '('")
        text = self.take(kind)
        if kind == "name":
            result = symbol(text.replace(" ", ""))
            if self.text.startswith("(", self.last.offset + len(text)):
                raise self.error(f"{brief(text)} is a symbol; write its indices as {text}[1,2]")
        elif kind == "not":
            result = negation(self.operand())
        elif kind == "(":
            result = self.formula(0)
            self.take(")", "a connective or ')'")
        elif kind in COUNTS:
            result = self.count(kind)
        else:
            result = TRUE if kind == "true" else FALSE
        self.depth -= 1
        return result

    def count(self, op: str) -> Formula:
        self.take("(", f"'(', as in {op}(1, A, B)")
        count, parts = int(self.take("number", f"a number, as in {op}(1, A, B)")), []
        while self.next.kind == ",":
            self.take(",")
            parts.append(self.formula(0))
        self.take(")", "',' or ')'")
        return Formula(op, tuple(parts), count=count)

    def take(self, kind: str, wanted: str = "") -> str:
        if self.next.kind != kind:
            raise self.expected(wanted)
        self.last, self.next = self.next, next(self.tokens, self.end)
        return self.last.text

    def expected(self, wanted: str) -> InputError:
        found = "the end" if self.next is self.end else brief(self.next.text, 30)
        return self.error(f"expected {wanted} but found {found}")

    def error(self, message: str) -> InputError:
        before = self.text[: self.next.offset]
        line = before.count("\n") + 1 if "\n" in self.text else None
        column = len(before.rpartition("\n")[2]) + 1
        return InputError(f"in {brief(self.text, 60)}, {message}.", line=line, column=column)
