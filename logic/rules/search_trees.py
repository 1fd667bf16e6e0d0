"""A query's search tree: each goal, each clause that was tried for it, and what a cut removed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from peaslab.common import PeaslabError
from peaslab.logic.prolog.cells import Ref, compound, deref, variables
from peaslab.logic.prolog.clauses import Clause
from peaslab.logic.prolog.machine import Frame, Machine
from peaslab.logic.prolog.procedures import Procedure
from peaslab.logic.prolog.queries import Query
from peaslab.logic.rules.asking import Question
from peaslab.logic.rules.proving import is_internal
from peaslab.logic.rules.tracing import Port, Tracer

MAX_NODES = 500
MAX_REMOVED = 5  # clauses of one goal that are named when a cut removes them
MARKS = {"goal": "?- ", "answer": "✓ ", "failure": "✗ ", "error": "✗ ", "removed": "✂ "}


class TreeLine(NamedTuple):
    """A node. `kind` is goal, clause, result, fork, cut, answer, failure, error or removed."""

    stem: str  # the lines that join it to the tree
    text: str
    kind: str
    time: int  # how many steps the search had made when it came to this node


@dataclass(frozen=True)
class SearchTree:
    """The `lines` of a `query`'s tree, from the top. It is `truncated` if the search went on.

    What follows a node is written under it, and is indented only where there is a choice.
    """

    query: str
    lines: tuple[TreeLine, ...]
    truncated: bool

    def __repr__(self) -> str:
        lines = [line.stem + line.text for line in self.lines]
        return "\n".join(lines + ["… and the search goes on"] * self.truncated)


@dataclass(eq=False)
class _Twig:
    kind: str
    text: str
    time: int
    parent: Any = None
    children: list["_Twig"] = field(default_factory=list)
    height: int = -1  # a cut to this height, or lower, removes its other branches
    untried: list[Clause] = field(default_factory=list)
    choice: Any = None  # what stands for its other branches, if they are not clauses
    has_free_variables: bool = False


class _Full(Exception):
    pass


class _Grower(Tracer):
    def __init__(self, names: dict[Ref, Any]) -> None:
        super().__init__(names, listen=id)
        self.root = self.now = _Twig("", "", 0)
        self.time = 0

    def grow(self, m: Machine, kind: str, text: str) -> _Twig:
        if self.time == MAX_NODES:
            raise _Full
        self.time += 1
        self.now.children.append(twig := _Twig(kind, text, self.time, self.now))
        m.assign(self, "now", twig)
        return twig

    def call(self, m: Machine, procedure: Procedure, args: Frame, k: Frame) -> Frame | None:
        frame = super().call(m, procedure, args, k)
        if not is_internal(procedure):
            goal = compound(procedure.name, args)
            self.now.height, self.now.has_free_variables = len(m.choices), bool(variables(goal))
            clauses = () if procedure.system else procedure.clauses.matching(args)
            fitting = (each for each in clauses if m.could_unify(goal, each.renamed()[0]))
            self.now.untried = list(islice(fitting, MAX_NODES))
        return frame

    def report(self, m: Machine, port: Port) -> None:
        goal = self.now
        if port.kind == "Call":
            self.grow(m, "goal", port.goal)
        elif port.kind == "Fail" and (not goal.children or port.goal.startswith(("\\+", "not("))):
            if not any(child.kind == "result" for child in goal.children):
                self.grow(m, "failure", "fails")
        elif port.kind == "Exit" and goal.kind == "goal":  # it has used no clause
            goal.untried = []
            goal.choice = m.choices[-1] if len(m.choices) > goal.height else None
            self.grow(m, "result", port.goal if goal.has_free_variables else "true")

    def clause(self, m: Machine, clause: Clause) -> None:
        if clause in (untried := self.now.untried):
            del untried[: untried.index(clause) + 1]
        self.grow(m, "clause", clause.text(m.database.syntax))

    def fork(self, m: Machine) -> None:
        twig = self.grow(m, "fork", ";")
        twig.height, twig.choice = len(m.choices), m.choices[-1]

    def cut(self, m: Machine, height: int, kind: str) -> None:
        twig, removed = self.grow(m, "cut", kind), set(map(id, m.choices[height:]))
        while (twig := twig.parent) and not 0 <= twig.height < height:
            texts = [each.text(m.database.syntax) for each in twig.untried[:MAX_REMOVED]]
            if more := len(twig.untried[MAX_REMOVED:]):
                texts.append(f"{more} more clauses")
            if id(twig.choice) in removed:
                texts.append("the other side of ;" if twig.kind == "fork" else "any other answers")
            twig.children += [_Twig("removed", text, self.time) for text in texts]
            twig.untried = []


def search_tree(asked: Question, start: Any, limit: int | None) -> SearchTree:
    """`start` makes a query from a goal and an observer."""
    query: Query = start(asked.goal, observer=(grower := _Grower(asked.names)))
    m, truncated = query.machine, True
    title = grower.text(m, asked.written)
    try:
        for count, _ in enumerate(query.answers(), 1):
            values = [(name, cell) for name, cell in asked.shown.items() if deref(cell) is not cell]
            shown = ", ".join(f"{name} = {grower.text(m, cell)}" for name, cell in values)
            grower.grow(m, "answer", shown or "yes")
            if count == limit and m.choices:
                break
        else:
            truncated = False
    except _Full:
        pass
    except PeaslabError as problem:  # the tree so far shows how it came about
        grower.now.children.append(_Twig("error", str(problem), grower.time + 1))
        truncated = False
    return SearchTree(title, tuple(_lines(grower.root)), truncated)


def _lines(root: _Twig) -> Iterator[TreeLine]:
    stack = [(root, "", "")]
    while stack:
        twig, stem, trunk = stack.pop()
        if twig is not root:
            yield TreeLine(stem, MARKS.get(twig.kind, "") + twig.text, twig.kind, twig.time)
        if len(twig.children) == 1:
            stack.append((twig.children[0], trunk, trunk))
            continue
        for number, child in enumerate(reversed(twig.children)):
            joint, below = ("├─ ", "│  ") if number else ("└─ ", "   ")
            stack.append((child, trunk + joint, trunk + below))
