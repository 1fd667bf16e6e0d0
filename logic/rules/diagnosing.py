"""Why a query fails: an observer that notes how far each clause of each call has got.

It watches the real search, so what it reports is right whatever cuts or side effects there are.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from peaslab.logic.prolog.cells import Ref, arguments, chain, deref, functor, is_a, key, variables
from peaslab.logic.prolog.clauses import NEGATIONS, Clause
from peaslab.logic.prolog.machine import Frame, Machine, call
from peaslab.logic.prolog.procedures import Procedure
from peaslab.logic.prolog.waiting import settle
from peaslab.logic.rules.proofs import Proof
from peaslab.logic.rules.proving import OpenCall, Prover, is_internal
from peaslab.logic.terms.terms import Var

MAX_DEPTH, MAX_CASES, MAX_GOALS = 12, 3, 200  # of what is shown
MORE = "ask why not of this goal to see more"


@dataclass
class Attempt:
    """The use of one clause: the furthest goal that failed in it, in its first few forms."""

    furthest: int = -1
    cases: dict[Any, Proof] = field(default_factory=dict)
    cut: Proof | None = None

    def proofs(self) -> tuple[Proof, ...]:
        return (*filter(None, [self.cut]), *self.cases.values())


@dataclass
class CallNotes:
    """What has happened in one call. Unlike a step, it is not taken back by backtracking."""

    depth: int
    attempts: dict[Any, Attempt] = field(default_factory=dict)  # by clause
    succeeded: bool = False
    opposite: tuple[Proof, ...] | None = None  # for a negation

    def attempt(self, step: OpenCall) -> Attempt:
        clause = step.basis if isinstance(step.basis, Clause) else None
        return self.attempts.setdefault(clause, Attempt())


class Diagnosis(Prover):
    def __init__(self, names: dict[Ref, Any]) -> None:
        super().__init__(names)
        self.top = CallNotes(0)
        self.now = self.now._replace(notes=self.top)
        self.position = 0  # how many goals have succeeded so far in the current clause
        self.explained: dict[str, Proof] = {}

    def call(self, m: Machine, procedure: Procedure, args: Frame, k: Frame) -> Frame | None:
        caller = self.now
        if is_internal(procedure) or not caller.notes or caller.notes.depth > MAX_DEPTH:
            return super().call(m, procedure, args, k)
        notes = CallNotes(caller.notes.depth + 1)
        m.push((self._failed, procedure, args, notes, k))
        frame: Any = super().call(m, procedure, args, (self._succeeded, notes, self.position, k))
        self.now = self.now._replace(notes=notes)
        m.assign(self, "position", 0)
        if procedure.system and procedure.key in NEGATIONS:
            return call, args[0], (self._opposite, notes, m.push(frame[-1]), k)
        return frame  # type: ignore[no-any-return]

    def clause(self, m: Machine, clause: Clause) -> None:
        super().clause(m, clause)
        if self.now.notes:
            self.now.notes.attempt(self.now)

    def cut(self, m: Machine, height: int, kind: str) -> None:
        if kind == "!" and (notes := self.now.notes) and len(m.choices) > height:
            attempt = notes.attempt(self.now)
            if attempt.cut is None:
                attempt.cut = Proof("!", "so no other way is tried", self.proofs(m, self.now), True)
                attempt.furthest, attempt.cases = -1, {}

    def _succeeded(self, m: Machine, frame: Frame) -> Any:
        _, notes, position, k = frame
        notes.succeeded = True
        m.assign(self, "position", position + 1)
        return k

    def _opposite(self, m: Machine, frame: Frame) -> Frame | None:
        _, notes, height, _ = frame
        if m.waits and (owed := settle(m, height, frame)):
            return owed
        notes.opposite = self.proofs(m, self.now)
        del m.choices[height:]
        return None

    def _failed(self, m: Machine, frame: Frame) -> None:
        """Backtracking has put everything back as it was at the call."""
        _, procedure, args, notes, _ = frame
        attempt = self.now.notes.attempt(self.now)
        if notes.succeeded or self.position < attempt.furthest:
            return
        if self.position > attempt.furthest:
            attempt.furthest, attempt.cases = self.position, {}
        if len(attempt.cases) < MAX_CASES:
            goal = (procedure.name, *args) if args else procedure.name
            if (form := key(goal)) not in attempt.cases:
                attempt.cases[form] = self._failure(m, procedure, goal, self._named(m, goal), notes)

    def _named(self, m: Machine, goal: Any) -> str:
        """The text of a goal, with its unbound arguments named as in the rule that has it."""
        names = {
            cell: name for cell in variables(goal) if type(name := self.names.get(cell)) is Var
        }
        if isinstance(rule := self.now.basis, Clause):
            goals = [each for each in chain(rule.body, ",") if each != "!"]
            for written in goals[self.position : self.position + 1]:
                same = functor(written) == functor(goal)
                for arg, cell in zip(arguments(goal), arguments(written), strict=False):
                    name = rule.names().get(cell) if same and type(cell) is Ref else None
                    if type(deref(arg)) is Ref and type(name) is Var and name not in names.values():
                        names.setdefault(deref(arg), name)
        return self.text(m, goal, names)

    def _failure(
        self, m: Machine, procedure: Procedure, goal: Any, text: str, notes: CallNotes
    ) -> Proof:
        rules = {clause: each.proofs() for clause, each in notes.attempts.items() if clause}
        if notes.opposite is not None:
            return Proof(text, "the opposite holds", notes.opposite, False)
        if procedure.system or procedure.python:
            inside = notes.attempts.get(None, Attempt()).proofs()
            return Proof(text, "false", inside, False)
        if not rules:
            heads = (clause.renamed()[0] for clause in procedure.clauses.matching(arguments(goal)))
            if procedure.rules and any(m.could_unify(goal, head) for head in heads):  # from a table
                return self.explained.get(text) or Proof(text, "it comes back to itself", (), False)
            return Proof(
                text, "no fact or rule matches" if procedure.rules else "no such fact", (), False
            )
        each = [Proof(self.label(m, clause), "", cases, False) for clause, cases in rules.items()]
        if notes.depth > MAX_DEPTH:
            proof = Proof(text, MORE, (), False)
        elif len(each) == 1:
            proof = Proof(text, each[0].conclusion, each[0].premises, False)
        else:
            proof = Proof(text, "no rule succeeds", tuple(each), False)
        self.explained[text] = proof
        return proof

    def failure_of(self, m: Machine, query: Any) -> Proof:
        """Once the query has failed: where."""
        m.undo(0)
        cases = self.top.attempts.get(None, Attempt()).proofs()
        if len(cases) == 1 and not is_a(query, ","):
            return _pruned(cases[0], {})
        return _pruned(Proof(self.text(m, query), "", cases, False), {})


def _pruned(proof: Proof, shown: dict[Any, Proof]) -> Proof:
    """The same tree, with each failure explained once, and only the first few hundred at all."""
    if proof.holds or not proof.premises:
        return proof
    if proof.reason:  # a goal, and not the heading of one rule
        same = proof.conclusion, tuple(each.conclusion for each in proof.premises)
        if same in shown or len(shown) >= MAX_GOALS:
            return replace(proof, reason="shown above" if same in shown else MORE, premises=())
        shown[same] = proof
    return replace(proof, premises=tuple(_pruned(each, shown) for each in proof.premises))
