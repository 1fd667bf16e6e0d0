"""Learning a net's tables from examples, by counting."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

from peaslab.common import InputError, brief, suggest
from peaslab.common.checks import require_not_negative
from peaslab.probability.bayes.nodes import Node, position, require_room
from peaslab.probability.ordering import order_key


def counted(
    data: Any,
    parents: Mapping[str, Sequence[str]],
    states: Mapping[str, tuple[Any, ...]],
    pseudocount: float,
) -> dict[str, Node]:
    """P(x | u) = (N(x, u) + k) / (N(u) + k × the number of states), where k is the pseudocount.

    A row with nothing in it is uniform. A variable that is not in `states` takes its column's.
    """
    require_not_negative(pseudocount=pseudocount)
    known, positions = {}, {}
    for name in parents:
        known[name], positions[name] = _column(data, name, states.get(name))
    nodes = {}
    for name, own in parents.items():
        require_room(name, shape := [len(known[member]) for member in (*own, name)])
        cells = np.ravel_multi_index([positions[member] for member in (*own, name)], shape)
        counts = np.bincount(cells, minlength=prod(shape)).reshape(shape) + float(pseudocount)
        counts[counts.sum(axis=-1) == 0] = 1
        table = counts / counts.sum(axis=-1, keepdims=True)
        nodes[name] = Node(name, known[name], tuple(own), table)
    return nodes


def columns_of(data: Any) -> list[Any]:
    if not hasattr(data, "iloc") or not hasattr(data, "columns"):
        raise InputError(f"The data must be a pandas DataFrame, not {brief(data)}.")
    if data.empty or not data.columns.is_unique:
        raise InputError("The data must have one or more rows, and one column for each variable.")
    return list(data.columns)


def _column(data: Any, name: str, states: tuple[Any, ...] | None) -> tuple[tuple[Any, ...], Any]:
    """A variable's states, and the position of its state in each row."""
    if name not in (columns := columns_of(data)):
        raise InputError(f"The data have no column {brief(name)}{suggest(name, columns)}.")
    column = data[name]
    codes, found = column.factorize()
    if (codes < 0).any():
        raise InputError(
            f"Row {column.index[codes.argmin()]} has no value for {name}; use data.dropna(), or "
            "if a state is called None or NA, read the file with keep_default_na=False."
        )
    values = found.tolist()
    if states is None and column.dtype == "category":
        states = tuple(column.cat.categories.tolist())
    elif states is None:
        if any(isinstance(value, float) and not value.is_integer() for value in values):
            raise InputError(
                f"{name} holds continuous values; put them in bins first, with pandas.cut."
            )
        states = tuple(sorted(values, key=order_key))
    exact = {state: place for place, state in enumerate(states)}
    lacks = f"In the data, {name} has no state"
    places = [exact[v] if v in exact else position(v, states, lacks) for v in values]
    return states, np.array(places)[codes]
