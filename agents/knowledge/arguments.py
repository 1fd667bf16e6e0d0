"""The reason that an agent gives when it reasons in propositional or first-order logic."""

from typing import NamedTuple, Protocol

from peaslab.logic.propositional import Formula


class Grounds(Protocol):
    """A proof in either logic."""

    @property
    def facts(self) -> tuple[Formula, ...]: ...


class Argument(NamedTuple):
    """What the agent is doing and, unless it is taking a chance, the proof that it may."""

    aim: str
    proof: Grounds | None = None

    @property
    def facts(self) -> tuple[Formula, ...]:
        """The sentences that the proof used."""
        return self.proof.facts if self.proof else ()

    def __str__(self) -> str:
        return f"{self.aim}: {self.proof}" if self.proof else self.aim
