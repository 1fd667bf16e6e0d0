"""Which code is the user's, and which names it mentions."""

import dis
import os
import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes, range})
FEW_FILES = 12
_OURS = {"peaslab", "cloudpickle", "kanren", "multipledispatch", "simpy", "unification"}
# With one of these, code can get at a variable without naming it.
_REFLECTION = {"globals", "eval", "exec", "modules", "import_module", "__import__", "__globals__"}
_PYTHON = os.path.dirname(os.__file__) + os.sep
_authors: set[str] = set()  # the packages that have supplied an agent or a world


def is_users(module: str | None) -> bool:
    """Whether a module is the user's, installed or not, and so has its state looked after.

    A *library* is not: that is Python itself, peaslab, or a large or compiled installed package
    that supplied neither the agent nor the world. Putting back a library's globals could break it.
    """
    top = (module or "").partition(".")[0]
    if top in _OURS or (top in sys.stdlib_module_names and top != "__main__"):
        return False
    file = getattr(sys.modules.get(top), "__dict__", {}).get("__file__")
    return top in _authors or top == "__main__" or not file or not is_library(file)


def is_users_code(code: Any) -> bool:
    """The same for a class or a function. One that `exec` made may know of no module."""
    if isinstance(code, type):
        return is_users(code.__module__) or (
            code.__module__ == "builtins" and "__weakref__" in vars(code)
        )
    return is_users(code.__globals__.get("__name__"))


def note_author(thing: Any) -> None:
    """Count the package that this agent or world comes from as the user's, however large it is."""
    held = getattr(thing, "__dict__", {})
    for code in (type(thing), thing, *map(held.get, ("act", "program", "update"))):
        code = type(code.__self__) if type(code) is MethodType else code
        if isinstance(code, type | FunctionType) and code.__module__:
            _authors.add(code.__module__.partition(".")[0])


def users_modules() -> list[ModuleType]:
    """The user's modules that are loaded, and not installed."""
    return [
        module
        for name, module in sys.modules.copy().items()
        if type(module) is ModuleType
        and str(file := vars(module).get("__file__")).endswith(".py")
        and not is_installed(str(file))
        and is_users(name)
    ]


def is_installed(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file or file.startswith(_PYTHON)


@cache
def is_library(file: str) -> bool:
    if not is_installed(file):
        return False
    path = Path(file)
    files = path.parent.rglob("*.*") if path.stem == "__init__" else [path]
    code = (each.suffix for each in files if each.suffix in (".py", ".so", ".pyd"))
    first = list(islice(code, FEW_FILES + 1))
    return len(first) > FEW_FILES or set(first) != {".py"}


class Mentions(NamedTuple):
    """The names in a piece of code. They say what is worth saving first, and prove nothing."""

    globals: tuple[str, ...]
    words: tuple[str, ...]  # attributes and strings as well
    imports: tuple[tuple[str, Any, int], ...]  # the module, the names from it, the leading dots
    rebinds: bool  # whether it assigns after `nonlocal`

    @property
    def reflects(self) -> bool:
        return not _REFLECTION.isdisjoint(self.words)


@lru_cache(maxsize=4096)
def mentions(code: CodeType) -> Mentions:
    steps = [step for step in _steps(code) if step.opname != "EXTENDED_ARG"]
    names = [step.argval for step in steps if step.opname.endswith(("_GLOBAL", "LOAD_NAME"))]
    words = [step.argval for step in steps if type(step.argval) is str]
    imports = [
        (step.argval, steps[i - 1].argval, steps[i - 2].argval)
        for i, step in enumerate(steps)
        if step.opname == "IMPORT_NAME"
    ]
    rebinds = any(s.opname == "STORE_DEREF" and s.argval in code.co_freevars for s in steps)
    return Mentions(*(tuple(dict.fromkeys(each)) for each in (names, words, imports)), rebinds)  # type: ignore[arg-type, call-arg]


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _steps(inner)
