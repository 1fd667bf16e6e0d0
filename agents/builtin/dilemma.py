"""Well-known strategies for the prisoner's dilemma."""

from typing import Any

from peaslab.agents.core.reflex import ModelBasedAgent, Rule, SimpleReflexAgent
from peaslab.environments.builtin.games.dilemma import COOPERATE, DEFECT


def always_cooperate() -> SimpleReflexAgent:
    """Cooperates whatever happens."""
    return SimpleReflexAgent([Rule("always", lambda last: True, COOPERATE)], name="cooperator")


def always_defect() -> SimpleReflexAgent:
    """Defects whatever happens."""
    return SimpleReflexAgent([Rule("always", lambda last: True, DEFECT)], name="defector")


def tit_for_tat() -> SimpleReflexAgent:
    """Cooperates at first, and then does what the other did last."""
    rules = [
        Rule("they defected, so do the same", lambda last: last.theirs == DEFECT, DEFECT),
        Rule("otherwise cooperate", lambda last: True, COOPERATE),
    ]
    return SimpleReflexAgent(rules, name="tit-for-tat")


def pavlov() -> SimpleReflexAgent:
    """Keeps a move that paid well and changes one that did not: cooperates if both did the same."""
    rules = [
        Rule("we did the same", lambda last: last.mine == last.theirs, COOPERATE),
        Rule("we differed", lambda last: True, DEFECT),
    ]
    return SimpleReflexAgent(rules, name="pavlov")


def grudger() -> ModelBasedAgent:
    """Cooperates until the other defects, and never again."""
    rules = [
        Rule("they once defected", lambda wronged: wronged, DEFECT),
        Rule("they have never defected", lambda wronged: True, COOPERATE),
    ]

    def update(wronged: bool, last_action: Any, last: Any) -> bool:
        return wronged or last.theirs == DEFECT

    return ModelBasedAgent(False, update, rules, name="grudger")
