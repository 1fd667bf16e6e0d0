"""Answer extraction: which x is it, when "exists x P(x)" has been proved?

The conclusion is denied as ~P(x) | Answer(x). No rule removes the answer literal, so in place of
the empty clause the search finds Answer(West), which shows what x was bound to.
"""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from peaslab.common import BudgetError
from peaslab.logic.firstorder.clauses import CnfClause
from peaslab.logic.firstorder.formulas import AtomicSentence, Quantified, quantified
from peaslab.logic.firstorder.steps import ProofSteps, checked_steps
from peaslab.logic.firstorder.terms import ANSWER, LIST, Term, TermVariable, subterms, write
from peaslab.logic.firstorder.work import ProofBudget
from peaslab.logic.propositional.formulas import Formula, joined, negation

MAX_ANSWERS = 1000

Answer = dict[str, str]


class Answers(NamedTuple):
    proofs: list[tuple[Answer, ProofSteps]]
    cut_short: bool


class OpenQuestion:
    """A conclusion, seen as asking for the variables of any "exists" at its front."""

    def __init__(self, conclusion: Formula, names: Container[str], max_answers: int) -> None:
        self.names, self.max_answers = names, max_answers  # the names that the user wrote
        self.variables: list[TermVariable] = []
        while isinstance(conclusion, Quantified) and conclusion.op == "exists":
            self.variables += [x for x in conclusion.variables if x not in self.variables]
            conclusion = conclusion.args[0]
        self.body = conclusion

    def denial(self) -> Formula:
        if not self.variables:
            return negation(self.body)
        answer = AtomicSentence(term=(ANSWER, *self.variables))
        return quantified("forall", self.variables, joined("or", [negation(self.body), answer]))

    def collect(
        self, found: Iterator[CnfClause], given: Sequence[CnfClause], work: ProofBudget, effort: int
    ) -> Answers:
        """Check each answer that a search finds, for as long as new ones keep coming.

        The search may never end. The wait for an answer is a share of the budget, and more if the
        proof itself took much `effort`.
        """
        budget, patience = work.max_steps, work.max_steps // 25 + 3 * effort
        work.max_steps = min(budget, patience)
        proofs: dict[tuple[str, ...], tuple[Answer, ProofSteps]] = {}
        try:
            for clause in found:
                terms = [term for _, atom in clause.literals for term in atom[1:]]
                values = tuple(map(write, terms))
                if values in proofs or not any(map(self._is_named, terms)):
                    continue
                if len(proofs) == self.max_answers:
                    return Answers(list(proofs.values()), True)
                answer = dict(zip(map(write, self.variables), values, strict=True))
                proofs[values] = answer, checked_steps([clause], given)
                work.max_steps = min(budget, work.steps + patience)
        except BudgetError:
            return Answers(list(proofs.values()), True)
        return Answers(list(proofs.values()), False)

    def _is_named(self, term: Term) -> bool:
        """Skolem terms alone are no answer: they only say again that something exists."""
        symbols = {part[0] for part in subterms([term]) if type(part) is not TermVariable}
        return all(name == LIST or name in self.names for name in symbols)
