"""A problem translated for CP-SAT.

`number` turns an expression into a linear sum, `literal` turns a constraint into a literal, and
`post` makes a constraint hold. What has no translation of its own, such as a predicate, is tried
on every combination of values and sent as a table. Every helper variable follows from the
problem's own, so no solution comes up twice.
"""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import compress, product
from typing import Any

from ortools.sat.python.cp_model import INT_MAX, INT_MIN, Domain

from peaslab.logic.constraints import expressions as ex, vocabulary
from peaslab.logic.constraints.cpsat import native
from peaslab.logic.constraints.cpsat.builder import (
    FALSE,
    SIDES,
    TRUE,
    Builder,
    LinearForm,
    Untranslatable,
    as_number,
    combine,
    ratio,
)
from peaslab.logic.constraints.cpsat.variables import Coding, SatVariable, exact
from peaslab.logic.constraints.errors import NO_VALUE
from peaslab.logic.constraints.expressions import Constraint, Expression, is_variable
from peaslab.logic.constraints.global_constraints import (
    Circuit,
    Cumulative,
    Element,
    Global,
    NoOverlap,
)
from peaslab.logic.constraints.problem import CSP
from peaslab.logic.constraints.vocabulary import AllDifferent, AllowedRows, Clue

MAX_ROWS = 100_000  # combinations that are tried to make a table
FEW_VALUES = 100  # up to this many, `x == 3` gives x a literal for every value
MAX_POWER = 64


class Translation:
    """Raises Untranslatable if some constraint is beyond CP-SAT."""

    def __init__(self, problem: CSP) -> None:
        self.builder = Builder()
        codings = {id(values): values for values in problem.domains.values()}  # many share one
        shared = {key: Coding(values) for key, values in codings.items()}
        self.variables = {
            x: SatVariable(shared[id(values)], self.builder)
            for x, values in problem.domains.items()
        }
        self.rounded: list[Constraint] = []  # sent a little too loose, so answers need checking
        self.needs: list[int] = []  # what must be true for the terms in hand to have values
        self.known: dict[Expression, int] = {}  # the literal of each constraint met so far
        # Comparisons go first, since they can narrow the helpers of the others.
        rules = [rule for rule, _ in problem.constraints]
        self._post_all(sorted(rules, key=lambda rule: not isinstance(rule, ex.Comparison)))

    def post(self, rule: Expression) -> None:
        """Make a constraint hold."""
        self.needs = []
        try:
            self._post(rule)
        except Untranslatable:
            self.needs = []
            if isinstance(rule, Global | AllDifferent) and len(rule.parts) > 1:
                self._post_all(rule.pieces())
            else:
                self.builder.require_any([self.literal(rule)])
        for literal in self.needs:
            self.builder.require_any([literal])

    def _post_all(self, rules: Iterable[Expression]) -> None:
        for rule in rules:
            self.post(rule)

    def _post(self, rule: Expression) -> None:
        """Use one of CP-SAT's own constraints, which prune more than a literal would."""
        builder, bare = self.builder, all(map(is_variable, rule.parts))
        match rule:
            case ex.AllOf() | Clue():
                self._post_all(rule.parts)
            case ex.AnyOf():
                builder.require_any([self.literal(part) for part in rule.parts])
            case ex.Comparison(symbol="!=") | AllDifferent() if bare and self._as_literals(rule):
                self._post_different_values([self._variable(part) for part in rule.parts])
            case ex.Comparison():
                self._post_comparison(rule)
            case AllDifferent():
                terms, _ = builder.whole(*map(self.number, rule.parts))
                builder.model.add_all_different([builder.affine(term) for term in terms])
            case AllowedRows() if bare:
                self._post_table([self._variable(part) for part in rule.parts], rule.rows)
            case NoOverlap():
                native.no_overlap(builder, [self._numbers(task) for task in rule.tasks])
            case Cumulative():
                tasks = [self._numbers(task) for task in rule.tasks]
                native.cumulative(builder, tasks, *self._numbers([rule.capacity]))
            case Circuit() if len(rule.parts) > 1:
                nodes = range(len(rule.parts))
                native.circuit(builder, [self._which(part, nodes) for part in rule.parts])
            case _:
                raise Untranslatable

    def _post_comparison(self, rule: ex.Comparison) -> None:
        difference, _, error = self.builder.nearly_whole(self._difference(rule))
        if not error:
            self.builder.compare(difference, rule.symbol)
            return
        self.rounded.append(rule)
        low = -error if rule.symbol in (">", ">=", "==") else INT_MIN
        high = error if rule.symbol in ("<", "<=", "==") else INT_MAX
        self.builder.require(difference, Domain(low, high))

    def _as_literals(self, rule: Expression) -> bool:
        """Whether variables that must differ are better told so value by value."""
        members = [self._variable(part) for part in rule.parts]
        few = all(x.has_literals or len(x.values) <= FEW_VALUES for x in members)
        return few or any(x.coding.scale is None for x in members)

    def _post_different_values(self, members: Sequence[SatVariable]) -> None:
        takers: dict[Any, list[Any]] = {}
        for x in members:
            for value in x.values:
                takers.setdefault(value, []).append(self.builder.flag(x.equals(value)))
        model = self.builder.model
        every_value_is_used = len(takers) == len(members)
        for flags in takers.values():
            (model.add_exactly_one if every_value_is_used else model.add_at_most_one)(flags)

    def _post_table(self, columns: Sequence[SatVariable], rows: Iterable[Sequence[Any]]) -> None:
        books = [x.coding.code_of for x in columns]
        coded = (list(map(dict.get, books, row)) for row in rows)
        native.table(self.builder, [x.code() for x in columns], [r for r in coded if None not in r])

    def literal(self, rule: Any) -> int:
        """A literal that is true just when the constraint holds."""
        if rule not in self.known:
            outer, self.needs = self.needs, []
            try:
                literal = self._literal(rule)
                self.known[rule] = (
                    self.builder.all_of([literal, *self.needs]) if self.needs else literal
                )
            except Untranslatable:
                self.known[rule] = self._tabulated(rule)
            finally:
                self.needs = outer
        return self.known[rule]

    def _literal(self, rule: Constraint) -> int:
        builder = self.builder
        match rule:
            case ex.Comparison(symbol="==" | "!=", parts=(term, ex.Constant() as other)) if (
                is_variable(term)
                and self._has_few_values(term)
                and isinstance(other.constant, int | str)
            ):
                equal = self._variable(term).equals(other.constant)
                return equal if rule.symbol == "==" else ~equal
            case ex.Comparison():
                (difference,), _ = builder.whole(self._difference(rule))
                return builder.is_in(difference, SIDES[rule.symbol])
            case ex.AllOf() | Clue():
                return builder.all_of([self.literal(part) for part in rule.parts])
            case ex.AnyOf():
                return builder.any_of([self.literal(part) for part in rule.parts])
            case ex.Not():
                return ~self.literal(rule.parts[0])
            case Global() | AllDifferent() if len(rule.parts) > 1:
                return builder.all_of([self.literal(piece) for piece in rule.pieces()])
            case AllowedRows():
                return self._is_a_row(rule.parts, rule.rows)
            case vocabulary.Domain():
                return builder.all_of([self._is_one_of(part, rule.values) for part in rule.parts])
        raise Untranslatable

    def _is_a_row(self, terms: Sequence[Expression], rows: Iterable[Sequence[Any]]) -> int:
        matches = [ex.AllOf(map(Expression.__eq__, terms, row)) for row in rows]
        return self.builder.any_of([self.literal(match) for match in matches])

    def _is_one_of(self, term: Expression, values: Sequence[Any]) -> int:
        (number,), scale = self.builder.whole(self.number(term))
        low, high = self.builder.span(number)
        codes = (exact(value) * scale for value in values)
        reachable = [int(code) for code in codes if code % 1 == 0 and low <= code <= high]
        return self.builder.is_in(number, Domain.from_values(reachable))

    def _tabulated(self, rule: Constraint) -> int:
        """The literal of any constraint at all, found by trying every combination of values."""
        columns = [self.variables[x] for x in rule.variables]
        if math.prod(len(x.values) for x in columns) > MAX_ROWS:
            raise Untranslatable
        rows = product(*(x.values for x in columns))
        verdicts = [rule.holds(dict(zip(rule.variables, row, strict=True))) for row in rows]
        if all(verdicts) or not any(verdicts):
            return TRUE if verdicts[0] else FALSE
        if len(columns) == 1:
            return columns[0].is_among(compress(columns[0].values, verdicts))
        codes = product(*(x.coding.codes for x in columns))
        table = [(*row, int(verdict)) for row, verdict in zip(codes, verdicts, strict=True)]
        literal = self.builder.new()
        native.table(self.builder, [*(x.code() for x in columns), as_number(literal)], table)
        return literal

    def number(self, term: Expression) -> LinearForm:
        """The value of an expression. What it needs in order to have one is added to `needs`."""
        if is_variable(term):
            return self._variable(term).number()
        match term:
            case ex.Constant():
                return LinearForm({}, exact(term.constant))
            case ex.Sum():
                terms = zip(term.weights, map(self.number, term.parts), strict=True)
                return combine(terms, term.constant)
            case Constraint():
                return as_number(self.literal(term))
            case Element():
                chosen = self._which(term.parts[0], term.keys)
                entries = self._numbers(term.parts[1:])
                if not is_variable(term.parts[0]) or self._may_miss(term.parts[0], term.keys):
                    self.needs.append(self.builder.any_of(chosen))
                return self.builder.choice(list(zip(chosen, entries, strict=True)))
            case ex.Operation():
                try:
                    return self._operation(term.symbol, [self.number(p) for p in term.parts])
                except Untranslatable:
                    return self._by_cases(term)
        raise Untranslatable

    def _operation(self, symbol: str, operands: list[LinearForm]) -> LinearForm:
        builder, a, b = self.builder, operands[0], operands[-1]
        match symbol:
            case "*":
                return builder.product(a, b)
            case "/" if not b.weights and b.constant:
                return a.times(ratio(1, b.constant))
            case "//" | "%":
                return builder.divmod(a, b)[symbol == "%"]
            case "**" if not b.weights and b.constant in range(MAX_POWER):
                return reduce(builder.product, [a] * int(b.constant), LinearForm({}, 1))
            case "abs":
                return builder.maximum([a, a.times(-1)])
            case "max":
                return builder.maximum(operands)
            case "min":
                return builder.maximum(each.times(-1) for each in operands).times(-1)
        raise Untranslatable

    def _by_cases(self, term: Expression) -> LinearForm:
        """A term such as `2 ** x` or `60 / x`, worked out for each value of its one variable."""
        if len(term.variables) != 1 or len(self.variables[term.variables[0]].values) > MAX_ROWS:
            raise Untranslatable
        x, cases = self.variables[term.variables[0]], []
        for value in x.values:
            try:
                number = exact(term.value({term.variables[0]: value}))
            except NO_VALUE:
                self.needs.append(~x.equals(value))
            except TypeError:
                raise Untranslatable from None
            else:
                cases.append((x.equals(value), LinearForm({}, number)))
        return self.builder.choice(cases)

    def _numbers(self, terms: Iterable[Expression]) -> list[LinearForm]:
        """Terms that are sure to have values."""
        before = len(self.needs)
        numbers = [self.number(term) for term in terms]
        if len(self.needs) > before:
            raise Untranslatable
        return numbers

    def _difference(self, rule: ex.Comparison) -> LinearForm:
        return self.number(rule.parts[0]).minus(self.number(rule.parts[1]))

    def _which(self, term: Expression, values: Iterable[Any]) -> list[int]:
        """For each of the values, the literal for the term's being equal to it."""
        if is_variable(term) and len(self._variable(term).values) <= MAX_ROWS:
            return list(map(self._variable(term).equals, values))
        return [self.literal(term == value) for value in values]

    def _may_miss(self, term: Expression, keys: Any) -> bool:
        return any(value not in keys for value in self._variable(term).values)

    def _has_few_values(self, term: Expression) -> bool:
        x = self._variable(term)
        return x.has_literals or x.coding.scale is None or len(x.values) <= FEW_VALUES

    def _variable(self, term: Expression) -> SatVariable:
        return self.variables[term.variables[0]]
