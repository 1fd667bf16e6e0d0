"""A problem translated for the fast solver: numbered variables, masks and propagators.

A part of a constraint that is not linear, such as `x * y` or the `x == 1` in a sum, gets a helper
variable of its own. Logic then comes down to arithmetic: `a | b` is `a + b >= 1`.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from unification import Var

from peaslab.logic.constraints.effort import Effort
from peaslab.logic.constraints.expressions import (
    AllOf,
    Comparison,
    Constraint,
    Expression,
    Junction,
    Not,
    Plain,
    Sum,
    Unknown,
    as_sum,
    is_variable,
)
from peaslab.logic.constraints.global_constraints import Global
from peaslab.logic.constraints.intervals import Interval, bounds, can_squeeze
from peaslab.logic.constraints.problem import CSP, FEW_VALUES
from peaslab.logic.constraints.tuned import propagators
from peaslab.logic.constraints.tuned.gaps import Apart, Gap, Shift, as_gap
from peaslab.logic.constraints.tuned.masks import Universe, bits
from peaslab.logic.constraints.tuned.products import Product, as_product
from peaslab.logic.constraints.tuned.propagators import Propagator
from peaslab.logic.constraints.vocabulary import AllDifferent, AllowedRows, Clue

Recipe = Callable[[], Propagator]  # masks can be made only once every helper's values are known

FEW_COMBINATIONS = 100


class DifferentGroup(NamedTuple):
    """Variables that must all differ, after adding each one's offset if there are any."""

    members: Sequence[int]
    offsets: Sequence[int] | None
    source: Constraint


class Inequality(NamedTuple):
    """low <= the weighted sum of the terms <= high, or its opposite if not `inside`."""

    terms: dict[int, int]
    low: int | None
    high: int | None
    inside: bool = True


class ConstraintNetwork:
    def __init__(self, problem: CSP) -> None:
        self.variables = list(problem.domains)  # the problem's own come first, then the helpers
        self.own = len(self.variables)
        self.number = {x: i for i, x in enumerate(self.variables)}
        self.declared = list(problem.domains.values())
        self.problem = problem
        self.groups: list[DifferentGroup] = []
        self.recipes: list[tuple[Recipe, Constraint]] = []
        for rule, self.source in problem.constraints:
            self._post(rule)
        self.universe = Universe(self.declared)
        if not self.universe.dense:
            self._replace_offsets()
        self._read_domains()
        self.propagators = [(recipe(), source) for recipe, source in self.recipes]

    @cached_property
    def box(self) -> dict[Var, Interval]:
        return self.problem.box()

    def spell(self, x: int, mask: int) -> list[Any]:
        """The values in a mask, as x's domain gave them: True and 1 share a bit."""
        values, spelling = self.universe.values, self.spellings.get(x)
        found = [values[bit] for bit in bits(mask)]
        return [spelling[value] for value in found] if spelling else found

    def assignment(self, masks: Sequence[int]) -> dict[Var, Any]:
        values = self.universe.values
        found = [values[mask.bit_length() - 1] for mask in masks[: self.own]]
        for x, spelling in self.spellings.items():
            found[x] = spelling[found[x]]
        return dict(zip(self.variables, found))  # noqa: B905

    def show(self, solution: Sequence[int], finder: str, effort: Effort) -> None:
        """Put in the trace a solution that was not reached step by step."""
        if effort.trace is not None:
            effort.show_solution(self.assignment(solution), finder)

    def _read_domains(self) -> None:
        self.domains: list[int] = []
        self.spellings: dict[int, dict[Any, Any]] = {}
        read: dict[int, tuple[int, dict[Any, Any] | None]] = {}
        for x, values in enumerate(self.declared):
            if id(values) not in read:
                plain = isinstance(values, range) or {*map(type, values)} <= {int, str}
                spelling = None if plain else {value: value for value in values}
                read[id(values)] = self.universe.mask(values), spelling
            mask, spelling = read[id(values)]
            self.domains.append(mask)
            if spelling:
                self.spellings[x] = spelling

    def _post(self, rule: Constraint) -> None:
        parts = rule.parts
        if (gap := as_gap(rule)) and gap[1] in self.box and gap[2] in self.box:
            self._add(partial(self._gap, rule, *gap))
        elif isinstance(rule, Comparison) and rule.symbol in ("==", "!=") and self._are_bare(rule):
            x, y = self._scope(rule)
            if rule.symbol == "!=":
                self.groups.append(DifferentGroup((x, y), None, self.source))
            else:
                self._add(partial(Shift, x, y, 0))
        elif isinstance(rule, AllDifferent):
            self._post_all_different(rule)
        elif isinstance(rule, Global):
            for piece in rule.pieces():
                self._post(piece)
        elif isinstance(rule, AllowedRows) and self._are_bare(rule):
            self._add(partial(self._rows, rule))
        elif not can_squeeze(rule):  # then helpers would tell nothing either
            self._add(partial(self._trial, rule))
        else:
            # Trying a few combinations prunes more than reasoning through helpers would.
            terms = [
                term for part in parts for term in (part.parts if isinstance(part, Sum) else [part])
            ]
            is_sum = isinstance(rule, Comparison) and not any(term.parts for term in terms)
            sizes = (len(self.declared[x]) for x in self._scope(rule))
            form = self._linearise(rule) if is_sum or math.prod(sizes) > FEW_COMBINATIONS else None
            self._add(partial(self._trial, rule) if form is None else partial(self._linear, form))

    def _post_all_different(self, rule: AllDifferent) -> None:
        if self._are_bare(rule):
            members, shifts = self._scope(rule), None
        else:
            places: list[Any] = [self._place(part) for part in rule.parts]
            if None in places or len({x for x, _ in places}) < len(places):
                self._post_pairs(rule)
                return
            members, offsets = [x for x, _ in places], [offset for _, offset in places]
            least = min(offsets)
            shifts = [offset - least for offset in offsets] if max(offsets) > least else None
        self.groups.append(DifferentGroup(members, shifts, self.source))
        if shifts is None and len(members) > 2:
            self._add(partial(propagators.Pigeonhole, members))

    def _place(self, term: Expression) -> tuple[int, int] | None:
        """A term as a variable plus a small offset, if it can be put that way."""
        total = as_sum(term)
        if total.weights == (1,) and abs(total.constant) <= FEW_VALUES:
            (core,), offset = total.parts, total.constant
        else:
            core, offset = term, 0
        return (self._helper(core), offset) if self._fits_helper(core) else None

    def _post_pairs(self, rule: AllDifferent) -> None:
        for pair in rule.pieces():
            if pair is rule:
                self._add(partial(self._trial, rule))
            else:
                self._post(pair)

    def _replace_offsets(self) -> None:
        """Offsets are shifts, which need a bit for every number. Without that, compare pairs."""
        for members, offsets, source in self.groups:
            self.source = source
            for i, offset in enumerate(offsets or ()):
                for j, other in enumerate((offsets or ())[:i]):
                    terms, gap = {members[i]: 1, members[j]: -1}, other - offset
                    self._add(partial(self._linear, Inequality(terms, gap, gap, inside=False)))
        self.groups = [group for group in self.groups if group.offsets is None]

    def _linearise(self, rule: Expression) -> Inequality | None:
        """The rule as a linear inequality over variables and helpers, if it can be one."""
        if isinstance(rule, Clue):
            return self._linearise(rule.parts[0])
        if isinstance(rule, Comparison):
            symbol, total = rule.symbol, as_sum(rule.parts[0] - rule.parts[1])
        elif isinstance(rule, Junction | Not):
            needed = len(rule.parts) if isinstance(rule, AllOf) else 1
            symbol = "<" if isinstance(rule, Not) else ">="
            total = Sum((1,) * len(rule.parts), rule.parts, -needed)
        else:
            return None
        if not all(map(self._fits_helper, total.parts)):
            return None
        terms: dict[int, int] = {}
        for weight, part in zip(total.weights, total.parts, strict=True):
            x = self._helper(part)
            terms[x] = terms.get(x, 0) + weight
        terms = {x: weight for x, weight in terms.items() if weight}
        if not terms:
            return None
        target = -total.constant
        low = {"<": None, "<=": None, ">": target + 1}.get(symbol, target)
        high = {">": None, ">=": None, "<": target - 1}.get(symbol, target)
        return Inequality(terms, low, high, inside=symbol != "!=")

    def _fits_helper(self, term: Expression) -> bool:
        if isinstance(term, Constraint):
            return True
        span = bounds(term, self.box)
        return span is not None and (is_variable(term) or span[1] - span[0] <= FEW_VALUES)

    def _helper(self, term: Expression) -> int:
        """The number of a variable that always equals the term."""
        if (key := term.variables[0] if is_variable(term) else term) in self.number:
            return self.number[key]
        helper, x = Unknown(), len(self.variables)
        low, high = self.box[helper] = (
            (0, 1) if isinstance(term, Constraint) else bounds(term, self.box) or (0, 0)
        )
        self.variables.append(helper)
        self.declared.append(range(low, high + 1))
        self.number[helper] = self.number[term] = x
        if not isinstance(term, Constraint):
            form = self._linearise(helper == term) if isinstance(term, Sum) else None
        elif len(term.variables) == 1 and len(self.declared[self._scope(term)[0]]) <= FEW_VALUES:
            self._add(partial(self._flag_for_values, x, term))
            return x
        elif (form := self._linearise(term)) is not None:
            self._add(partial(self._flag_for_sum, x, form))
            return x
        self._add(partial(self._linear, form) if form else partial(self._trial, helper == term))
        return x

    def _are_bare(self, rule: Expression) -> bool:
        """Whether its parts are just variables, all distinct."""
        kinds = {*map(type, rule.parts)}
        return len(rule.variables) == len(rule.parts) > 0 and kinds <= {Unknown, Plain}

    def _scope(self, rule: Expression) -> list[int]:
        return [self.number[x] for x in rule.variables]

    def _add(self, recipe: Recipe) -> None:
        self.recipes.append((recipe, self.source))

    def _linear(self, form: Inequality, may_shift: bool = True) -> Propagator:
        terms, low, high, inside = form
        # Further than the sum can reach stands in for infinity, and keeps to whole numbers.
        far = 1 + sum(abs(w) * max(map(abs, self.box[self.variables[x]])) for x, w in terms.items())
        if not inside and low is not None and high is not None:
            return propagators.Avoid(terms, low, high, self.universe)
        if not inside:
            low, high = None if high is None else high + 1, None if low is None else low - 1
        elif low is not None and low == high:
            if may_shift and sorted(terms.values()) == [-1, 1] and self.universe.dense:
                x, y = sorted(terms, key=lambda x: terms[x], reverse=low >= 0)
                return Shift(x, y, min(abs(low), far))
            if may_shift and len(terms) == 3 and self._shifts(form):
                sign = sum(terms.values())
                signed = {x: sign * terms[x] for x in sorted(terms, key=lambda x: -sign * terms[x])}
                return propagators.Plus(signed, sign * low, sign * low, self.universe)
            if low % math.gcd(*terms.values()):  # 2x + 4y is never odd
                low = far
        low, high = -far if low is None else low, far if high is None else high
        if low > high:
            low = high = far
        return propagators.Linear(terms, low, high, self.universe)

    def _shifts(self, form: Inequality) -> bool:
        """Whether an equation's terms can be added by shifting masks that stay short."""
        numbers = self.universe.numbers
        short = max(abs(form.low or 0), -numbers[0], numbers[-1]) <= FEW_VALUES
        return self.universe.dense and short and {*form.terms.values()} == {1, -1}

    def _flag_for_sum(self, flag: int, form: Inequality) -> Propagator:
        claim = self._linear(form, may_shift=False)
        denial = self._linear(form._replace(inside=not form.inside), may_shift=False)
        return propagators.Reified(flag, claim, denial, self.universe.between(0, 0))

    def _flag_for_values(self, flag: int, rule: Constraint) -> Propagator:
        (x,), (variable,) = self._scope(rule), rule.variables
        good = self.universe.mask([v for v in self.declared[x] if rule.holds({variable: v})])
        claim, denial = propagators.Within(x, good), propagators.Within(x, ~good)
        return propagators.Reified(flag, claim, denial, self.universe.between(0, 0))

    def _gap(self, rule: Constraint, kind: type[Gap], x: Var, y: Var, distance: int) -> Propagator:
        if self.universe.dense or not distance:  # bits are in order even where they have gaps
            return kind(self.number[x], self.number[y], distance)
        form = None if kind is Apart else self._linearise(rule)
        return self._trial(rule) if form is None else self._linear(form)

    def _rows(self, rule: AllowedRows) -> Propagator:
        position = self.universe.position
        known = (row for row in rule.rows if all(value in position for value in row))
        return propagators.RowMasks(
            self._scope(rule), [[position[v] for v in row] for row in known]
        )

    def _trial(self, rule: Constraint) -> Propagator:
        if not rule.variables:  # such as a pair of constants from an all-different
            return propagators.Within(0, -1 if rule.holds({}) else 0)
        numeric = [(i, x) for i, x in enumerate(rule.variables) if x in self.box]
        if len(numeric) == len(rule.variables) > 3 and (sums := as_product(rule)):
            return Product(rule, sums, self._scope(rule), self.universe)
        return propagators.Trial(rule, self._scope(rule), self.spell, numeric, self.universe)
