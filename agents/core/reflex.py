"""Agents that follow rules: on the percept alone, or on a memory of what they have perceived."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from peaslab.agents.core.contract import Decision, PureAgent
from peaslab.common import AgentError, InputError, brief
from peaslab.environments.core.peas import PEAS
from peaslab.environments.core.worlds import name_of
from peaslab.probability.distributions import outcomes


class Rule(NamedTuple):
    """If `condition(percept)` holds, do `action`, which may be a function of the percept.

    The rule's `name` is given as the reason for the action.
    """

    name: str
    condition: Callable[[Any], Any]
    action: Any

    def __str__(self) -> str:
        return f"rule: {self.name}"


Program = Callable[[Any], Any] | Iterable[Rule | tuple[str, Callable[[Any], Any], Any]]


class SimpleReflexAgent(PureAgent):
    """Acts on the current percept alone, by a function or by the first rule that matches.

    `program` is the function, or a list of `Rule`s. `peas` says what the agent needs of a world,
    and `name` is what results call it.

    >>> agent = SimpleReflexAgent([
    ...     Rule("water dry soil", lambda soil: soil == "dry", "water"),
    ...     Rule("otherwise wait", lambda soil: True, "wait"),
    ... ])
    >>> agent.act("dry"), str(agent.reason)
    ('water', 'rule: water dry soil')
    """

    def __init__(self, program: Program, *, peas: PEAS | None = None, name: str = "") -> None:
        self.program = program if callable(program) else None
        self.rules = () if callable(program) else _as_rules(program)
        self.name = name or type(self).__name__
        fixed = [rule.action for rule in self.rules if not callable(rule.action)]
        actuators = dict.fromkeys(action for choice in fixed for action, _ in outcomes(choice))
        self.peas = peas or (PEAS(actuators=tuple(actuators)) if actuators else None)
        self._default_reason = f"{name_of(program)}(percept) returned it"

    def decide(self, memory: Any, legal: Sequence[Any]) -> tuple[Any, Any]:
        if self.program is not None:
            choice = self.program(memory)
            return choice if isinstance(choice, Decision) else (choice, self._default_reason)
        for rule in self.rules:
            if rule.condition(memory):
                return (rule.action(memory) if callable(rule.action) else rule.action), rule
        raise AgentError(
            f"No rule of {self.name} matches {brief(memory)}; add a last rule that always does."
        )


class ModelBasedAgent(SimpleReflexAgent):
    """Keeps a memory of what it cannot see now, and applies its program or its rules to that.

    `update(memory, last_action, percept)` returns the next memory. At first `last_action` is None.

    `peas` says what the agent needs of a world, and `name` is what results call it.
    """

    def __init__(
        self,
        memory: Any,
        update: Callable[[Any, Any, Any], Any],
        program: Program,
        *,
        peas: PEAS | None = None,
        name: str = "",
    ) -> None:
        super().__init__(program, peas=peas, name=name)
        self.memory = self._first = memory
        self.update = update
        self._default_reason = f"{name_of(program)}(memory) returned it"

    def first_memory(self, world: Any, steps: int | None) -> Any:
        return self._first

    def remember(self, memory: Any, last_action: Any, percept: Any) -> Any:
        updated = self.update(memory, last_action, percept)
        if updated is None and isinstance(memory, list | dict | set):
            raise AgentError(f"{name_of(self.update)} returned None; return the memory from it.")
        return updated

    @property
    def belief(self) -> Any:
        try:
            hash(self.memory)
        except TypeError:  # it may be changed in place, and a record must show it as it was
            return repr(self.memory)
        return self.memory


def _as_rules(rules: Any) -> tuple[Rule, ...]:
    try:
        if isinstance(rules, Mapping):
            rules = [(name, *rule) for name, rule in rules.items()]
        made = tuple(Rule(*rule) for rule in rules)
    except TypeError:
        made = ()
    if not made or not all(callable(rule.condition) for rule in made):
        raise InputError(
            f"{brief(rules)} is not a program; give a function, "
            "or a list of Rule(name, condition, action)."
        )
    return made
