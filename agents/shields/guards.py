"""A guard says which actions a shield refuses, and why."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, Protocol

from peaslab.common import AgentError, InputError, brief
from peaslab.environments.core.worlds import name_of

IS_CODE = (
    "This shield is code, and an agent file holds only data; write it as rules, "
    "or save its .agent and shield that again after loading."
)

Refusals = dict[Any, Any]  # each refused action, and why


class ActionGuard(Protocol):
    def refusals(self, percept: Any, legal: Sequence[Any]) -> Refusals: ...

    def to_data(self) -> dict[str, Any]:
        """What an agent file holds of it. Raises `InputError` if it is Python code."""


class FunctionGuard:
    """Refuses an action unless `allowed(percept, action)` is true."""

    def __init__(self, allowed: Callable[[Any, Any], Any]) -> None:
        self.allowed, self.why = allowed, f"{name_of(allowed)}(percept, action) is false"

    def refusals(self, percept: Any, legal: Sequence[Any]) -> Refusals:
        return {action: self.why for action in legal if not self._allows(percept, action)}

    def _allows(self, percept: Any, action: Any) -> bool:
        verdict = self.allowed(percept, action)
        if isinstance(verdict, str | list | tuple | set | dict | Generator):  # of actions, perhaps
            raise AgentError(
                f"The shield {name_of(self.allowed)} gave {brief(verdict)}; "
                "return True or False, to say whether this one action is allowed."
            )
        return bool(verdict)

    def to_data(self) -> dict[str, Any]:
        raise InputError(IS_CODE)


def nothing_allowed(percept: Any, refused: Refusals) -> AgentError:
    action, why = next(iter(refused.items()))
    return AgentError(
        f"The shield allows no action at {brief(percept)}; allow at least one for every percept. "
        f"It refuses {brief(action)} because:\n{why}"
    )
