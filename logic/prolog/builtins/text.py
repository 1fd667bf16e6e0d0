"""Atoms, strings, characters and codes, and going between them and numbers or terms."""

from collections.abc import Callable, Iterator
from typing import Any

from peaslab.common import InputError
from peaslab.logic.prolog.cells import (
    CONS,
    NIL,
    Foreign,
    Ref,
    StringTerm,
    deref,
    is_a,
    make_list,
    variables,
)
from peaslab.logic.prolog.convert import to_cells
from peaslab.logic.prolog.errors import (
    Thrown,
    error,
    need_character,
    need_integer,
    need_list,
    need_natural,
    out_of_domain,
    unbound,
    wrong_type,
)
from peaslab.logic.prolog.machine import Frame, Machine
from peaslab.logic.prolog.procedures import builtin, control
from peaslab.logic.terms import tokens
from peaslab.logic.terms.reading import read
from peaslab.logic.terms.terms import Var
from peaslab.logic.terms.writing import numeral

Form = Callable[[str], Any]  # makes a term of some type from text


def is_bound(term: Any) -> bool:
    return type(deref(term)) is not Ref


def text_of(m: Machine, term: Any, lists: bool = True) -> str:
    """The text of an atom, a number or a string or, with `lists`, of characters or codes."""
    kind = type(term := deref(term))
    if kind is str or kind is StringTerm:
        text = term if kind is str else term.text
    elif kind in (int, float, Foreign):
        text = str(term.value) if kind is Foreign else numeral(term)
    elif lists and (term is NIL or is_a(term, CONS)):
        text = "".join(map(need_character, need_list(term, m.spend)))
    elif term is NIL:
        text = "[]"
    else:
        raise wrong_type("text", term)
    m.spend(1 + len(text) // 16)
    return text  # type: ignore[no-any-return]


def as_chars(text: str) -> Any:
    return make_list(text)


def as_codes(text: str) -> Any:
    return make_list(map(ord, text))


def number_in(text: str) -> int | float | None:
    digits = text[1:] if text[:1] in ("+", "-") else text
    try:
        number = tokens.number(digits) if tokens.NUMBER.fullmatch(digits) else None
    except tokens.Mistake:
        return None
    return -number if number is not None and text[0] == "-" else number


def _syntax_error(reason: str, message: str) -> Thrown:
    return error(("syntax_error", reason), lambda: message)


def _as_number(text: str) -> Any:
    if (number := number_in(text.lstrip())) is None:
        raise _syntax_error("illegal_number", f"{text[:40]!r} is not a number.")
    return number


def _as_number_or_atom(text: str) -> Any:
    return text if (number := number_in(text)) is None else number


def _give(m: Machine, term: Any, text: str, form: Form) -> bool:
    """Unify a term with text in some form. If it already is text of any type, compare the two."""
    if type(deref(term)) in (str, StringTerm, int, float):
        return text_of(m, term) == text
    m.spend(len(text) if form in (as_chars, as_codes) else 1)
    return m.unify(term, form(text))


def _add_conversion(name: str, left_form: Form, right_form: Form) -> None:
    def convert(m: Machine, left: Any, right: Any) -> bool:
        if is_bound(left):
            text = text_of(m, left, lists=StringTerm in (left_form, right_form))
            if is_a(deref(right), CONS) and not variables(right):
                return text_of(m, right) == text  # characters serve for codes, and so on
            return _give(m, right, text, right_form)
        return m.unify(left, left_form(text_of(m, right)))

    builtin(name)(convert)


def _add_number_conversion(name: str, form: Form) -> None:
    def convert(m: Machine, number: Any, text: Any) -> bool:
        if is_bound(number) and type(deref(number)) not in (int, float):
            raise wrong_type("number", number)
        try:
            spelling = text_of(m, text)
        except Thrown:
            if not is_bound(number):
                raise
            return m.unify(text, form(text_of(m, number)))
        return m.unify(number, _as_number(spelling))

    builtin(name)(convert)


for _suffix, _form in (("chars", as_chars), ("codes", as_codes)):
    _add_conversion("atom_" + _suffix, str, _form)
    _add_conversion("string_" + _suffix, StringTerm, _form)
    _add_number_conversion("number_" + _suffix, _form)
_add_conversion("atom_string", str, StringTerm)
_add_conversion("string_to_atom", StringTerm, str)
_add_conversion("name", _as_number_or_atom, as_codes)

builtin("text_to_string")(lambda m, text, string: m.unify(string, StringTerm(text_of(m, text))))
builtin("upcase_atom")(lambda m, text, upper: _give(m, upper, text_of(m, text).upper(), str))
builtin("downcase_atom")(lambda m, text, lower: _give(m, lower, text_of(m, text).lower(), str))
builtin("string_upper")(
    lambda m, text, upper: _give(m, upper, text_of(m, text).upper(), StringTerm)
)
builtin("string_lower")(
    lambda m, text, lower: _give(m, lower, text_of(m, text).lower(), StringTerm)
)


@builtin("atom_length", "string_length")
def _length(m: Machine, text: Any, size: Any) -> bool:
    found = len(text_of(m, text))
    return need_integer(size) == found if is_bound(size) else m.unify(size, found)


@builtin("char_code")
def _char_code(m: Machine, character: Any, code: Any) -> bool:
    if not is_bound(character):
        return m.unify(character, need_character(need_integer(code)))
    if type(deref(character)) is not str:
        raise wrong_type("character", character)
    return m.unify(code, ord(need_character(character)))


@builtin("atom_number")
def _atom_number(m: Machine, text: Any, number: Any) -> bool:
    if not is_bound(text):
        return m.unify(text, text_of(m, number))
    if type(deref(text)) not in (str, StringTerm):
        raise wrong_type("atom", text)
    return (found := number_in(text_of(m, text))) is not None and m.unify(number, found)


@builtin("number_string")
def _number_string(m: Machine, number: Any, text: Any) -> bool:
    if not is_bound(text):
        return m.unify(text, StringTerm(text_of(m, number)))
    return (found := number_in(text_of(m, text).lstrip())) is not None and m.unify(number, found)


@builtin("string_code")
def _string_code(m: Machine, position: Any, text: Any, code: Any) -> bool:
    n, letters = need_natural(position), text_of(m, text)
    return 0 < n <= len(letters) and m.unify(code, ord(letters[n - 1]))


def _add_concat(name: str, form: Form) -> None:
    def concat(m: Machine, left: Any, right: Any, whole: Any, k: Frame) -> Frame | None:
        first, last = (
            text_of(m, each, False) if is_bound(each) else None for each in (left, right)
        )
        if first is not None and last is not None:
            return k if _give(m, whole, first + last, form) else None
        text = text_of(m, whole, False)
        if first is not None:
            return (
                k if text.startswith(first) and m.unify(right, form(text[len(first) :])) else None
            )
        if last is not None:
            return (
                k if text.endswith(last) and m.unify(left, form(text.removesuffix(last))) else None
            )
        splits = (("+", form(text[:n]), form(text[n:])) for n in range(len(text) + 1))
        return m.choose(("+", left, right), splits, k)

    control(name)(concat)


def _add_sub(name: str, form: Form) -> None:
    def sub(m: Machine, whole: Any, before: Any, size: Any, after: Any, part: Any, k: Frame) -> Any:
        text = text_of(m, whole, False)
        known = [need_integer(each) if is_bound(each) else None for each in (before, size, after)]
        wanted = text_of(m, part, False) if is_bound(part) else None
        found = (
            ("sub", start, n, len(text) - start - n, part if wanted else form(text[start:][:n]))
            for start, n in _spans(text, wanted, *known)
        )
        return m.choose(("sub", before, size, after, form("") if wanted == "" else part), found, k)

    control(name)(sub)


def _spans(text: str, part: str | None, before: Any, size: Any, after: Any) -> Iterator[Any]:
    """The start and the length of each piece of a text that fits what is known."""
    size = size if part is None else len(part)
    if before is None and size is not None and after is not None:
        before = len(text) - size - after
    for start in range(len(text) + 1) if before is None else [before]:
        room = len(text) - start
        sizes = [size] if size is not None else range(room + 1) if after is None else [room - after]
        if start >= 0 and (part is None or text.startswith(part, start)):
            yield from ((start, n) for n in sizes if 0 <= n <= room)


_add_concat("atom_concat", str)
_add_concat("string_concat", StringTerm)
_add_sub("sub_atom", str)
_add_sub("sub_string", StringTerm)


@builtin("atomic_list_concat", "concat_atom")
def _join(m: Machine, parts: Any, whole: Any) -> bool:
    return _give(m, whole, "".join(text_of(m, p, False) for p in need_list(parts, m.spend)), str)


@builtin("atomic_list_concat", "concat_atom")
def _join_or_split(m: Machine, parts: Any, separator: Any, whole: Any) -> bool:
    between = text_of(m, separator)
    try:
        texts = [text_of(m, part, False) for part in need_list(parts, m.spend)]
    except Thrown as thrown:
        if thrown.ball[1] != "instantiation_error":
            raise
        if not is_bound(whole):
            raise unbound() from None
        if not between:
            raise out_of_domain("non_empty_atom", "") from None
        m.spend(len(pieces := text_of(m, whole).split(between)))
        return m.unify(parts, make_list(pieces))
    m.spend(len(texts) * len(between) // 16)
    return _give(m, whole, between.join(texts), str)


@builtin("split_string")
def _split_string(m: Machine, whole: Any, separators: Any, padding: Any, parts: Any) -> bool:
    breaks, pad = text_of(m, separators), text_of(m, padding)
    text, pieces, start = text_of(m, whole).strip(pad), [], 0
    m.spend(len(text))
    while start <= len(text):
        while start < len(text) and text[start] in pad:  # so a run of padded breaks counts as one
            start += 1
        end = next((n for n in range(start, len(text)) if text[n] in breaks), len(text))
        pieces.append(StringTerm(text[start:end].rstrip(pad)))
        start = end + 1
    return m.unify(parts, make_list(pieces))


def parse(m: Machine, text: str) -> tuple[Any, Any]:
    """The term that a text spells, and a list of Name = Variable."""
    m.spend(2 * len(text))
    try:
        term, _ = next(read(text, syntax=m.database.syntax), ("end_of_file", None))
    except InputError as problem:
        raise _syntax_error(
            "illegal_term", f"Cannot read {text[:40]!r}: {problem.message}"
        ) from None
    refs: dict[Any, Ref] = {}
    cells = to_cells(term, refs)
    return cells, make_list(("=", v.token, cell) for v, cell in refs.items() if type(v) is Var)


@builtin("atom_to_term")
def _atom_to_term(m: Machine, text: Any, term: Any, bindings: Any) -> bool:
    return m.unify(("-", term, bindings), ("-", *parse(m, text_of(m, text))))


_CLASSES: dict[str, Callable[[str], bool]] = {
    "alnum": str.isalnum,
    "alpha": str.isalpha,
    "csym": lambda c: c.isalnum() or c == "_",
    "csymf": lambda c: c.isalpha() or c == "_",
    "ascii": str.isascii,
    "white": lambda c: c in " \t",
    "space": lambda c: c.isspace() and c not in "\x1c\x1d\x1e\x1f",
    "cntrl": lambda c: c < " " or "\x7f" <= c <= "\x9f",
    "digit": lambda c: "0" <= c <= "9",
    "graph": lambda c: c.isprintable() and not c.isspace(),
    "print": str.isprintable,
    "upper": str.isupper,
    "lower": str.islower,
    "punct": lambda c: c.isprintable() and not c.isalnum() and not c.isspace(),
    "end_of_line": lambda c: c in "\n\r",
    "newline": lambda c: c == "\n",
    "period": lambda c: c in ".!?",
    "quote": lambda c: c in "'\"`",
    "paren": lambda c: c in "()[]{}",
}
_RELATIVES: dict[str, Callable[[str], Any]] = {  # each gives a weight, a character or None
    "digit": lambda c: int(c) if "0" <= c <= "9" else None,
    "xdigit": lambda c: int(c, 16) if c in "0123456789abcdefABCDEF" else None,
    "upper": lambda c: c.lower()[0] if c.isupper() else None,
    "lower": lambda c: c.upper()[0] if c.islower() else None,
    "to_lower": lambda c: c.upper()[0],  # as SWI-Prolog 9.0 has them: c is its relative, lowered
    "to_upper": lambda c: c.lower()[0],
}


def _add_classifier(name: str, form: Form) -> None:
    def classify(m: Machine, character: Any, kind: Any, k: Frame) -> Frame | None:
        given = is_bound(character)
        letters = [need_character(character)] if given else map(chr, range(256))
        if type(kind := deref(kind)) is str and kind in _CLASSES:
            return m.choose(
                character,
                (character if given else form(c) for c in letters if _CLASSES[kind](c)),
                k,
            )
        if type(kind) is not tuple or len(kind) != 2 or kind[0] not in _RELATIVES:
            raise out_of_domain("char_type", kind)
        other = kind[1]
        if is_bound(other) and not kind[0].endswith("digit"):
            other = form(letter := need_character(other))
            if kind[0].startswith("to_"):
                changed = letter.lower()[0] if kind[0] == "to_lower" else letter.upper()[0]
                if not given or need_character(character) == changed:
                    return k if given or m.unify(character, form(changed)) else None
        found = (
            ("-", character if given else form(c), form(value) if type(value) is str else value)
            for c in letters
            if (value := _RELATIVES[kind[0]](c)) is not None
        )
        return m.choose(("-", character, other), found, k)

    control(name)(classify)


_add_classifier("char_type", str)
_add_classifier("code_type", ord)
