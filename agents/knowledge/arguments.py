"""The reason that an agent gives when it reasons in propositional logic."""

from typing import NamedTuple

from peaslab.logic.propositional import Entailment, Formula


class Argument(NamedTuple):
    """What the agent is doing and, unless it is taking a chance, the proof that it may."""

    aim: str
    proof: Entailment | None = None

    @property
    def facts(self) -> tuple[Formula, ...]:
        """The sentences that the proof used, none of which it could do without."""
        return self.proof.facts if self.proof else ()

    def __str__(self) -> str:
        return f"{self.aim}: {self.proof}" if self.proof else self.aim
