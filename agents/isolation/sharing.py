"""An agent with nothing to remember can play for a whole crowd, which spares a copy for each."""

from typing import Any

from peaslab.agents.core.baselines import RandomAgent
from peaslab.agents.core.contract import Agent, Decision, FunctionAgent
from peaslab.agents.core.reflex import SimpleReflexAgent
from peaslab.agents.isolation.copies import Copies
from peaslab.environments.core.many_agents import ManyAgentWorld
from peaslab.environments.core.worlds import name_of


def shared_form(agent: Agent, world: ManyAgentWorld, apart: bool) -> Agent | None:
    """The agent as one function of the percept, or None if each player needs its own copy."""

    def forgetful(part: Any) -> bool:
        return Copies(FunctionAgent(part), world, apart).stateless is not None

    # Subclasses are left out, since they may remember things.
    if type(agent) is FunctionAgent:
        return agent if forgetful(agent.act) else None
    if type(agent) is RandomAgent and not world.crowd().restricted:
        choice, reason = agent.decide(None, world.actions)
        shared = FunctionAgent(lambda percept: choice)
        shared.reason = reason
    elif type(agent) is SimpleReflexAgent:
        parts = [agent.program, *(part for rule in agent.rules for part in rule)]
        if not all(map(forgetful, filter(callable, parts))):
            return None
        decide = agent.decide
        shared = FunctionAgent(agent.program or (lambda seen: _new(Decision, decide(seen, ()))))
    else:
        return None
    shared.name = name_of(agent)
    return shared


_new = tuple.__new__  # twice as quick as Decision(...), which a crowd calls millions of times
