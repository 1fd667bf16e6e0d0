"""Formulas from text, as people type them: `B <=> P | Q`, `B ⇔ P ∨ Q` or `B iff P or Q`."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from peaslab.common import InputError, brief
from peaslab.common.files import FileName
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
_CONNECTIVE = "a connective such as &, | or =>"
_LEVELS = {op: level for level, op in enumerate(SIGNS)} | {"if": 1}
_FIRST_ORDER = re.compile(r"[∀∃≠]|\b(?i:forall|exists|all) +\w|\w\([^\W\d]|[\w)] *!?= *\w")
_USE_FIRST_ORDER = "For quantifiers, predicates and =, use peaslab.logic.firstorder"


def parse(source: Any) -> Formula:
    """One formula, from text or from a sympy expression.

    `source` may also be True, False or a propositional `Formula`, which is returned as it is.

    >>> parse("rain and not umbrella -> wet")
    rain & ~umbrella => wet
    """
    if isinstance(source, Formula):
        if source.first_order:
            raise InputError(f"{brief(source)} is not propositional. {_USE_FIRST_ORDER}.")
        return source
    if isinstance(source, str):
        return _FormulaParser(source).whole()
    if isinstance(source, bool):
        return TRUE if source else FALSE
    if hasattr(source, "free_symbols"):
        return from_sympy(source)
    raise InputError(f"{brief(source)} is not a formula; give text or a sympy expression.")


def sentences_in(source: Any, parser: "type[Connectives] | None" = None) -> list[Any]:
    """The sentences in a collection, or in a text that has one to a line or `;` between them."""
    if isinstance(source, str):
        several = parser or "\n" in source or ";" in source
        return list((parser or _FormulaParser)(source).several()) if several else [source]
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        return [source]
    unordered = isinstance(source, set | frozenset)  # a set's own order changes from run to run
    parts = sorted(source, key=str) if unordered else source
    return [sentence for part in parts for sentence in sentences_in(part, parser)]


def lexicon(spellings: dict[str, str], first: str = "") -> tuple[dict[str, str], re.Pattern[str]]:
    """The kind of each spelling, and a pattern for tokens that tries `first` before the rest."""
    kinds = {text: kind for kind, texts in spellings.items() for text in texts.split()}
    marks = sorted((text for text in kinds if not text.isalpha()), key=len, reverse=True)
    words = r"(?P<comment>#.*)|(?P<name>[^\W\d]\w*'*(?:\[[\w, -]*\])?)|(?P<number>[0-9]{1,9})|"
    return kinds, re.compile(first + words + "|".join(map(re.escape, marks)) + r"|[^\s\ufeff]")


class FormulaToken(NamedTuple):
    kind: str
    text: str
    offset: int


class TokenReader:
    """Steps through the tokens of a text. A subclass gives their `pattern` and their `kinds`."""

    kinds: dict[str, str]
    pattern: re.Pattern[str]

    def __init__(self, text: str, file: FileName | None = None) -> None:
        self.text, self.file, self.depth, kinds = text, file, 0, self.kinds
        self.tokens = (
            FormulaToken(
                kinds.get(found[0].lower(), found.lastgroup or "other"), found[0], found.start()
            )
            for found in self.pattern.finditer(text)
            if found.lastgroup != "comment"
        )
        self.end = FormulaToken("end", "", len(text.rstrip()))
        self.last, self.next = self.end, next(self.tokens, self.end)

    def take(self, kind: str, wanted: str = "") -> str:
        if self.next.kind != kind:
            raise self.expected(wanted or repr(kind))
        self.last, self.next = self.next, next(self.tokens, self.end)
        return self.last.text

    def skip(self, *kinds: str) -> str:
        """Take the next token if it is of one of these kinds, and give its kind, or else ""."""
        if self.next.kind not in kinds:
            return ""
        self.take(self.next.kind)
        return self.last.kind

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep()

    def expected(self, wanted: str) -> InputError:
        found = "the end" if self.next is self.end else brief(self.next.text, 30)
        return self.error(f"expected {wanted} but found {found}")

    def error(self, message: str) -> InputError:
        before = self.text[: self.next.offset]
        line = before.count("\n") + 1 if "\n" in self.text else None
        column = len(before.rpartition("\n")[2]) + 1
        shown = self.text[len(before) - column + 1 :].partition("\n")[0].strip()
        message = f"in {brief(shown, 60)}, {message}{self.advice(shown)}."
        return InputError(message, file=self.file, line=line, column=column)

    def advice(self, line: str) -> str:
        """What to add to the message about a bad line."""
        return ""


class Connectives(TokenReader):
    """Precedence climbing: `formula(level)` reads the connectives that bind at least so tightly."""

    def whole(self) -> Formula:
        formula = self.formula(0)
        self.take("end", _CONNECTIVE)
        return formula

    def several(self, until: str = "end") -> Iterator[Formula]:
        while self.next.kind not in ("end", until):
            if self.skip(";"):
                continue
            yield self.formula(0)
            new_line = "\n" in self.text[self.last.offset : self.next.offset]
            if not (new_line or self.next.kind in (";", "end", until)):
                raise self.expected(_CONNECTIVE)

    def formula(self, level: int, first: Formula | None = None) -> Formula:
        left = first or self.operand()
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
        self.descend()
        result = self.primary()
        self.depth -= 1
        return result

    def primary(self) -> Formula:
        """An operand that is not an atom. A subclass reads those."""
        kind = self.skip("not", "(", "true", "false", *COUNTS)
        if kind == "not":
            return negation(self.operand())
        if kind == "(":
            inside = self.formula(0)
            self.take(")", "a connective or ')'")
            return inside
        if not kind:
            raise self.expected("a symbol, '~' or '('")
        return self.count(kind) if kind in COUNTS else TRUE if kind == "true" else FALSE

    def count(self, op: str) -> Formula:
        self.take("(", f"'(', as in {op}(1, A, B)")
        count, parts = int(self.take("number", f"a number, as in {op}(1, A, B)")), []
        while self.next.kind == ",":
            self.take(",")
            parts.append(self.formula(0))
        self.take(")", "',' or ')'")
        return Formula(op, tuple(parts), count=count)


class _FormulaParser(Connectives):
    kinds, pattern = lexicon(SPELLINGS)

    def primary(self) -> Formula:
        if self.next.kind != "name":
            return super().primary()
        text = self.take("name")
        if self.text.startswith("(", self.last.offset + len(text)):
            raise self.error(f"{brief(text)} is a symbol; write its indices as {text}[1,2]")
        return symbol(text.replace(" ", ""))

    def advice(self, line: str) -> str:
        return f". {_USE_FIRST_ORDER}" if _FIRST_ORDER.search(line) else ""
