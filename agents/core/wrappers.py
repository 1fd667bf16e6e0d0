"""Starting an agent on an episode, along with any agents that it holds.

A *wrapper* is an agent that keeps other agents, its *parts*, in its attributes and asks them what
to do. The parts are told which actions are legal, just as the wrapper is. When the wrapper passes a
part's answer on, that part's reason, belief and effort are passed on with it.
"""

import copy
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from peaslab.agents.core.contract import Agent, AgentStream, Legal, ObjectAgent
from peaslab.environments.core.worlds import name_of
from peaslab.probability.streams import Stream

_PLAIN = frozenset({type(None), bool, int, float, str})


def enter(agent: Agent, world: Any, steps: int | None, rng: Stream, legal: Legal) -> Agent:
    """Start an agent on an episode, and give back the agent to ask for actions.

    `legal()` gives the actions that are allowed at the moment.
    """
    if isinstance(rng, AgentStream):
        rng.legal_actions = legal  # for any agent that is made and begun later on
    for member in (agent,) if agent._self_contained else _family(agent, set()):
        vars(member)["_legal"] = legal  # it may be a frozen dataclass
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
            found |= {id(part): part for part in _agents_in(value)}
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


def _family(agent: Any, seen: set[int]) -> Iterator[Agent]:
    """An agent, its parts, their parts and so on."""
    seen.add(id(agent))
    if isinstance(agent, Agent):
        yield agent
    for part in () if _is_self_contained(agent) else parts(agent):
        if id(part) not in seen:
            yield from _family(part, seen)


def _is_self_contained(agent: Any) -> bool:
    return isinstance(agent, Agent) and agent._self_contained


def _agents_in(value: Any) -> list[Any]:
    if type(value) not in (list, tuple, dict):
        return [value] if _is_agent(value) else []
    items = value.values() if isinstance(value, dict) else value
    # The first item speaks for the rest, so that a large table is not read through.
    return list(filter(_is_agent, items)) if _is_agent(next(iter(items), None)) else []


def _is_agent(value: Any) -> bool:
    return callable(getattr(type(value), "act", None)) and hasattr(value, "__dict__")
