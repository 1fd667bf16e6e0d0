"""Cryptarithms: sums in which each letter stands for a different digit."""

import re
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any

from peaslab.common import InputError, brief
from peaslab.logic.constraints import (
    Constraint,
    Model,
    Solutions,
    all_different,
    clue,
    domain,
    unknown,
)
from peaslab.logic.constraints.expressions import expression

WORD = re.compile(r"[^\W_]+")
SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "\ufeff": None})
OPERATORS = frozenset("+-*/=")
MAX_LENGTH = 5000
MAX_WORD = 100
MAX_FACTORS = 20


def cryptarithm(text: str, **options: Any) -> Solutions[dict[str, int]]:
    """The digit for each letter. The text has +, -, *, / and =, and may have several equations.

    The `options`, such as `trace` and `max_steps`, are passed on to `Model.solve`.

    >>> cryptarithm("TO + GO = OUT").first()
    {'T': 2, 'O': 1, 'G': 8, 'U': 0}
    """
    equations = read_equations(text)
    words = [word for equation in equations for word in WORD.findall(equation)]
    letters = {c: unknown(c) for word in words for c in word if not c.isdecimal()}
    model, rules = Model(), []
    for equation in equations:
        state = _as_products if "*" in equation or "/" in equation else _as_columns
        *domains, rule = state(equation, letters)
        model.add(domains)
        rules.append(rule)
    model.add(clue("the letters all differ", all_different(letters)))
    for initial in dict.fromkeys(word[0] for word in words if len(word) > 1 and word[0] in letters):
        model.add(clue(f"{initial} starts a number, so is not 0", letters[initial] != 0))
    return model.add(rules).solve(letters, **options)


def _as_columns(equation: str, letters: Mapping[str, Any]) -> Iterator[Constraint]:
    """A sum as it is done on paper: column by column from the right, with carries.

    The domains come in that order too, so that backtracking can test each column as it goes.
    """
    left, right = (["+", *side.split()] for side in equation.split("="))
    words = [
        (word, 1 if sign == adds else -1)
        for side, adds in ((left, "+"), (right, "-"))
        for sign, word in zip(side[::2], side[1::2], strict=True)
    ]
    added, width = sum(sign > 0 for _, sign in words), max(len(word) for word, _ in words)
    columns, carry = [], expression(0)
    for i in range(width):
        digits = [sign * _digit(word[~i], letters) for word, sign in words if i < len(word)]
        onward = unknown(f"carry{i + 1}") if i < width - 1 else expression(0)
        columns.append(carry + sum(digits) == 10 * onward)
        yield _column(equation, letters, i)
        if i < width - 1:
            yield domain(onward, range(added - len(words) + 1, max(added, 1)))
        carry = onward
    yield clue(equation, columns)


def _as_products(equation: str, letters: Mapping[str, Any]) -> Iterator[Constraint]:
    for i in range(max(map(len, equation.split()))):
        yield _column(equation, letters, i)
    left, right = (_value(side, letters) for side in equation.split("="))
    rules = [left == right]
    # The last digits of a product follow from the last digits of its factors. That says nothing
    # new, but says it while most of the letters are still unknown.
    for k in () if "/" in equation else (1, 2):
        left, right = (_value(side, letters, k) for side in equation.split("="))
        rules.append((left - right) % 10**k == 0)
    yield clue(equation, rules)


def read_equations(text: str, file: str | PathLike[str] | None = None) -> list[str]:
    """The equations in a text, in capitals and evenly spaced.

    `file` is the file name to show in error messages.
    """
    if len(text) > MAX_LENGTH:
        message = f"a cryptarithm has at most {MAX_LENGTH:,} characters; shorten this one."
        raise InputError(message, file=file)
    found: list[tuple[int, list[str]]] = []  # each equation's first line, and its words and signs
    for number, line in enumerate(text.translate(SIGNS).upper().splitlines(), 1):
        line = re.sub(r"^\s*[-=_]{3,}\s*$|==", "=", line.partition("#")[0])  # a ruled line too
        for part in re.split("[;,]", line):
            tokens = re.findall(r"[-+*/=]|[^-+*/=\s]+", part)
            if tokens and found and not OPERATORS.isdisjoint([found[-1][1][-1], tokens[0]]):
                found[-1][1].extend(tokens)  # a sum that is set out over several lines
            elif tokens:
                found.append((number, tokens))
    if len(found) > 1 and OPERATORS.isdisjoint(found[0][1]):
        del found[0]  # a title
    if not found:
        raise InputError("there is no equation; write one such as SEND + MORE = MONEY.", file=file)
    for number, tokens in found:
        if flaw := _flaw(tokens):
            raise InputError(f"{brief(' '.join(tokens))} {flaw}.", file=file, line=number)
    return [" ".join(tokens) for _, tokens in found]


def _flaw(tokens: list[str]) -> str | None:
    for i, token in enumerate(tokens):
        if not (token in OPERATORS if i % 2 else WORD.fullmatch(token)):
            wanted = "one of + - * / =" if i % 2 else "a word of letters and digits"
            return f"has {brief(token)} where {wanted} belongs"
    if tokens.count("=") != 1 or len(tokens) % 2 == 0:
        return "needs one = with words on each side, as in SEND + MORE = MONEY"
    if max(map(len, tokens)) > MAX_WORD or tokens.count("*") + tokens.count("/") > MAX_FACTORS:
        return f"is too long; keep to words of {MAX_WORD} letters, and {MAX_FACTORS} factors"
    return None


def _column(equation: str, letters: Mapping[str, Any], place: int) -> Constraint:
    """The letters in one place, counted from the right, are digits."""
    column = [word[~place] for word in WORD.findall(equation) if place < len(word)]
    return domain([letters[c] for c in dict.fromkeys(column) if c in letters], range(10))


def _digit(character: str, letters: Mapping[str, Any]) -> Any:
    return letters[character] if character in letters else int(character)


def _value(side: str, letters: Mapping[str, Any], last: int = MAX_WORD) -> Any:
    """One side of an equation as an expression, keeping only the last few digits of each word."""
    tokens, terms = ["+", *side.split()], []
    for sign, word in zip(tokens[::2], tokens[1::2], strict=True):
        digits = [_digit(c, letters) for c in reversed(word[-last:])]
        number = expression(sum(digit * 10**place for place, digit in enumerate(digits)))
        if sign in "+-":
            terms.append(number if sign == "+" else -number)
        else:
            terms[-1] = terms[-1] * number if sign == "*" else terms[-1] / number
    return sum(terms)
