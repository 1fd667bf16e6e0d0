"""Proof by resolution: deny the conclusion, and resolve clauses until the empty one appears."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from peaslab.common import BudgetError
from peaslab.logic.propositional.clauses import MAX_CLAUSES, ExactEncoder
from peaslab.logic.propositional.formulas import FALSE, Formula
from peaslab.logic.propositional.parsing import parse, sentences_in


class ResolutionStep(NamedTuple):
    number: int
    clause: Formula
    source: str  # "premise", "negated conclusion" or "resolved"
    parents: tuple[int, ...] = ()  # the numbers of the two steps that were resolved
    on: str = ""  # the symbol that one asserts and the other denies

    @property
    def reason(self) -> str:
        return "from {} and {}, on {}".format(*self.parents, self.on) if self.on else self.source


@dataclass(frozen=True, repr=False)
class Resolution:
    """True if the conclusion was proved. Then `steps` has only those that the proof needs.

    If not, it has every clause that was kept, from which nothing new can be resolved.

    `resolutions` counts the pairs of clauses that were resolved, whether or not they were of use.
    """

    proved: bool
    steps: tuple[ResolutionStep, ...]
    resolutions: int  # how many pairs of clauses were resolved, in vain or not

    def __bool__(self) -> bool:
        return self.proved

    def __str__(self) -> str:
        clauses = [str(step.clause) for step in self.steps]
        width, digits = max(map(len, clauses), default=0), len(str(len(clauses)))
        lines = [
            f"{step.number:>{digits}}. {clause:<{width}}  {step.reason}"
            for step, clause in zip(self.steps, clauses, strict=True)
        ]
        failure = "Nothing new can be resolved, so the conclusion does not follow."
        return "\n".join(lines if self.proved else [*lines, failure])

    __repr__ = __str__


class _Resolvent(NamedTuple):
    literals: frozenset[int]
    source: str
    parents: tuple[int, ...] = ()  # places in the list of all clauses derived
    on: int = 0


def resolution(
    premises: Any, conclusion: Any = FALSE, *, max_clauses: int = MAX_CLAUSES
) -> Resolution:
    """Show how the premises entail the conclusion or, without one, how they contradict each other.

    Past `max_clauses` clauses, it raises `BudgetError`.

    >>> resolution(["P => Q", "P"], "Q")
    1. ~P | Q  premise
    2. P       premise
    3. ~Q      negated conclusion
    4. Q       from 1 and 2, on P
    5. false   from 3 and 4, on Q
    """
    encoder = ExactEncoder(max_clauses)
    given = [(parse(sentence), True, "premise") for sentence in sentences_in(premises)]
    derived = [
        _Resolvent(frozenset(clause), source)
        for formula, holds, source in [*given, (parse(conclusion), False, "negated conclusion")]
        for clause in encoder.encode(formula, holds)
    ]
    seen = {clause.literals for clause in derived}
    # Shortest first, since the aim is a clause of no literals at all.
    waiting = sorted((len(clause.literals), place) for place, clause in enumerate(derived))
    kept: dict[int, dict[int, frozenset[int]]] = defaultdict(dict)  # by literal, then by place
    resolutions = 0

    while waiting:
        _, place = heapq.heappop(waiting)
        clause = derived[place].literals
        if not clause:
            return Resolution(True, _steps(derived, _needed(derived, place), encoder), resolutions)
        if any(any(map(clause.issuperset, kept[literal].values())) for literal in clause):
            continue  # a clause that is already kept says all that this one does
        for literal in sorted(clause):
            for partner, other in kept[-literal].items():
                if (resolutions := resolutions + 1) > max_clauses:
                    raise BudgetError(
                        "Resolution", max_clauses, "clauses", "max_clauses", "use entails()"
                    )
                resolvent = (clause - {literal}) | (other - {-literal})
                if resolvent not in seen and not any(-each in resolvent for each in resolvent):
                    seen.add(resolvent)
                    heapq.heappush(waiting, (len(resolvent), len(derived)))
                    derived.append(
                        _Resolvent(resolvent, "resolved", (partner, place), abs(literal))
                    )
        _keep(kept, place, clause)
    places = {place for clauses in kept.values() for place in clauses}
    return Resolution(False, _steps(derived, _needed(derived, *places), encoder), resolutions)


def _keep(kept: dict[int, dict[int, frozenset[int]]], place: int, clause: frozenset[int]) -> None:
    """Keep a clause, in place of any longer ones that contain it."""
    rarest = min((kept[literal] for literal in clause), key=len)
    for weaker, literals in [item for item in rarest.items() if clause < item[1]]:
        for literal in literals:
            del kept[literal][weaker]
    for literal in clause:
        kept[literal][place] = clause


def _needed(derived: list[_Resolvent], *places: int) -> list[int]:
    """These clauses and their ancestors, in the order found."""
    needed = set(places)
    for place in reversed(range(len(derived))):
        if place in needed:
            needed.update(derived[place].parents)
    return sorted(needed)


def _steps(
    derived: list[_Resolvent], places: list[int], encoder: ExactEncoder
) -> tuple[ResolutionStep, ...]:
    numbers = {place: number for number, place in enumerate(places, 1)}
    return tuple(
        ResolutionStep(
            number,
            encoder.formula(derived[place].literals),
            derived[place].source,
            tuple(sorted(numbers[parent] for parent in derived[place].parents)),
            encoder.names[derived[place].on],
        )
        for place, number in numbers.items()
    )
