"""A guard whose verdicts are proved from a knowledge base."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from peaslab.agents.isolation.snapshots import Cache
from peaslab.agents.knowledge.agent import Slate, percept_facts, sensed_facts
from peaslab.agents.knowledge.memory import Facts
from peaslab.agents.shields.guards import IS_CODE, Refusals
from peaslab.common import InputError, brief
from peaslab.logic.rules.base import KnowledgeBase
from peaslab.logic.terms.reading import read
from peaslab.logic.terms.terms import Term, resolve, unknowns

QUERY = "allowed(Action)"
RECENT = 20_000  # how many of its latest verdicts a knowledge base need not prove again


class RulesGuard:
    """Refuses an action unless the query holds of it, given the facts from `sense(percept)`."""

    def __init__(
        self, kb: KnowledgeBase, query: str | None, sense: Callable[[Any], Any] | None
    ) -> None:
        self.kb, self.query, self.sense = kb, query or QUERY, sense or percept_facts
        self._scratch = Cache()
        _goal_and_action(self.query)  # so that a bad query is refused here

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
