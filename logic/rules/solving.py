"""Calls to a knowledge base's predicates, as goals for the top-down search."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from peaslab.logic.datalog.clauses import Clause, Predicate
from peaslab.logic.goals.control import Do
from peaslab.logic.goals.goals import And, Eq, Goal, Or, Outcome
from peaslab.logic.goals.query import Query
from peaslab.logic.goals.state import State
from peaslab.logic.goals.store import Columns, Facts, Row
from peaslab.logic.goals.tabling import Tabled
from peaslab.logic.relations.facts import Lookup, each_of, known_columns
from peaslab.logic.rules.compiling import compiled
from peaslab.logic.rules.library import LIBRARY
from peaslab.logic.rules.program import Method, Part, Program
from peaslab.logic.rules.proofs import Step
from peaslab.logic.terms.keys import freeze
from peaslab.logic.terms.terms import PLAIN, Term, var, vars


class Solver:
    """Makes the goals of one program, with or without proofs."""

    late: frozenset[Predicate] = frozenset()  # the predicates to call last in a rule

    def __init__(self, program: Program, plain: "Solver | None" = None) -> None:
        self.program, self.explaining, self.plain = program, plain is not None, plain or self

    def call(
        self, predicate: Predicate, args: tuple[Any, ...], proof: Any = None, depth: int = 0
    ) -> Goal:
        if predicate in self.program.parts:
            return _Call(self, predicate, args, proof, depth + 1)
        function = self.program.functions.get(predicate)
        goal = (function or LIBRARY[predicate])(*args)
        return self._noted(goal, predicate, args, proof, "Python" if function else None)

    def _noted(
        self,
        goal: Goal,
        predicate: Predicate,
        args: Any,
        proof: Any,
        basis: Any,
        premises: Any = (),
    ) -> Goal:
        if not self.explaining:
            return goal
        return And((Eq(proof, Step(Term(predicate.name, args), basis, premises)), goal))

    def by_part(
        self, predicate: Predicate, part: Part, args: Any, proof: Any, depth: int = 0
    ) -> Goal:
        if isinstance(part, Facts):
            return self._noted(Lookup(part, args), predicate, args, proof, "fact")
        if part not in self.program.transitive:
            return _Use(self, part, args, proof, depth)
        # p(X, Z) :- p(X, Y), p(Y, Z) would prove a path of n steps in n ways. One is enough: that
        # in which the first premise is a single step.
        middle, first, rest = vars(3)
        others = (other for other in self.program.parts[predicate] if other is not part)
        step = Or([self.by_part(predicate, other, (args[0], middle), first) for other in others])
        goal = And((step, self.call(predicate, (middle, args[1]), rest)))
        return self._noted(goal, predicate, args, proof, part, (first, rest))

    def by_parts(self, predicate: Predicate, args: Any, proof: Any = None, depth: int = 0) -> Goal:
        goals = [
            self.by_part(predicate, part, args, proof, depth)
            for part in self.program.parts[predicate]
        ]
        return goals[0] if len(goals) == 1 else Or(goals)

    def fill_table(self, predicate: Predicate, depth: int, *args: Any) -> Goal:
        """When explaining, a table has one more column, for the proof."""
        if not self.explaining:
            return self.by_parts(predicate, args, None, depth)
        proof = var()
        keep = Do(lambda state: state.unify(args[-1], state.walk(proof).fix(state)))
        return And((self.by_parts(predicate, args[:-1], proof, depth), keep))

    def bottom_up(self, predicate: Predicate, query: Query) -> bool:
        """Whether to use the evaluator, which knows the facts only as they are now."""
        if self.explaining or not self.program.prefers_bottom_up(predicate):
            return False
        changes = query.snapshot.changes
        return not (changes and any(changes.get(f) for f in self.program.under[predicate]))

    def rests(self, predicate: Predicate, columns: Columns, values: Row) -> list[Any]:
        """From the evaluator: what the matching rows have in their other columns."""
        found = self.program.evaluator.match(predicate, columns, values)
        return found[0] if len(found) == 1 else list(dict.fromkeys(chain.from_iterable(found)))


class _Call(Goal):
    __slots__ = ("args", "depth", "predicate", "proof", "solver")

    def __init__(
        self, solver: Solver, predicate: Predicate, args: Any, proof: Any, depth: int
    ) -> None:
        self.solver, self.predicate, self.args, self.proof = solver, predicate, args, proof
        self.depth = depth

    def step(self, state: State) -> Outcome:
        solver, predicate, args = self.solver, self.predicate, self.args
        method = solver.program.methods[predicate]
        query, depth = state.search.query, self.depth
        if depth > query.records["calls"] and predicate not in solver.program.under:
            state.descend(depth, predicate, args)  # Datalog always ends, however deep it goes
        if method is Method.SEARCH:
            return solver.by_parts(predicate, args, self.proof, depth)
        if solver.bottom_up(predicate, query):
            columns, values, unknown = known_columns(state, args)
            state.spend(4)
            return each_of(unknown, solver.rests(predicate, columns, values))
        if method is Method.DISTINCT:
            once = _Distinct(state.unknowns(args), len(state.log))
            return And((solver.by_parts(predicate, args, self.proof, depth), once))
        args = (*args, self.proof) if solver.explaining else args
        fill = partial(solver.fill_table, predicate, depth)
        return Tabled((solver, predicate), str(predicate), fill, args)


class _Use(Goal):
    __slots__ = ("args", "clause", "depth", "proof", "solver")

    def __init__(self, solver: Solver, clause: Clause, args: Any, proof: Any, depth: int) -> None:
        self.solver, self.clause, self.args, self.proof = solver, clause, args, proof
        self.depth = depth

    def step(self, state: State) -> Outcome:
        code = compiled(self.clause, self.solver.explaining, self.solver.late)
        return code.use(self.args, self.proof, self.solver, state, self.depth)


class _Distinct(Goal):
    """Fails if a call has given these values to its variables before."""

    __slots__ = ("logged", "seen", "variables")

    def __init__(self, variables: Sequence[Any], logged: int) -> None:
        self.variables, self.logged = tuple(variables), logged
        self.seen: set[Any] = set()

    def step(self, state: State) -> Outcome:
        if state.waiting and any(place in state.waiting for place in self._places(state)):
            return True  # not yet an answer, since a goal of the call has still to run
        values = tuple(map(state.walk, self.variables))
        key = values if PLAIN.issuperset(map(type, values)) else freeze(state.resolve(values))
        if key in self.seen:
            return False
        self.seen.add(key)
        return True

    def _places(self, state: State) -> Iterator[int]:
        return reversed(range(self.logged, len(state.log)))
