"""A CP-SAT model, built from linear sums and literals.

CP-SAT knows only whole numbers of 64 bits. The sums here may have fractions as weights, and are
multiplied up to whole numbers when they are used. A variable is known by its index. A literal is
the index of a variable that is 0 or 1, and `~literal` is its opposite.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model import INT_MAX, INT_MIN, Domain

Number = int | Fraction

FINEST = 10**9  # the largest common denominator that is multiplied out
LARGEST = 2**53  # leaves CP-SAT room to add numbers up
ROUNDED = 2**36  # the size to which a sum is scaled when it must be rounded
TRUE, FALSE = 0, ~0  # the first variable of every model is fixed at 1

# What a whole number may be, if it compares with 0 in each way.
SIDES = {
    "==": Domain(0, 0),
    "!=": Domain(0, 0).complement(),
    "<": Domain(INT_MIN, -1),
    "<=": Domain(INT_MIN, 0),
    ">": Domain(1, INT_MAX),
    ">=": Domain(0, INT_MAX),
}


class Untranslatable(Exception):
    """CP-SAT cannot be told this, at least not in this way."""


class LinearForm(NamedTuple):
    """A constant plus a weight times each of some variables."""

    weights: dict[int, Any]
    constant: Number = 0

    def times(self, factor: Number) -> "LinearForm":
        return combine([(factor, self)])

    def minus(self, other: "LinearForm") -> "LinearForm":
        return combine([(1, self), (-1, other)])


def combine(terms: Iterable[tuple[Number, LinearForm]], constant: Number = 0) -> LinearForm:
    """The sum of factor * linear over the pairs, plus a constant."""
    weights: dict[int, Number] = {}
    for factor, linear in terms:
        constant += factor * linear.constant
        for x, weight in linear.weights.items():
            weights[x] = weights.get(x, 0) + factor * weight
    return LinearForm(weights, constant)


def as_number(literal: int) -> LinearForm:
    """1 if the literal is true, and 0 if not."""
    if literal in (TRUE, FALSE):
        return LinearForm({}, int(literal == TRUE))
    return LinearForm({literal: 1}) if literal >= 0 else LinearForm({~literal: -1}, 1)


class Builder:
    def __init__(self) -> None:
        self.model = cp_model.CpModel()
        self.variables: list[Any] = []
        self.spans: list[tuple[int, int]] = []
        self.widest = 0  # the most variables in any sum so far
        self.counts = False  # whether any sum so far counts how many things are true
        self.gaps: dict[int, dict[int, int]] = {}  # gaps[x][y] is the least that y - x can be
        self.new(1, 1)

    def new(self, low: int = 0, high: int = 1, values: Sequence[int] = ()) -> int:
        """A new variable from low to high. If `values` are given, it takes only those."""
        if max(-low, high) > LARGEST:
            raise Untranslatable
        allowed = Domain.from_values(values) if values else Domain(low, high)
        self.variables.append(self.model.new_int_var_from_domain(allowed, ""))
        self.spans.append((low, high))
        return len(self.spans) - 1

    def span(self, linear: LinearForm) -> tuple[Any, Any]:
        """The least and the most that a sum can be."""
        least = most = linear.constant
        for x, weight in linear.weights.items():
            low, high = self.spans[x]
            if weight < 0:
                low, high = high, low
            least += weight * low
            most += weight * high
        return least, most

    def whole(self, *linears: LinearForm) -> tuple[Sequence[LinearForm], int]:
        """The sums, all multiplied by the least number that leaves no fraction, and that number."""
        numbers = [n for each in linears for n in (each.constant, *each.weights.values())]
        scale = 1
        if Fraction in map(type, numbers):
            scale = math.lcm(*(number.denominator for number in numbers))
            linears = tuple(_round(each, scale) for each in linears)
        if scale > FINEST or any(self._size(each) > LARGEST for each in linears):
            raise Untranslatable
        return linears, scale

    def nearly_whole(self, linear: LinearForm) -> tuple[LinearForm, Number, int]:
        """A whole sum, a scale and an error: the sum is within the error of scale * linear."""
        try:
            (exact,), scale = self.whole(linear)
        except Untranslatable:
            factor = ROUNDED / Fraction(self._size(linear) or 1)
            rounded = _round(linear, factor)
            # The extra 1 covers what Python itself rounds away in a float.
            return rounded, factor, math.ceil(self._size(rounded.minus(linear.times(factor)))) + 1
        return exact, scale, 0

    def _size(self, linear: LinearForm) -> Any:
        size: Any = abs(linear.constant)
        for x, weight in linear.weights.items():
            low, high = self.spans[x]
            size += abs(weight) * max(-low, high, 1)
        return size

    def expression(self, linear: LinearForm) -> Any:
        """A whole sum in CP-SAT's own form."""
        terms = [self.variables[x] for x in linear.weights]
        total = cp_model.LinearExpr.weighted_sum(terms, list(linear.weights.values()))
        return total + int(linear.constant)

    def affine(self, linear: LinearForm) -> Any:
        """The same with one variable at most, which is what most of CP-SAT's constraints take."""
        if len(linear.weights) > 1:
            low, high = self.span(linear)
            if (pair := _as_difference(linear)) and (gap := self._least_gap(*pair)) is not None:
                low = min(max(low, gap + linear.constant), high)
            helper = LinearForm({self.new(low, high): 1})
            self.require(helper.minus(linear), SIDES["=="])
            linear = helper
        return self.expression(linear) if linear.weights else linear.constant

    def _least_gap(self, x: int, y: int) -> int | None:
        """A lower limit on y - x from a chain such as x < a < b < y, which CP-SAT overlooks."""
        reached, stack = {x: 0}, [x]
        while stack and y not in reached:
            for after, gap in self.gaps.get(before := stack.pop(), {}).items():
                if after not in reached:
                    reached[after] = reached[before] + gap
                    stack.append(after)
        return reached.get(y)

    def compare(self, linear: LinearForm, symbol: str) -> None:
        """A whole sum compares in this way with 0."""
        self.require(linear, SIDES[symbol])
        if symbol[0] in "<>" and len(linear.weights) == 2:
            positive = linear if symbol[0] == ">" else linear.times(-1)
            if pair := _as_difference(positive):
                gap = (len(symbol) == 1) - int(positive.constant)
                self.gaps.setdefault(pair[0], {})[pair[1]] = gap

    def flag(self, literal: int) -> Any:
        """A literal in CP-SAT's own form."""
        return self.variables[literal] if literal >= 0 else ~self.variables[~literal]

    def require(self, linear: LinearForm, allowed: Domain, when: int = TRUE) -> None:
        """A whole sum has one of the allowed values, whenever a literal is true."""
        self._note(linear)
        rule = self.model.add_linear_expression_in_domain(self.expression(linear), allowed)
        if when != TRUE:
            rule.only_enforce_if(self.flag(when))

    def _note(self, linear: LinearForm) -> None:
        self.widest = max(self.widest, len(linear.weights))
        if not self.counts and len(linear.weights) > 3:
            self.counts = all(self.spans[x] == (0, 1) for x in linear.weights)

    def is_in(self, linear: LinearForm, allowed: Domain) -> int:
        """A literal that is true just when a whole sum has one of the allowed values."""
        possible = Domain(*self.span(linear))
        if (inside := possible.intersection_with(allowed).size()) in (0, possible.size()):
            return TRUE if inside else FALSE
        literal = self.new()
        self.require(linear, allowed, when=literal)
        self.require(linear, allowed.complement(), when=~literal)
        return literal

    def require_any(self, literals: Iterable[int]) -> None:
        self.model.add_bool_or([self.flag(literal) for literal in literals])

    def any_of(self, literals: Iterable[int]) -> int:
        """A literal that is true just when one of these is."""
        members = [literal for literal in literals if literal != FALSE]
        if TRUE in members:
            return TRUE
        if len(members) < 2:
            return members[0] if members else FALSE
        literal = self.new()
        self.require_any([~literal, *members])
        none = self.model.add_bool_and([self.flag(~member) for member in members])
        none.only_enforce_if(self.flag(~literal))
        return literal

    def all_of(self, literals: Iterable[int]) -> int:
        return ~self.any_of(~literal for literal in literals)

    def product(self, a: LinearForm, b: LinearForm) -> LinearForm:
        if not a.weights or not b.weights:
            return a.times(b.constant) if a.weights else b.times(a.constant)
        (a, b), scale = self.whole(a, b)
        corners = [p * q for p in self.span(a) for q in self.span(b)]
        x = self.new(min(corners), max(corners))
        self.model.add_multiplication_equality(self.variables[x], self.affine(a), self.affine(b))
        return LinearForm({x: ratio(1, scale**2)})

    def maximum(self, linears: Iterable[LinearForm]) -> LinearForm:
        terms, scale = self.whole(*linears)
        lows, highs = zip(*map(self.span, terms), strict=True)
        x = self.new(max(lows), max(highs))
        for term in terms:
            self._note(term)
        self.model.add_max_equality(self.variables[x], [self.expression(term) for term in terms])
        return LinearForm({x: ratio(1, scale)})

    def divmod(self, a: LinearForm, b: LinearForm) -> tuple[LinearForm, LinearForm]:
        """Python's a // b and a % b. CP-SAT's own division rounds towards zero instead."""
        (a, b), scale = self.whole(a, b)
        low, high = self.span(b)
        if low <= 0 <= high:
            raise Untranslatable
        corners = [end // divisor for end in self.span(a) for divisor in (low, high)]
        quotient = LinearForm({self.new(min(corners), max(corners)): 1})
        rest = LinearForm({self.new(min(low + 1, 0), max(high - 1, 0)): 1})
        (balance,), _ = self.whole(a.minus(self.product(quotient, b)).minus(rest))
        self.require(balance, SIDES["=="])
        self.require(rest.minus(b), SIDES["<" if low > 0 else ">"])
        return quotient, rest.times(ratio(1, scale))

    def choice(self, options: Sequence[tuple[int, LinearForm]]) -> LinearForm:
        """The sum whose literal is true. At most one is; if none is, the result means nothing."""
        if not any(linear.weights for _, linear in options):
            return combine((linear.constant, as_number(literal)) for literal, linear in options)
        literals = [literal for literal, _ in options]
        terms, scale = self.whole(*(linear for _, linear in options))
        lows, highs = zip(*map(self.span, terms), strict=True)
        chosen = LinearForm({self.new(min(lows), max(highs)): 1})
        for literal, term in zip(literals, terms, strict=True):
            self.require(chosen.minus(term), SIDES["=="], when=literal)
        # A helper that was left free would make each solution come up many times.
        self.require(chosen, Domain(min(lows), min(lows)), when=~self.any_of(literals))
        return chosen.times(ratio(1, scale))


def ratio(top: Number, bottom: Number) -> Number:
    """An exact quotient, as an int if possible, since those are far quicker than fractions."""
    return top if bottom == 1 else Fraction(top, bottom)


def _as_difference(linear: LinearForm) -> tuple[int, int] | None:
    """x and y, if the sum is y - x plus a constant."""
    by_weight = {weight: x for x, weight in linear.weights.items()}
    is_difference = len(linear.weights) == 2 and by_weight.keys() == {-1, 1}
    return (by_weight[-1], by_weight[1]) if is_difference else None


def _round(linear: LinearForm, scale: Number) -> LinearForm:
    weights = {x: round(weight * scale) for x, weight in linear.weights.items()}
    return LinearForm(weights, round(linear.constant * scale))
