"""Why a query holds: an observer that keeps the calls on the current branch, as a tree."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from peaslab.logic.prolog.cells import Ref, compound
from peaslab.logic.prolog.clauses import NEGATIONS, Clause
from peaslab.logic.prolog.convert import from_cells
from peaslab.logic.prolog.machine import Frame, Machine
from peaslab.logic.prolog.observers import Observer
from peaslab.logic.prolog.procedures import Procedure
from peaslab.logic.rules.proofs import Proof
from peaslab.logic.terms.terms import Var
from peaslab.logic.terms.writing import write

MAX_TEXT = 2000  # characters of a goal in a proof
_SEE_THROUGH = ("call", "once", "catch", ":", ">>", "phrase", "true")  # they show what they call


@dataclass
class Kept:
    """How an answer in a table was proved, which outlives the branch that found it."""

    reason: str
    premises: tuple[Proof, ...]
    proof: Proof | None = None


class OpenCall(NamedTuple):
    """A call, as far as it has got. It never changes, so backtracking just goes back to one."""

    goal: Any
    basis: Clause | Kept | str
    caller: Any = None
    premises: Any = None  # a linked list of finished steps, the latest first
    notes: Any = None  # for a subclass


def is_internal(procedure: Procedure) -> bool:
    """Whether a goal is only a means of calling others, or was added by the compiler."""
    return procedure.system and (procedure.name in _SEE_THROUGH or procedure.name[0] == "$")


class Prover(Observer):
    records = True

    def __init__(self, names: dict[Ref, Any]) -> None:
        self.now = OpenCall("true", "")
        self.names = {cell: name for cell, name in names.items() if type(name) is Var}
        self.labels: dict[Clause, str] = {}

    def call(self, m: Machine, procedure: Procedure, args: Frame, k: Frame) -> Frame | None:
        if is_internal(procedure):
            return procedure.watched, *args, k
        basis = "built in" if procedure.system else "Python"
        if procedure.system and procedure.key in NEGATIONS:
            basis = "cannot be proved"
        m.assign(self, "now", OpenCall(compound(procedure.name, args), basis, self.now))
        m.spend(2)
        return procedure.watched, *args, (self.exit, k)

    def exit(self, m: Machine, frame: Frame) -> Any:
        self.conclude(m, self.now._replace(caller=None), self.now.caller)
        return frame[-1]

    def conclude(self, m: Machine, step: OpenCall, caller: OpenCall) -> None:
        m.assign(self, "now", caller._replace(premises=(step, caller.premises)))

    def clause(self, m: Machine, clause: Clause) -> None:
        m.assign(self, "now", self.now._replace(basis=clause))

    def otherwise(self, m: Machine, condition: Any) -> None:
        if not (type(condition) is tuple and condition[0].startswith("$")):
            self.conclude(m, OpenCall(("\\+", condition), "cannot be proved"), self.now)

    def remember(self, m: Machine) -> Kept:
        self.recall(m, kept := Kept(self.reason(m, self.now), self.proofs(m, self.now)))
        return kept

    def recall(self, m: Machine, kept: Any) -> None:
        m.assign(self, "now", self.now._replace(basis=kept, premises=None))

    def text(self, m: Machine, goal: Any, names: dict[Ref, Any] | None = None) -> str:
        text = write(from_cells(goal, names or self.names), syntax=m.database.syntax)
        m.spend(len(text) // 2)
        return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"

    def reason(self, m: Machine, step: OpenCall) -> str:
        if not isinstance(basis := step.basis, Clause):
            return basis if isinstance(basis, str) else basis.reason
        return "fact" if basis.is_row else self.label(m, basis)

    def label(self, m: Machine, clause: Clause) -> str:
        if clause not in self.labels:
            text = clause.text(m.database.syntax)
            self.labels[clause] = text if len(text) <= 200 else text[:199] + "…"
        return self.labels[clause]

    def proofs(self, m: Machine, top: OpenCall) -> tuple[Proof, ...]:
        """The proofs of a step's premises, with the bindings as they are now."""
        stack: list[tuple[OpenCall, Any, list[Proof]]] = []
        step, link = top, top.premises
        done: list[Proof] = []
        while link or stack:
            if link:
                stack.append((step, link[1], done))
                step, link, done = link[0], link[0].premises, []
            else:
                proof = self._proof(m, step, tuple(reversed(done)))
                step, link, done = stack.pop()
                done.append(proof)
        return tuple(reversed(done))

    def _proof(self, m: Machine, step: OpenCall, premises: tuple[Proof, ...]) -> Proof:
        text = self.text(m, step.goal)
        if not isinstance(kept := step.basis, Kept):
            return Proof(text, self.reason(m, step), premises, True)
        if kept.proof is None or kept.proof.conclusion != text:  # else it is shared, and shown once
            kept.proof = Proof(text, kept.reason, kept.premises, True)
        return kept.proof

    def proof_of(self, m: Machine, query: Any) -> Proof:
        """The proof of the answer at which the machine stands."""
        premises = self.proofs(m, self.now)
        return premises[0] if len(premises) == 1 else Proof(self.text(m, query), "", premises, True)
