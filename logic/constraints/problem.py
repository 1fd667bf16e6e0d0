"""A problem in the textbook's form: variables, their domains, and a flat list of constraints."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import product
from typing import Any

from unification import Var

from peaslab.logic.constraints.decimals import without_decimals
from peaslab.logic.constraints.errors import NO_VALUE, NoDomainError
from peaslab.logic.constraints.expressions import (
    AllOf,
    Comparison,
    Constant,
    Constraint,
    Expression,
    Sum,
    Unknown,
    as_sum,
    is_variable,
    is_whole,
)
from peaslab.logic.constraints.intervals import Interval, bounds
from peaslab.logic.constraints.vocabulary import (
    MAX_VALUES,
    AllowedRows,
    Clue,
    Domain,
    allows,
    domain,
)

FEW_VALUES = 2000  # up to this many, a constraint on one variable is simply tried on each


class CSP:
    """A constraint satisfaction problem.

    A variable whose values are neither given nor implied is a NoDomainError.
    If `partial`, the constraints on such variables are left out instead.
    """

    def __init__(self, statements: Iterable[Constraint], partial: bool = False) -> None:
        self.domains: dict[Var, Sequence[Any]] = {}
        self.constraints: list[tuple[Constraint, Constraint]] = []  # each with the clue it is in
        self.definitions: dict[Constraint, None] = {}  # the statements that gave domains
        for statement in statements:
            self._add(statement, statement)
        if missing := self._infer_domains():
            if not partial:
                raise NoDomainError(next(iter(missing)))
            self.constraints = [
                c for c in self.constraints if missing.keys().isdisjoint(c[0].variables)
            ]
        self.givens: list[Constraint] = []  # the statements folded into the domains
        self.impossible = False  # whether there is plainly no solution
        self._make_node_consistent()

    def narrowed(self, statements: Sequence[Constraint]) -> "CSP":
        """This problem with more constraints on the same variables. It is not changed itself."""
        if not statements:
            return self
        twin = copy(self)
        twin.domains, twin.givens, twin.constraints = dict(self.domains), self.givens[:], []
        for statement in statements:
            twin._add(statement, statement)
        twin._make_node_consistent()
        twin.constraints = self.constraints + twin.constraints
        return twin

    def box(self) -> dict[Var, Interval]:
        """The bounds of each variable whose values are all whole numbers."""
        spans = {id(values): values for values in self.domains.values()}  # many share a domain
        found = {key: _span(values) for key, values in spans.items()}
        return {x: span for x, values in self.domains.items() if (span := found[id(values)])}

    def _add(self, rule: Any, source: Constraint) -> None:
        if isinstance(rule, (AllOf, Clue)):
            for part in rule.parts:
                self._add(part, source)
        elif isinstance(rule, Domain):
            for part in rule.parts:
                if type(part) is Unknown and part not in self.domains:
                    self.domains[part] = rule.values
                    self.definitions[source] = None
                elif is_variable(part):
                    self._restrict(part.variables[0], rule, source)
                else:
                    self.constraints.append((Domain((part,), rule.values), source))
        else:
            self.constraints.append((rule, source))

    def _restrict(self, x: Var, rule: Domain, source: Constraint) -> None:
        old, new = self.domains.get(x), rule.values
        if old is None:
            self.domains[x] = new
            self.definitions[source] = None
        elif isinstance(old, range) and len(new) < len(old):
            self.domains[x] = [value for value in new if allows(old, value)]
        else:
            self.domains[x] = [value for value in old if allows(rule.allowed, value)]

    def _infer_domains(self) -> dict[Var, None]:
        """Give domains where a table, an equation or two limits imply them. Returns the rest."""
        missing = {x: None for rule, _ in self.constraints for x in rule.variables}
        known = -1
        while (missing := {x: None for x in missing if x not in self.domains}) and known < len(
            self.domains
        ):
            known, box = len(self.domains), self.box()
            limits: dict[tuple[Var, str], tuple[int, Constraint]] = {}
            for rule, source in self.constraints:
                for x in rule.variables:
                    if x in self.domains:
                        continue
                    values = self._implied(x, rule, box)
                    if limit := _limit(rule):
                        limits[x, limit[0]] = limit[1], source
                        if (x, ">") in limits and (x, "<") in limits:
                            (low, one), (high, other) = limits[x, ">"], limits[x, "<"]
                            values = range(low, high + 1)
                            self.definitions |= {one: None, other: None}
                    if values is not None:
                        self._add(domain(x, values), source)
                        if span := _span(self.domains[x]):
                            box[x] = span
        return missing

    def _implied(self, x: Var, rule: Constraint, box: dict[Var, Interval]) -> Iterable[Any] | None:
        def is_x(term: Expression) -> bool:
            return is_variable(term) and x in {term.variables[0]}

        if isinstance(rule, AllowedRows):
            column = next((i for i, part in enumerate(rule.parts) if is_x(part)), None)
            return None if column is None else [row[column] for row in rule.rows]
        if not (isinstance(rule, Comparison) and rule.symbol == "=="):
            return None
        for side, other in (rule.parts, rule.parts[::-1]):
            if is_x(side) and all(y in self.domains for y in other.variables):
                choices = [self.domains[y] for y in other.variables]
                if is_variable(other) or math.prod(map(len, choices)) <= FEW_VALUES:
                    return _images(other, choices)
        if any(y in self.domains and not self.domains[y] for y in rule.variables):
            return []
        zero = as_sum(rule.parts[0] - rule.parts[1])
        terms = list(zip(zero.weights, zero.parts, strict=True))
        weight = sum(w for w, part in terms if is_x(part))
        others = Sum(tuple(0 if is_x(part) else w for w, part in terms), zero.parts, zero.constant)
        hidden = any(x in set(part.variables) and not is_x(part) for part in zero.parts)
        if hidden or not weight or (rest := bounds(others, box | {x: (0, 0)})) is None:
            return None
        low, high = sorted(-end // weight for end in rest)
        return range(low, high + 1) if high - low < MAX_VALUES else None

    def _make_node_consistent(self) -> None:
        """Fold each constraint on a single variable into that variable's domain."""
        rest = []
        for rule, source in self.constraints:
            if not rule.variables:
                self.impossible |= not rule.holds({})
            elif len(rule.variables) > 1 or len(self.domains[x := rule.variables[0]]) > FEW_VALUES:
                rest.append((without_decimals(rule), source))
            else:
                self.domains[x] = _satisfying(rule, x, self.domains[x])
                self.givens.append(source)
        self.constraints = rest
        self.impossible |= not all(self.domains.values())


def _images(term: Expression, choices: list[Sequence[Any]]) -> Iterator[Any]:
    """Every value that a term takes."""
    for values in product(*choices):
        with suppress(*NO_VALUE):
            yield term.value(dict(zip(term.variables, values, strict=True)))


def _limit(rule: Constraint) -> tuple[str, int] | None:
    """For `x < 5` and its like, which way it points and the number."""
    if isinstance(rule, Comparison) and rule.symbol[0] in "<>":
        left, right = rule.parts
        if is_variable(left) and is_whole(right):
            return rule.symbol[0], right.value({})
    return None


def _satisfying(rule: Constraint, x: Var, values: Sequence[Any]) -> list[Any]:
    if isinstance(rule, Comparison) and rule.symbol == "==":
        left, right = rule.parts
        if is_variable(left) and isinstance(right, Constant):  # common enough for a short cut
            return [value for value in values if value == right.constant]
    return [value for value in values if rule.holds({x: value})]


def _span(values: Sequence[Any]) -> Interval | None:
    if isinstance(values, range) and values:
        return min(values[0], values[-1]), max(values[0], values[-1])
    whole = values and all(isinstance(value, int) for value in values)
    return (min(values), max(values)) if whole else None
