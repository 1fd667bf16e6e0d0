"""Many copies of one agent that are alive at once, and do not share a memory.

Copying the object is not enough, for a function keeps state in its closure and its defaults. Each
copy has its own values for these, which are swapped in around every call to it.
"""

import dis
from collections.abc import Callable, Iterable, Sequence
from types import CodeType, FunctionType, ModuleType
from typing import Any

from peaslab.agents.base import Agent, FunctionAgent
from peaslab.agents.slots import Slot
from peaslab.agents.snapshots import Snapshot, _Unpickler


class Copies(Snapshot):
    """Globals and class attributes stay common to the copies, unless they must be `apart`."""

    def __init__(self, agent: Agent, shared: Iterable[Any] = (), apart: bool = False) -> None:
        super().__init__(agent, shared)
        reached = [thing for _, thing in self._numbers.values() if isinstance(thing, FunctionType)]
        rebinds = any(_rebinds(function.__code__) for function in reached)
        self._own = [
            slot
            for slot in self._order
            if slot.writable
            and (apart or not isinstance(slot.owner, dict | type))
            and (rebinds or apart or not _is_constant(slot.get()))
        ]
        # A function with nothing to remember needs no copy, which matters in a crowd of 10,000.
        plain = type(agent) is FunctionAgent and isinstance(vars(agent)["act"], FunctionType)
        self.stateless = agent if plain and not self._own else None

    def make(self, seed: int) -> Agent:
        unpickler = _Unpickler(self._pickled, self._makers, seed)
        agent: Agent = unpickler.load()
        if self._own:
            loaded = {id(slot): unpickler.load() for slot in self._order}
            values = [loaded[id(slot)] for slot in self._own]
            for name in ("begin", "act", "learn"):
                if hasattr(agent, name):
                    setattr(agent, name, _with_own(getattr(agent, name), self._own, values))
        return agent


def _with_own(method: Callable[..., Any], slots: Sequence[Slot], values: list[Any]) -> Any:
    def swap() -> None:
        for number, slot in enumerate(slots):
            held = slot.get()
            slot.set(values[number])
            values[number] = held

    def call(*arguments: Any) -> Any:
        swap()
        try:
            return method(*arguments)
        finally:
            swap()

    return call


def _rebinds(code: CodeType) -> bool:
    """Whether a function, or one inside it, assigns to a `nonlocal` name."""
    stores = (step.argval for step in dis.get_instructions(code) if step.opname == "STORE_DEREF")
    inner = (const for const in code.co_consts if isinstance(const, CodeType))
    return not set(code.co_freevars).isdisjoint(stores) or any(map(_rebinds, inner))


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_constant, value))
    fixed = (type(None), int, float, str, bytes, range, type, FunctionType, ModuleType)
    return isinstance(value, fixed) or getattr(value, "__shared__", False) is True
