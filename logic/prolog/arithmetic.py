"""`is` and the comparisons. The compiler does the usual cases itself, and calls these for the rest.

Where Prolog would complain of an unbound variable, they wait for it, and `is` solves for a single
unknown. They still complain inside catch/3, since a program may be counting on that error.
"""

import math
import time
from typing import Any

from peaslab.common import suggest
from peaslab.logic.prolog.cells import CONS, NIL, Foreign, Ref, StringTerm, deref, is_a, variables
from peaslab.logic.prolog.convert import show, to_cells
from peaslab.logic.prolog.errors import Thrown, error, need_character, no_value, out_of_domain
from peaslab.logic.prolog.functions import (
    COMPARISONS,
    CONSTANTS,
    FUNCTIONS,
    OF_INTEGERS,
)
from peaslab.logic.prolog.machine import Frame, Machine
from peaslab.logic.prolog.waiting import Wait, owe, starved
from peaslab.logic.relations.arithmetic import check_bits
from peaslab.logic.terms.terms import is_number

UNSTEADY = frozenset({"random", "random_float", "cputime", "realtime"})  # their values change
_OPPOSITE = {"+": "-", "-": "+", "*": "/", "/": "*"}


def evaluate(m: Machine, expression: Any) -> Any:
    """The value of an expression, or None if a variable in it has no value yet."""
    values: list[Any] = []
    stack = [expression]
    while stack:
        term = deref(stack.pop())
        if type(term) is int or type(term) is float:
            values.append(term)
        elif type(term) is list:  # a function, whose arguments have now been worked out
            name, arity = term
            values[-arity:] = [_apply(m, name, values[-arity:])]
        elif type(term) is tuple and term[0] != CONS:
            stack += [term[0], len(term) - 1], *term[:0:-1]
        elif type(term) is Ref:
            return None
        else:
            values.append(_constant(m, term))
    return values[0]


def _constant(m: Machine, term: Any) -> Any:
    if type(term) is str and term in CONSTANTS:
        return CONSTANTS[term]
    if term == "random_float":
        return m.database.draw().random()
    if term in ("cputime", "realtime"):
        return time.process_time() if term == "cputime" else int(time.time())
    if type(term) is Foreign and is_number(term.value):
        return term.value
    if type(term) is StringTerm and len(term.text) == 1:
        return ord(term.text)
    if is_a(term, CONS) and deref(term[2]) is NIL:
        return code if type(code := deref(term[1])) is int else ord(need_character(code))
    message = f"Arithmetic needs a number, not {show(term)}; to compare terms, use =."
    culprit = ("/", term, 0) if type(term) is str else term
    raise error(("type_error", "evaluable", culprit), lambda: message)


def _apply(m: Machine, name: str, args: list[Any]) -> Any:
    function = FUNCTIONS.get(key := (name, len(args)))
    if key in OF_INTEGERS or key == ("random", 1):
        for arg in args:
            if type(arg) is not int:
                raise _not_whole(name, args, arg)
    if key == ("random", 1):
        if args[0] < 1:
            raise out_of_domain("not_less_than_one", args[0])
        return m.database.draw().randrange(args[0])
    if function is None:
        raise _no_function(name, args)
    try:
        value = function(*args)
    except ZeroDivisionError:
        raise no_value("zero_divisor", (name, *map(to_cells, args))) from None
    except OverflowError:
        value = math.inf
    except (ArithmeticError, ValueError, TypeError):
        value = math.nan
    if type(value) is int:
        check_bits(bits := value.bit_length())
        m.spend(5 + bits // 256)
    elif type(value) is float and not math.isfinite(value) and not _passes_on(name, args):
        reason = "float_overflow" if math.isinf(value) else "undefined"
        raise no_value(reason, (name, *map(to_cells, args)))
    else:
        m.spend(5)
    return value


def _passes_on(name: str, args: list[Any]) -> bool:
    """Whether a result is infinite only because it was handed an infinity, as in min(inf, inf)."""
    given = [arg for arg in args if type(arg) is float and not math.isfinite(arg)]
    return bool(given) and (len(args) == 1 or name in ("min", "max", "copysign"))


def _not_whole(name: str, args: list[Any], culprit: Any) -> Thrown:
    shown = show((name, *map(to_cells, args)))
    message = f"Cannot work out {shown}: {name} takes whole numbers."
    return error(("type_error", "integer", to_cells(culprit)), lambda: message)


def _no_function(name: str, args: list[Any]) -> Thrown:
    def words() -> str:
        near = suggest(f"{name}/{len(args)}", (f"{n}/{a}" for n, a in FUNCTIONS))
        return f"There is no arithmetic function {show(name)}/{len(args)}{near}."

    return error(("type_error", "evaluable", ("/", name, len(args))), words)


def value_of(m: Machine, expression: Any) -> Any:
    """The value of an expression that cannot wait."""
    if (value := evaluate(m, expression)) is None:
        raise starved(m, expression)
    return value


def check(m: Machine, name: str, left: Any, right: Any, may_wait: bool = True) -> bool:
    """Whether two expressions compare as `name` says."""

    def attempt() -> bool | list[Ref]:
        a = evaluate(m, left)
        if a is None or (b := evaluate(m, right)) is None:
            return variables((name, left, right))[:1]
        return COMPARISONS[name](a, b)

    if isinstance(outcome := attempt(), bool):
        return outcome
    if m.catching or not may_wait:
        raise starved(m, (name, left, right))
    return owe(m, Wait((name, left, right), attempt))


def equate(m: Machine, result: Any, expression: Any, may_wait: bool = True) -> bool:
    """`Result is Expression`."""
    if (value := evaluate(m, expression)) is not None:
        return m.unify(result, value if type(value) in (int, float) else to_cells(value))
    if m.catching:
        raise starved(m, ("is", result, expression))
    equation = _Equation(m, result, expression)
    if may_wait:
        return owe(m, equation.wait)
    if isinstance(outcome := equation.attempt(), bool):
        return outcome
    if equation.guess is None:
        raise starved(m, equation.wait.goal)
    return m.unify(*equation.guess)


class _Equation:
    """An `is` whose expression has unknowns."""

    def __init__(self, m: Machine, result: Any, expression: Any) -> None:
        self.m, self.result, self.expression = m, result, expression
        self.wait = Wait(("is", result, expression), self.attempt)
        self.guess: tuple[Ref, float] | None = None

    def attempt(self) -> bool | list[Ref]:
        m = self.m
        if (value := evaluate(m, self.expression)) is not None:
            return m.unify(self.result, to_cells(value))
        unknown, result = variables(self.wait.goal), deref(self.result)
        if type(result) not in (int, float):
            return type(result) is Ref and unknown
        solved = self._solve(result) if len(unknown) == 1 else None
        if solved is None or isinstance(solved, bool):
            return solved is None and unknown
        if type(solved) is int:
            return m.unify(unknown[0], solved)
        # A float may be rounded, so it is used only if no other goal gives a value.
        m.assign(self, "guess", (unknown[0], solved))
        m.assign(self.wait, "force", self.use_guess)
        return unknown

    def use_guess(self, k: Frame) -> Frame | None:
        return k if self.guess and self.m.unify(*self.guess) else None

    def _solve(self, value: Any) -> Any:
        """The unknown, found by undoing one operator after another. False if nothing would do."""
        term = deref(self.expression)
        for _ in range(100):
            if type(term) is Ref:
                return value
            if term[0] not in _OPPOSITE or len(term) > 3:
                break
            name, *sides = term if len(term) == 3 else (term[0], 0, term[1])
            left, right = (evaluate(self.m, side) for side in sides)
            known, divides_by_unknown = (
                right if left is None else left,
                name == "/" and right is None,
            )
            if known is None:
                break
            if name in "*/" and (known == 0 or (divides_by_unknown and value == 0)):
                return None if known == value == 0 else False
            undone = (name, left, value) if right is None and name in "-/" else None
            value = evaluate(self.m, undone or (_OPPOSITE[name], value, to_cells(known)))
            term = deref(sides[left is not None])
        return None
