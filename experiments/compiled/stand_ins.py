"""The compiled training loop for one rule, in which some arrays stand in for the learner."""

# mypy: ignore-errors
# (numba's extension API has no types)

import zlib
from collections import Counter
from functools import wraps
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
from numba.extending import overload, overload_attribute, overload_method

from peaslab.agents.isolation.translating import RuleCode
from peaslab.common import NotExactError
from peaslab.common.compiling import Kernel
from peaslab.experiments.compiled import loops, numba_types
from peaslab.experiments.compiled.numba_types import (
    Bundle,
    highest,
    make_history,
    make_table,
    maker,
)
from peaslab.experiments.compiled.packing import Attributes
from peaslab.probability.streams import draw

COMPILING = 500_000  # the steps that Python takes in the time that a new rule takes to compile

_LOOPS: dict[str, Any] = {}  # for each rule and attributes: its loop, or why it has none
_STEPS: Counter[str] = Counter()  # and the steps of its trainings so far


def is_worth_compiling(code: RuleCode, attributes: Attributes, steps: int) -> bool:
    """Count a training's steps. Do they and the earlier ones repay the wait, if there is one?"""
    key = _key(code, attributes)
    _STEPS[key] += steps
    cache = Path(loops.learn.compiled.stats.cache_path)
    return key in _LOOPS or _STEPS[key] >= COMPILING or any(cache.glob(f"*learn_{key}_*.nbc"))


def _key(code: RuleCode, attributes: Attributes) -> str:
    sources = Path(__file__).read_bytes() + Path(numba_types.__file__).read_bytes()
    return f"{code.digest}_{zlib.crc32(sources + repr(attributes).encode()):08x}"


def training_loop(code: RuleCode, attributes: Attributes, no_episodes: tuple[Any, ...]) -> Any:
    """`loops.learn` for this rule. It is compiled by a call with the arguments `no_episodes`."""
    key = _key(code, attributes)
    if key not in _LOOPS:
        stand_in = _stand_in(code, attributes, key)
        for allocates in (False, True):  # a loop is quicker if its rule makes no lists or arrays
            plain = loops.learn.loop
            loop = FunctionType(plain.__code__, plain.__globals__ | {"stand_in": stand_in})
            loop.__qualname__ = f"learn_{key}_{allocates}"
            try:
                _LOOPS[key] = Kernel(loop, allocates=allocates).compiled
                _LOOPS[key](*no_episodes)
                break
            except Exception as error:  # numba raises many kinds for code that it cannot compile
                _LOOPS[key] = f"numba cannot compile {code.kind.__name__}: {_cause(error)}"
    if isinstance(_LOOPS[key], str):
        raise NotExactError(_LOOPS[key])
    return _LOOPS[key]


def _cause(error: Exception) -> str:
    """The innermost of numba's nested complaints."""
    lines = str(error).rpartition("Failed in nopython mode")[2].splitlines()
    return lines[:2][-1].strip() if lines else repr(error)


def _stand_in(code: RuleCode, attributes: Attributes, key: str) -> Any:
    """A compiled function from a `Packed` learner to an object that has the rule's methods."""
    # Nothing but a check on every index makes it safe to run code that we have not tested.
    options = {"forceinline": True, "boundscheck": not code.is_built_in}
    options["error_model"] = "numpy" if code.is_built_in else "python"
    kind = type(f"Learner_{key}", (Bundle,), {"columns": attributes.state_tables})
    make = maker(
        kind, ["_numbers", "history", "_packed", *attributes.state_tables, *attributes.others]
    )

    def provide(decorator, function):
        decorator(wraps(function)(lambda *_, **__: function))

    for name, method in (code.methods | {"draw": _draw}).items():
        provide(overload_method(kind, name, jit_options=options, strict=False), method)
    getters = {name: _table(i) for i, name in enumerate(attributes.tables)}
    for name, getter in (code.properties | getters).items():
        provide(overload_attribute(kind, name, jit_options=options, strict=False), getter)
    for function in code.functions:
        function.__globals__.setdefault("max", highest)
        provide(overload(function, jit_options=options, strict=False), function)

    def stand_in(packed):
        numbers = packed.numbers
        steps = make_history((numbers, *packed.history))
        return make((numbers, steps, packed, *packed.state_tables, *packed.others))

    return stand_in


def _table(position: int) -> Any:
    def rows(self):
        packed = self._packed
        return make_table((self._numbers, packed.tables[position], packed.starts, packed.lengths))

    return rows


def _draw(self):
    self._drawn += 1
    return draw(self._stream, np.uint64(self._drawn - 1))
