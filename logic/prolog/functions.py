"""The functions of Prolog's arithmetic. They raise Python's errors, which arithmetic.py turns
into Prolog's."""

import math
import operator
import sys
from collections.abc import Callable
from typing import Any

from peaslab.logic.prolog.errors import out_of_domain
from peaslab.logic.relations.arithmetic import MAX_BITS, check_bits


def _divide(a: Any, b: Any) -> Any:
    if type(a) is int is type(b):
        return a / b if a % b else a // b
    return math.nan if a == b == 0 else a / b


def _power(base: Any, exponent: Any) -> Any:
    if base == 0 and exponent < 0:
        raise ZeroDivisionError
    if type(base) is not int or type(exponent) is not int:
        return math.pow(base, exponent)
    if abs(base) == 1:
        return base ** (exponent % 2)
    if base:
        check_bits(min(exponent, 2 * MAX_BITS) * math.log2(abs(base)))
    return base**exponent


def _quotient(a: int, b: int) -> int:
    """Whole-number division that rounds towards zero."""
    return -(-a // b) if (a < 0) != (b < 0) else a // b


def _shift(number: int, places: int) -> int:
    check_bits(number.bit_length() + places if number else 0)
    return number << places if places >= 0 else number >> -places


def _round(x: Any) -> Any:
    """To the nearest whole number, and a half away from zero."""
    whole = math.trunc(x)
    return whole + (x - whole >= 0.5) - (x - whole <= -0.5)


def _whole_part(x: Any) -> Any:
    return math.modf(x)[1] if type(x) is float else x


def _highest_bit(number: int) -> int:
    if number < 1:
        raise out_of_domain("not_less_than_one", number)
    return number.bit_length() - 1


_OF_FLOATS = "sqrt exp log log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
CONSTANTS = {
    "pi": math.pi,
    "e": math.e,
    "inf": math.inf,
    "infinite": math.inf,
    "nan": math.nan,
    "epsilon": sys.float_info.epsilon,
    "max_integer": 2**63 - 1,
    "min_integer": -(2**63),
}
OF_INTEGERS: dict[tuple[str, int], Callable[..., Any]] = {
    ("//", 2): _quotient,
    ("div", 2): operator.floordiv,
    ("mod", 2): operator.mod,
    ("rem", 2): lambda a, b: a - b * _quotient(a, b),
    ("gcd", 2): math.gcd,
    ("lcm", 2): math.lcm,
    ("<<", 2): _shift,
    (">>", 2): lambda number, places: _shift(number, -places),
    ("/\\", 2): operator.and_,
    ("\\/", 2): operator.or_,
    ("xor", 2): operator.xor,
    ("\\", 1): operator.invert,
    ("msb", 1): _highest_bit,
    ("popcount", 1): int.bit_count,
}
FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    **OF_INTEGERS,
    ("+", 2): operator.add,
    ("-", 2): operator.sub,
    ("*", 2): operator.mul,
    ("/", 2): _divide,
    ("**", 2): _power,
    ("^", 2): _power,
    ("min", 2): lambda a, b: a if a < b or (a == b and type(a) is float) else b,
    ("max", 2): lambda a, b: a if a > b or (a == b and type(a) is float) else b,
    ("atan2", 2): math.atan2,
    ("atan", 2): math.atan2,
    ("copysign", 2): math.copysign,
    ("log", 2): lambda base, x: math.log(x) / math.log(base),
    ("-", 1): operator.neg,
    ("+", 1): operator.pos,
    ("abs", 1): abs,
    ("sign", 1): lambda x: type(x)((x > 0) - (x < 0)),
    ("float", 1): float,
    ("integer", 1): _round,
    ("round", 1): _round,
    ("truncate", 1): math.trunc,
    ("floor", 1): math.floor,
    ("ceiling", 1): math.ceil,
    ("float_integer_part", 1): _whole_part,
    ("float_fractional_part", 1): lambda x: x - _whole_part(x),
    **{(name, 1): getattr(math, name) for name in _OF_FLOATS.split()},
}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "=<": operator.le,
    ">=": operator.ge,
    "=:=": operator.eq,
    "=\\=": operator.ne,
}
