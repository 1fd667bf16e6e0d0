"""A question about a state, written in Python or in logic."""

from collections.abc import Callable
from functools import cache
from typing import Any

from peaslab.common import InputError, brief
from peaslab.environments.contract import takes


def as_predicate(question: Any, knowledge: Any = None) -> Callable[[Any], bool]:
    if not callable(question) or not takes(question, 1):
        raise InputError(
            f"{brief(question)} is not a predicate; give a function of the state, or a query."
        )

    @cache
    def test(state: Any) -> bool:
        answer = question(state)
        if callable(answer) or (isinstance(answer, tuple) and answer and callable(answer[0])):
            from peaslab.logic import run

            return bool(run(1, (), answer))
        return bool(answer)

    return test
