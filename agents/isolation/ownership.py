"""Which code is the user's, and so has its state looked after, and which is a library's."""

import os
import sys
from functools import cache
from itertools import islice
from pathlib import Path
from types import FunctionType, MethodType, ModuleType
from typing import Any

from peaslab.common.contents import ATOMS as ATOMS

FEW_FILES = 12
_OURS = {"peaslab", "cloudpickle", "kanren", "multipledispatch", "simpy", "unification"}
# Libraries that only show or record things. Their objects are never copied or put back.
OUTPUTS = ("logging", "tqdm", "rich", "loguru", "matplotlib", "IPython", "ipywidgets", "wandb")
_PYTHON = os.path.dirname(os.__file__) + os.sep
_authors: set[str] = set()  # the packages that have supplied an agent or a world


def is_users(module: str | None) -> bool:
    """Whether a module is the user's, installed or not.

    A *library* is not: that is Python itself, peaslab, or a large or compiled installed package
    that supplied neither the agent nor the world. Putting back a library's globals could break it.
    """
    if not isinstance(module, str | None):  # as in some of Cython's classes
        return False
    top = (module or "").partition(".")[0]
    if top in _OURS or (top in sys.stdlib_module_names and top != "__main__"):
        return False
    file = getattr(sys.modules.get(top), "__dict__", {}).get("__file__")
    return top in _authors or top == "__main__" or not file or not is_library(file)


def is_users_code(code: Any) -> bool:
    """The same for a class or a function. A class that `exec` made may claim to be built in."""
    if not isinstance(code, type):
        return is_users(code.__globals__.get("__name__"))
    module = code.__module__
    return is_users(module) or (module == "builtins" and "__weakref__" in vars(code))


def is_output(thing: Any) -> bool:
    """Whether this is a logger, a progress bar, a plot or the like."""
    return str(type(thing).__module__).partition(".")[0] in OUTPUTS


def note_author(thing: Any) -> None:
    """Count the package that this agent or world comes from as the user's, however large it is."""
    held = getattr(thing, "__dict__", {})
    for code in (type(thing), thing, *map(held.get, ("act", "program", "update"))):
        code = type(code.__self__) if type(code) is MethodType else code
        if isinstance(code, type | FunctionType) and code.__module__:
            _authors.add(code.__module__.partition(".")[0])


def local_modules() -> dict[str, ModuleType]:
    """The user's modules that are loaded from files, and not installed."""
    return {
        name: module
        for name, module in sys.modules.copy().items()
        if type(module) is ModuleType
        and (file := str(vars(module).get("__file__"))).endswith(".py")
        and not is_installed(file)
        and is_users(name)
    }


def has_users_modules() -> bool:
    """Whether an agent, a world or any other file of the user's has been loaded."""
    return bool(_authors - _OURS) or any(name != "__main__" for name in local_modules())


def is_installed(file: Any) -> bool:
    if "-packages" in str(file) or str(file).startswith(_PYTHON):
        return True
    return _is_in_pips_target(os.path.dirname(str(file)))


@cache
def _is_in_pips_target(folder: str) -> bool:
    """Whether this is a package in a folder that `pip install --target` has filled."""
    above = os.path.dirname(folder)
    if above == folder or not os.path.isfile(os.path.join(folder, "__init__.py")):
        return False
    return any(Path(above).glob("*.dist-info")) or _is_in_pips_target(above)


@cache
def is_library(file: str) -> bool:
    path = Path(file)
    files = path.parent.rglob("*.*") if path.stem == "__init__" else [path]
    code = (each.suffix for each in files if each.suffix in (".py", ".so", ".pyd"))
    first = list(islice(code, FEW_FILES + 1)) if is_installed(file) else [".py"]
    return len(first) > FEW_FILES or set(first) != {".py"}
