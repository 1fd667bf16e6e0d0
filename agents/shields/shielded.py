"""`Shielded`: any agent, limited to the actions that a function or a knowledge base allows.

The agent is told that only the allowed actions are legal, so it chooses, plans and learns among
them. An agent that takes no notice is overruled.
"""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from peaslab.agents.core.contract import Agent, AgentStream, PureAgent, as_decided, learns, settle
from peaslab.agents.core.learner import Learner, Play, as_learner
from peaslab.agents.core.wrappers import enter
from peaslab.agents.isolation.purity import as_pure
from peaslab.agents.isolation.snapshots import Cache
from peaslab.agents.learning.adapters import as_agent
from peaslab.agents.planning.limits import with_allowed
from peaslab.agents.planning.planner import MOST_WORLDS
from peaslab.agents.shields.guards import ActionGuard, FunctionGuard, Refusals, nothing_allowed
from peaslab.agents.shields.vetoes import enforce
from peaslab.common import AgentError, InputError, NotExactError, brief
from peaslab.common.plain import hashable
from peaslab.environments.core.contract import Environment, takes
from peaslab.environments.core.worlds import name_of
from peaslab.probability.streams import Stream


class Shielded(Agent):
    """Limits an `agent` to the actions that are allowed.

    - `allowed`: a function of (percept, action) that returns True or False, or else a
      `KnowledgeBase` or its text.
    - `query`: what to ask the knowledge base, with one variable for the action. The default is
      `allowed(Action)`.
    - `sense`: a function from the percept to the facts that the knowledge base is told. The default
      is `percept_facts`.

    The result can be trained if `agent` can, and analysed exactly if `agent` can.

    When the shield refuses an action, the step's reason has three parts. `refused` is a dict from
    each refused action to the proof, or to the function's name. `overruled` is a tuple that holds
    the agent's choice if it was refused. `reason` is the agent's own reason.

    >>> from peaslab.agents import RandomAgent
    >>> from peaslab.environments import VacuumWorld
    >>> from peaslab.experiments import simulate
    >>> careful = Shielded(RandomAgent(), lambda percept, action: action != "Suck")
    >>> "Suck" in [step.action for step in simulate(VacuumWorld(), careful).steps]
    False
    """

    _self_contained = True

    def __new__(cls, agent: Any = None, *arguments: Any, **options: Any) -> Self:
        """Pick the subclass that can do what the agent can."""
        kind: Any = cls
        if cls is Shielded and agent is not None:
            kind = _kind_for(as_agent(agent))
        shield: Self = super().__new__(kind)
        return shield

    def __init__(
        self,
        agent: Any,
        allowed: Any,
        query: str | None = None,
        *,
        sense: Callable[[Any], Any] | None = None,
    ) -> None:
        self.guard, self._worlds = _as_guard(allowed, query, sense), Cache()
        self._hold(as_agent(agent))

    def begin(self, world: Any, steps: int | None, rng: Stream) -> None:
        super().begin(world, steps, rng)
        self.rng = rng
        self._allowed: Sequence[Any] | None = None  # until there is a percept to judge by
        self._actor = enter(self.agent, self._limited(world), steps, rng, self._legal_for_agent)
        if isinstance(rng, AgentStream):  # an agent beside this one is not behind the shield
            rng.legal_actions = self._legal

    def act(self, percept: Any) -> Any:
        self._allowed, refused = self._judge(percept, self.legal_actions())
        actor = self._actor
        action, reason = settle(actor.act(percept), actor.reason, self.rng)
        action, self.reason = settle(*enforce(action, reason, self._allowed, refused), self.rng)
        self.belief, self.expanded = actor.belief, actor.expanded
        return action

    def _hold(self, agent: Agent) -> None:
        self.agent, self.peas, self.name = agent, agent.peas, f"shielded {name_of(agent)}"

    def _around(self, agent: Any) -> "Shielded":
        """The same shield around another agent."""
        agent = as_agent(agent)
        is_ours = type(self) in (Shielded, _PureShielded, _ShieldedLearner)
        twin: Shielded = object.__new__(_kind_for(agent)) if is_ours else copy.copy(self)
        twin.guard, twin._worlds = self.guard, self._worlds
        twin._hold(agent)
        return twin

    def _legal_for_agent(self) -> Sequence[Any]:
        return self.legal_actions() if self._allowed is None else self._allowed

    def _judge(self, percept: Any, legal: Sequence[Any]) -> tuple[Sequence[Any], Refusals]:
        """The legal actions that are allowed, and the rest with the reasons against them."""
        if not legal:
            raise AgentError(f"{self.name} needs a world; run it with simulate or train.")
        refused = self.guard.refusals(percept, legal)
        allowed = tuple(action for action in legal if action not in refused)
        if not allowed:
            raise nothing_allowed(percept, refused)
        return allowed, refused

    def _limited(self, world: Any) -> Any:
        """The rules as the agent is told them. A planner keeps its work if they stay the same."""
        if not isinstance(world, Environment):
            return world

        def allowed(percept: Any, legal: Sequence[Any]) -> Sequence[Any]:
            refused = self.guard.refusals(percept, legal)
            return tuple(action for action in legal if action not in refused)

        if id(world) not in self._worlds:
            if len(self._worlds) >= MOST_WORLDS:
                self._worlds.clear()
            self._worlds[id(world)] = with_allowed(world, allowed)
        return self._worlds[id(world)]


class _ShieldedLearner(Shielded, Learner):
    """The shield around a learner, which looks ahead only to the actions that will be allowed."""

    def _hold(self, agent: Agent) -> None:
        super()._hold(agent)
        hooks = self._hooks()
        self.default_episodes = hooks.default_episodes
        self.curve_unit, self.curve_meaning = hooks.curve_unit, hooks.curve_meaning

    def _hooks(self) -> Learner:
        return as_learner(self.agent) or Learner()

    def learn(
        self, percept: Any, action: Any, reward: float, next_percept: Any, terminated: bool
    ) -> None:
        if learns(self.agent):
            if not terminated and (legal := self.legal_actions()):
                self._allowed, _ = self._judge(next_percept, legal)
            self.agent.learn(percept, action, reward, next_percept, terminated)

    def prepare(self, episodes: int) -> None:
        self._hooks().prepare(episodes)

    def frozen(self) -> Shielded:
        return self._around(self._hooks().frozen())

    def has_fit(self) -> bool:
        return self._hooks().has_fit()

    def fit(self, world: Any, *, play: Play, **plan: Any) -> tuple[Any, Sequence[float]]:
        trained, curve = self._hooks().fit(
            self._limited(world),
            play=lambda player, number: play(self._around(player), number),
            **plan,
        )
        return self._around(trained), curve


@dataclass(frozen=True)
class _Memory:
    """The agent's own memory, and the percept, which the shield needs. `key` stands for both."""

    inner: Any = field(compare=False)
    percept: Any = field(compare=False)
    key: Any


class _PureShielded(Shielded, PureAgent):
    """The shield around a pure agent, as the three functions that exact analysis asks for."""

    agent: PureAgent

    def _hold(self, agent: Agent) -> None:
        super()._hold(as_pure(agent))

    @as_decided
    def act(self, percept: Any) -> Any:
        action = PureAgent.act(self, percept)
        self.agent.memory = self.memory.inner  # which its belief is read from
        self.belief, self.expanded = self.agent.belief, getattr(self.reason, "expanded", 0)
        return action

    def first_memory(self, world: Any, steps: int | None) -> _Memory:
        first = self.agent.first_memory(self._limited(world), steps)
        return _Memory(first, None, first)

    def remember(self, memory: _Memory, last_action: Any, percept: Any) -> _Memory:
        inner = self.agent.remember(memory.inner, last_action, percept)
        is_reflex = type(self.agent).remember is PureAgent.remember  # its memory is the percept
        return _Memory(inner, percept, (None if is_reflex else inner, hashable(percept)))

    def decide(self, memory: _Memory, legal: Sequence[Any]) -> tuple[Any, Any]:
        allowed, refused = self._judge(memory.percept, legal)
        choice, reason = self.agent.decide(memory.inner, allowed)
        return enforce(choice, reason, allowed, refused)


def _kind_for(agent: Agent) -> type[Shielded]:
    if as_learner(agent):
        return _ShieldedLearner
    try:
        as_pure(agent)
    except NotExactError:
        return Shielded
    return _PureShielded


def _as_guard(allowed: Any, query: str | None, sense: Callable[[Any], Any] | None) -> ActionGuard:
    if callable(allowed) and takes(allowed, 2):
        if query or sense:
            raise InputError(
                "query and sense go with a KnowledgeBase; leave them out for a function."
            )
        return FunctionGuard(allowed)
    from peaslab.agents.shields.rules import RulesGuard  # logic is slow to load
    from peaslab.logic.rules.base import KnowledgeBase

    rules = KnowledgeBase.from_text(allowed) if isinstance(allowed, str) else allowed
    if not isinstance(rules, KnowledgeBase):
        raise InputError(
            f"{name_of(allowed) if callable(allowed) else brief(allowed)} cannot say what is "
            "allowed; give a function of (percept, action), a KnowledgeBase, or its text."
        )
    return RulesGuard(rules, query, sense)
