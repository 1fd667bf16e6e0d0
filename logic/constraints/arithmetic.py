"""What the operators of a constraint compute: arithmetic as it is done on paper."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from peaslab.common import InputError, brief

MAX_POWER_BITS = 1_000_000


def as_typed(value: Any) -> Any:
    """A float as the decimal that was typed, so that 0.1 * 3 == 0.3. Other values are unchanged."""
    return Fraction(str(value)) if isinstance(value, float) and math.isfinite(value) else value


def _divide(a: Any, b: Any) -> Any:
    """Exact for whole numbers, so that 1/3 + 2/3 == 1."""
    return Fraction(a, b) if isinstance(a, int) and isinstance(b, int) else a / b


def _power(a: Any, b: Any) -> Any:
    if not (isinstance(a, int) and isinstance(b, int)):
        return a**b
    if (abs(a).bit_length() - 1) * abs(b) > MAX_POWER_BITS:
        raise InputError(f"{brief(a)} ** {b} is too large to compute; narrow the domains.")
    return a**b if b >= 0 else Fraction(1, a**-b)


OPERATORS: dict[str, Callable[..., Any]] = {
    "*": operator.mul,
    "/": _divide,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": _power,
    "abs": abs,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
