"""Holding an agent to its claim that it is pure: that it acts on its percepts and memory alone.

The claim is checked three ways: every question gets the same answer twice, nothing that the agent
can reach has changed, and no random generator has moved.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any

from peaslab.agents.core.contract import Agent, FunctionAgent, PureAgent, admit, learns
from peaslab.agents.core.reflex import SimpleReflexAgent
from peaslab.agents.core.wrappers import enter
from peaslab.agents.isolation.snapshots import Snapshot
from peaslab.common import NotExactError, brief
from peaslab.common.plain import hashable
from peaslab.environments.core.worlds import World, illegal_action, name_of
from peaslab.environments.derived.audit import Luck
from peaslab.probability.distributions import Outcomes, outcomes
from peaslab.probability.streams import Stream

REPEATS = 300
_MEND = (
    "return uniform(...) or chance(...) for a random choice and keep any memory in a "
    "ModelBasedAgent, or sample it with simulate or compare"
)


def as_pure(agent: Agent) -> PureAgent:
    """The agent in the form that exact methods take. A plain function is a reflex agent."""
    if isinstance(agent, FunctionAgent):
        return SimpleReflexAgent(agent.act, peas=agent.peas, name=agent.name)
    name = name_of(agent)
    if learns(agent):
        raise NotExactError(
            f"{name} learns as it goes, so it can only be sampled; use simulate or compare, "
            "or analyse the agent that train gives."
        )
    if not isinstance(agent, PureAgent) or not hasattr(agent.act, "as_decided"):
        raise NotExactError(
            f"{name} is an ordinary object, whose memory cannot be listed; write it as a function, "
            "SimpleReflexAgent or ModelBasedAgent, or sample it with simulate or compare."
        )
    return agent


class Mind:
    """An agent's two functions, checked. Get one from `examine`."""

    def __init__(self, agent: PureAgent, world: World, steps: int | None) -> None:
        self.agent, self.name, self.shared = agent, name_of(agent), world
        self.reflex = type(agent).remember is PureAgent.remember
        self.position = {action: number for number, action in enumerate(world.actions)}
        self.decisions: dict[Any, tuple[Outcomes, Any]] = {}
        self.asked: list[tuple[Any, Sequence[Any], Outcomes]] = []
        self.effort = 0  # the nodes that the agent says it has expanded
        self.luck = Luck(rng := Stream())
        enter(agent, world, steps, rng, tuple)
        self.first, self.fingerprint = agent.memory, self._fingerprint()
        self._require_same(self.first, agent.first_memory(world, steps))
        self.check()

    def remember(self, memory: Any, last_action: Any, percept: Any) -> Any:
        if self.reflex:
            return percept
        updated = self.agent.remember(memory, last_action, percept)
        try:
            hash(updated)
        except TypeError:
            raise NotExactError(
                f"The memory of {self.name} is {brief(updated)}, which is not hashable; build it "
                "from tuples and frozensets, or sample the agent with simulate or compare."
            ) from None
        self._require_same(updated, self.agent.remember(memory, last_action, percept))
        return updated

    def decide(self, memory: Any, legal: Sequence[Any]) -> tuple[Outcomes, Any]:
        """The (action, probability) pairs, in the agent's own order, and the reason."""
        key = hashable(memory), tuple(legal)
        if (decision := self.decisions.get(key)) is None:
            choice, reason = self.agent.decide(memory, legal)
            if not self.decisions:  # a second call could undo a change, such as a flipped flag
                self.check()
            for action, _ in (listed := outcomes(choice)):
                if action not in legal:
                    raise illegal_action(self.name, action, legal)
            self._require_same(listed, outcomes(self.agent.decide(memory, legal)[0]))
            self.effort += getattr(reason, "expanded", 0)
            decision = self.decisions[key] = listed, reason
            if len(self.asked) < REPEATS:
                self.asked.append((memory, legal, listed))
        return decision

    def check(self) -> None:
        """Refuse the agent if it has drawn a random number or changed anything so far."""
        if self.luck.drawn():
            raise NotExactError(f"{self.name} draws its own random numbers; {_MEND}.")
        if self._fingerprint() != self.fingerprint:
            raise NotExactError(
                f"{self.name} keeps hidden state, or a random generator of its own; {_MEND}."
            )

    def finish(self) -> None:
        """Ask again and again, to catch a generator that is made afresh for each answer."""
        for memory, legal, listed in islice(cycle(self.asked), REPEATS):
            self._require_same(listed, outcomes(self.agent.decide(memory, legal)[0]))
        self.check()

    def _require_same(self, one: Any, other: Any) -> None:
        if one != other:
            self.check()
            raise NotExactError(
                f"{self.name} answered one question with {brief(one)} and then {brief(other)}; "
                f"{_MEND}."
            )

    def _fingerprint(self) -> bytes:
        return Snapshot(self.agent, self.shared).fingerprint()


@contextmanager
def examine(world: World, agent: Agent, steps: int | None) -> Iterator[Mind]:
    """Question a copy of an agent. On leaving, raise `NotExactError` if it proved impure."""
    pure = as_pure(agent)
    admit(pure, world)
    with Snapshot(pure, shared=world).copies() as fresh:
        yield (mind := Mind(fresh(0), world, steps))
        mind.finish()
