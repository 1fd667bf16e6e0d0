"""The sentences of a logic grid's file."""

import re
from collections.abc import Callable, Iterator
from os import PathLike
from typing import Any, NamedTuple

from peaslab.common import InputError, brief
from peaslab.logic.puzzles.sentences import NUMBER, in_full, number, sentences


class Claim(NamedTuple):
    """That item a stands in some relation to b, which for the kind "at" is a position."""

    kind: str
    a: Any
    b: Any
    n: int = 0
    denied: bool = False
    neither: bool = False


IS = r"(?: is| are)?(?P<no> not)?"
STEPS = rf"(?:directly|immediately|just|(?P<n>{NUMBER})(?: places?| positions?)?)"
LEFT = r"(?:(?:to the |on the )?left of|before)"
RIGHT = r"(?:(?:to the |on the )?right of|after)"
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
RANK = "|".join([*ORDINALS, "last"])
PLACE = rf"{NUMBER}|{RANK}|middle"
# The most particular wordings come first.
WORDINGS = [
    (kind, re.compile(rf"(?P<a>.+?){wording}", re.IGNORECASE))
    for kind, wording in [
        ("steps left", rf"{IS} {STEPS} {LEFT} (?P<b>.+)"),
        ("steps right", rf"{IS} {STEPS} {RIGHT} (?P<b>.+)"),
        ("left", rf"{IS}(?: somewhere)? {LEFT} (?P<b>.+)"),
        ("right", rf"{IS}(?: somewhere)? {RIGHT} (?P<b>.+)"),
        ("apart", rf"{IS} (?:next to|beside|(?P<n>{NUMBER}) (?:apart|away) from) (?P<b>.+)"),
        ("apart", rf" and (?P<b>.+?){IS} (?:(?P<n>{NUMBER}) apart|next to each other)"),
        ("at", rf"{IS} (?:at|in)(?: the| position)? (?P<b>{PLACE})"),
        ("same", r"(?: is(?P<no> not)? | ?(?P<bang>!)?==? ?)(?P<b>.+)"),
        ("at", rf"{IS} (?P<b>{RANK})"),
        ("same", r" (?:(?:does|do)(?P<no> not) have|has|have) (?:an? )?(?P<b>.+)"),
    ]
]


def key(name: Any) -> str:
    """Names match whatever their letter case and spacing."""
    return " ".join(str(name).casefold().split())


def read_grid(
    text: str,
    file: str | PathLike[str] | None,
    add_category: Callable[[str, list[str]], Any],
    add_clue: Callable[[str], Any],
    knows: Callable[[str], bool],
) -> None:
    """Pass on each line `name: item, item, ...` as a category, and then the others as clues."""
    lines = sentences(text, file)
    if not any(":" in sentence for _, sentence in lines):
        raise InputError("there are no categories; write lines like 'pet: cat, dog'.", file=file)
    # Lists go first, because a clue can be read only once its items are known.
    for line, sentence in sorted(lines, key=lambda line: _lateness(line[1])):
        name, colon, rest = sentence.partition(":")
        try:
            if colon and any(knows(claim.a) for claim in _readings(in_full(rest.strip()))):
                add_clue(rest.strip())  # a clue with a label, as in "Note: Ann is first"
            elif colon and rest:  # with nothing after it, it is a heading such as "Clues:"
                items = re.split("[,;]", rest) if re.search("[,;]", rest) else rest.split()
                add_category(name.strip(), [item.strip() for item in items if item.strip()])
            elif not colon and (line != lines[0][0] or any(_readings(sentence))):  # else a title
                add_clue(sentence)
        except InputError as error:
            raise InputError(error.message, file=file, line=line) from None


def _lateness(sentence: str) -> int:
    _, colon, rest = sentence.partition(":")
    return int(not colon or (not re.search("[,;]", rest) and any(_readings(in_full(rest)))))


def read_claims(sentence: str, knows: Callable[[str], bool]) -> tuple[list[Claim], bool]:
    """The alternatives that a sentence offers, and whether exactly one of them must be true."""

    def best(text: str) -> Claim | None:
        """The reading whose names are all known, or failing that the one with most."""
        readings = list(_readings(text))
        return min(readings, key=strangers, default=None)

    def strangers(claim: Claim) -> int:
        return (not knows(claim.a)) + (claim.kind != "at" and not knows(claim.b))

    text = in_full(" ".join(sentence.split()).rstrip("."))
    if (whole := best(text)) and not strangers(whole):
        return [whole], False
    text, exclusive = re.subn(r"(?i)\beither ", "", text, count=1)
    text, neither = re.subn(r"(?i)\bneither ", "", text, count=1)
    parts = re.split(r"(?i),? nor " if neither else r"(?i),? or ", text)
    readings = [None if knows(part) else best(part) for part in parts]
    example = next((claim for claim in readings if claim), None)
    if example is None:
        raise InputError(
            f"{brief(sentence)} is not understood; join two items with is, is not, is left of, "
            "is directly left of, is next to or is 2 apart from, or write 'item is at 3'."
        )
    claims: list[Claim] = []
    for part, claim in zip(parts, readings, strict=True):
        if claim is not None:
            example = claim
        elif any(readings[: len(claims)]):  # "a is b or c"
            place = re.fullmatch(rf"(?i)(?:at )?({PLACE})", part) if example.kind == "at" else None
            claim = example._replace(b=_place(place[1]) if place else part)
        else:  # "a or b is c"
            claim = example._replace(a=part)
        claims.append(claim._replace(neither=bool(neither)))
    if example.denied and readings[0] and len(parts) > 1 and not any(readings[1:]):
        # "a is not b or c" denies both. Taken word for word, it would hardly ever be false.
        return [claim._replace(denied=False, neither=True) for claim in claims], False
    if len(claims) == 1 and (exclusive or neither):
        raise InputError(f"{brief(sentence)} offers no second choice; add one with or, or nor.")
    return claims, bool(exclusive)


def _readings(text: str) -> Iterator[Claim]:
    for kind, wording in WORDINGS:
        if found := wording.fullmatch(text):
            parts = found.groupdict()
            b = _place(parts["b"]) if kind == "at" else parts["b"]
            denied = bool(parts.get("no") or parts.get("bang"))
            yield Claim(kind, parts["a"], b, number(parts.get("n") or "1"), denied)


def _place(text: str) -> int | str:
    if (word := text.lower()) in ORDINALS:
        return ORDINALS.index(word) + 1
    return word if word in ("last", "middle") else number(word)
