"""Tables, graphs and other data as rows of facts."""

from collections.abc import Iterable, Mapping
from typing import Any

from peaslab.common import InputError, brief
from peaslab.logic.goals.store import in_order
from peaslab.logic.prolog.cells import Ref
from peaslab.logic.prolog.convert import to_cells


def facts_of(name: str, data: Any) -> tuple[int | None, list[Any]]:
    """The length of the rows in some data, if it shows, and a fact of the machine's for each."""
    arity = None
    if hasattr(data, "itertuples"):  # a DataFrame, whose missing values become None
        arity = len(data.columns)
        data = data.astype(object).where(data.notna(), None).itertuples(index=False, name=None)
    elif hasattr(data, "is_directed"):  # a graph; an undirected edge goes both ways
        arity, data = 2, [(a, b) for a, neighbours in data.adjacency() for b in neighbours]
    elif isinstance(data, Mapping):
        arity, data = 2, data.items()
    elif isinstance(data, set | frozenset):
        data = in_order(data)
    elif hasattr(data, "tolist"):
        data = data.tolist()
    if isinstance(data, str) or not isinstance(data, Iterable):
        raise InputError(f"tell_rows takes rows, a DataFrame or a graph, not {brief(data)}.")
    facts = [
        (name, *[cell if type(cell) in (str, int) else _cell(cell) for cell in _row(row)])
        for row in data
    ]
    if len(set(map(len, facts))) > 1:
        number = next(n for n, fact in enumerate(facts) if len(fact) != len(facts[0]))
        raise InputError(
            f"Row {number + 1} of {name} has {len(facts[number]) - 1} values but the first has "
            f"{len(facts[0]) - 1}; give each the same number."
        )
    arity = len(facts[0]) - 1 if facts else arity
    return arity, facts if arity else [name] * len(facts)


def _row(row: Any) -> Iterable[Any]:
    if type(row) is tuple:
        return row
    if isinstance(row, Mapping):
        return row.values()
    return row if isinstance(row, Iterable) and not isinstance(row, str) else (row,)


def _cell(value: Any) -> Any:
    refs: dict[Any, Ref] = {}
    cell = to_cells(value, refs)
    if refs:
        raise InputError("A row cannot hold a variable; add that fact with tell.")
    return to_cells(None) if type(cell) is float and cell != cell else cell
