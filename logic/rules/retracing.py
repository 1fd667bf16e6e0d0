"""Proofs for recursive Datalog, found by retracing the evaluator's steps."""

from collections.abc import Iterator
from typing import Any

from peaslab.logic.datalog.clauses import Predicate
from peaslab.logic.datalog.history import History
from peaslab.logic.goals.control import Do
from peaslab.logic.goals.goals import And, Eq, Goal
from peaslab.logic.goals.machine import first
from peaslab.logic.goals.query import Query
from peaslab.logic.goals.state import State
from peaslab.logic.goals.store import Row
from peaslab.logic.relations.facts import known_columns
from peaslab.logic.rules.proofs import Step
from peaslab.logic.rules.solving import Solver
from peaslab.logic.terms.keys import thaw
from peaslab.logic.terms.terms import var


class Explainer(Solver):
    """Makes goals that record their proofs, for one question."""

    def __init__(self, plain: Solver) -> None:
        super().__init__(plain.program, plain)
        self.retracers: dict[Predicate, _Retracer] = {}

    def call(
        self, predicate: Predicate, args: tuple[Any, ...], proof: Any = None, depth: int = 0
    ) -> Goal:
        if predicate not in self.program.recursive or predicate not in self.program.under:
            return super().call(predicate, args, proof, depth)
        if predicate not in self.retracers:
            self.retracers[predicate] = _Retracer(self, predicate)

        def prove(state: State) -> bool:
            row = known_columns(state, args)[1]
            return state.unify(proof, self.retracers[predicate].prove(row, state.search.query))

        return And((self.plain.call(predicate, args), Do(prove)))


class _Retracer(Solver):
    """Proves a row one rule at a time, taking on trust the earlier rows of its own recursion."""

    def __init__(self, outer: Explainer, predicate: Predicate) -> None:
        super().__init__(outer.program, outer.plain)
        self.outer, self.predicate = outer, predicate
        self.late = self.program.recursive[predicate]
        linear = not self.program.transitive.isdisjoint(self.program.clauses[predicate])
        self.history = History(self.program.evaluator, predicate, linear=linear)
        self.steps: dict[tuple[Predicate, Row], Step] = {}
        self.time = 0

    def step_for(self, predicate: Predicate, row: Row) -> Step:
        """The step that proves a row. Until it is filled in, its goal is just the row."""
        if (predicate, row) not in self.steps:
            self.steps[predicate, row] = Step((predicate, row), None, (), fixed=True)
        return self.steps[predicate, row]

    def prove(self, row: Row, query: Query) -> Step:
        self.history.reach(row)
        stack = [top := self.step_for(self.predicate, row)]
        while stack:
            step, proof = stack.pop(), var()
            if step.basis is None and type(step.goal) is tuple:
                predicate, row = step.goal
                self.time = self.history.times[predicate, row]
                state = first(query, self.by_parts(predicate, tuple(map(thaw, row)), proof))
                assert state is not None, "the evaluator derived this row from earlier ones"
                found = state.walk(proof).fix(state)
                step.goal, step.basis, step.premises = found.goal, found.basis, found.premises
                stack += step.premises
        return top

    def call(
        self, predicate: Predicate, args: tuple[Any, ...], proof: Any = None, depth: int = 0
    ) -> Goal:
        if predicate not in self.late:
            return self.outer.call(predicate, args, proof, depth)

        def earlier(state: State) -> Iterator[Goal]:
            rows = self.history.earlier(predicate, *known_columns(state, args)[:2], self.time)
            return (
                Eq((args, proof), (tuple(map(thaw, row)), self.step_for(predicate, row)))
                for row in rows
            )

        return Do(earlier)
