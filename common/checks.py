"""Checks on options, each passed by the name that the user knows it by."""

import inspect
import math
from numbers import Integral, Real
from typing import Any

from peaslab.common.errors import InputError, brief

TOLERANCE = 1e-9  # how far from 1 a sum of probabilities may be, through rounding


def require_counts(least: int = 1, /, **options: Any) -> None:
    for name, value in options.items():
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
            raise InputError(f"{name} must be a whole number from {least} up, not {brief(value)}.")


def require_steps(steps: int | None) -> None:
    if steps is not None and (not isinstance(steps, Integral) or steps < 0):
        raise InputError(f"steps must be a whole number from 0 up, or None, not {brief(steps)}.")


def require_positive(**options: Any) -> None:
    for name, value in options.items():
        if not isinstance(value, Real) or not 0 < float(value) < math.inf:
            raise InputError(f"{name} must be a number above 0, not {brief(value)}.")


def require_number(value: Any, what: str, least: int, most: int) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(
            f"{what} must be a whole number from {least} to {most:,}, not {brief(value)}."
        )


def require_sizes(most: int, /, **options: Any) -> None:
    require_counts(**options)
    for name, value in options.items():
        if value > most:
            raise InputError(f"{name} is {value:,}, over the limit of {most:,}; use fewer.")


def require_not_negative(**options: Any) -> None:
    for name, value in options.items():
        if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
            raise InputError(f"{name} must be a number from 0 up, not {brief(value)}.")


def require_numbers(**options: Any) -> None:
    """Refuse any of a world's options that is neither a number nor a sympy expression."""
    for name, value in options.items():
        if not (isinstance(value, Real) or is_formula(value)) or value != value:
            raise InputError(f"{name} must be a number, not {brief(value)}.")


def is_probability(p: Any) -> bool:
    try:
        return bool(-TOLERANCE <= p <= 1 + TOLERANCE)
    except TypeError:
        return is_formula(p)


def require_probabilities(**options: Any) -> None:
    """Refuse any option that is not a probability."""
    for name, p in options.items():
        if not is_probability(p):
            raise InputError(f"{name} is a probability, from 0 to 1, so it cannot be {brief(p)}.")


def is_formula(p: Any) -> bool:
    """Whether a value is a sympy expression with a symbol in it."""
    return bool(getattr(p, "free_symbols", None))


def takes(function: Any, count: int) -> bool:
    """Whether a function can be called with this many arguments."""
    plain, given = (function.__func__, 1) if inspect.ismethod(function) else (function, 0)
    code = plain.__code__ if inspect.isfunction(plain) else None
    is_wrapper = code and not code.co_argcount and hasattr(plain, "__wrapped__")
    if code and code.co_argcount == count + given and not code.co_kwonlyargcount and not is_wrapper:
        return True  # the usual case, which is not worth building a signature for
    if code and code.co_argcount < given and not code.co_flags & inspect.CO_VARARGS:
        return False  # a method with no parameter even for self
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # some built-in functions have no signature
        return count == 1
    return True
