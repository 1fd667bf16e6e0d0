"""Text in Prolog syntax, read into terms. Nothing in it is ever run as Python.

The text is cut into clauses at full stops, and each goes through grammar.lark. Most of a large
file is plain facts such as edge(a, 7), so one regular expression reads those, far faster.
Other facts mostly share a few shapes, such as at(_, [_, _]), and each shape is parsed only once.
"""

import math
import re
import sys
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from peaslab.common import InputError, brief
from peaslab.logic.terms.keys import freeze, thaw
from peaslab.logic.terms.terms import Term, cons, var

MAX_DIGITS = 310_000
PYTHON = {"@true": True, "@false": False, "@none": None, "@inf": math.inf, "@-inf": -math.inf}
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"', "`": "`", "\n": ""}

_COMMENT = r"%[^\n]*+|/\*.*?\*/"
_BLANK = re.compile(rf"(?:\s++|{_COMMENT})*+", re.DOTALL)
_ESCAPE = r"\\(?:x[0-9a-fA-F]+\\|.)"
_CLAUSE = re.compile(
    rf"""(?:[^.%/'"]++|{_COMMENT}|/(?!\*)|(?<=[0-9])\.(?=[0-9])
         |'(?:[^'\\\n]|{_ESCAPE})*+'|"(?:[^"\\\n]|{_ESCAPE})*+")*+""",
    re.DOTALL | re.VERBOSE,
)
_SIMPLE = r"(?:[a-z]\w*+|-?[0-9]{1,18}+|'[^'\\\n,]*+')"
_FACT = re.compile(rf"(?!not\b)([a-z]\w*+)\(({_SIMPLE}(?:, ?{_SIMPLE})*+)\)(?:\.\s*+|\Z)")

# A constant that is a whole argument or list item, so that any other could stand in its place.
_CONSTANT = re.compile(
    r"""(?<=[(\[,])\s*+([a-z]\w*+|-?[0-9]{1,18}+(?:\.[0-9]++)?|'[^'\\\n]*+'|"[^"\\\n]*+")
        (?=\s*+[,)\]])""",
    re.VERBOSE,
)
_HOLE = "\0"  # the atom that stands for a constant in a shape
_NOT_CODE = re.compile(r"""['"%]|/\*""")

_EXPECTED = (
    ({"NAME"}, "a term"),
    ({"COMMA"}, "','"),
    ({"RPAR"}, "')'"),
    ({"RSQB"}, "']'"),
    ({"ADD", "COMPARE"}, "an operator"),
    ({"$END"}, "a full stop"),
)
_HABITS = {"<=": "=<", "!=": "\\=", "&": ",", "|": ";", "#": "% for a comment", "<-": ":-"}
_HABITS |= dict.fromkeys("‘’“”`", "a straight quote") | {"and ": ",", "or ": ";", "=>": ">="}

_UNSUPPORTED = {
    "-->": "Grammar rules (-->) are not supported; pass the words along, as in s(Words, Rest).",
    "=..": "=.. is not supported; match the term with a pattern, such as f(A, B).",
}


class Place(NamedTuple):
    """Where a clause was written."""

    file: str | None = None
    line: int | None = None
    column: int = 1
    text: str = ""

    def error(self, message: str, offset: int | None = None, *, at: str = "") -> InputError:
        """An error at an offset in the clause, or on the line where a name is written."""
        if self.line is None:
            return InputError(message)
        if offset is None:
            code = re.sub(_COMMENT, lambda c: "\n" * c[0].count("\n"), self.text, flags=re.DOTALL)
            found = re.search(rf"(?<!\w){re.escape(at)}(?!\w)", code) if at else None
            below = code.count("\n", 0, found.start()) if found else 0
            return InputError(message, file=self.file, line=self.line + below)
        above = self.text[:offset].split("\n")
        column = len(above[-1]) + (self.column if len(above) == 1 else 1)
        return InputError(message, file=self.file, line=self.line + len(above) - 1, column=column)


def read(text: str, file: str | None = None) -> Iterator[tuple[Any, Place | None]]:
    """Each clause of a text, with its place. A plain fact needs none."""
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    at, line, counted, line_start = 0, 1, 0, 0
    while True:
        if fact := _FACT.match(text, at):
            yield Term(sys.intern(fact[1]), map(_simple, fact[2].split(","))), None
            at = fact.end()
            continue
        start = _end(_BLANK, text, at)
        if start == len(text):
            return
        if start > at:
            at = start
            continue
        line += text.count("\n", counted, start)
        line_start = max(line_start, text.rfind("\n", counted, start) + 1)
        counted, end = start, _end(_CLAUSE, text, start)
        place = Place(file, line, start - line_start + 1, text[start:end])
        if end < len(text) and text[end] != ".":
            what = "comment never ends; close it with */"
            if text[end] != "/":
                what = f"quote never ends; close it with {text[end]} on the same line"
            raise place.error(f"This {what}.", end - start)
        try:
            term = _by_shape(place.text)
        except _Mistake as mistake:
            near = start + mistake.args[1]
            for operator, message in _UNSUPPORTED.items():
                if operator in text[max(start, near - 2) : near + 3]:
                    raise place.error(message, mistake.args[1]) from None
            raise place.error(*mistake.args) from None
        yield term, place
        at = end + 1


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _simple(word: str) -> Any:
    word = word.lstrip(" ")
    if word[0] >= "a":
        return sys.intern(word)
    if word[0] in "'\"":
        return sys.intern(word[1:-1])
    return float(word) if "." in word else int(word)


def _by_shape(text: str) -> Any:
    """Parse a clause by filling its constants into the shape that is left without them."""
    pieces = _CONSTANT.split(text)
    between, constants = tuple(pieces[::2]), pieces[1::2]
    if not constants or not (shape := _shape(between)):
        return _parse(text)
    key, holes, variables = shape
    symbols = list(key)
    for hole, constant in zip(holes, constants, strict=True):
        symbols[hole] = _simple(constant)
    return thaw(tuple(symbols), variables)


@lru_cache(maxsize=1024)
def _shape(between: tuple[str, ...]) -> tuple[Any, list[int], list[Any]] | None:
    """The frozen term, its holes and its variables. None if the text must be parsed as it is."""
    if _NOT_CODE.search("".join(between)):  # what looked like a constant may be inside a quote
        return None
    variables: dict[Any, int] = {}
    try:
        key = freeze(_parse(f"'{_HOLE}'".join(between)), variables)
    except _Mistake:  # to be reported at its place in the real text
        return None
    return key, [at for at, symbol in enumerate(key) if symbol == _HOLE], list(variables)


class _Mistake(Exception):
    """A message, and the offset in the clause that it is about."""


@lru_cache(maxsize=1024)  # an agent asks the same few questions again and again
def _parse(text: str) -> Any:
    from lark.exceptions import UnexpectedInput

    try:
        return _parser().parse(text)
    except UnexpectedInput as error:
        raise _Mistake(*_explain(error, text)) from None


def _explain(error: Any, text: str) -> tuple[str, int]:
    token = getattr(error, "token", None)
    ended = token is not None and token.type == "$END"
    offset = len(text.rstrip()) if ended else error.pos_in_stream
    accepted = error.interactive_parser.accepts() if len(text) < 2000 else _listed(error)
    wanted = [words for names, words in _EXPECTED if names & set(accepted)]
    listed = " or ".join(filter(None, (", ".join(wanted[:-1]), *wanted[-1:])))
    found = "the end of the clause" if ended else brief(str(token or text[offset]), 30)
    near = [habit for habit in _HABITS if text.startswith(habit, offset - (len(habit) == 2))]
    near += [habit for habit in _HABITS if text.startswith(habit, offset)]
    if near:
        mend = f"; write {_HABITS[near[0]]} in place of {near[0].strip()}"
    elif "$END" in accepted and text[:offset].rstrip(" \t").endswith("\n"):
        mend = "; the line above may lack its full stop"
    else:
        mend = "; put no space between a name and its (" if found == "'('" else ""
    return f"Expected {listed} but found {found}{mend}.", offset


def _listed(error: Any) -> set[str]:
    """What may come next, roughly. Finding out exactly copies the clause for each token."""
    return set(getattr(error, "expected", None) or error.allowed)


@cache
def _parser() -> Any:
    from lark import Lark

    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", transformer=_Terms())


def _is_variable(name: str) -> bool:
    return name[0] == "_" or name[0].isupper()


def _unquote(token: Any, text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        code = found[0][1:]
        if found[0][0] != "\\":
            return code
        if code[0] == "x" and len(code) > 2 and int(code[1:-1], 16) <= sys.maxunicode:
            return chr(int(code[1:-1], 16))
        if code not in ESCAPES:
            message = f"Expected an escape such as \\n but found \\{code}; write \\\\ for a \\."
            raise _Mistake(message, token.start_pos + 1 + found.start())
        return ESCAPES[code]

    quote = text[0]
    if quote not in "'\"":
        return text
    return re.sub(f"{quote}{quote}|{_ESCAPE}", replace, text[1:-1], flags=re.DOTALL)


class _Terms:
    """What each rule of the grammar builds."""

    def infix(self, parts: list[Any]) -> Term:
        left, operator, right = parts
        return Term(str(operator), (left, right))

    def prefix(self, parts: list[Any]) -> Term:
        return Term(str(parts[0]), parts[1:])

    def declare(self, parts: list[Any]) -> Term:
        return Term(":-", [self.prefix(parts[1:])])

    def number(self, parts: list[Any]) -> int | float:
        text = str(parts[0])
        whole = text.lstrip("-").isdigit()
        if len(text) > MAX_DIGITS or not (whole or math.isfinite(float(text))):
            raise _Mistake("This number is too large.", parts[0].start_pos)
        return int(Decimal(text)) if whole else float(text)  # int() stops at 4,300 digits

    def name(self, parts: list[Any]) -> Any:
        text = str(parts[0])
        if _is_variable(text):
            return var() if text == "_" else var(text)
        return _unquote(parts[0], text)

    def python(self, parts: list[Any]) -> Any:
        return PYTHON[str(parts[0])]

    def compound(self, parts: list[Any]) -> Term:
        token, args = parts
        name = str(token)[:-1]
        if _is_variable(name):
            mend = f"write {name[0].lower() + name[1:]}, or quote it"
            message = f"Expected a name but found {name}, which is a variable; {mend}."
            raise _Mistake(message, token.start_pos)
        return Term(_unquote(token, name), args)

    def items(self, parts: list[Any]) -> Any:
        return cons(*parts[0], parts[1] if len(parts) > 1 else ()) if parts else ()

    def arguments(self, parts: list[Any]) -> list[Any]:
        if len(parts) == 1:
            return parts
        parts[0].append(parts[2])
        return parts[0]  # type: ignore[no-any-return]
