"""One of a problem's variables, as CP-SAT sees it.

It has two forms: a whole number, and a literal for each value. Arithmetic wants the first, and
`x == "night"` or a tour wants the second. Each is made only if it is asked for.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from ortools.sat.python.cp_model import Domain

from peaslab.logic.constraints.arithmetic import as_typed
from peaslab.logic.constraints.cpsat.builder import (
    FALSE,
    FINEST,
    SIDES,
    TRUE,
    Builder,
    LinearForm,
    Number,
    Untranslatable,
    as_number,
    combine,
    ratio,
)


class Coding:
    """A whole number for each value of a domain: value * scale if possible, or else its place."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.values = values
        self.scale: int | None = 1
        self.codes: Sequence[int] = values
        if not isinstance(values, range):
            try:
                numbers = [exact(value) for value in values]
                self.scale = math.lcm(*(number.denominator for number in numbers))
                if self.scale > FINEST:
                    raise Untranslatable
                self.codes = [int(number * self.scale) for number in numbers]
            except Untranslatable:
                self.scale, self.codes = None, range(len(values))
        ends = (values[0], values[-1]) if isinstance(values, range) else self.codes
        self.low, self.high = min(ends), max(ends)

    @cached_property
    def code_of(self) -> dict[Any, int]:
        return dict(zip(self.values, self.codes, strict=True))

    def value_of(self, code: int) -> Any:
        return self.values[self.codes.index(code)]


class SatVariable:
    def __init__(self, coding: Coding, builder: Builder) -> None:
        self.coding, self.builder, self.values = coding, builder, coding.values
        self._index: int | None = None
        self._literals: dict[Any, int] = {}

    @property
    def has_literals(self) -> bool:
        return bool(self._literals)

    def code(self) -> LinearForm:
        """The whole number that stands for its value."""
        if self._index is None:
            codes, low, high = self.coding.codes, self.coding.low, self.coding.high
            has_holes = len(codes) <= high - low
            self._index = self.builder.new(low, high, list(codes) if has_holes else ())
            self._link()
        return LinearForm({self._index: 1})

    def number(self) -> LinearForm:
        """Its value, for arithmetic."""
        if (scale := self.coding.scale) is None:
            return combine((exact(v), as_number(self.equals(v))) for v in self.values)
        return self.code() if scale == 1 else self.code().times(ratio(1, scale))

    def equals(self, value: Any) -> int:
        """The literal for having this value."""
        if not self._literals:
            self._make_literals()
        return self._literals.get(value, FALSE)

    def is_among(self, values: Iterable[Any]) -> int:
        """The literal for having one of these values, which are all in its domain."""
        if self._literals:
            return self.builder.any_of(map(self.equals, values))
        code, code_of = self.code(), self.coding.code_of
        return self.builder.is_in(code, Domain.from_values([code_of[value] for value in values]))

    def reader(self) -> Callable[[Sequence[int]], Any]:
        """A function that finds its value in one of CP-SAT's solutions."""
        if self._literals and self._index is None:
            pairs = self._literals.items()
            return lambda solution: next(v for v, literal in pairs if solution[literal])
        (index,) = self.code().weights
        return lambda solution: self.coding.value_of(solution[index])

    def _make_literals(self) -> None:
        if len(self.values) == 1:
            self._literals = {self.values[0]: TRUE}
        elif (self.coding.low, self.coding.high) == (0, 1):  # the number is a literal already
            (index,) = self.code().weights
            self._literals = {self.coding.value_of(0): ~index, self.coding.value_of(1): index}
        else:
            self._literals = {value: self.builder.new() for value in self.values}
            self.builder.model.add_exactly_one(map(self.builder.flag, self._literals.values()))
            self._link()

    def _link(self) -> None:
        """Once both forms exist, make them agree."""
        if self._index is not None and len(self._literals) > 1:
            weights = dict(zip(self._literals.values(), self.coding.codes, strict=True))
            self.builder.require(LinearForm({**weights, self._index: -1}), SIDES["=="])


def exact(value: Any) -> Number:
    """A value as a whole number or a fraction."""
    if isinstance(value, int):
        return int(value)
    if isinstance(number := as_typed(value), Fraction):
        return number
    raise Untranslatable
