"""Starting an agent on an episode, along with any agents that it holds.

A *wrapper* is an agent that keeps other agents, its *parts*, in its attributes and asks them what
to do. The parts are told which actions are legal, just as the wrapper is. When the wrapper passes a
part's answer on, that part's reason, belief and effort are passed on with it.
"""

import copy
from collections.abc import Callable
from functools import lru_cache, partial
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from peaslab.agents.core.contract import Agent, AgentStream, Legal, ObjectAgent
from peaslab.environments.core.worlds import name_of
from peaslab.probability.streams import Stream

MOST_PARTS = 20  # a longer list or dict is data, such as a table or a population, and is not read
_PLAIN = frozenset({type(None), bool, int, float, str, FunctionType, MethodType})


def enter(agent: Agent, world: Any, steps: int | None, rng: Stream, legal: Legal) -> Agent:
    """Start an agent on an episode, and give back the agent to ask for actions.

    `legal()` gives the actions that are allowed at the moment.
    """
    if isinstance(rng, AgentStream):
        rng.legal_actions = legal  # for any agent that is made and begun later on
    vars(agent)["_legal"] = legal  # it may be a frozen dataclass
    if not agent._self_contained:
        _tell_parts(agent, legal, set())
    agent.begin(world, steps, rng)
    return Spokesman(agent) if not agent._self_contained and parts(agent) else agent


def own_object(agent: Any) -> Any:
    """The object that the user wrote."""
    return agent.inner if isinstance(agent, ObjectAgent) else agent


def parts(agent: Any) -> list[Any]:
    """The agents that this one holds: in its attributes, or in lists, tuples and dicts of them."""
    found: dict[int, Any] = {}
    for value in getattr(own_object(agent), "__dict__", {}).values():
        if type(value) not in _PLAIN:
            for part in _agents_in(value):
                found[id(part)] = part
    return list(found.values())


def with_parts(agent: Any, swap: Callable[[Any], Any]) -> Any:
    """A shallow copy of a wrapper, with `swap(part)` in the place of each part."""
    swapped = {id(part): swap(part) for part in parts(agent)}
    twin = copy.copy(own_object(agent))
    for name, value in list(vars(twin).items()):
        if id(value) in swapped:
            vars(twin)[name] = swapped[id(value)]
        elif _agents_in(value) and isinstance(value, dict):
            vars(twin)[name] = {key: swapped.get(id(item), item) for key, item in value.items()}
        elif _agents_in(value):
            vars(twin)[name] = type(value)(swapped.get(id(item), item) for item in value)
    return twin


class Reply(NamedTuple):
    """What an agent returned from `act`, and what it had to say about it."""

    choice: Any
    reason: Any
    belief: Any
    expanded: int


class Spokesman(Agent):
    """Acts for a wrapper. What the wrapper does not report itself is taken from its parts."""

    def __init__(self, wrapper: Agent) -> None:
        self.wrapper, self.name = wrapper, name_of(wrapper)
        vars(self)["learn"] = wrapper.learn

    def act(self, percept: Any) -> Any:
        answer = _ask(self.wrapper, self.wrapper.act, percept)
        choice, self.reason, self.belief, self.expanded = answer
        return choice


def _ask(agent: Any, act: Callable[[Any], Any], percept: Any) -> Reply:
    """Call `act`, and listen in on the parts, since a wrapper need not ask them at every step."""
    heard: list[Reply] = []

    def listen(part: Any, part_act: Callable[[Any], Any], seen: Any) -> Any:
        heard.append(_ask(part, part_act, seen))
        return heard[-1].choice

    held = [] if _is_self_contained(agent) else parts(agent)
    originals = [vars(part).get("act") for part in held]
    for part in held:
        vars(part)["act"] = partial(listen, part, part.act)
    try:
        choice = act(percept)
    finally:
        for part, original in zip(held, originals, strict=True):
            del vars(part)["act"]
            if original is not None:
                vars(part)["act"] = original

    reason, belief = getattr(agent, "reason", None), getattr(agent, "belief", None)
    for answer in reversed(heard):
        if reason is None and answer.choice is choice:  # or it would explain another action
            reason = answer.reason
        if belief is None:
            belief = answer.belief
    expanded = getattr(agent, "expanded", 0) or sum(answer.expanded for answer in heard)
    return Reply(choice, reason, belief, expanded)


def _tell_parts(agent: Any, legal: Legal, told: set[int]) -> None:
    """Give the legal actions to an agent's parts, to their parts and so on."""
    told.add(id(agent))
    for part in parts(agent):
        if id(part) not in told:
            if isinstance(part, Agent):
                vars(part)["_legal"] = legal
            if not _is_self_contained(part):
                _tell_parts(part, legal, told)


def _is_self_contained(agent: Any) -> bool:
    return isinstance(agent, Agent) and agent._self_contained


def _agents_in(value: Any) -> list[Any]:
    if type(value) not in (list, tuple, dict):
        return [value] if _is_agent(value) else []
    if len(value) > MOST_PARTS:
        return []
    items = value.values() if type(value) is dict else value
    return [item for item in items if type(item) not in _PLAIN and _is_agent(item)]


def _is_agent(value: Any) -> bool:
    kind: Any = type(value)
    return _can_act(kind) and hasattr(value, "__dict__")


@lru_cache(maxsize=1000)
def _can_act(kind: type) -> bool:
    return callable(getattr(kind, "act", None))
