"""Tables, graphs and other data as rows of facts."""

from collections.abc import Iterable, Mapping
from typing import Any

from peaslab.common import InputError, brief
from peaslab.logic.prolog.cells import Ref
from peaslab.logic.prolog.convert import to_cells
from peaslab.logic.prolog.store import are_plain
from peaslab.logic.store import Row, in_order


def as_rows(name: str, data: Any) -> tuple[int | None, list[Row]]:
    """The length of the rows in some data, if it shows, and each row as the machine's terms."""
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
    rows = [row if type(row) is tuple else tuple(_row(row)) for row in data]
    if len(set(map(len, rows))) > 1:
        number = next(n for n, row in enumerate(rows) if len(row) != len(rows[0]))
        raise InputError(
            f"Row {number + 1} of {name} has {len(rows[number])} values but the first has "
            f"{len(rows[0])}; give each the same number."
        )
    if not are_plain(rows):
        rows = [tuple([x if type(x) in (str, int) else _cell(x) for x in row]) for row in rows]
    return len(rows[0]) if rows else arity, rows


def _row(row: Any) -> Iterable[Any]:
    if isinstance(row, Mapping):
        return row.values()
    return row if isinstance(row, Iterable) and not isinstance(row, str) else (row,)


def _cell(value: Any) -> Any:
    refs: dict[Any, Ref] = {}
    cell = to_cells(value, refs)
    if refs:
        raise InputError("A row cannot hold a variable; add that fact with tell.")
    return to_cells(None) if type(cell) is float and cell != cell else cell
