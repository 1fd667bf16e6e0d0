"""Proofs, as trees of plain data that print well."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from peaslab.logic.datalog.clauses import Clause
from peaslab.logic.goals.state import State
from peaslab.logic.terms.writing import write

MAX_INDENT = 40  # levels; below them the lines of a tree say their depth instead


@dataclass(frozen=True, eq=False, repr=False)
class Proof:
    """Why a goal holds or, from `why_not`, why it fails.

    `conclusion` is the goal as text, and `reason` is "fact", "built in", the rule that was used
    or what went wrong. `premises` are the proofs that it rests on.
    """

    __slots__ = ("conclusion", "holds", "premises", "reason")
    conclusion: str
    reason: str
    premises: tuple["Proof", ...]
    holds: bool

    def nodes(self) -> list["Proof"]:
        """Each different proof in the tree, after all those that it rests on."""
        done: dict[int, Proof] = {}
        stack = [(self, iter(self.premises))]
        while stack:
            premise = next(stack[-1][1], None)
            if premise is None:
                done[id(stack[-1][0])] = stack[-1][0]
                stack.pop()
            elif id(premise) not in done:
                stack.append((premise, iter(premise.premises)))
        return list(done.values())

    def rows(self) -> list[tuple[str, str, list[int], bool]]:
        """The tree as a flat list whose premises are positions in it. The root is last."""
        nodes = self.nodes()
        position = {id(node): number for number, node in enumerate(nodes)}
        return [
            (node.conclusion, node.reason, [position[id(p)] for p in node.premises], node.holds)
            for node in nodes
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_rows, (self.rows(),)  # flat, since pickle recurses and a proof may be deep

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Proof) and self.rows() == other.rows()

    def __hash__(self) -> int:
        return hash(self.conclusion)

    def lines(self) -> Iterator[str]:
        shown: set[int] = set()
        stack = [(self, "", "", 0)]
        while stack:
            proof, twig, trunk, depth = stack.pop()
            again = id(proof) in shown and bool(proof.premises)
            shown.add(id(proof))
            note = "shown above" if again else proof.reason
            deep = f"({depth}) " if depth > MAX_INDENT else ""
            mark = "" if proof.holds else "✗ "
            yield f"{twig}{deep}{mark}{proof.conclusion}" + (f"   [{note}]" if note else "")
            for number, premise in enumerate(() if again else reversed(proof.premises)):
                below = ("│  " if number else "   ") if depth < MAX_INDENT else ""
                twig = trunk + ("├─ " if number else "└─ ")
                stack.append((premise, twig, trunk + below, depth + 1))

    def __str__(self) -> str:
        return "\n".join(self.lines())

    __repr__ = __str__


def _from_rows(rows: list[tuple[str, str, list[int], bool]]) -> Proof:
    made: list[Proof] = []
    for conclusion, reason, premises, holds in rows:
        made.append(Proof(conclusion, reason, tuple(made[p] for p in premises), holds))
    return made[-1]


class Step:
    """A proof in the making. Its premises are variables, bound to steps if they were used.

    All steps are equal, so a table keeps only the first proof that it finds of each answer.
    That one rests on earlier answers alone, and so can never be circular.
    """

    __slots__ = ("basis", "fixed", "goal", "premises")

    def __init__(
        self, goal: Any, basis: Clause | str | None, premises: Sequence[Any], fixed: bool = False
    ) -> None:
        self.goal, self.basis, self.premises, self.fixed = goal, basis, premises, fixed

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step)

    def __hash__(self) -> int:
        return 0

    def fix(self, state: State) -> "Step":
        """A copy with the present bindings filled in, which outlives the branch."""
        top = Step(self.goal, self.basis, self.premises)
        stack = [top]
        while stack:
            step = stack.pop()
            used = [p for p in map(state.walk, step.premises) if isinstance(p, Step)]
            step.premises = [p if p.fixed else Step(p.goal, p.basis, p.premises) for p in used]
            step.goal, step.fixed = state.resolve(step.goal), True
            state.spend(1 + sum(len(a) for a in getattr(step.goal, "args", ()) if type(a) is tuple))
            stack.extend(p for p in step.premises if not p.fixed)
        return top

    def proof(self) -> Proof:
        """The proof that a fixed step stands for."""
        made: dict[int, Proof] = {}
        stack = [self]
        while stack:
            step = stack[-1]
            if missing := [p for p in step.premises if id(p) not in made]:
                stack += missing
                continue
            premises = tuple(made[id(p)] for p in stack.pop().premises)
            made[id(step)] = Proof(write(step.goal), step.reason(), premises, True)
        return made[id(self)]

    def reason(self) -> str:
        if isinstance(self.basis, Clause):
            return self.basis.label
        if getattr(self.goal, "name", "") in ("\\+", "not"):
            return "cannot be proved"
        return self.basis or "built in"
