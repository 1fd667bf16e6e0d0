"""Types that let numba treat a learner's arrays as the object and the lists that Python has.

This imports numba, so import it only when compiling.
"""

# mypy: ignore-errors
# (numba's extension API has no types)

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate, infer_getattr, signature
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    overload,
    overload_method,
    register_model,
    type_callable,
)
from numba.np.arrayobj import populate_array

STEP = types.Tuple((types.int64, types.int64, types.float64))


class Bundle(types.Type):
    """An object with fixed `members`. The member `_numbers` is an array of one record, whose
    fields are attributes of the object too, and are the only ones that can be assigned.
    """

    columns: tuple[str, ...] = ()  # the members that have an entry for each state

    def __init__(self, members: Mapping[str, Any]) -> None:
        self.members = dict(members)
        super().__init__(type(self).__name__)

    @property
    def key(self) -> Any:
        return tuple(self.members.items())


class BundleModel(models.StructModel):
    def __init__(self, manager, kind):
        members = [(f"member{i}", member) for i, member in enumerate(kind.members.values())]
        super().__init__(manager, kind, members)


@infer_getattr
class BundleAttributes(AttributeTemplate):
    key = Bundle

    def generic_resolve(self, kind, name):
        numbers = kind.members["_numbers"].dtype
        return numbers.typeof(name) if name in numbers.fields else kind.members.get(name)


@lower_getattr_generic(Bundle)
def _read(context, builder, kind, bundle, name):
    if name in kind.columns:
        return _filled(context, builder, kind, bundle, name, "_states")
    if name in kind.members:
        member = _member(builder, kind, bundle, name)
        return impl_ret_borrowed(context, builder, kind.members[name], member)
    record, numbers = _record(context, builder, kind, bundle)
    return context.get_getattr(record, name)(context, builder, record, numbers, name)


@lower_setattr_generic(Bundle)
def _assign(context, builder, call, arguments, name):
    (kind, value_type), (bundle, value) = call.args, arguments
    record, numbers = _record(context, builder, kind, bundle)
    assign = context.get_setattr(name, signature(types.none, record, value_type))
    assign(builder, (numbers, value))


def _member(builder, kind, bundle, name):
    return builder.extract_value(bundle, list(kind.members).index(name))


def _record(context, builder, kind, bundle):
    """The type and the address of a bundle's record."""
    array_type = kind.members["_numbers"]
    array = _member(builder, kind, bundle, "_numbers")
    return array_type.dtype, context.make_array(array_type)(context, builder, array).data


def maker(kind: type[Bundle], members: list[str]) -> Any:
    """The compiled function that makes a kind of `Bundle` from a tuple of its members."""
    register_model(kind)(BundleModel)

    @intrinsic
    def make(typing, values):
        made = kind(dict(zip(members, values, strict=True)))

        def generate(context, builder, call, arguments):
            parts = cgutils.unpack_tuple(builder, arguments[0])
            packed = cgutils.make_anonymous_struct(builder, parts, context.get_value_type(made))
            return impl_ret_borrowed(context, builder, made, packed)

        return made(values), generate

    return make


class TableType(Bundle):
    """A list of rows, which lie end to end in `entries`."""


class HistoryType(Bundle):
    """A list of (state, action, reward)."""


make_table = maker(TableType, ["_numbers", "entries", "starts", "lengths"])
make_history = maker(HistoryType, ["_numbers", "states", "actions", "rewards"])


def _view(context, builder, array_type, array, start, length):
    """`array[start : start + length]`, without the tests and the reference count of a slice."""
    whole = context.make_array(array_type)(context, builder, array)
    part, data = context.make_array(array_type)(context, builder), builder.gep(whole.data, [start])
    size = context.get_constant(types.intp, array_type.dtype.bitwidth // 8)
    populate_array(part, data, [length], [size], size, meminfo=None)
    return part._getvalue()


def _filled(context, builder, kind, bundle, name, counter):
    """The part of a member that is in use, whose length is one of the bundle's numbers."""
    first, length = (
        context.get_constant(types.intp, 0),
        _read(context, builder, kind, bundle, counter),
    )
    return _view(
        context, builder, kind.members[name], _member(builder, kind, bundle, name), first, length
    )


def _entry(context, builder, kind, arguments, name, counter):
    """An entry of that part. As in Python, a negative position counts from the end."""
    array_type, (bundle, position) = kind.members[name], arguments
    item = context.get_function(operator.getitem, array_type.dtype(array_type, types.intp))
    return item(builder, (_filled(context, builder, kind, bundle, name, counter), position))


@type_callable(operator.getitem)
def _type_of_item(context):
    def typer(items, position):
        if isinstance(position, types.Integer):
            if isinstance(items, TableType):
                return signature(items.members["entries"], items, types.intp)
            if isinstance(items, HistoryType):
                return signature(STEP, items, types.intp)
        return None

    return typer


@lower_builtin(operator.getitem, TableType, types.intp)
def _row(context, builder, call, arguments):
    kind = call.args[0]
    start, length = (
        _entry(context, builder, kind, arguments, name, "_states") for name in ("starts", "lengths")
    )
    entries = _member(builder, kind, arguments[0], "entries")
    return _view(context, builder, call.return_type, entries, start, length)


@lower_builtin(operator.getitem, HistoryType, types.intp)
def _step(context, builder, call, arguments):
    names = "states", "actions", "rewards"
    parts = [_entry(context, builder, call.args[0], arguments, name, "_time") for name in names]
    return context.make_tuple(builder, STEP, parts)


@overload(len)
def _length(items):
    if isinstance(items, TableType):
        return lambda items: items._states
    if isinstance(items, HistoryType):
        return lambda items: items._time
    return None


@overload_method(types.Array, "index")
def _index(row, value):
    """A row is a list in Python, so a rule may ask where a value is in it."""

    def position_of(row, value):
        for position in range(len(row)):
            if row[position] == value:
                return position
        raise ValueError

    return position_of


def highest(first, *others):
    """Stands for `max` in a rule. numba's own is slow on an array, and treats NaN otherwise."""


@overload(highest, jit_options={"forceinline": True})
def _highest(first, *others):
    def of_row(first, *others):
        top = first[0]
        for position in range(1, len(first)):
            value = first[np.uint64(position)]
            top = value if value > top else top
        return top

    if others:
        return lambda first, *others: max(first, *others)
    return (
        of_row if isinstance(first, types.Array | types.List) else lambda first, *others: max(first)
    )
