"""A proof as numbered steps, taken from the clauses that led to a result and then checked."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from peaslab.logic.firstorder.checker import check
from peaslab.logic.firstorder.clauses import COPY, CnfClause, Literal, compose, write_clause
from peaslab.logic.firstorder.terms import Substitution, write, write_substitution

WIDE = 60  # a longer clause does not push the others' reasons to the right


class ProofStep(NamedTuple):
    """A clause, and the `rule` that made it from the steps numbered in `parents`."""

    number: int
    literals: tuple[Literal, ...]
    rule: str
    parents: tuple[int, ...] = ()
    substitutions: tuple[Substitution, ...] = ()  # one for each parent

    @property
    def clause(self) -> str:
        return write_clause(self.literals)

    @property
    def reason(self) -> str:
        uses = []
        for number, made in zip(self.parents, self.substitutions, strict=True):
            changed = {x: term for x, term in made.items() if write(x) != write(term)}
            uses.append(f"{number} {write_substitution(changed)}" if changed else str(number))
        if len(uses) > 1:
            return f"{self.rule} {uses[0]} with {', '.join(uses[1:])}"
        return " ".join([self.rule, *uses])

    def __repr__(self) -> str:
        return f"{self.number}. {self.clause}  {self.reason}"


class ProofSteps(tuple[ProofStep, ...]):
    """Steps that print as a table."""

    def __repr__(self) -> str:
        clauses = [step.clause for step in self]
        width = max((len(clause) for clause in clauses if len(clause) <= WIDE), default=0)
        return "\n".join(
            f"{step.number:>{len(str(len(self)))}}. {clause:<{width}}  {step.reason}"
            for step, clause in zip(self, clauses, strict=True)
        )


def checked_steps(results: Iterable[CnfClause], given: Sequence[CnfClause]) -> ProofSteps:
    """The steps that lead to the results. The given clauses that they need come first."""
    needed = _ancestors(results)
    ordered = [clause for clause in given if clause in needed]
    ordered += [clause for clause in needed if clause.parents]
    numbers = {clause: number for number, clause in enumerate(ordered, 1)}
    steps = ProofSteps(
        ProofStep(
            numbers[clause],
            clause.literals,
            clause.rule,
            tuple(numbers[parent] for parent, _ in needed[clause]),
            tuple(made for _, made in needed[clause]),
        )
        for clause in ordered
    )
    check(steps, {clause.literals for clause in given})
    return steps


def _ancestors(
    results: Iterable[CnfClause],
) -> dict[CnfClause, list[tuple[CnfClause, Substitution]]]:
    """These clauses and all that they came from, each after its parents and listed with them."""
    found: dict[CnfClause, list[tuple[CnfClause, Substitution]]] = {}
    stack = list(results)[::-1]
    while stack:
        parents = [_original(*use) for use in stack[-1].parents]
        if missing := [parent for parent, _ in parents if parent not in found]:
            stack += reversed(missing)
        else:
            found[stack.pop()] = parents
    return found


def _original(parent: CnfClause, made: Substitution) -> tuple[CnfClause, Substitution]:
    """A parent in place of its renamed copy, and what was put for its own variables."""
    if parent.rule == COPY:
        parent, renaming = parent.parents[0]
        made = compose(renaming, made)
    return parent, {x: made[x] for x in parent.variables if x in made}
