"""The places outside an object where a function or a class can keep state."""

import dis
import enum
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

_LIBRARIES = frozenset({"peaslab", *sys.stdlib_module_names}) - {"__main__"}


class Slot(NamedTuple):
    """A name in a dict of globals, or an attribute of a closure's cell, a function or a class."""

    owner: Any
    name: str
    writable: bool = True  # a method is not refilled, but its own slots must be found

    def get(self) -> Any:
        if isinstance(self.owner, dict):
            return self.owner[self.name]
        if isinstance(self.owner, type) and self.writable:
            return vars(self.owner)[self.name]
        return getattr(self.owner, self.name) if self.writable else self.owner

    def set(self, value: Any) -> None:
        if isinstance(self.owner, dict):
            self.owner[self.name] = value
        elif self.writable:
            setattr(self.owner, self.name, value)


def slots_of(code: FunctionType | type) -> Iterator[Slot]:
    """The slots of the user's code, and of wrappers around it. A library's state is its own."""
    if isinstance(code, type):
        yield from _class_slots(code)
        return
    mine = is_users(code.__globals__.get("__name__"))
    if mine or (code.__module__ or "").startswith("peaslab.") or hasattr(code, "__wrapped__"):
        for cell in code.__closure__ or ():
            if cell != CellType():  # an empty cell is a variable that was never assigned
                yield Slot(cell, "cell_contents")
    if not mine:
        return
    for name in ("__defaults__", "__kwdefaults__", "__dict__"):
        if getattr(code, name):
            yield Slot(code, name)
    for name in _global_names(code.__code__):
        if name in code.__globals__:
            yield Slot(code.__globals__, name)
            module = code.__globals__[name]
            if isinstance(module, ModuleType) and is_users(module.__name__):
                used = [name for name in code.__code__.co_names if name in vars(module)]
                yield from (Slot(vars(module), name) for name in used)


def _class_slots(kind: type) -> Iterator[Slot]:
    if issubclass(kind, enum.Enum) or getattr(kind, "__shared__", False):
        return
    for base in kind.__mro__:
        for name, value in vars(base).items() if is_users(base.__module__) else ():
            function = getattr(value, "fget", None) or getattr(value, "__func__", value)
            if isinstance(function, FunctionType):
                yield Slot(function, "", writable=False)
            elif not (name.startswith(("__", "_abc_", "_field")) or hasattr(value, "__get__")):
                yield Slot(base, name)


@lru_cache(maxsize=1024)
def _global_names(code: CodeType) -> tuple[str, ...]:
    names = [step.argval for step in dis.get_instructions(code) if step.opname.endswith("_GLOBAL")]
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names += _global_names(inner)
    return tuple(dict.fromkeys(names))


def is_users(module: str | None) -> bool:
    if module is None or module.partition(".")[0] in _LIBRARIES:
        return False
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module == "__main__" or not any(
        part in file for part in ("site-packages", "dist-packages")
    )
