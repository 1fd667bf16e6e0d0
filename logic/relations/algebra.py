"""Matching sympy expressions against patterns, up to associativity and commutativity.

kanren's `assoccomm` does this for trees of tuples, and works in our search. It tries every
ordering and bracketing, though, where this matches the fixed parts first and shares out the rest.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from peaslab.logic.goals.goals import And, Goal, Outcome
from peaslab.logic.goals.state import State
from peaslab.logic.terms.terms import isvar, var


def _tree(pattern: Any) -> Any:
    """A pattern as variables, sympy expressions, and tuples of (operator, *patterns)."""
    import sympy

    if isinstance(pattern, sympy.Wild):
        return var(pattern.name)
    if isinstance(pattern, sympy.Basic) and pattern.has(sympy.Wild):
        pattern = (pattern.func, *pattern.args)
    if not isinstance(pattern, tuple):
        return pattern
    operator, *args = pattern
    flat: list[Any] = []
    for arg in map(_tree, args):
        nested = isinstance(arg, tuple) and arg[0] is operator and _associative(operator)
        flat += arg[1:] if nested else [arg]
    return (operator, *flat)


def _associative(operator: Any) -> bool:
    from sympy.core.operations import AssocOp, LatticeOp

    return isinstance(operator, type) and issubclass(operator, AssocOp | LatticeOp)


class PatternMatch(Goal):
    name = "matcho"

    def __init__(self, *args: Any) -> None:
        self.args = args

    def step(self, state: State) -> Outcome:
        from sympy import sympify

        pattern, expression = map(state.walk, self.args)
        if isvar(expression):
            return state.wait(self, [expression])
        expression = sympify(expression, strict=True)  # strict, so that text is never evaluated
        if not isinstance(pattern, tuple):
            return state.unify(pattern, expression)
        operator, *patterns = pattern
        parts = expression.args
        if not parts or not state.unify(operator, expression.func):
            return False
        if _associative(expression.func):
            in_order = expression.is_Mul and not expression.is_commutative
            return _Share(expression.func, patterns, parts, in_order)
        return len(patterns) == len(parts) and And(list(map(PatternMatch, patterns, parts)))

    def terms(self) -> Sequence[Any]:
        return self.args


class _Share(Goal):
    """Share out the terms of a sum, or the like, so that each pattern gets at least one."""

    def __init__(self, operator: Any, patterns: list[Any], parts: Any, in_order: bool) -> None:
        self.operator, self.patterns, self.parts, self.in_order = (
            operator,
            patterns,
            parts,
            in_order,
        )

    def step(self, state: State) -> Outcome:
        if not self.patterns or len(self.patterns) > len(self.parts):
            return not self.patterns and not self.parts
        patterns = [state.walk(pattern) for pattern in self.patterns]
        first, *rest = patterns if self.in_order else sorted(patterns, key=isvar)
        sizes: Sequence[int] = range(1, len(self.parts) - len(rest) + 1)
        if not rest:
            sizes = [len(self.parts)]
        elif not isvar(first):
            sizes = [len(first.args) if getattr(first, "func", None) is self.operator else 1]
        return self._ways(first, rest, sizes)

    def _ways(self, first: Any, rest: list[Any], sizes: Sequence[int]) -> Iterator[Goal]:
        places = range(len(self.parts))
        for size in sizes:
            for chosen in [places[:size]] if self.in_order else combinations(places, size):
                taken = [self.parts[i] for i in chosen]
                left = [self.parts[i] for i in places if i not in chosen]
                if isinstance(first, tuple) and len(taken) > 1:
                    return  # such a pattern has another operator, so it takes one part
                others = _Share(self.operator, rest, left, self.in_order)
                yield And((PatternMatch(first, self.operator(*taken)), others))


def matcho(pattern: Any, expression: Any) -> Goal:
    """The sympy expression has the form of the pattern, in which `Wild("a")` is `var("a")`.

    >>> from sympy import Add, Wild, sin, symbols
    >>> from peaslab.logic import run
    >>> x, y = symbols("x y")
    >>> a, b = var("a"), var("b")
    >>> run(0, (a, b), matcho(sin(Wild("a")) + Wild("b"), 1 + y + sin(2 * x)))
    ((2*x, y + 1),)
    >>> run(0, a, matcho((Add, a, 1), x + 1))
    (x,)
    """
    return PatternMatch(_tree(pattern), expression)
