"""A world's step as text for a language model, and the model's reply as an action."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from peaslab.common import brief
from peaslab.environments.core.peas import PEAS

MOST_READ = 20_000  # characters at the end of a reply, which is where its answer is
_THINKING = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL)  # of a reasoning model
_LABEL = re.compile(r"""\b(?:action|answer)[*_"'`]{0,3} ?[:=]""", re.IGNORECASE)
_DENIAL = re.compile(r"\b(not|never|avoid|cannot|instead of|rather than)\b|n['’]t\b", re.IGNORECASE)
_WRAPPING = " \t\r\n*_`\"'“”‘’.!"


class Remembered(NamedTuple):
    percept: str
    action: str
    reward: float


def action_names(actions: Sequence[Any]) -> dict[str, Any]:
    """The actions by the names that the model sees. 1 and "1" need their quotation marks."""
    names = {str(action): action for action in actions}
    return names if len(names) == len(actions) else {repr(action): action for action in actions}


def write_prompt(
    peas: PEAS, instructions: str, past: Sequence[Remembered], percept: str, legal: Sequence[str]
) -> str:
    lines = [
        "You are an agent. Choose the action that leads to the highest total reward.",
        f"Environment: {peas.environment}",
        f"Performance measure: {peas.performance}",
        *([f"Sensors: {', '.join(peas.sensors)}"] if peas.sensors else []),
        *([instructions] if instructions else []),
        *(["", "Your latest steps, oldest first:"] if past else []),
        *(f"- You saw {seen}, chose {action} and got {reward:g}." for seen, action, reward in past),
        "",
        f"You now see: {percept}",
        f"Legal actions: {' | '.join(legal)}",
        'End your reply with "Action:" and one legal action.',
    ]
    return "\n".join(lines)


def write_retry(prompt: str, reply: str, legal: Sequence[str]) -> str:
    return (
        f"{prompt}\n\nYour reply was {brief(reply, 200)}, which does not name one legal action. "
        f"Reply with just one of: {' | '.join(legal)}"
    )


def read_reply(reply: str, names: Sequence[str]) -> str | None:
    """The action that a reply names, or None if it names none or leaves any doubt.

    >>> moves = ["north", "south", "north east"]
    >>> read_reply("South is blocked.\\n**Action:** North east.", moves)
    'north east'
    >>> read_reply("north or south", moves), read_reply("Don't go north", moves)
    (None, None)
    """
    text = _THINKING.sub("", reply[-MOST_READ:]).strip()
    *reasoning, answer = _LABEL.split(text)
    if reasoning:
        answer = answer.lstrip(" \t\r\n*").partition("\n")[0]
    for bare in (text, answer.strip(), answer.strip(_WRAPPING)):
        if bare in names:
            return bare
    found = set()
    for name in sorted(names, key=len, reverse=True):  # "north east" hides the "north" in it
        has_twin = sum(other.casefold() == name.casefold() for other in names) > 1
        flags = 0 if has_twin or (len(name) == 1 and len(answer.split()) > 1) else re.IGNORECASE
        answer, count = re.subn(_pattern(name), "\0", answer, flags=flags)
        found |= {name} if count else set()
    return found.pop() if len(found) == 1 and not _DENIAL.search(answer) else None


def _pattern(name: str) -> str:
    """A name as a whole word or number, with any spacing around its brackets and commas."""
    parts = re.findall(r"\w+|\S", name) or [name]
    return r"(?<![\w.−-])" + r"\s{0,3}".join(map(re.escape, parts)) + r"(?![\w-]|[.,]\d|['’]\w)"
