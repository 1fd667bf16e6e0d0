"""Proving from its bytecode that a world's rule can only compute, and listing all that it can read.

The proof allows only what is on the lists below, and one thing that is not refuses the whole rule.
So a rule passes only if each name in it means a value that cannot change, a built-in function with
no effects, or another function that passes. It then has no way to print, log, count or draw.
"""

import builtins
import dis
import inspect
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FunctionType, MethodType, NoneType
from typing import Any

from peaslab.probability.distributions import chance, uniform, weighted

_BUILT_IN = """abs all any bool dict divmod enumerate filter float frozenset int len list map max
    min pow range reversed round set sorted str sum tuple zip""".split()  # noqa: SIM905
_CHANCE = {id(chance), id(uniform), id(weighted)}
_HARMLESS = {id(getattr(builtins, name)) for name in _BUILT_IN} | _CHANCE
_METHODS = {name for kind in (dict, list, set, str) for name in dir(kind) if name[0] != "_"}
_METHODS = (_METHODS - {"format", "format_map", "encode"}) | {"map"}  # those can reach other code
_INSTRUCTIONS = (
    r"(BINARY|UNARY|BUILD|JUMP|POP_JUMP|LIST|SET|DICT|MAP|UNPACK|RETURN|FORMAT|CALL)(_.*)?"
    r"|(LOAD|STORE)_FAST.*|STORE_(DEREF|SUBSCR)|(COMPARE|CONTAINS|IS)_OP|MAKE_(CELL|FUNCTION)"
    r"|LOAD_(CONST|SMALL_INT|GLOBAL|DEREF|CLOSURE|ATTR|METHOD)|COPY(_FREE_VARS)?|POP_(TOP|ITER)"
    r"|(GET|FOR)_ITER|END_FOR|RESUME|NOP|NOT_TAKEN|SWAP|PUSH_NULL|PRECALL|KW_NAMES|TO_BOOL"
    r"|YIELD_VALUE|RERAISE|EXTENDED_ARG"
)


class UnprovedError(Exception):
    """The rule, or a value, is not of a kind that the proof covers."""


def require_fixed(value: Any) -> None:
    """Allow only numbers, text, None and tuples of them. A subclass could run any code."""
    if type(value) is tuple:
        for part in value:
            require_fixed(part)
    elif type(value) not in (int, str, float, bool, NoneType):
        raise UnprovedError


class RuleProof:
    """That a method of a world is a function of its arguments, for as long as `holds()`."""

    def __init__(self, world: Any, method: str) -> None:
        if inspect.getattr_static(type(world), "__getattribute__") is not object.__getattribute__:
            raise UnprovedError
        self.world, self.tests = world, dict[str, None]()
        self.objects: dict[str, Any] = {}
        self.functions: dict[tuple[FunctionType, bool], tuple[Any, ...]] = {}
        self.home: dict[str, Any] = {}  # the rule's globals, which a test can use by their names
        self._attribute(method)
        self.has_chance = not _CHANCE.isdisjoint(map(id, self.objects.values()))
        # This is asked at every step. So it is one expression, which is quicker than a loop.
        source = f"lambda {', '.join(self.objects)}: lambda: {' and '.join(self.tests)}"
        self.holds: Callable[[], bool] = eval(source, self.home)(*self.objects.values())

    def has_same_code(self) -> bool:
        """Whether no function has been patched in place, as a notebook's autoreload does."""
        return not any(
            function.__code__ is not code or function.__defaults__ is not defaults or vars(function)
            for (function, _), (code, defaults) in self.functions.items()
        )

    def _named(self, value: Any) -> str:
        self.objects[name := f"_{id(value)}"] = value
        return name

    def _attribute(self, name: str) -> None:
        stored = inspect.getattr_static(self.world, name, ...)
        path = f"{self._named(self.world)}.{name}"
        if type(stored) is FunctionType and type(bound := getattr(self.world, name)) is MethodType:
            self.tests[f"{self._named(bound)} == {path}"] = None
            self._function(stored, is_method=True)
        else:
            self._value(path, stored.__func__ if type(stored) is staticmethod else stored)

    def _value(self, path: str, value: Any) -> None:
        self.tests[f"{path} is {self._named(value)}"] = None
        if id(value) in _HARMLESS:
            return
        if type(value) is FunctionType:
            self._function(value, is_method=False)
        else:
            require_fixed(tuple(value) if type(value) is frozenset else value)

    def _function(self, function: FunctionType, is_method: bool) -> None:
        if (function, is_method) in self.functions:
            return
        code, space = function.__code__, function.__globals__
        self.home = self.home or space
        self.functions[function, is_method] = code, function.__defaults__
        require_fixed(function.__defaults__)
        if function.__closure__ or vars(function) or code.co_kwonlyargcount or not code.co_argcount:
            raise UnprovedError
        for is_attribute, name in _reads(code, code.co_varnames[0] if is_method else ""):
            if is_attribute:
                self._attribute(name)
                continue
            path = name
            if space is not self.home:
                path = f"{self._named(eval(f'lambda: {name}', space))}()"
            self._value(path, space.get(name, vars(builtins).get(name, ...)))


@lru_cache(maxsize=256)
def _reads(code: CodeType, me: str) -> frozenset[tuple[bool, str]]:
    """Each global that the code names, and with True, each attribute of the variable `me`."""
    return frozenset(_scan(code, me))


def _scan(code: CodeType, me: str) -> Iterator[tuple[bool, str]]:
    for before, step in pairwise(dis.get_instructions(code)):
        if not re.fullmatch(_INSTRUCTIONS, step.opname):
            raise UnprovedError
        is_attribute = step.opname in ("LOAD_ATTR", "LOAD_METHOD")
        is_variable = before.opcode in (*dis.haslocal, *dis.hasfree)
        variables = before.argval if type(before.argval) is tuple else (before.argval,)
        if is_variable and me in variables and before.opname not in ("MAKE_CELL", "LOAD_CLOSURE"):
            # The world itself must go nowhere: it is loaded only to read one attribute.
            is_read = "LOAD" in before.opname and me not in variables[:-1]
            if not (is_read and is_attribute) or step.is_jump_target:
                raise UnprovedError
            yield True, step.argval
        elif is_attribute and step.argval not in _METHODS:
            raise UnprovedError
        elif step.opname == "LOAD_GLOBAL":
            yield False, step.argval
        elif isinstance(step.argval, CodeType):  # a lambda or a comprehension
            if me in step.argval.co_varnames + step.argval.co_cellvars:
                raise UnprovedError
            yield from _scan(step.argval, me)
