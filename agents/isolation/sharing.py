"""Many players from one agent: each has its own copy, unless there is nothing to remember."""

import dis
from collections.abc import Callable, Container
from itertools import chain
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from peaslab.agents.core.baselines import RandomAgent
from peaslab.agents.core.contract import Agent, Decision, FunctionAgent, learns
from peaslab.agents.core.reflex import SimpleReflexAgent
from peaslab.agents.core.wrappers import own_object
from peaslab.agents.isolation.copies import Copier
from peaslab.agents.isolation.objects import MUTABLE
from peaslab.agents.isolation.ownership import ATOMS, is_users_code
from peaslab.agents.isolation.places import Contents, Generator, Place, Sealed, Watch
from peaslab.agents.isolation.reach import AGENT, WORLD, Reach
from peaslab.environments.core.many_agents import ManyAgentWorld
from peaslab.environments.core.worlds import name_of


class Copies:
    """Copies that are alive at once, each with its own closures and default arguments.

    Globals and class attributes stay common to them, unless they must be `apart`.
    The user's empty containers, whose ids are in `held`, are copied too, and later filled as logs.
    """

    def __init__(
        self, agent: Agent, world: ManyAgentWorld, apart: bool = False, held: Container[int] = ()
    ) -> None:
        reach = Reach()
        reach.follow([world.actions] if apart else [world, world.actions], "the world", WORLD)
        reach.follow((first := Copier(agent, closures=True)).kept, name_of(agent), AGENT)
        keep = reach.named - {id(agent), id(own_object(agent))}
        own_parts = (part for n, part in first.met.items() if n in held and n not in keep)
        self.logs = [part for part in own_parts if isinstance(part, MUTABLE) and not part]
        self.copier, self.written = Copier((agent, self.logs), keep, closures=True), list[Any]()
        own = [p for p in reach.places if p.side != WORLD and type(p) not in (Generator, Sealed)]
        self.watch = Watch(own) if apart and own else None

    def make(self, seed: int) -> Agent:
        made: tuple[Agent, list[Any]] = self.copier.make(seed)
        agent, logs = made
        self.written += zip(self.logs, logs, strict=True)
        mine: list[tuple[Place, Contents]] = []
        for name in ("begin", "act", "learn") if self.watch else ():
            if name != "learn" or learns(agent):
                vars(agent)[name] = self._with_own(getattr(agent, name), mine)
        return agent

    def hand_in_logs(self) -> None:
        """Once an episode is over, add what each copy has logged to the user's own logs."""
        for log in self.logs:
            copies = (Place(copy, "", "").saved for each, copy in self.written if each is log)
            place = Place(log, "", "")
            place.write(place.joined([*place.saved, *chain.from_iterable(copies)]))
        self.written.clear()

    def _with_own(self, method: Callable[..., Any], mine: list[Any]) -> Callable[..., Any]:
        def swap(wanted: list[tuple[Place, Contents]]) -> list[tuple[Place, Contents]]:
            assert self.watch is not None
            found = [(p, p.read()) for p in self.watch.changes() if p.side == AGENT]
            for place, contents in [*((place, place.saved) for place, _ in found), *wanted]:
                place.write(contents)
            return found

        def call(*arguments: Any) -> Any:
            theirs = swap(mine)
            try:
                return method(*arguments)
            finally:
                mine[:] = swap(theirs)

        return call


def shared_form(agent: Agent, world: ManyAgentWorld, apart: bool) -> Agent | None:
    """The agent as one function of the percept, or None if each player needs its own copy."""

    def forgetful(part: Any) -> bool:
        is_function = type(part) is FunctionType
        return is_function and not (apart and is_users_code(part)) and _is_constant(part, set())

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


def _is_constant(value: Any, seen: set[int]) -> bool:
    """Whether a copy would be no different. A function is constant if all that it holds is."""
    if id(value) in seen or type(value) in ATOMS or isinstance(value, type | ModuleType):
        return True
    seen.add(id(value))
    if type(value) is FunctionType:
        cells = [cell.cell_contents for cell in value.__closure__ or () if cell != CellType()]
        held = [*cells, value.__defaults__, *(value.__kwdefaults__ or {}).values()]
        return not (cells and _rebinds(value.__code__)) and all(_is_constant(v, seen) for v in held)
    if isinstance(value, tuple | frozenset):
        return all(_is_constant(item, seen) for item in value)
    return getattr(value, "__shared__", False) is True


def _rebinds(code: CodeType) -> bool:
    """Whether it assigns to a variable of its closure, which takes this very instruction."""
    stored = {step.argval for step in dis.get_instructions(code) if step.opname == "STORE_DEREF"}
    inner = (each for each in code.co_consts if type(each) is CodeType)
    return not stored.isdisjoint(code.co_freevars) or any(map(_rebinds, inner))


_new = tuple.__new__  # twice as quick as Decision(...), which a crowd calls millions of times
