"""What a function's code mentions. It says which large values to save, and proves nothing."""

import dis
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise
from types import CodeType
from typing import Any

from peaslab.agents.isolation.ownership import is_library, is_users

# With one of these words, code can get at a variable without naming it.
ANY_GLOBAL = {"globals", "eval", "exec", "__globals__", "f_globals", "modules", "import_module"}
ANY_VARIABLE = ANY_GLOBAL | {"vars", "getattr", "__dict__"}
_LITERALS = ("LOAD_CONST", "LOAD_SMALL_INT")
STORING = frozenset({"STORE_SUBSCR"})
CLEARING = frozenset({"clear"})
_CHANGES = CLEARING.union(
    ["STORE_SUBSCR", "STORE_ATTR", "STORE_GLOBAL", "STORE_DEREF"],
    ["append", "appendleft", "extend", "insert", "add", "update", "setdefault"],
)


def instructions(code: CodeType) -> list[dis.Instruction]:
    """Python 3.13 joins two uses of local variables into one instruction. Here they are apart."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    known = {start(step) for step in steps if re.match("LOAD_(?!ATTR|METHOD)", step.opname)}
    found = []
    for number, step in enumerate(steps):
        if len(halves := re.findall("(?:LOAD|STORE)_FAST", step.opname)) < 2:
            found.append(step)
            continue
        # The second has no place in the source, but the expression that starts with it has.
        place = next((s for s in steps[number + 1 : number + 20] if start(s) not in known), step)
        for name, variable, like in zip(halves, step.argval, (step, place), strict=True):
            found.append(like._replace(opname=name, argval=variable))
    return found


@lru_cache(maxsize=4096)
def mentions(code: CodeType) -> tuple[list[str], set[str], list[tuple[str, Any, int]]]:
    """The globals, all the words, and the imports in some code and the functions inside it."""
    steps = instructions(code)
    names = [step.argval for step in steps if step.opname.endswith(("_GLOBAL", "LOAD_NAME"))]
    words = {step.argval for step in steps if type(step.argval) is str}
    names += [name for word in sorted(words) for name in re.findall(r"@(\w+)", word)]  # in pandas
    imports = [
        (step.argval, steps[i - 1].argval, steps[i - 2].argval)
        for i, step in enumerate(steps)
        if step.opname == "IMPORT_NAME"
    ]
    for inner in (mentions(each) for each in code.co_consts if type(each) is CodeType):
        names, words, imports = names + inner[0], words | inner[1], imports + inner[2]
    return list(dict.fromkeys(names)), words, imports


@lru_cache(maxsize=4096)
def changed_by(code: CodeType, ways: frozenset[str] = _CHANGES) -> set[str]:
    """The variables and attributes that some code plainly changes, as in `log.add(x)`."""
    changing = starts(steps := instructions(code), ways)
    inner = (changed_by(each, ways) for each in code.co_consts if type(each) is CodeType)
    return {str(step.argval) for step in steps if start(step) in changing}.union(*inner)


@lru_cache(maxsize=4096)
def entries(code: CodeType) -> set[tuple[str, str, Any]]:
    """How some code uses entries, each with a name and a key, which is `...` unless written out.

    It may "set" one, "add" to it as in `counts[key] += 1`, "collect" in it with `setdefault`, or
    "read" it in another statement.
    """
    found = set[Any]().union(*(entries(each) for each in code.co_consts if type(each) is CodeType))
    for steps in _statements(code):
        words = {str(s.argrepr if s.opname == "BINARY_OP" else s.argval) for s in steps}
        changing, changed, used = starts(steps, STORING | {"setdefault"}), set[Any](), set[Any]()
        for holder, key in pairwise(step for step in steps if step.argval != "get"):
            if type(holder.argval) is str and holder.opname.startswith("LOAD"):
                entry = holder.argval, key.argval if key.opname in _LITERALS else ...
                (changed if start(holder) in changing else used).add(entry)
        use = "collect" if "setdefault" in words and words & {"append", "add", "extend"} else "set"
        use = "add" if "+=" in words or ("+" in words and changed & used) else use
        found |= {(use, *entry) for entry in changed} | {("read", *e) for e in used - changed}
    return found


def _statements(code: CodeType) -> Iterator[list[dis.Instruction]]:
    steps: list[dis.Instruction] = []
    for step in instructions(code):
        steps.append(step)
        if step.opname.startswith(("STORE", "POP", "RETURN")):
            yield steps
            steps = []


def starts(steps: list[dis.Instruction], ways: frozenset[str]) -> set[Any]:
    """An expression such as `table[key].append` starts in the source where its variable does."""
    return {start(step) for step in steps if step.opname in ways or str(step.argval) in ways}


def start(step: dis.Instruction) -> Any:
    return step.positions and step.positions[::2]


def readers(label: str, codes: Iterable[CodeType]) -> set[CodeType]:
    """The code that names a variable, or an attribute such as `World.k`, and leaves it as it is."""
    owner, _, name = label.rpartition(".")
    return {
        code
        for code in codes
        if name in (mentions(code)[1] if owner else [*mentions(code)[0], *code.co_freevars])
        and name not in changed_by(code)
    }


def imported(space: dict[str, Any], name: str, names: Any, dots: int) -> Any:
    """A module of the user's that a function imports, loaded now to see its first state.

    NumPy and PyTorch are loaded too, so that their generators can be seeded.
    """
    from peaslab.agents.isolation.loading import Folder, importer_of

    top, importer = name.partition(".")[0], importer_of(space)
    with suppress(Exception):  # the function will report it, if it ever gets there
        if top in ("numpy", "torch") and not dots:
            import_module(top)
        top = importer.name_of(top) if isinstance(importer, Folder) and not dots else top
        spec = None if dots or top in sys.modules or "." in top else find_spec(top)
        if dots or (is_users(top) and not (spec and is_library(str(spec.origin)))):
            return importer(name, space, None, names, dots)
    return None
