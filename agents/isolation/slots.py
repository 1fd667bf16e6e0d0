"""The places outside an object where a function or a class can keep state."""

import dis
import enum
import importlib
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import pairwise
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

_LIBRARIES = frozenset({"peaslab", *sys.stdlib_module_names}) - {"__main__"}
MEMOISED = type(lru_cache(len))  # what functools.cache and lru_cache make


class Absent:
    """Stands for the value of a slot that the code has yet to assign."""


class Slot(NamedTuple):
    """A name in a dict of globals, or an attribute of a closure's cell, a function or a class."""

    owner: Any
    name: str
    writable: bool = True  # a method is not refilled, but its own slots must be found

    def get(self) -> Any:
        if not self.writable:
            return self.owner
        if isinstance(self.owner, dict):
            return self.owner.get(self.name, Absent)
        if isinstance(self.owner, type):
            return vars(self.owner).get(self.name, Absent)
        try:
            return getattr(self.owner, self.name)
        except ValueError:  # an empty cell
            return Absent

    def set(self, value: Any) -> None:
        if not self.writable:
            return
        if isinstance(self.owner, dict):
            self.owner[self.name] = value
            if value is Absent:
                del self.owner[self.name]
        elif self.name == "__dict__":
            object.__setattr__(self.owner, "__dict__", value)  # even if its class is frozen
        else:
            setattr(self.owner, self.name, value)
            if value is Absent:
                delattr(self.owner, self.name)


class Uses(NamedTuple):
    """What a piece of code, with the functions inside it, does with names."""

    globals: tuple[str, ...]
    names: tuple[str, ...]  # globals, attributes and imports alike
    assigned: tuple[str, ...]  # after `global`
    rebinds: bool  # whether it assigns after `nonlocal`
    attributes_set: tuple[tuple[str, str], ...]  # ("f", "calls") for `f.calls = 0`
    imports: tuple[str, ...]


def slots_of(code: FunctionType | type) -> Iterator[Slot]:
    """The slots of the user's code, and what any closure holds. A library's globals are its own."""
    if isinstance(code, type):
        yield from _class_slots(code)
        return
    mine, wrapped = is_users(code.__globals__.get("__name__")), vars(code).get("__wrapped__")
    for cell in code.__closure__ or ():
        if mine or cell != CellType():
            yield Slot(cell, "cell_contents")
    if wrapped:
        yield Slot(wrapped, "", writable=False)
    if mine:
        yield from _function_slots(code)


def _function_slots(function: FunctionType) -> Iterator[Slot]:
    for name in ("__defaults__", "__kwdefaults__", "__dict__"):
        if getattr(function, name):
            yield Slot(function, name)
    used, space = uses(function.__code__), function.__globals__
    for name in used.globals:
        if name in space or name in used.assigned:
            yield Slot(space, name)
    modules = [space.get(name) for name in used.globals]
    modules += [_users_module(name, space.get("__package__")) for name in used.imports]
    for number, module in enumerate(modules):
        mine = isinstance(module, ModuleType) and is_users(module.__name__)
        if mine and not any(module is earlier for earlier in modules[:number]):
            found = [name for name in used.names if name in vars(module)]
            yield from (Slot(vars(module), name) for name in found)
            modules += [vars(module)[name] for name in found]  # as in package.module.name
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    for name, attribute in used.attributes_set:
        owner = Slot(cells[name], "cell_contents").get() if name in cells else space.get(name)
        if isinstance(owner, type) and is_users(owner.__module__):
            yield Slot(owner, attribute)
        elif isinstance(owner, FunctionType):
            yield Slot(owner, "__dict__")
        elif isinstance(owner, ModuleType) and is_users(owner.__name__):
            yield Slot(vars(owner), attribute)


def _class_slots(kind: type) -> Iterator[Slot]:
    if getattr(kind, "__shared__", False):
        return
    for base in kind.__mro__:
        for name, value in vars(base).items() if is_users(base.__module__) else ():
            function = value.func if isinstance(value, cached_property) else value
            function = value.fget if isinstance(value, property) else function
            function = value.__func__ if isinstance(value, classmethod | staticmethod) else function
            if isinstance(function, FunctionType):
                yield Slot(function, "", writable=False)
            elif isinstance(function, MEMOISED) or not (
                name.startswith(("__", "_abc_", "_field"))
                or hasattr(type(value), "__get__")
                or issubclass(kind, enum.Enum)
            ):
                yield Slot(base, name)


@lru_cache(maxsize=1024)
def uses(code: CodeType) -> Uses:
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    inner = [uses(const) for const in code.co_consts if isinstance(const, CodeType)]

    def joined(field: str, own: Any) -> Any:
        return tuple(dict.fromkeys([*own, *(item for u in inner for item in getattr(u, field))]))

    return Uses(
        joined("globals", (step.argval for step in steps if step.opname.endswith("_GLOBAL"))),
        joined("names", code.co_names),
        joined("assigned", (step.argval for step in steps if step.opname == "STORE_GLOBAL")),
        any(step.opname == "STORE_DEREF" and step.argval in code.co_freevars for step in steps)
        or any(used.rebinds for used in inner),
        joined(
            "attributes_set",
            (
                (load.argval, step.argval)
                for load, step in pairwise(steps)
                if step.opname == "STORE_ATTR" and load.opname in ("LOAD_GLOBAL", "LOAD_DEREF")
            ),
        ),
        joined(  # two steps before an import comes its number of leading dots
            "imports",
            (
                "." * dots.argval + step.argval
                for dots, step in zip(steps, steps[2:], strict=False)
                if step.opname == "IMPORT_NAME"
            ),
        ),
    )


def _users_module(name: str, package: str | None) -> ModuleType | None:
    """A module of the user's that a function imports, loaded now to see its first state."""
    with suppress(ImportError, ValueError):  # the function will report it, if it ever gets there
        name = importlib.util.resolve_name(name, package)
        top = name.partition(".")[0]
        if top in sys.modules:
            return importlib.import_module(name) if is_users(top) else None
        found = None if top in _LIBRARIES else importlib.util.find_spec(top)
        if found and found.origin and not _is_installed(found.origin):
            return importlib.import_module(name)
    return None


def is_users(module: str | None) -> bool:
    if module is None or module.partition(".")[0] in _LIBRARIES:
        return False
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module == "__main__" or not _is_installed(file)


def _is_installed(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file
