"""Checks on the sizes and times that many-agent and timed worlds take as options."""

import math
from numbers import Real
from typing import Any

from peaslab.common import InputError, brief
from peaslab.common.checks import require_counts


def require_sizes(most: int, /, **options: Any) -> None:
    require_counts(**options)
    for name, value in options.items():
        if value > most:
            raise InputError(f"{name} is {value:,}, over the limit of {most:,}; use fewer.")


def require_not_negative(**options: Any) -> None:
    for name, value in options.items():
        if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
            raise InputError(f"{name} must be a number from 0 up, not {brief(value)}.")
