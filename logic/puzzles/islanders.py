"""Knights, who always tell the truth, and knaves, who always lie.

The model is one line: a speaker is a knight exactly when what they say is true. The rest of this
file reads what they say.
"""

import re
from collections.abc import Mapping
from os import PathLike
from typing import Any

from peaslab.common import InputError, brief
from peaslab.logic.constraints import (
    Constraint,
    Model,
    Solutions,
    Unknown,
    all_of,
    any_of,
    clue,
    domain,
    implies,
    unknown,
)
from peaslab.logic.constraints.expressions import expression
from peaslab.logic.puzzles.sentences import NUMBER, in_full, number, sentences

WHO = r"(?P<who>\w+(?:(?:,|,? and) \w+)*)"
KIND = r"(?:is|are|am)(?P<no> not)?(?P<all> both| all)?(?: a)? (?P<kind>knight|knave)s?"
SPEECH = re.compile(r"(\w+)(?: says| said| ?:)(?: that |[:, ]*)(.+)", re.I)
PLAIN = re.compile(rf"(?:both |all )?(?:of )?{WHO} (?:both |all )?{KIND}", re.I)
COUNT = re.compile(
    rf"(?P<how>at least|at most|exactly|only|just) (?P<n>{NUMBER}) of {WHO} {KIND}", re.I
)
NONE = re.compile(rf"(?:none|neither) of {WHO} {KIND}", re.I)
ALIKE = re.compile(
    rf"(?:the two of )?{WHO} are(?P<no> not)?(?: both| all)?(?: of)? "
    r"(?:(?P<same>the same)|different|opposite)(?: kinds?| types?)?",
    re.I,
)
# The "and" between two sentences, not the one between two names.
AND = re.compile(
    r"(?i)(?:(?<=knight)|(?<=knave)|(?<=knights)|(?<=knaves)|(?<=same)|(?<=different)"
    r"|(?<=kind)|(?<=kinds)|(?<=type)|(?<=types)),? (?:and|but) "
)
UNCLEAR = (
    "{} is not understood; say such things as 'B is a knave', 'A and B are the same' or "
    "'at least one of us is a knight', joined by and, or, or if ... then."
)
VAGUE = {"he", "she", "it", "they", "them", "you", "someone", "nobody", "everyone", "one", "both"}


def knights(
    statements: str | Mapping[str, str], file: str | PathLike[str] | None = None, **options: Any
) -> Solutions[dict[str, str]]:
    """What each islander is, given lines such as "A: B is a knave", or a dict of the same.

    `statements` is that text or dict. `file` is the file name to show in error messages. The
    `options`, such as `trace` and `max_steps`, are passed on to `Model.solve`.

    >>> knights({"A": "A and B are both knaves"}).first()
    {'A': 'knave', 'B': 'knight'}
    """
    if isinstance(statements, Mapping):
        statements = "\n".join(f"{name}: {words}" for name, words in statements.items())
    lines = sentences(re.sub("[\"“”'‘’]", "", in_full(statements)), file, also_at=";")
    island = Island()
    for _ in range(2):  # the first reading finds the names, so the second knows who "we" are
        said = []
        for i, (line, text) in enumerate(lines):
            if heard := re.fullmatch(r"(\w+)(?: says nothing| is silent| ?:)", text, re.I):
                island.person(heard[1])
            elif heard := SPEECH.fullmatch(text):
                speaker, claim = island.person(heard[1]), island.claim(heard[2], heard[1])
                if claim is None:
                    raise InputError(UNCLEAR.format(brief(heard[2])), file=file, line=line)
                said.append(clue(text, (speaker == "knight") == claim))
            elif (fact := island.claim(text, None)) is not None:
                said.append(clue(text, fact))
            elif i or re.search(r"\b(is|are|am)\b", text, re.I):  # else it is a title
                raise InputError(UNCLEAR.format(brief(text)), file=file, line=line)
    if not said:
        raise InputError("there are no statements; write lines like 'A: B is a knave'.", file=file)
    people = {str(person): person for person in island.people.values()}
    return Model(domain(people, ("knight", "knave")), said).solve(people, **options)


class Island:
    def __init__(self) -> None:
        self.people: dict[str, Unknown] = {}

    def person(self, name: str) -> Unknown:
        return self.people.setdefault(name.casefold(), unknown(name))

    def claim(self, text: str, speaker: str | None) -> Constraint | None:
        """A sentence as a constraint, or None if it is not understood."""
        parts: Any
        join: Any
        if found := re.fullmatch(r"if (.+?),? then (.+)", text, re.I) or re.fullmatch(
            r"if (.+?(?:knights?|knaves?|same|different)), (?!and |or )(.+)", text, re.I
        ):
            parts, join = found.groups(), lambda both: implies(*both)
        elif len(parts := re.split(r"(?i),? (?:if and only if|iff) ", text, maxsplit=1)) > 1:
            join = lambda both: both[0] == both[1]  # noqa: E731
        elif len(parts := re.split(r"(?i),? or ", text)) > 1:
            # In these puzzles "either ... or" allows both, unless it says otherwise.
            parts[0] = re.sub("(?i)^either ", "", parts[0])
            parts[-1], only_one = re.subn("(?i),? but not both$", "", parts[-1])
            join = (lambda each: sum(each) == 1) if only_one else any_of
        elif len(parts := re.split(AND, text)) > 1:
            join = all_of
        else:
            return self.simple(text, speaker)
        claims = [self.claim(part, speaker) for part in parts]
        return None if any(claim is None for claim in claims) else join(claims)

    def simple(self, text: str, speaker: str | None) -> Constraint | None:
        found = next(filter(None, (p.fullmatch(text) for p in (COUNT, NONE, ALIKE, PLAIN))), None)
        if found is None:
            return None
        group: list[Unknown] = []
        for name in re.split(r"(?i),? and |, ", found["who"]):
            word = name.casefold()
            if word in ("we", "us"):
                group += self.people.values()
            elif word in VAGUE or (word in ("i", "me") and speaker is None):
                return None
            else:
                group.append(self.person(speaker if word in ("i", "me") and speaker else name))
        if found.re is ALIKE:
            alike = all_of(person == group[0] for person in group[1:])
            return alike if bool(found["same"]) != bool(found["no"]) else ~alike
        kind = found["kind"].lower()
        if found["no"] and found["all"] and found.re is PLAIN:  # "we are not both knights"
            return ~all_of(person == kind for person in group)
        each = [person != kind if found["no"] else person == kind for person in group]
        if found.re is not COUNT:
            return all_of(each) if found.re is PLAIN else ~any_of(each)
        total, n = expression(sum(each)), number(found["n"])
        return {"at least": total >= n, "at most": total <= n}.get(found["how"].lower(), total == n)
