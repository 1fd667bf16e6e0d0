"""Users' numbers as arrays, refused at the door if they would turn into a NaN later."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from peaslab.common.errors import InputError, brief

Array = NDArray[np.float64]


def as_numbers(values: Any, name: str, *, gaps: bool = False) -> Array:
    """An array of finite floats. With `gaps`, NaN may stand for a missing value."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(
            f"{name} must be numbers, in rows of one length, not {brief(values, 60)}."
        ) from None
    if array.size == 0:
        raise InputError(f"{name} is empty; give at least one number.")
    bad = np.isinf(array) if gaps else ~np.isfinite(array)
    if bad.any():
        place = "".join(f"[{index}]" for index in np.argwhere(bad)[0])
        fault = "missing" if np.isnan(array[bad][0]) else "infinite"
        raise InputError(f"{name}{place} is {fault}; fill it in, or leave it out.")
    return array


def as_rows(values: Any, width: int | None, name: str, each: str = "example") -> Array:
    """A table with `width` columns. A flat list is a column if the width is 1, or else one row."""
    array = as_numbers(values, name)
    rows = array if array.ndim > 1 else array.reshape((-1, 1) if width in (1, None) else (1, -1))
    if rows.ndim > 2 or rows.shape[1] != (width or rows.shape[1]):
        raise InputError(
            f"{name} has the shape {array.shape}; give rows of {width or 'equally many'} "
            f"number{'s' * (width != 1)}, one row for each {each}."
        )
    return rows


def require_pairs(inputs: Any, targets: Any, name: str = "targets") -> None:
    if len(inputs) != len(targets):
        raise InputError(
            f"There are {len(inputs):,} rows of inputs but {len(targets):,} {name}; "
            "give one for each row."
        )


def repeated(values: Any, first: Any) -> NDArray[Any]:
    """Each value once for each entry of its run. The runs begin at `first`, and end at its last.

    >>> repeated([7, 8], [0, 1, 3])
    array([7, 8, 8])
    """
    return np.repeat(values, np.diff(first).astype(np.intp))  # a browser's counts have 32 bits
