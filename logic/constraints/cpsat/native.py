"""The global constraints that CP-SAT has propagators of its own for."""

from collections.abc import Sequence
from typing import Any

from peaslab.logic.constraints.cpsat.builder import (
    FALSE,
    SIDES,
    Builder,
    LinearForm,
    Untranslatable,
    combine,
)

Task = Sequence[LinearForm]  # a start, a length and perhaps a demand


def no_overlap(builder: Builder, tasks: Sequence[Task]) -> None:
    builder.model.add_no_overlap(_intervals(builder, tasks))


def cumulative(builder: Builder, tasks: Sequence[Task], capacity: LinearForm) -> None:
    amounts, _ = builder.whole(capacity, *(task[2] for task in tasks))
    if any(builder.span(amount)[0] < 0 for amount in amounts):
        raise Untranslatable
    limit, *demands = map(builder.affine, amounts)
    builder.model.add_cumulative(_intervals(builder, tasks), demands, limit)


def circuit(builder: Builder, leads_to: Sequence[Sequence[int]]) -> None:
    """`leads_to[i][j]` is the literal for node j's coming straight after node i."""
    arcs = []
    for i, row in enumerate(leads_to):
        onward = {j: literal for j, literal in enumerate(row) if j != i and literal != FALSE}
        builder.require_any(onward.values())  # CP-SAT would leave out a node that has no arc
        arcs += [(i, j, builder.flag(literal)) for j, literal in onward.items()]
    if arcs:
        builder.model.add_circuit(arcs)


def table(builder: Builder, columns: Sequence[LinearForm], rows: Sequence[Sequence[Any]]) -> None:
    if not rows:
        builder.require_any([])
    elif columns:
        builder.model.add_allowed_assignments(list(map(builder.affine, columns)), rows)


def _intervals(builder: Builder, tasks: Sequence[Task]) -> list[Any]:
    times, _ = builder.whole(*(time for task in tasks for time in task[:2]))
    return [_interval(builder, *pair) for pair in zip(times[::2], times[1::2], strict=True)]


def _interval(builder: Builder, start: LinearForm, length: LinearForm) -> Any:
    model, begins = builder.model, builder.affine(start)
    if not length.weights and length.constant > 0:
        return model.new_fixed_size_interval_var(begins, int(length.constant), "")
    # To CP-SAT even an empty task is in the way, so one is marked as absent.
    present = builder.flag(builder.is_in(length, SIDES[">"]))
    if builder.span(length)[0] < 0:
        length = builder.maximum([length, LinearForm({})])
    ends = builder.affine(combine([(1, start), (1, length)]))
    return model.new_optional_interval_var(begins, builder.affine(length), ends, present, "")
