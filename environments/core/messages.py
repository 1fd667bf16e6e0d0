"""Messages between players.

A world carries messages if its percept is a NamedTuple with a field `messages`. They take no turn
of their own: one goes out with an action, and arrives in the hearer's next percept.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from peaslab.common import AgentError, brief
from peaslab.probability.distributions import Distribution


class Message(NamedTuple):
    """What an agent receives: the `content` that was sent, and the player who is its `sender`."""

    sender: Any
    content: Any


@dataclass(frozen=True)
class Sending:
    action: Any
    content: Any
    to: Any


def send(action: Any, content: Any, to: Any = None) -> Any:
    """Return this from an agent to act and also tell one player, or everyone, the sender too.

    The agent does `action`. The message is `content`, and `to` is the player, or None for everyone.
    """
    try:
        hash(content)
    except TypeError:
        raise AgentError(
            f"The message {brief(content)} could be changed after it is sent; "
            "use tuples for lists and frozensets for sets."
        ) from None
    if isinstance(action, Distribution):
        return action.map(lambda chosen: Sending(chosen, content, to))
    return Sending(action, content, to)


def with_messages(percept: Any, messages: tuple[Message, ...]) -> Any:
    if not messages:
        return percept
    if "messages" not in getattr(percept, "_fields", ()):
        raise AgentError(
            f"{messages[0].sender} sent a message, but the percept {brief(percept)} cannot carry "
            "it; make the percept a NamedTuple with the field `messages: tuple = ()`."
        )
    return percept._replace(messages=messages)
