"""Many copies of one agent that are alive at once, and do not share a memory.

Copying the object is not enough, for a function keeps state in its closure and its defaults. Each
copy has its own values for these, which are swapped in around every call to it.
"""

from collections.abc import Callable, Sequence
from types import FunctionType, ModuleType
from typing import Any

from peaslab.agents.core.contract import Agent, FunctionAgent
from peaslab.agents.isolation.slots import Slot, uses
from peaslab.agents.isolation.snapshots import Snapshot
from peaslab.environments.core.worlds import World


class Copies:
    """Globals and class attributes stay common to the copies, unless they must be `apart`."""

    def __init__(self, agent: Agent, world: World, apart: bool = False) -> None:
        self.snapshot = snapshot = Snapshot(agent, world)
        rebinds = any(uses(function.__code__).rebinds for function in snapshot.functions)
        self._own = {
            number: slot
            for number, slot in enumerate(snapshot.slots)
            if slot.writable
            and (apart or not isinstance(slot.owner, dict | type))
            and (rebinds or apart or not _is_constant(slot.get()))
        }
        # A function with nothing to remember needs no copy, which matters in a crowd of 10,000.
        plain = type(agent) is FunctionAgent and isinstance(vars(agent)["act"], FunctionType)
        self.stateless = agent if plain and not self._own else None

    def make(self, seed: int) -> Agent:
        parts = self.snapshot.load(seed)
        agent: Agent = next(parts)
        if self._own:
            slots = list(self._own.values())
            values = [value for number, value in enumerate(parts) if number in self._own]
            for name in ("begin", "act", "learn"):
                if hasattr(agent, name):
                    setattr(agent, name, _with_own(getattr(agent, name), slots, values))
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


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_is_constant, value))
    fixed = (type(None), int, float, str, bytes, range, type, FunctionType, ModuleType)
    return isinstance(value, fixed) or getattr(value, "__shared__", False) is True
