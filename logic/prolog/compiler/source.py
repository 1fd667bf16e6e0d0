"""Python source in the making.

No part of a rule is ever written into it. Every atom, number and predicate gets a numbered name
such as c3, and reaches the code as the value of that name. So the source holds only the compiler's
own words, whatever the rule's text was, and clauses of the same shape share one piece of code.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from types import CodeType
from typing import Any

from peaslab.logic.prolog import arithmetic, cells, cleanups, machine, observers, waiting

# All that compiled code can reach, apart from its constants.
_RUNTIME = {
    "__builtins__": {each.__name__: each for each in (abs, int, len, next, str, tuple, type)},
    "Ref": cells.Ref,
    "deref": cells.deref,
    "Renaming": cells.Renaming,
    "rebuild": cells.rebuild,
    "check": arithmetic.check,
    "equate": arithmetic.equate,
    "clean_up": cleanups.clean_up,
    "settle": waiting.settle,
    "observe": observers.observe,
    "FAIL": machine.FAIL,
}


class Source:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.depth = 0
        self.constants: dict[str, Any] = {}
        self._count = 0
        self._named: dict[int, str] = {}

    def constant(self, value: Any) -> str:
        """The name under which the code can use a value."""
        if id(value) not in self._named:
            self._named[id(value)] = name = self.name("c")
            self.constants[name] = value
        return self._named[id(value)]

    def name(self, letter: str) -> str:
        """A name that is not yet in use."""
        self._count += 1
        return f"{letter}{self._count}"

    def line(self, text: str) -> None:
        self.lines.append("    " * self.depth + text)

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        """Indent what is written meanwhile, under a header such as "if ok"."""
        self.line(header + ":")
        self.depth += 1
        start = len(self.lines)
        yield
        self.depth -= 1
        if len(self.lines) == start:
            self.lines[-1] += " pass"

    def if_ok(self) -> AbstractContextManager[None]:
        """A block that runs if all is well so far. Where nothing can have failed, it is no test."""
        indent, last = "    " * self.depth, self.lines[-1]
        is_sure = last.startswith((f"{indent}ok = True", f"{indent}_, "))
        return nullcontext() if is_sure else self.block("if ok")

    def text(self) -> str:
        return "\n".join(self.lines)

    def load(self, **extra: Any) -> dict[str, Any]:
        """Define the functions, and return them by name."""
        namespace = {**_RUNTIME, **self.constants, **extra}
        exec(_own_copy(_compiled(self.text())), namespace)
        return namespace


@lru_cache(maxsize=2048)
def _compiled(text: str) -> CodeType:
    return compile(text, "<compiled Prolog>", "exec")


def _own_copy(code: CodeType) -> CodeType:
    """Python tunes a function's code to its globals, so two namespaces should not share one."""
    inner = (each.replace() if isinstance(each, CodeType) else each for each in code.co_consts)
    return code.replace(co_consts=tuple(inner))
