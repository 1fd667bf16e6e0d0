"""Two agents to measure others against: one that guesses, and one that looks everything up."""

from collections.abc import Mapping, Sequence
from typing import Any

from peaslab.agents.core.contract import PureAgent
from peaslab.common import AgentError, InputError, brief
from peaslab.probability.distributions import Distribution


class RandomAgent(PureAgent):
    """Picks any legal action, each equally often."""

    def remember(self, memory: Any, last_action: Any, percept: Any) -> None:
        return None

    def decide(self, memory: Any, legal: Sequence[Any]) -> tuple[Any, Any]:
        share = 1 / len(legal)
        return Distribution(tuple([(action, share) for action in legal])), "chosen at random"


class TableDrivenAgent(PureAgent):
    """Looks up the whole sequence of percepts so far, and takes `default` if it is not there.

    `table` is a dict from tuples of percepts, oldest first, to actions.

    >>> agent = TableDrivenAgent({("dry",): "water", ("dry", "moist"): "wait"})
    >>> agent.act("dry"), agent.act("moist")
    ('water', 'wait')
    """

    memory: Any = ()

    def __init__(self, table: Mapping[tuple[Any, ...], Any], default: Any = None) -> None:
        if not all(isinstance(key, tuple) for key in table):
            raise InputError("Each key of the table must be a tuple of percepts, oldest first.")
        self.table, self.default = dict(table), default
        self.longest = max(map(len, table), default=0)

    def first_memory(self, world: Any, steps: int | None) -> tuple[Any, ...]:
        return ()

    def remember(self, memory: Any, last_action: Any, percept: Any) -> tuple[Any, ...]:
        # Once the sequence is longer than every key it can never match, so it need not grow.
        return memory if len(memory) > self.longest else (*memory, percept)

    def decide(self, memory: Any, legal: Sequence[Any]) -> tuple[Any, Any]:
        if memory in self.table:
            return self.table[memory], f"the table's entry for these {len(memory)} percepts"
        if self.default is None:
            raise AgentError(
                f"The table has no entry for the percepts {brief(memory, 200)}; "
                "add one, or give a default action."
            )
        return self.default, "the table has no entry, so the default"
