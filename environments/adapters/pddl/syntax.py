"""PDDL's brackets: from text to nested lists that remember where they were written."""

import re
from typing import Any

from peaslab.common import InputError

MAX_DEPTH = 100

# A ? begins a word even with no space before it, as in a competition file's (aircraft?a).
_TOKEN = re.compile(r"[()]|\??[^\s()?]+|\?")
_NAME = re.compile(r"\w[\w.+*/'-]*")


class Word(str):
    """A name, a variable, a keyword or a number."""

    file: str
    line: int


class Form(list[Any]):
    """The words and forms between two brackets."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"({' '.join(map(str, self))})"

    @property
    def head(self) -> str:
        return str(self[0]) if self and isinstance(self[0], str) else ""


Piece = Word | Form


def placed(piece: Any, file: str, line: int) -> Any:
    piece.file, piece.line = file, line
    return piece


def read_forms(text: str, file: str = "") -> Form:
    """Everything in the text but its comments.

    >>> read_forms("(on a b) ; a comment")
    [['on', 'a', 'b']]
    """
    if not isinstance(text, str):
        raise InputError(f"PDDL is text, not {text!r:.60}; for a file, use from_files.")
    unclosed: list[Form] = [placed(Form(), file, 1)]
    for line, written in enumerate(re.split(r"\r\n?|\n", text), start=1):
        for token in _TOKEN.findall(written.partition(";")[0]):
            if token == "(":
                if len(unclosed) > MAX_DEPTH:
                    message = f"brackets are nested over the limit of {MAX_DEPTH} deep."
                    raise InputError(message, file=file, line=line)
                unclosed[-1].append(form := placed(Form(), file, line))
                unclosed.append(form)
            elif token != ")":
                unclosed[-1].append(placed(Word(token), file, line))
            elif len(unclosed) > 1:
                unclosed.pop()
            elif stray := _shut_out(unclosed[0]):
                name = f"({stray.head} ...)" if isinstance(stray, Form) else stray
                raise mistake(stray, f"there is a ) too many before this {name}; remove it.")
            else:
                raise InputError("this ) closes nothing; remove it.", file=file, line=line)
    if len(unclosed) > 1:
        form = _swallower(unclosed[1]) or unclosed[-1]
        raise mistake(form, f"a ) is missing in this ({form.head} ...); add it.")
    return unclosed[0]


def _swallower(definition: Form) -> Form | None:
    """The first section that has run on into the next, which is where the bracket was lost."""
    for section in definition:
        inside = list(section) if isinstance(section, Form) else []
        for piece in inside:
            if isinstance(piece, Form):
                if piece.head.startswith(":"):
                    return section  # type: ignore[no-any-return]
                inside += piece
    return None


def _shut_out(top: Form) -> Piece | None:
    """The first keyword or section that an early bracket has cut off from where it belongs."""
    for piece in top:
        if isinstance(piece, Form) and piece.head.startswith(":"):
            return piece
        for part in piece if isinstance(piece, Form) and piece.head == "define" else ():
            if isinstance(part, Word) and part.startswith(":"):
                return part
    return None


def mistake(where: Piece, message: str) -> InputError:
    return InputError(message, file=where.file, line=where.line)


def shown(piece: Piece) -> str:
    text = str(piece)
    return text if len(text) <= 60 else text[:59] + "…"


def as_form(piece: Piece, example: str, length: int | None = None) -> Form:
    if not isinstance(piece, Form) or length not in (None, len(piece)):
        raise mistake(piece, f"expected something like {example}, but found {shown(piece)}.")
    return piece


def as_word(piece: Piece, what: str = "a name") -> str:
    if not isinstance(piece, Word):
        raise mistake(piece, f"expected {what}, but found {shown(piece)}.")
    return str(piece)


def as_name(piece: Piece) -> str:
    """A name that is being declared. This catches a comma, or a dash from a word processor."""
    if not _NAME.fullmatch(name := as_word(piece)):
        raise mistake(piece, f"{shown(piece)!r} cannot be a name; use letters, digits, - and _.")
    return name


def typed_list(pieces: list[Piece]) -> list[tuple[Any, list[Word]]]:
    """Each item, with the types of which it has one. An item with no type given has none.

    >>> typed_list(read_forms("a b - block t - (either table shelf) c"))
    [('a', ['block']), ('b', ['block']), ('t', ['table', 'shelf']), ('c', [])]
    """
    typed: list[tuple[Any, list[Word]]] = []
    waiting, rest = list[Piece](), iter(pieces)
    for piece in rest:
        if isinstance(piece, Form) or not piece.startswith("-"):
            waiting.append(piece)
            continue
        kind = placed(Word(piece[1:]), piece.file, piece.line) or next(rest, None)  # or -block
        if kind is None:
            raise mistake(piece, "a type is missing after this -; write name - type.")
        kinds: list[Any] = kind[1:] if isinstance(kind, Form) and kind.head == "either" else [kind]
        for each in kinds or [kind]:
            as_word(each, "a type")
        typed += [(item, kinds) for item in waiting]
        waiting = []
    return typed + [(item, []) for item in waiting]
