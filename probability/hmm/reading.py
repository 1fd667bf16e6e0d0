"""Numbering the states and percepts of a model that is given as dicts or as arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from peaslab.common import InputError, brief, suggest
from peaslab.common.arrays import Array, as_numbers
from peaslab.probability.models import SLACK, as_chance, rule_of

MAX_STATES = 5_000  # the moves then take 200 MB

Names = tuple[Any, ...]


def read_model(start: Any, transition: Any, sensor: Any) -> tuple[Names, Names, list[Array]]:
    """The states, the percepts, and the three tables as arrays whose rows sum to 1."""
    transition, sensor = _dict_or_array(transition, "transition"), _dict_or_array(sensor, "sensor")
    states = tuple(transition if isinstance(transition, Mapping) else range(len(transition)))
    if not 0 < len(states) <= MAX_STATES:
        raise InputError(
            f"transition has {len(states):,} states, and an HMM takes from 1 to {MAX_STATES:,}; "
            "for more, use forward or a ParticleFilter."
        )
    if isinstance(sensor, Mapping):
        _numbers(sensor, states, "sensor")  # which refuses a row for an unknown state
        percepts = tuple(dict.fromkeys(p for row in sensor.values() for p in _outcomes(row)))
    else:
        percepts = tuple(range(sensor.shape[-1]))

    if hasattr(start, "to_dict"):  # a pandas Series
        start = start.to_dict()
    elif isinstance(start, list | np.ndarray) or (isinstance(start, tuple) and start not in states):
        if (chances := as_numbers(start, "start")).shape != (len(states),):
            raise InputError(f"start must have one number for each of the {len(states)} states.")
        start = dict(zip(states, chances.tolist(), strict=True))
    first = _array([as_chance(start, "start")], states, "start")[0]
    moves = _table(transition, states, states, "transition")
    return states, percepts, [first, moves, _table(sensor, states, percepts, "sensor")]


def _dict_or_array(table: Any, name: str) -> Any:
    if hasattr(table, "to_dict"):  # a pandas DataFrame, whose labels must not be lost
        return table.to_dict("index")
    return table if isinstance(table, Mapping) else np.atleast_1d(as_numbers(table, name))


def _outcomes(row: Any) -> list[Any]:
    """The percepts that a row names, even with a chance of 0."""
    if isinstance(row, Mapping):
        return list(row)
    return [percept for percept, _ in as_chance(row, "a row of sensor").outcomes]


def _table(table: Any, states: Names, columns: Names, name: str) -> Array:
    if isinstance(table, Mapping):
        return _array(list(map(rule_of(table, name), states)), columns, name)
    if table.shape != (len(states), len(columns)):
        raise InputError(
            f"{name} has the shape {table.shape}; give a row for each state, and a column for "
            f"each {'percept' if name == 'sensor' else 'next state'}."
        )
    totals = table.sum(axis=1)
    for row in np.flatnonzero((table.min(axis=1) < 0) | (np.abs(totals - 1) > SLACK)):
        as_chance(dict(enumerate(table[row].tolist())), f"{name}[{row}]")  # which raises
    return np.ascontiguousarray(table / totals[:, None])


def _array(rows: list[Any], columns: Names, name: str) -> Array:
    """A row of numbers for each of some distributions."""
    number = _numbers((value for row in rows for value, _ in row.outcomes), columns, name)
    array = np.zeros((len(rows), len(columns)))
    for line, row in zip(array, rows, strict=True):
        for value, p in row.outcomes:
            line[number[value]] += p
    return array


def _numbers(used: Any, names: Names, table: str) -> dict[Any, int]:
    """The number of each name, having checked that a table uses no others."""
    number = {name: n for n, name in enumerate(names)}
    for name in used:
        if name not in number:
            raise InputError(
                f"{table} names the state {brief(name)}{suggest(name, names)}, "
                "which has no row in transition."
            )
    return number
