"""Refusing bad arguments before any work is done."""

from numbers import Integral
from typing import Any

from peaslab.common import InputError, brief

MOST = 10**9


def require_count(name: str, value: Any, least: int = 1, most: int = MOST) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(
            f"{name} must be a whole number from {least} to {most:,}, not {brief(value)}."
        )
    return int(value)
