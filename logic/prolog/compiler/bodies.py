"""Code for the body of a clause.

The code for a list of steps always ends by returning a frame. At a call, the steps that are left
become a function of their own, the continuation, whose frame holds the variables that they need.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

from peaslab.logic.prolog.cells import Ref, arguments, fresh, functor
from peaslab.logic.prolog.clauses import Clause
from peaslab.logic.prolog.compiler.inline import InlineCoder
from peaslab.logic.prolog.compiler.source import Source
from peaslab.logic.prolog.compiler.steps import (
    BodyStep,
    Branch,
    Call,
    Choice,
    Cut,
    Otherwise,
    needs_of,
)
from peaslab.logic.prolog.procedures import Procedure

MAX_INDENT = 20  # deeper code goes into another function, as Python limits nesting


class BodyCoder(InlineCoder):
    def __init__(self, source: Source, owner: Procedure, clause: Clause, watched: bool) -> None:
        super().__init__(source)
        self.owner, self.clause, self.watched = owner, clause, watched
        self.observed = watched and not owner.system
        self.loops = False  # whether a call of the owner can go round the loop that we are in
        self.later: deque[tuple[str, dict[Ref, str], list[BodyStep]]] = deque()

    def procedure(self, goal: Any) -> Procedure:
        return self.owner.database.procedure(*functor(goal))  # type: ignore[no-any-return]

    def leading_tests(self, steps: list[BodyStep]) -> list[Any]:
        """The goals at the start that can be done in place."""

        def is_test(step: BodyStep) -> bool:
            return isinstance(step, Call) and self.procedure(step.goal).test is not None

        return [] if self.watched else [step.goal for step in takewhile(is_test, steps)]  # type: ignore[attr-defined]

    def tests(self, goals: list[Any], may_wait: bool) -> None:
        for goal in goals:
            with self.source.if_ok():
                self.test(goal, self.procedure(goal).test, self._origin(goal), may_wait)

    def _origin(self, goal: Any) -> str:
        if self.owner.system:  # an error in the library is blamed on the goal that called it
            return "pass"
        return f"m.origin = {self.source.constant((self.clause.place, self.procedure(goal)))}"

    def body(self, steps: list[BodyStep], k: str = "k") -> None:
        """Run these steps, and go on with the frame named k."""
        source = self.source
        if goals := self.leading_tests(steps):
            source.line("ok = True")
            self.tests(goals, may_wait=True)
            source.line("if not ok: return None")
        match steps[len(goals) :]:
            case []:
                source.line(f"return {k}")
            case [Call() as call, *rest]:
                self._call(call.goal, rest, k)
            case [Otherwise() as note, *rest]:
                source.line(f"m.observer.otherwise(m, {self.build(note.condition)})")
                self.body(rest, k)
            case [Choice() as choice, *rest] if source.depth < MAX_INDENT:
                self._choice(choice, rest, k)
            case rest:  # a cut starts a function, so that `settle` has a frame to come back to
                source.line(f"return {self._continuation(rest, k)}")

    def _continuation(self, steps: list[BodyStep], k: str) -> str:
        """An expression for the frame that runs these steps. Its function is written later."""
        if not steps:
            return k
        if len(steps) < MAX_INDENT and (callee := self._plain_callee(steps[0])):
            args = [*map(self.build, arguments(steps[0].goal)), self._continuation(steps[1:], k)]  # type: ignore[attr-defined]
            return f"({self.source.constant(callee)}.code, {', '.join(args)})"
        needed = {each: self.names[each] for each in needs_of(steps) if each in self.names}
        self.later.append((name := self.source.name("then"), needed, steps))
        return f"({', '.join([name, *dict.fromkeys(needed.values()), k])})"

    def _plain_callee(self, step: BodyStep) -> Procedure | None:
        """A call that needs no note of its place is a frame as it stands, with no function."""
        if self.watched or not isinstance(step, Call):
            return None
        callee = self.procedure(step.goal)
        is_plain = callee.defined and not callee.python and callee.system == self.owner.system
        return callee if is_plain else None

    def write_continuations(self) -> None:
        self.loops = False
        while self.later:
            name, self.names, steps = self.later.popleft()
            with self.source.block(f"def {name}(m, frame)"):
                self.source.line(", ".join(["_", *dict.fromkeys(self.names.values()), "k = frame"]))
                if isinstance(steps[0], Cut):
                    self._cut(steps[0])
                self.body(steps[isinstance(steps[0], Cut) :])

    def _cut(self, cut: Cut) -> None:
        source, height = self.source, self.names[cut.height]
        source.line(f"if m.waits and (owed := settle(m, {height}, frame)): return owed")
        if cut.kind == "*->":  # only the else branch goes
            source.line(f"m.choices[{height}] = m.choices[{height}][0], FAIL")
            return
        source.line(f"if m.cleanups and (due := clean_up(m, {height}, frame)): return due")
        if self.observed:
            source.line(f"m.observer.cut(m, {height}, {source.constant(cut.kind)})")
        source.line(f"del m.choices[{height}:]")

    def _call(self, goal: Any, rest: list[BodyStep], k: str) -> None:
        source, procedure = self.source, self.procedure(goal)
        args = [*map(self.build, arguments(goal)), self._continuation(rest, k)]
        callee = source.constant(procedure)
        if (procedure.system or not procedure.defined) and not self.owner.system:
            source.line(self._origin(goal))
        if self.loops and procedure is self.owner:
            own = ", ".join([*(f"a{n}" for n in range(procedure.arity)), "k"])
            source.line(f"{own} = {', '.join(args)}")
            source.line("if next(m.ticks, False): start = 0; continue")
            source.line(f"return {callee}.code, {own}")
        elif self.observed:
            source.line(f"return observe, {callee}, {', '.join(args)}")
        else:
            source.line(
                f"return {callee}.{'watched' if self.watched else 'code'}, {', '.join(args)}"
            )

    def _choice(self, choice: Choice, rest: list[BodyStep], k: str) -> None:
        if rest:  # every branch goes on with the same frame, so what they share must exist first
            shared = set(needs_of(rest))
            for variable in choice.needs:
                if variable in shared and variable not in self.names:
                    self.create(variable)
            after, k = self._continuation(rest, k), self.source.name("k")
            self.source.line(f"{k} = {after}")
        branches = deque(choice.branches)
        while branches[0].arrow == "->" and self._decide_in_place(branches[0], k):
            branches.popleft()
        first = branches.popleft()
        steps = first.then
        if branches:
            others = self._continuation([*first.failed, Choice(list(branches))], k)
            if first.arrow:
                height, name = fresh(), self.source.name("h")
                self.names |= {height: name, first.inner: f"{name}_inside"}
                self.source.line(f"{name} = len(m.choices); {name}_inside = {name} + 1")
                steps = [*first.condition, Cut(height, first.arrow), *steps]
            self.source.line(f"m.choices.append((len(m.trail), {others}))")
            if self.observed and not first.arrow:
                self.source.line("m.observer.fork(m)")
        self.body(steps, k)

    def _decide_in_place(self, branch: Branch, k: str) -> bool:
        """A condition made of tests needs no choice: it becomes Python's `if`."""
        goals = self.leading_tests(branch.condition)
        if self.watched or len(goals) < len(branch.condition):
            return False
        mark = self.source.name("mark")
        self.source.line(f"ok = True; {mark} = len(m.trail)")
        with self._aside():
            self.tests(goals, may_wait=False)
            with self.source.if_ok():
                self.body(branch.then, k)
        self.source.line(f"if len(m.trail) > {mark}: m.undo({mark})")
        return True

    @contextmanager
    def _aside(self) -> Iterator[None]:
        """The variables that are made meanwhile do not exist in the code that follows."""
        before = dict(self.names)
        yield
        self.names = before
