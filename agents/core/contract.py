"""What an agent is: something that turns percepts into actions, and can say why."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from peaslab.common import AgentError, InputError, brief
from peaslab.environments.core.contract import takes
from peaslab.environments.core.peas import PEAS
from peaslab.environments.core.worlds import name_of
from peaslab.probability.distributions import Distribution
from peaslab.probability.streams import Stream


class Decision(NamedTuple):
    """An action, or a distribution of them, and the reason: anything that prints well."""

    action: Any
    reason: Any


def because(action: Any, reason: Any) -> Decision:
    """Return this from an agent's program to give the reason along with the action."""
    return Decision(action, reason)


class Agent:
    """Subclass this and write `act`. A learner also has
    `learn(percept, action, reward, next_percept, terminated)`.

    Each episode gets a fresh copy of the agent, so nothing carries over from one to the next.
    """

    peas: PEAS | None = None  # the sensors and actuators that the agent cannot do without
    reason: Any = None  # why it took its last action
    belief: Any = None  # what it thought was so, for replays
    expanded: int = 0  # the nodes that its last action took, for which a timed world can charge
    _legal: Callable[[], Sequence[Any]] | None = None

    def begin(self, world: Any, steps: int | None, rng: Stream) -> None:
        """Get ready for an episode, given the rules, the step limit and a random stream."""

    def act(self, percept: Any) -> Any:
        """An action, a `Distribution` of actions, or `because(action, reason)`."""
        raise AgentError(f"{name_of(self)} has no act(self, percept) method; write one.")

    def legal_actions(self) -> Sequence[Any]:
        """The actions allowed now. They follow from the percept, so they give nothing away."""
        return self._legal() if self._legal else ()


class PureAgent(Agent):
    """An agent whose whole memory is one hashable value, so it can be analysed exactly.

    Its three methods depend only on their arguments and on what `first_memory` set up.
    """

    memory: Any = None
    _last_action: Any = None
    _rng = None

    def first_memory(self, world: Any, steps: int | None) -> Any:
        return None

    def remember(self, memory: Any, last_action: Any, percept: Any) -> Any:
        """The next memory. `last_action` is None at the first step."""
        return percept

    def decide(self, memory: Any, legal: Sequence[Any]) -> tuple[Any, Any]:
        """An action or a distribution of actions, and the reason."""
        raise NotImplementedError

    def begin(self, world: Any, steps: int | None, rng: Stream) -> None:
        self.memory, self._last_action, self._rng = self.first_memory(world, steps), None, rng

    def act(self, percept: Any) -> Any:
        self.memory = memory = self.remember(self.memory, self._last_action, percept)
        action, self.reason = self.decide(memory, self.legal_actions())
        if isinstance(action, Distribution):
            self._rng = self._rng or Stream()
            action = action.sample(self._rng)
        self._last_action = action
        return action


class FunctionAgent(Agent):
    """A plain function of the percept."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        if not takes(function, 1):
            raise AgentError(f"{name_of(function)} must take one argument, the percept.")
        self.name, self.peas = name_of(function), getattr(function, "peas", None)
        self.reason = f"{self.name}(percept) returned it"
        vars(self)["act"] = function


class ObjectAgent(Agent):
    """Any object with an `act` method. Its `begin`, `learn`, `reason` and `belief` are used too."""

    def __init__(self, inner: Any) -> None:
        self.inner, self.name = inner, name_of(inner)
        wanted = ("act", "begin", "learn", "peas")
        vars(self).update({name: getattr(inner, name) for name in wanted if hasattr(inner, name)})

    reason = property(lambda self: getattr(self.inner, "reason", None))
    belief = property(lambda self: getattr(self.inner, "belief", None))
    expanded = property(lambda self: getattr(self.inner, "expanded", 0))


def as_agent(agent: Any) -> Agent:
    """An `Agent`, from one, from a function of the percept, or from an object with `act`."""
    if isinstance(agent, Agent):
        return agent
    if isinstance(agent, type):
        raise InputError(f"{agent.__name__} is a class; make an agent from it: {agent.__name__}().")
    if hasattr(agent, "act"):
        return ObjectAgent(agent)
    if hasattr(agent, "fit") and hasattr(agent, "predict"):
        from peaslab.agents.learning.approximate.classifiers import ClassifierAgent

        return ClassifierAgent(agent)
    if callable(agent):
        return FunctionAgent(agent)
    raise InputError(f"{brief(agent)} is not an agent; pass a function, or an object with act().")


def admit(agent: Agent, world: Any) -> None:
    """Refuse, before the first step, an agent that needs what the world does not have."""
    if agent.peas is not None:
        world.peas.require(agent.peas, name_of(agent), name_of(world))


def enter(
    agent: Agent, world: Any, steps: int | None, rng: Stream, legal: Callable[[], Sequence[Any]]
) -> None:
    """Start an agent on an episode. `legal` tells it which actions are allowed at each step."""
    vars(agent)["_legal"] = legal  # it may be a frozen dataclass
    agent.begin(world, steps, rng)


def settle(choice: Any, reason: Any, rng: Stream) -> tuple[Any, Any]:
    """One action and its reason, from whatever `act` returned."""
    if isinstance(choice, Decision):
        choice, reason = choice
    return (choice.sample(rng) if isinstance(choice, Distribution) else choice), reason
