"""Proof by resolution: deny the conclusion, and derive a contradiction."""

from collections.abc import Sequence
from typing import Any

from peaslab.common.checks import require_counts
from peaslab.logic.firstorder.answers import MAX_ANSWERS, Answers, OpenQuestion
from peaslab.logic.firstorder.clauses import GOAL, PREMISE, CnfClause
from peaslab.logic.firstorder.formulas import signature
from peaslab.logic.firstorder.naming import clauses_of
from peaslab.logic.firstorder.normal_form import Names
from peaslab.logic.firstorder.parsing import parse_conclusion, parse_premises
from peaslab.logic.firstorder.results import ProofResult
from peaslab.logic.firstorder.saturation import Saturation, Trace
from peaslab.logic.firstorder.work import MAX_STEPS, ProofBudget
from peaslab.logic.propositional.formulas import Formula, negation


def prove(
    premises: Any,
    conclusion: Any = None,
    *,
    max_steps: int = MAX_STEPS,
    max_answers: int = MAX_ANSWERS,
    trace: Trace | None = None,
) -> ProofResult:
    """Prove the `conclusion` from the `premises` or, without one, that they cannot all hold.

    The premises are a list of sentences, or text with one to a line. A search may never end, so
    after `max_steps` it raises BudgetError. `max_answers` limits the result's `answers`. `trace`,
    such as `print`, is called with each clause as it is taken up.

    >>> prove(["forall x Man(x) => Mortal(x)", "Man(Socrates)"], "Mortal(Socrates)")
    Proof of Mortal(Socrates):
    1. ~Man(x) | Mortal(x)  premise
    2. Man(Socrates)        premise
    3. ~Mortal(Socrates)    negated conclusion
    4. ~Man(Socrates)       resolve 3 with 1 {x/Socrates}
    5. false                resolve 4 with 2
    """
    require_counts(max_answers=max_answers)
    sentences = parse_premises(premises)
    goal = None if conclusion is None else parse_conclusion(conclusion)
    names = Names(signature([*sentences, goal] if goal else sentences, {}))
    known = as_clauses(sentences, PREMISE, names)
    return refute(known, goal, names, max_steps, max_answers, trace)


def as_clauses(sentences: Sequence[Formula], rule: str, names: Names) -> list[CnfClause]:
    return [
        CnfClause(literals, rule, (), each)
        for each in sentences
        for literals in clauses_of(each, names)
    ]


def refute(
    premises: Sequence[CnfClause],
    goal: Formula | None,
    names: Names,
    max_steps: int,
    max_answers: int,
    trace: Trace | None = None,
    saturated: Sequence[CnfClause] | None = None,
) -> ProofResult:
    """Search for a proof. `saturated` is what the premises give by themselves, if that is known."""

    def start(denial: list[Formula], work: ProofBudget) -> tuple[list[CnfClause], Saturation]:
        denied = as_clauses(denial, GOAL, names.copy())
        given = [*premises, *denied]
        return given, Saturation(given if saturated is None else denied, work, saturated or ())

    given, search = start([negation(goal)] if goal else [], ProofBudget(max_steps))
    proof = next(search.refutations(trace), None)
    effort = search.work.steps

    # Answer literals make a search longer, so they get a second one, when answers are wanted.
    def find_answers() -> Answers:
        assert goal
        question = OpenQuestion(goal, names.kinds, max_answers)
        given, search = start([question.denial()], ProofBudget(max_steps))
        return question.collect(search.refutations(), given, search.work, effort)

    return ProofResult(goal, given, proof, () if proof else list(search.kept), find_answers)
