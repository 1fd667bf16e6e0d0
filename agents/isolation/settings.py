"""The settings that a function reads, such as `GAMMA`, `config.size` or `self.slip`, by value.

A notebook's cell may be run again to make equal objects, and that must not cost a paid cache.
"""

import os
from collections import ChainMap
from collections.abc import Callable
from itertools import chain
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from peaslab.agents.isolation.copies import is_array
from peaslab.agents.isolation.hints import changed_by, mentions
from peaslab.agents.isolation.objects import FIXED, MEMOISED, MUTABLE
from peaslab.agents.isolation.ownership import ATOMS, is_users, is_users_code

MOST = 1000  # items in a setting, and objects and functions that are looked into


def settings_of(
    function: FunctionType, owners: list[Any], code_of: Callable[[FunctionType], CodeType]
) -> dict[Any, Any]:
    """The code that it may call, and the plain values that this reads but does not change."""
    waiting: list[tuple[Any, Any]] = [((), function), *(((id(x),), x) for x in owners)]
    found, seen, words, changed = dict[Any, Any](), set[int](), set[str](), set[str]()
    holders: list[tuple[Any, Any]] = []
    while waiting and len(seen) < MOST:
        path, held = waiting.pop()
        value: Any = held.__wrapped__ if type(held) is MEMOISED else held
        if _is_plain(held):
            found[path] = held.tobytes() if is_array(held) else repr(held)
        elif id(value) not in seen and type(value) is FunctionType and is_users_code(value):
            code = code_of(value)
            found[path] = code.replace(co_firstlineno=1, co_linetable=b"")
            words, changed = words | mentions(code)[1], changed | changed_by(code)
            cells = zip(code.co_freevars, value.__closure__ or (), strict=True)
            waiting += [((*path, name), value.__globals__.get(name)) for name in mentions(code)[0]]
            waiting += [((*path, n), cell.cell_contents) for n, cell in cells if cell != CellType()]
        elif id(value) not in seen and (attributes := _attributes(value)):
            holders.append((path, attributes))
        seen.add(id(value))
        for path, attributes in () if waiting else holders:  # now that more words are known
            waiting += [((*path, n), attributes.pop(n)) for n in sorted(words & attributes.keys())]
    found |= {(word,): os.environ[word] for word in words & os.environ.keys()}
    is_set = {path: text for path, text in found.items() if text != "None"}  # unlike a lazy client
    return {path: text for path, text in is_set.items() if changed.isdisjoint(path[-1:])}


def _attributes(thing: Any) -> dict[str, Any]:
    """Those of one of the user's objects, classes or modules."""
    kind = thing if isinstance(thing, type) else type(thing)
    is_open = is_users(thing.__name__) if type(thing) is ModuleType else is_users_code(kind)
    if not (is_open or kind is SimpleNamespace):
        return {}
    classes = filter(is_users_code, kind.__mro__)
    return dict(ChainMap(getattr(thing, "__dict__", {}), *map(vars, classes)))  # type: ignore[arg-type]


def _is_plain(value: Any, depth: int = 3) -> bool:
    if type(value) not in MUTABLE + FIXED:
        return type(value) in ATOMS or (is_array(value) and value.size < MOST)
    parts = chain(value, value.values() if type(value) is dict else ())
    return bool(depth) and len(value) < MOST and all(_is_plain(part, depth - 1) for part in parts)
