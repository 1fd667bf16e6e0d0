"""Posting a comparison of two arithmetic expressions.

One that is linear becomes a single weighted sum. In any other, each operation gets a new variable
for its result. Expressions may nest deeper than Python's stack, so nothing here recurses.
"""

from dataclasses import dataclass
from typing import Any

from peaslab.logic.constraints.incremental import linear, logical, nonlinear
from peaslab.logic.constraints.incremental.store import (
    ON_BOUNDS,
    ON_VALUE,
    ConstraintStore,
    IntVar,
    Prune,
    constant,
    current,
)
from peaslab.logic.prolog.cells import Ref, deref, is_a
from peaslab.logic.prolog.clpfd.solver import change, variable
from peaslab.logic.prolog.convert import show
from peaslab.logic.prolog.errors import Thrown, error
from peaslab.logic.prolog.functions import FUNCTIONS
from peaslab.logic.prolog.machine import Machine
from peaslab.logic.relations.arithmetic import check_bits

# For each inequality: whether its sides are swapped, and the gap in left + gap <= right.
ORDERS = {"#=<": (False, 0), "#<": (False, 1), "#>=": (True, 0), "#>": (True, 1)}
COMPARISONS = ("#=", "#\\=", *ORDERS)

_DIVISIONS: dict[str, Prune] = {
    "//": nonlinear.truncated_quotient,
    "div": nonlinear.floor_quotient,
    "mod": nonlinear.modulo,
    "rem": nonlinear.remainder,
}
_PRUNERS: dict[tuple[str, int], Prune] = {
    ("*", 2): nonlinear.times,
    ("^", 2): nonlinear.power,
    ("abs", 1): nonlinear.absolute,
    ("max", 2): nonlinear.maximum,
    ("min", 2): nonlinear.minimum,
    **{(name, 2): prune for name, prune in _DIVISIONS.items()},
    **{(name, 2): nonlinear.function for name in ("<<", ">>", "/\\", "\\/", "xor")},
    **{(name, 1): nonlinear.function for name in ("\\", "msb", "popcount")},
}
_SUMS = {("+", 2): (1, 1, -1), ("-", 2): (1, -1, -1)}
_MARKS = (("#", 1), ("?", 1))  # #(X) only says that X is a whole number
_OPERATIONS = {*_PRUNERS, *_SUMS, ("-", 1)}


@dataclass(frozen=True)
class Calculation:
    """An operation on whole numbers, which gives None where it has no whole value."""

    name: str

    def __call__(self, *args: int) -> int | None:
        if self.name in _DIVISIONS and not args[1]:
            return None
        if self.name == "^" and args[1] < 0 and abs(args[0]) != 1:
            return None
        value: int = FUNCTIONS[self.name, len(args)](*args)
        check_bits(value.bit_length())
        return value


_CALCULATIONS = {name: Calculation(name) for name, _ in _OPERATIONS}


def value_of(term: Any, depth: int = 50) -> int | None:
    """The value of an expression that is known and shallow, which most are in plain arithmetic."""
    while type(term) is Ref:
        term = term.ref
    if type(term) is not tuple:
        return term if type(term) is int else None
    if not depth or (a := value_of(term[1], depth - 1)) is None:
        return None
    if len(term) == 3:
        if (b := value_of(term[2], depth - 1)) is None:
            return None
        if term[0] == "+":
            return a + b
        if term[0] == "-":
            return a - b
        return _CALCULATIONS[term[0]](a, b) if (term[0], 2) in _OPERATIONS else None
    return _CALCULATIONS[term[0]](a) if (term[0], len(term) - 1) in _OPERATIONS else None


def equate(m: Machine, left: Any, right: Any) -> bool:
    a, b = value_of(left), value_of(right)
    if a is not None:
        left, right, a, b = right, left, b, a
    if b is not None:
        if b.bit_length() > 256:
            m.spend(b.bit_length() // 256)
        if a is not None:
            return a == b
        if type(left := deref(left)) is Ref:
            return m.unify(left, b)
    return change(m, _post_equal, m, deref(left), deref(right) if b is None else b)


def differ(m: Machine, left: Any, right: Any) -> bool:
    if (a := value_of(left)) is not None:
        if (b := value_of(right)) is not None:
            return a != b
        left, right = right, left
    return change(m, _post_unequal, m, deref(left), deref(right))


def order(m: Machine, left: Any, right: Any, gap: int) -> bool:
    """left + gap <= right."""
    a, b = value_of(left), value_of(right)
    if a is not None and b is not None:
        return a + gap <= b
    left, right = deref(left) if a is None else a, deref(right) if b is None else b
    return change(m, _post_order, m, left, right, gap)


def _post_equal(store: ConstraintStore, m: Machine, left: Any, right: Any) -> None:
    if type(left) is tuple:
        left, right = right, left
    is_simple = type(left) is not tuple and (is_a(right, "*") or is_a(right, "-", 1))
    if is_simple and not any(type(deref(arg)) is tuple for arg in right[1:]):
        flatten(store, m, right, variable(m, left))  # a product carries holes over; a sum would not
    elif found := _linear(m, left, right):
        linear.post_equal(store, *found)
    else:
        flatten(store, m, right, flatten(store, m, left))


def _post_unequal(store: ConstraintStore, m: Machine, left: Any, right: Any) -> None:
    if type(left) is Ref is type(right):
        store.separate(variable(m, left), variable(m, right), 0)
    elif type(right) is int and (pair := _distance(store, m, left)):
        store.separate(*pair, *((right, -right) if right > 0 else (0,) if right == 0 else ()))
    elif (found := _linear(m, left, right)) and not _is_in_own_formula(left, right):
        linear.post_unequal(store, *found)
    elif (
        found
        and (sides := sorted((left, right), key=lambda side: type(side) is tuple))[1][0] != "*"
    ):
        scope = [variable(m, each) for each in (*sides[1][1:], sides[0])]
        store.post(linear.unequal, scope, (_SUMS[sides[1][0], 2], 0), ON_VALUE)
    else:
        store.separate(flatten(store, m, left), flatten(store, m, right), 0)


def _is_in_own_formula(left: Any, right: Any) -> bool:
    """As in X #\\= X + Y, which waits for values and is not simplified."""
    x, formula = (left, right) if type(left) is Ref else (right, left)
    if type(x) is not Ref or type(formula) is not tuple or len(formula) != 3:
        return False
    args = [deref(arg) for arg in formula[1:]]
    return tuple not in map(type, args) and x in args


def _post_order(store: ConstraintStore, m: Machine, left: Any, right: Any, gap: int) -> None:
    if found := _linear(m, left, right):
        linear.post_at_most(store, found[0], found[1] - gap)
    elif type(left) is int and left + gap > 0 and (pair := _distance(store, m, right)):
        store.post(linear.far_apart, pair, left + gap)
    else:
        linear.post_order(store, flatten(store, m, left), flatten(store, m, right), gap)


def _distance(store: ConstraintStore, m: Machine, term: Any) -> tuple[IntVar, IntVar] | None:
    """The two sides of abs(A - B)."""
    if is_a(term, "abs", 1) and is_a(inner := deref(term[1]), "-"):
        a, b = deref(inner[1]), deref(inner[2])
        if type(a) is Ref is type(b):
            return variable(m, a), variable(m, b)
        return flatten(store, m, a), flatten(store, m, b)
    return None


def _linear(m: Machine, left: Any, right: Any) -> tuple[linear.Terms, int] | None:
    """If left - right is linear: the weights of its variables, and what those add up to at 0."""
    terms: linear.Terms = {}
    total, work, stack = 0, 0, [(right, -1), (left, 1)]
    while stack:
        term, weight = stack.pop()
        while type(term) is Ref and term.ref is not None:
            term = term.ref
        if type(term) is int:
            total -= weight * term
        elif type(term) is Ref:
            x = variable(m, term)
            terms[x] = terms.get(x, 0) + weight
        elif type(term) is not tuple:
            return None
        elif (kind := (term[0], len(term) - 1)) in _SUMS:
            work += 1
            if not work % 64:
                m.spend(64)
            stack += (term[2], weight * _SUMS[kind][1]), (term[1], weight)
        elif kind == ("*", 2) and type(factor := deref(term[1])) is int:
            stack.append((term[2], weight * factor))
        elif kind == ("*", 2) and type(factor := deref(term[2])) is int:
            stack.append((term[1], weight * factor))
        elif kind == ("-", 1) or kind in _MARKS:
            stack.append((term[1], -weight if term[0] == "-" else weight))
        else:
            return None
    return {x: weight for x, weight in terms.items() if weight}, total


def flatten(
    store: ConstraintStore,
    m: Machine,
    whole: Any,
    result: IntVar | None = None,
    guards: list[IntVar] | None = None,
) -> IntVar:
    """The variable for an expression's value.

    With `guards`, a division by zero does not fail. The list gains a flag for each divisor instead.
    """
    if result is None and type(whole := deref(whole)) in (int, Ref):
        return variable(m, whole)
    todo: list[tuple[Any, IntVar]] = []

    def name(term: Any, given: IntVar | None = None) -> IntVar:
        while type(term := deref(term)) is tuple and (term[0], len(term) - 1) in _MARKS:
            term = term[1]
        if type(term) in (int, Ref):
            x = variable(m, term)
            return x if given is None or not store.merge(x, given) else given
        if type(term) is not tuple or (term[0], len(term) - 1) not in _OPERATIONS:
            raise _not_an_expression(term)
        todo.append((term, x := given or IntVar()))
        return x

    top, steps = name(whole, result), []
    for term, x in todo:  # which grows as it goes
        m.spend(10)
        steps.append((term[0], [name(arg) for arg in term[1:]], x))
    for operator, args, x in reversed(steps):
        _post_operation(store, operator, args, x, guards)
        store.propagate()
    return current(top)


def _post_operation(
    store: ConstraintStore, name: str, args: list[IntVar], x: IntVar, guards: list[IntVar] | None
) -> None:
    if (name, len(args)) == ("-", 1):
        name, args = "*", [constant(-1), *args]
    if (kind := (name, len(args))) in _SUMS:
        pruner = store.post(linear.equal, (*args, x), (_SUMS[kind], 0), ON_BOUNDS)
    elif guards is not None and name in _DIVISIONS:
        guards.append(flag := IntVar((0, 1)))
        current(args[1]).definition = None  # as two pruners now need it
        store.post(logical.whether_equal, (args[1], constant(0), flag), 0)
        pruner = store.post(
            logical.provided, (*args, x, flag), (_PRUNERS[kind], _CALCULATIONS[name])
        )
    else:
        pruner = store.post(_PRUNERS[kind], (*args, x), _CALCULATIONS[name])
    if guards is not None and not x.merged:
        x.definition = pruner


def _not_an_expression(term: Any) -> Thrown:
    advice = "; divide with // or div" if is_a(term, "/") else ""
    message = f"A constraint takes arithmetic on whole numbers, not {show(term)}{advice}."
    return error(("domain_error", "clpfd_expression", term), lambda: message)
