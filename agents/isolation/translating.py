"""Finding the code of a learner's rule, and copying it in a form that numba can compile.

A copy has globals of its own, which hold only what cannot change or draw random numbers: plain
numbers, `math`, NumPy, and copies of other such functions.
"""

import ast
import dis
import hashlib
import inspect
import math
import textwrap
from collections.abc import Iterator
from functools import lru_cache
from types import CellType, CodeType, FunctionType
from typing import Any

import numpy as np

from peaslab.common import NotExactError

# What the compiled loop calls. It has a `draw` of its own.
ENTRIES = ("_start", "_decide", "_experience", "_conclude")


class RuleCode:
    """Copies of the `methods` and `properties` of a class that an episode can reach.

    `functions` are the other copies, which those call. `names` are all the attributes that they
    mention, and `assigned` those that they set. `digest` changes whenever any of the code does.
    """

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.methods: dict[str, FunctionType] = {}
        self.properties: dict[str, FunctionType] = {}
        self.names: set[str] = set(ENTRIES)
        self.assigned: set[str] = set()
        self.is_built_in = True
        self._copies: dict[Any, FunctionType] = {}
        self._facts: list[Any] = []
        done = {"draw"}
        while waiting := sorted(self.names - done):
            done.update(waiting)
            for name in waiting:
                found = inspect.getattr_static(kind, name, None)
                if isinstance(found, FunctionType):
                    self.methods[name] = self._copy(found)
                elif isinstance(found, property):
                    self.properties[name] = self._copy(found.fget)
        self.functions = list(self._copies.values())
        facts = self._facts, list(self.methods), list(self.properties)
        self.digest = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
        for function in self.functions:  # numba tells compiled functions apart by their names
            function.__qualname__ += f"_{self.digest}"

    def _copy(self, original: Any) -> FunctionType:
        if original in self._copies:
            return self._copies[original]
        code = original.__code__
        self.is_built_in &= str(original.__module__).startswith("peaslab.")
        cells = dict(zip(code.co_freevars, original.__closure__ or (), strict=True))
        outer = original.__globals__ | {name: cell.cell_contents for name, cell in cells.items()}
        if "__class__" in cells:
            code, parents = _without_super(original, outer["__class__"], self.kind)
            outer |= parents
        closure = tuple(CellType() for _ in code.co_freevars)
        copy = FunctionType(code, {"__name__": __name__}, None, original.__defaults__, closure)
        self._copies[original] = copy
        self._facts.append([self._plain(value) for value in original.__defaults__ or ()])
        names = list(self._read(code))
        if "random" in self.names or "random" in names:
            raise NotExactError(f"{original.__qualname__} uses random; use self.draw().")
        for name in names:
            if name in outer:
                copy.__globals__[name] = self._plain(outer[name])
            elif name in ("print", "hash", "id"):
                raise NotExactError(
                    f"{original.__qualname__} calls {name}, which does not compile."
                )
        for name, cell in zip(code.co_freevars, closure, strict=True):
            cell.cell_contents = self._plain(outer[name])
        return copy

    def _read(self, code: CodeType) -> Iterator[str]:
        """Note the attributes that some code uses, and give its global names."""
        self._facts += [code.co_code, code.co_names, code.co_varnames, code.co_argcount]
        yield from _named_by(code, "LOAD_GLOBAL")
        self.names.update(_named_by(code, "LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"))
        self.assigned.update(_named_by(code, "STORE_ATTR"))
        for constant in code.co_consts:
            if isinstance(constant, CodeType):  # such as a comprehension
                yield from self._read(constant)
            else:
                self._facts.append(constant)

    def _plain(self, value: Any) -> Any:
        """What stands for a global in a copy."""
        if isinstance(value, FunctionType) and not str(value.__module__).startswith("numpy"):
            copy = self._copy(value)
            self._facts.append(list(self._copies).index(value))
            return copy
        from_library = isinstance(value, np.ufunc) or (
            callable(value) and getattr(value, "__module__", "") in ("math", "numpy")
        )
        if from_library or value is math or value is np:
            self._facts.append(value.__name__)
        elif value is None or is_numbers(value):
            self._facts.append(value)
        else:
            raise NotExactError(
                f"The rule of {self.kind.__name__} reads a global {type(value).__name__}."
            )
        return value


@lru_cache(maxsize=1024)
def _named_by(code: CodeType, *operations: str) -> list[str]:
    return [step.argval for step in dis.get_instructions(code) if step.opname in operations]


def is_numbers(value: Any) -> bool:
    """Whether this is a number or a tuple of numbers."""
    parts = value if type(value) is tuple else (value,)
    return all(isinstance(part, int | float | np.number | np.bool_) for part in parts)


def _without_super(method: Any, owner: type, kind: type) -> tuple[CodeType, dict[str, Any]]:
    """A method with `super().name(...)` turned into `super_name(self, ...)`, and those parents."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(method)))
    except (OSError, SyntaxError):
        raise NotExactError(
            f"{method.__qualname__} calls super(), and has no source file."
        ) from None
    parents = {}
    for call in ast.walk(tree):
        match call:
            case ast.Call(func=ast.Attribute(ast.Call(ast.Name("super"), []), name)):
                parents[f"super_{name}"] = getattr(super(owner, kind), name)
                call.func = ast.Name(f"super_{name}", ast.Load())
                call.args.insert(0, ast.Name(method.__code__.co_varnames[0], ast.Load()))
    module = compile(ast.fix_missing_locations(tree), method.__code__.co_filename, "exec")
    code = [part for part in module.co_consts if isinstance(part, CodeType)][-1]
    # The file may have been edited since Python read it.
    before, now = method.__code__, code
    if _constants(before) != _constants(now) or before.co_varnames != now.co_varnames:
        raise NotExactError(f"The source of {method.__qualname__} has changed since it was loaded.")
    return code, parents


def _constants(code: CodeType) -> list[Any]:
    return [part for part in code.co_consts if isinstance(part, int | float)]
