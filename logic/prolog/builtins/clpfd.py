"""The names in library(clpfd). Its code, in clpfd/, is loaded when a program first calls one."""

from collections.abc import Callable
from functools import cache
from typing import Any

from peaslab.logic.prolog.machine import Frame, Machine
from peaslab.logic.prolog.procedures import add_builtin, control

OPERATORS = r"""
    760 yfx #<==>
    750 xfy #==>
    750 yfx #<==
    740 yfx #\/
    730 yfx #\
    720 yfx #/\
    710 fy  #\
    700 xfx #= #\= #< #> #=< #>= in ins
    450 xfx ..
"""
_BY_ARITY = {
    1: r"#\ all_different all_distinct circuit lex_chain fd_var",
    2: r"""#= #\= #< #> #=< #>= #\/ #/\ #\ #==> #<== #<==> in ins tuples_in
           fd_inf fd_sup fd_size fd_dom fd_degree""",
    3: "element $fd_cardinality $fd_on_order $fd_if",
    4: "scalar_product",
}


@cache
def _function(name: str, arity: int) -> Callable[..., Any]:
    from peaslab.logic.prolog.clpfd.predicates import PREDICATES

    return PREDICATES[name, arity]


def _add(name: str, arity: int) -> None:
    def test(m: Machine, *args: Any) -> Any:
        return _function(name, arity)(m, *args)

    def code(m: Machine, frame: Frame) -> Any:
        return frame[-1] if _function(name, arity)(m, *frame[1:-1]) else None

    add_builtin(name, arity, code, effects=False).test = test


for _arity, _names in _BY_ARITY.items():
    for _name in _names.split():
        _add(_name, _arity)

control("labeling", effects=True)(lambda m, how, xs, k: _function("labeling", 2)(m, how, xs, k))
