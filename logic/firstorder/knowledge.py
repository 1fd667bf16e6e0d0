"""A first-order knowledge base, for agents that tell it sentences and ask it many questions."""

from typing import Any

from peaslab.common import BudgetError, InputError
from peaslab.common.checks import require_counts
from peaslab.logic.firstorder.answers import MAX_ANSWERS
from peaslab.logic.firstorder.clauses import PREMISE, CnfClause
from peaslab.logic.firstorder.formulas import signature
from peaslab.logic.firstorder.normal_form import Names
from peaslab.logic.firstorder.parsing import parse_conclusion, parse_premises
from peaslab.logic.firstorder.proving import as_clauses, refute
from peaslab.logic.firstorder.results import ProofResult
from peaslab.logic.firstorder.saturation import Saturation
from peaslab.logic.firstorder.work import MAX_STEPS, ProofBudget
from peaslab.logic.propositional.formulas import Formula, negation


class FirstOrderKB:
    """First-order `sentences`. What they do not settle is unknown, not false.

    `max_steps` is the budget of each question.

    >>> kb = FirstOrderKB(["forall x Cat(x) => ~Dog(x)", "Cat(Tuna)"])
    >>> kb.ask("Cat(Tuna)"), kb.ask("Dog(Tuna)"), kb.ask("Dog(Rex)")
    (True, False, None)
    """

    def __init__(self, sentences: Any = (), *, max_steps: int = MAX_STEPS) -> None:
        require_counts(max_steps=max_steps)
        self.max_steps = max_steps
        self.sentences: tuple[Formula, ...] = ()
        self._start({})
        self.tell(sentences)

    def _start(self, kinds: dict[str, str]) -> None:
        self._names = Names(kinds)
        self._clauses = as_clauses(self.sentences, PREMISE, self._names)
        # What the sentences give by themselves is worked out once, and shared by all questions.
        self._saturated: list[CnfClause] | None = []  # None if that took too long
        self._included = 0  # how many of the clauses it covers

    def tell(self, *sentences: Any) -> None:
        """Add `sentences`, or lists of them. If one cannot be read, none is added."""
        formulas = parse_premises(sentences)
        self._note_names(formulas)
        self._clauses = self._clauses + as_clauses(formulas, PREMISE, self._names)
        self.sentences += tuple(formulas)

    def ask(self, query: Any) -> bool | None:
        """True or False if the sentences settle the `query`, and None if it could go either way."""
        goal = parse_conclusion(query)
        try:
            if self.entails(goal):
                return True
        except BudgetError:  # a search for a proof of something false may never end
            if self.entails(negation(goal)):
                return False
            raise
        return False if self.entails(negation(goal)) else None

    def entails(self, query: Any) -> bool:
        """Whether the `query` follows from the sentences."""
        return self.why(query) is not None

    def why(self, query: Any) -> ProofResult | None:
        """The proof of the `query`, with its answers, or None if it does not follow."""
        goal = parse_conclusion(query)
        known = self._names.kinds
        self._note_names([goal])
        try:
            self._saturate()
            limits = self.max_steps, MAX_ANSWERS
            result = refute(self._clauses, goal, self._names.copy(), *limits, None, self._saturated)
        finally:
            self._names.kinds = known  # a question does not fix how a name may be used later
        if result.contradictory:
            raise _contradiction(result)
        return result or None

    def _note_names(self, formulas: list[Formula]) -> None:
        kinds = signature(formulas, self._names.kinds)
        if not self._names.invented.isdisjoint(kinds):  # the user has written Sk1, say
            self._start(kinds)
        self._names.kinds = kinds

    def _saturate(self) -> None:
        if self._saturated is None or self._included == len(self._clauses):
            return
        work = ProofBudget(self.max_steps // 10 + 1)
        search = Saturation(self._clauses[self._included :], work, self._saturated)
        try:
            if empty := next(search.refutations(), None):
                raise _contradiction(ProofResult(None, self._clauses, empty))
            self._saturated, self._included = list(search.kept), len(self._clauses)
        except BudgetError:
            self._saturated = None

    def __getstate__(self) -> tuple[tuple[Formula, ...], int]:
        return self.sentences, self.max_steps

    def __setstate__(self, state: tuple[tuple[Formula, ...], int]) -> None:
        FirstOrderKB.__init__(self, state[0], max_steps=state[1])

    def __repr__(self) -> str:
        return f"<FirstOrderKB of {len(self.sentences):,} sentences>"


def _contradiction(proof: ProofResult) -> InputError:
    """A contradiction entails everything, which would let an agent prove any move safe."""
    clash = "; ".join(map(str, proof.facts))
    return InputError(f"These sentences cannot all hold, so correct one of them: {clash:.400}.")
