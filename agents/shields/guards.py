"""A guard says which actions a shield refuses, and why."""

from collections.abc import Callable, Generator, Sequence
from functools import lru_cache
from typing import Any, Protocol

from peaslab.agents.isolation.snapshots import Cache
from peaslab.agents.knowledge.agent import Facts, Slate, percept_facts, sensed_facts
from peaslab.common import AgentError, InputError, brief
from peaslab.environments.core.contract import takes
from peaslab.environments.core.worlds import name_of
from peaslab.logic.rules.base import KnowledgeBase
from peaslab.logic.terms.reading import read
from peaslab.logic.terms.terms import Term, resolve, unknowns

QUERY = "allowed(Action)"
RECENT = 20_000  # how many of its latest verdicts a knowledge base need not prove again
IS_CODE = (
    "This shield is code, and an agent file holds only data; write it as rules, "
    "or save its .agent and shield that again after loading."
)

Refusals = dict[Any, Any]  # each refused action, and why


class Guard(Protocol):
    def refusals(self, percept: Any, legal: Sequence[Any]) -> Refusals: ...

    def to_data(self) -> dict[str, Any]:
        """What an agent file holds of it. Raises `InputError` if it is Python code."""


def as_guard(allowed: Any, query: str | None, sense: Callable[[Any], Any] | None) -> Guard:
    if isinstance(allowed, KnowledgeBase | str):
        rules = KnowledgeBase.from_text(allowed) if isinstance(allowed, str) else allowed
        return RulesGuard(rules, query or QUERY, sense or percept_facts)
    if not (callable(allowed) and takes(allowed, 2)):
        raise InputError(
            f"{name_of(allowed) if callable(allowed) else brief(allowed)} cannot say what is "
            "allowed; give a function of (percept, action), "
            "a KnowledgeBase, or its text."
        )
    if query or sense:
        raise InputError("query and sense go with a KnowledgeBase; leave them out for a function.")
    return FunctionGuard(allowed)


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


class RulesGuard:
    """Refuses an action unless the query holds of it, given the facts from `sense(percept)`."""

    def __init__(self, kb: KnowledgeBase, query: str, sense: Callable[[Any], Any]) -> None:
        self.kb, self.query, self.sense, self._scratch = kb, query, sense, Cache()
        _goal_and_action(query)  # so that a bad query is refused here

    def refusals(self, percept: Any, legal: Sequence[Any]) -> Refusals:
        if "judge" not in self._scratch:
            self._scratch["judge"] = _Judge(self.kb, self.query)
        judge: _Judge = self._scratch["judge"]
        judge.slate.declare_flags(percept)
        return judge.refusals(sensed_facts(self.sense, percept), tuple(legal))

    def to_data(self) -> dict[str, Any]:
        if self.sense is not percept_facts or self.kb.uses_python:
            raise InputError(IS_CODE)
        return {"rules": self.kb.to_text(), "query": self.query}


class _Judge:
    """Puts the query to a copy of the knowledge base."""

    def __init__(self, kb: KnowledgeBase, query: str) -> None:
        self.slate, self.query = Slate(kb), query
        self.goal, self.action = _goal_and_action(query)
        # The same facts lead to the same verdicts, unless a predicate is Python code.
        self.refusals = lru_cache(maxsize=0 if kb.uses_python else RECENT)(self._refusals)

    def _refusals(self, facts: Facts, legal: tuple[Any, ...]) -> Refusals:
        kb = self.slate.holding(facts)
        proofs = {action: kb.why_not(resolve(self.goal, {self.action: action})) for action in legal}
        return {action: proof for action, proof in proofs.items() if proof is not None}


def _goal_and_action(query: str) -> tuple[Term, Any]:
    """A query as a term, and its one variable."""
    goals = [term for term, _ in read(query)] if isinstance(query, str) else []
    variables = list(dict.fromkeys(unknowns(goals[0], {}))) if len(goals) == 1 else []
    if len(variables) != 1 or not isinstance(goals[0], Term):
        raise InputError(
            f"A shield's query has one variable, for the action, as in {QUERY}; "
            f"{brief(query)} does not."
        )
    return goals[0], variables[0]


def nothing_allowed(percept: Any, refused: Refusals) -> AgentError:
    action, why = next(iter(refused.items()))
    return AgentError(
        f"The shield allows no action at {brief(percept)}; allow at least one for every percept. "
        f"It refuses {brief(action)} because:\n{why}"
    )
