"""Puzzles written as short sentences, one to a line."""

import re
from os import PathLike

from peaslab.common import InputError

WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBER = r"\d{1,6}|" + "|".join(WORDS)
BULLET = re.compile(r"(?i)(?:(?:clue|hint|rule)(?: ?\d+)? ?[.):]|\(?\d+[.)]|[-*•]) ")
SHORT_FORMS = re.compile(r"(?i)\b(?:(is|are|does|do)n['’]t|(I)['’]m)\b")
MAX_LINE = 1000


def number(text: str) -> int:
    return int(text) if text.isdecimal() else WORDS.index(text.casefold())


def in_full(text: str) -> str:
    """The text with "isn't", "I'm" and their like written out."""
    return SHORT_FORMS.sub(lambda short: f"{short[1]} not" if short[1] else "I am", text)


def sentences(
    text: str, file: str | PathLike[str] | None, also_at: str = "\n"
) -> list[tuple[int, str]]:
    """Each sentence with its line number, less comments, bullets, spare spaces and full stops."""
    found = []
    for line_number, line in enumerate(text.replace("\ufeff", "").splitlines(), 1):
        for part in line.partition("#")[0].split(also_at):
            if len(part) > MAX_LINE:
                message = f"a sentence has at most {MAX_LINE:,} characters; split this one."
                raise InputError(message, file=file, line=line_number)
            sentence = " ".join(part.split()).strip(".,; ")
            if bullet := BULLET.match(sentence):
                sentence = sentence[bullet.end() :]
            if sentence:
                found.append((line_number, sentence))
    return found
