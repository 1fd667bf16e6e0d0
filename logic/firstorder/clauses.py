"""A clause is an "or" of literals whose variables mean "for all". It remembers how it was made."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from peaslab.logic.firstorder.terms import (
    ANSWER,
    EQUALS,
    Substitution,
    Term,
    TermVariable,
    substitute,
    subterms,
    unused_variable,
    variables_in,
    write,
)
from peaslab.logic.propositional.formulas import Formula

PREMISE, GOAL, COPY = "premise", "negated conclusion", "copy"


class Literal(NamedTuple):
    positive: bool
    atom: Term

    @property
    def is_equation(self) -> bool:
        return bool(self.atom[0] == EQUALS)

    @property
    def is_answer(self) -> bool:
        return bool(self.atom[0] == ANSWER)

    @property
    def readings(self) -> tuple[Term, ...]:
        """The atom, and an equation the other way round as well."""
        atom = self.atom
        return (atom, (EQUALS, atom[2], atom[1])) if atom[0] == EQUALS else (atom,)

    def __str__(self) -> str:
        if self.positive:
            return write(self.atom)
        return (
            " != ".join(map(write, self.atom[1:])) if self.is_equation else f"~{write(self.atom)}"
        )


class CnfClause:
    """`parents` has the clauses that `rule` was used on, each with the substitution made in it."""

    def __init__(
        self,
        literals: tuple[Literal, ...],
        rule: str,
        parents: Sequence[tuple["CnfClause", Substitution]] = (),
        sentence: Formula | None = None,
    ) -> None:
        self.sentence = sentence  # the one that a given clause came from
        self.literals, self.rule, self.parents = literals, rule, parents
        self.from_goal: bool = rule == GOAL or any(parent.from_goal for parent, _ in parents)

    @cached_property
    def variables(self) -> list[TermVariable]:
        return variables_in(literal.atom for literal in self.literals)

    @cached_property
    def sizes(self) -> dict[Literal, int]:
        """The number of symbols in each literal."""
        return {literal: len(subterms([literal.atom])) for literal in self.literals}

    @cached_property
    def largest_first(self) -> list[Literal]:
        return sorted(self.literals, key=lambda literal: (literal.is_answer, -self.sizes[literal]))

    @cached_property
    def signs(self) -> set[tuple[bool, str]]:
        """Each literal's sign and predicate."""
        return {(positive, atom[0]) for positive, atom in self.literals}

    @property
    def is_answer(self) -> bool:
        """Whether this is the empty clause, apart from any answer that it carries."""
        return all(literal.is_answer for literal in self.literals)

    def renamed(self, renaming: Substitution) -> "CnfClause":
        """A copy with other variables. A proof shows the original in its place."""
        if not renaming:
            return self
        return CnfClause(tuple(instances(self.literals, renaming)), COPY, [(self, renaming)])

    def __repr__(self) -> str:
        return write_clause(self.literals)


def derived(
    rule: str, literals: Iterable[Literal], parents: Sequence[tuple[CnfClause, Substitution]]
) -> CnfClause:
    """A new clause. Variables that were renamed to keep its parents apart get their names back."""
    clause = CnfClause(tidy(literals), rule, parents)
    taken, renaming = set[TermVariable](), {}
    for x in clause.variables:
        renaming[x] = unused_variable(x, taken)
        taken.add(renaming[x])
    if all(old is new for old, new in renaming.items()):
        return clause
    parents = [(parent, compose(made, renaming)) for parent, made in parents]
    return CnfClause(tuple(instances(clause.literals, renaming)), rule, parents)


def compose(first: Substitution, second: Substitution) -> Substitution:
    """One substitution with the effect of the first and then the second."""
    return {**second, **{x: substitute(term, second) for x, term in first.items()}}


def instances(literals: Iterable[Literal], substitution: Substitution) -> list[Literal]:
    if not substitution:
        return list(literals)
    return [Literal(positive, substitute(atom, substitution)) for positive, atom in literals]


def tidy(literals: Iterable[Literal]) -> tuple[Literal, ...]:
    """Without repeats, and without t != t, which is false."""
    kept: dict[Literal, None] = {}
    for literal in literals:
        positive, atom = literal
        if atom[0] == EQUALS and (
            (not positive and atom[1] == atom[2]) or (positive, literal.readings[1]) in kept
        ):
            continue
        kept[literal] = None
    return tuple(kept)


def is_tautology(literals: Sequence[Literal]) -> bool:
    """Whether a clause has t = t, or has a literal and its negation."""
    denied = {atom for literal in literals if not literal.positive for atom in literal.readings}
    return any(
        positive and (atom in denied or (atom[0] == EQUALS and atom[1] == atom[2]))
        for positive, atom in literals
    )


def write_clause(literals: Sequence[Literal]) -> str:
    return " | ".join(map(str, literals)) or "false"
