"""Prolog text cut into tokens: names, variables, numbers, quoted text and punctuation."""

import math
import re
import sys
from decimal import Decimal
from typing import Any, NamedTuple

from peaslab.logic.terms.syntax import PYTHON, SYMBOLS

MAX_DIGITS = 310_000
ESCAPES = dict(zip("ntrabfves\\'\"`", "\n\t\r\a\b\f\v\x1b \\'\"`", strict=True))
COMMENT = r"%[^\n]*+|/\*.*?\*/"
BLANK = re.compile(rf"(?:\s++|{COMMENT})*+", re.DOTALL)

_ESCAPE = r"\\(?:x[0-9a-fA-F]++\\?|[0-7]++\\?|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[c\n]\s*+|.)"
_QUOTED = "|".join(rf"{q}(?:[^{q}\\]++|{q}{q}|{_ESCAPE})*+{q}" for q in "'\"`")
_NUMBER = (
    rf"0'(?:{_ESCAPE}|''|.)|0x[0-9a-fA-F]++|0o[0-7]++|0b[01]++|[1-9][0-9]?'[0-9a-zA-Z]++"
    r"|1\.0Inf|1\.5NaN|[0-9]++(?:_[0-9]++)*+(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?"
)
NUMBER = re.compile(_NUMBER, re.DOTALL)
_TOKEN = re.compile(
    rf"""(?:\s++|{COMMENT})*+
    (?:(?P<punctuation>[()\[\]{{}},|])|(?P<number>{_NUMBER})|(?P<word>\w++)|(?P<quoted>{_QUOTED})
      |(?P<end>\.(?=[\s%\w]|/\*|\Z)|\Z)|(?P<python>@(?:true|false|none|-?inf)\b)
      |(?P<unended>/\*|['"`])|(?P<name>{SYMBOLS}++|[!;])|(?P<other>.))""",
    re.DOTALL | re.VERBOSE,
)
_KIND_OF_QUOTE = {"'": "quoted", '"': "string", "`": "codes"}


class Token(NamedTuple):
    kind: str  # name, quoted, variable, number, python, string, codes, end, or the punctuation
    value: Any
    start: int
    end: int


class Mistake(Exception):
    """A message, and the offset in the text that it is about."""


def clause_tokens(text: str, start: int) -> list[Token]:
    """The tokens from an offset up to the next full stop, or else the end of the text."""
    tokens = []
    for found in _TOKEN.finditer(text, start):
        kind = found.lastgroup or ""
        value: Any = found[kind]
        at = found.start(kind)
        if kind == "punctuation":
            kind = value
        elif kind == "word":
            kind = "variable" if value[0] == "_" or value[0].isupper() else "name"
        elif kind == "number":
            value = number(value, at)
        elif kind == "quoted":
            kind, value = _KIND_OF_QUOTE[value[0]], _unquote(value[1:-1], value[0], at + 1)
        elif kind == "python":
            value = PYTHON[value]
        elif kind == "unended":
            what, closer = ("comment", "*/") if value == "/*" else ("quote", value)
            raise Mistake(f"This {what} never ends; close it with {closer}.", at)
        elif kind == "other" and value > "\xa0" and value.isprintable() and value not in "‘’“”":
            kind = "name"  # a symbol such as ¬ or →
        if kind in ("name", "quoted"):
            value = sys.intern(value)  # so that equal atoms are quick to compare
        tokens.append(Token(kind, value, at, found.end()))
        if kind == "end":
            break
    return tokens


def number(text: str, at: int = 0) -> int | float:
    """The value of text that matches NUMBER."""
    if len(text) > MAX_DIGITS:
        raise Mistake("This number is too large.", at)
    if text.startswith("0'"):
        if len(letter := _unquote(text[2:], "'", at + 2)) != 1:
            raise Mistake("Expected one character after 0'.", at)
        return ord(letter)
    if "'" in text:
        base, digits = text.split("'")
        try:
            return int(digits, int(base))
        except ValueError:
            raise Mistake(f"This is not a number in base {base}.", at) from None
    if text[:2] in ("0x", "0o", "0b"):
        return int(text, 0)
    if text.replace("_", "").isdigit():
        return int(text) if len(text) < 100 else int(Decimal(text))  # int() stops at 4,300 digits
    if text.endswith(("Inf", "NaN")):
        return float(text[3:])
    if not math.isfinite(value := float(text)):
        raise Mistake("This number is too large.", at)
    return value


def _unquote(text: str, quote: str, at: int) -> str:
    def replace(found: re.Match[str]) -> str:
        code = found[0][1:]
        if found[0][0] == quote:
            return quote
        if code in ESCAPES:
            return ESCAPES[code]
        if code[0] in "c\n":  # the text goes on after this gap
            return ""
        if code[0] in "01234567":
            point = int(code.rstrip("\\"), 8)
        else:
            point = int(code[1:].rstrip("\\"), 16) if len(code) > 1 else -1
        if not 0 <= point <= sys.maxunicode:
            message = f"Expected an escape such as \\n but found \\{code[:9]}; write \\\\ for a \\."
            raise Mistake(message, at + found.start())
        return chr(point)

    return re.sub(f"{quote}{quote}|{_ESCAPE}", replace, text, flags=re.DOTALL)
