"""A question about a state, written in Python or in logic."""

import re
from collections.abc import Callable, Set
from functools import cache
from typing import Any

from peaslab.common import InputError, brief
from peaslab.environments.core.contract import takes
from peaslab.environments.core.peas import field_names


def as_predicate(question: Any, knowledge: Any = None) -> Callable[[Any], bool]:
    """A test of a state, from a function that gives a truth value or a goal, or from a query."""
    if isinstance(question, str):
        return cache(_StateQuery(question, knowledge))
    if not callable(question) or not takes(question, 1):
        raise InputError(
            f"{brief(question)} is not a predicate; give a function of the state, or a query."
        )

    @cache
    def test(state: Any) -> bool:
        answer = question(state)
        if answer is None:
            raise InputError(f"The predicate gave None for {brief(state)}; is a return missing?")
        # A goal is a function or, in kanren, a tuple that begins with one. Both look true.
        if callable(answer) or (isinstance(answer, tuple) and answer and callable(answer[0])):
            from peaslab.logic import run

            return bool(run(1, True, answer))
        return bool(answer)

    return test


class _StateQuery:
    """Asks a query where `state(S)` holds, and `field(Value)` for each of the state's fields.

    A field that is a set gives a fact for each member.
    """

    __shared__ = True  # its knowledge base is its own, and each state's facts are taken back

    def __init__(self, text: str, knowledge: Any) -> None:
        from peaslab.logic import KnowledgeBase

        if not isinstance(knowledge, KnowledgeBase | str | None):
            raise InputError(
                f"knowledge must be a KnowledgeBase or its text, not {brief(knowledge)}."
            )
        if isinstance(knowledge, KnowledgeBase):
            self.kb = knowledge.copy()
        else:
            self.kb = KnowledgeBase.from_text(knowledge or "")
        self.text, self.declared = text, set[str]()

    def __call__(self, state: Any) -> bool:
        from peaslab.logic import Term

        fields = {"state": state} | {name: getattr(state, name) for name in field_names(state)}
        for name in fields.keys() - self.declared:
            if re.search(rf"\b{name}\(\s*\(", self.text):  # it would silently match no state
                raise InputError(f"In a query, write a tuple as a list, such as {name}([4, 2]).")
            self.kb.declare(name, 1)
            self.declared.add(name)
        facts = [
            Term(name, [member])
            for name, value in fields.items()
            for member in (value if isinstance(value, Set) and name != "state" else [value])
        ]
        for fact in facts:
            self.kb.tell(fact)
        answer = self.kb.holds(self.text)
        for fact in facts:
            self.kb.retract(fact)
        return answer
