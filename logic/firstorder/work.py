"""The budget of a search for a proof. It counts work and not time, so that results repeat."""

from collections.abc import Iterable

from peaslab.common import BudgetError, PeaslabError
from peaslab.common.checks import require_counts
from peaslab.logic.firstorder.terms import Substitution, Term
from peaslab.logic.propositional.formulas import MAX_DEPTH
from peaslab.logic.terms.terms import resolve
from peaslab.logic.terms.unification import unify

MAX_STEPS = 5_000_000
MAX_SYMBOLS = 1000  # in one atom


class TermsTooLargeError(BudgetError):
    """The search ended, but only by leaving out terms that were too large to keep."""

    def __init__(self) -> None:
        self.limit, self.option = MAX_SYMBOLS, ""
        PeaslabError.__init__(
            self,
            f"The search found no proof among terms of up to {MAX_SYMBOLS:,} symbols, nested up to "
            f"{MAX_DEPTH} deep; look for a rule that builds ever larger terms.",
        )


class ProofBudget:
    """A step is about one symbol built or compared."""

    def __init__(self, max_steps: int) -> None:
        require_counts(max_steps=max_steps)
        self.max_steps, self.steps = max_steps, 0
        self.left_out = False  # whether anything was too large, so that failure proves nothing

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.max_steps:
            raise BudgetError("The search for a proof", self.max_steps, "steps", "max_steps")

    def require_complete(self) -> None:
        """Call this before saying that there is no proof."""
        if self.left_out:
            raise TermsTooLargeError

    def fits(self, terms: Iterable[Term]) -> bool:
        """Whether each of these terms is small enough to keep."""
        for term in terms:
            level, symbols, depth = [term], 0, 0
            while level:
                symbols, depth = symbols + len(level), depth + 1
                if symbols > MAX_SYMBOLS or depth > MAX_DEPTH:
                    self.spend(symbols)
                    self.left_out = True
                    return False
                level = [inner for each in level if type(each) is tuple for inner in each[1:]]
            self.spend(symbols)
        return True

    def unify(self, left: Term, right: Term) -> Substitution | None:
        """The most general unifier, or None if there is none or it is too large."""
        if left == right:
            return {}
        self.spend(20)
        bindings = unify(left, right)
        if bindings is None:
            return None
        unifier = {x: resolve(x, bindings) for x in bindings}
        return unifier if self.fits(unifier.values()) else None
