"""A clause turned into functions that build its goals, so that using it needs no interpreting.

Each use of a clause has a frame: a list with a term for each of its variables. To explain an
answer, every goal of the body gets one more slot in the frame, which is bound to its proof. The
last slot says how many calls deep the clause is.
"""

from collections import Counter
from collections.abc import Callable, Sequence, Set
from copy import copy
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from peaslab.logic.datalog.clauses import (
    CONTROL,
    FIXED,
    Clause,
    Predicate,
    chain,
    is_a,
    join,
    parts,
    uses,
)
from peaslab.logic.goals.control import Collect, Do, If
from peaslab.logic.goals.goals import And, Eq, Goal, Or, Outcome, fail, success
from peaslab.logic.goals.state import State
from peaslab.logic.relations.arithmetic import COMPARISONS
from peaslab.logic.rules.library import AGGREGATES, LIBRARY, distinct_sorted, standard_order
from peaslab.logic.rules.proofs import Step
from peaslab.logic.terms.keys import freeze, size, thaw
from peaslab.logic.terms.terms import Cons, Term, build, isvar, split, unknowns, var

if TYPE_CHECKING:
    from peaslab.logic.rules.solving import Solver

Frame = list[Any]
Maker = Callable[[Frame, "Solver"], Goal]
SHALLOW = 100  # symbols in a term that can safely be built by nested calls


class Compiled:
    def __init__(self, clause: Clause, explaining: bool, late: Set[Predicate]) -> None:
        self.clause, self.explaining, self.late = clause, explaining, late
        self.slots: dict[Any, int] = {}
        # A variable that stands alone in the head takes the caller's argument, with no unifying.
        self.direct = []
        matched = []
        for position, arg in enumerate(clause.args):
            if isvar(arg) and arg not in self.slots:
                self.slots[arg] = len(self.slots)
                self.direct.append(position)
            else:
                matched.append(position)
        freeze((clause.head, clause.body), self.slots)
        self.size = len(self.slots)
        self.uses = Counter(unknowns(clause.head, {}))
        self.uses += uses(clause.body)
        self.matched = [(position, self.term(clause.args[position])) for position in matched]
        self.premises: list[int] = []
        self.body = self.goal(clause.body)
        self.head = self.term(clause.head)
        self.blanks = range(self.size - len(self.direct))

    def use(
        self, args: Sequence[Any], proof: Any, solver: "Solver", state: State, depth: int = 0
    ) -> Outcome:
        """Match the head with the caller's arguments, and give the goals of the body."""
        frame = [args[position] for position in self.direct]
        frame += [var() for _ in self.blanks]
        frame.append(depth)
        for position, make in self.matched:
            if not state.unify(make(frame), args[position]):
                return False
        state.search.query.steps += 2
        if not self.explaining:
            return self.body(frame, solver)
        step = Step(self.head(frame), self.clause, [frame[slot] for slot in self.premises])
        return And((Eq(proof, step), self.body(frame, solver)))

    def term(self, term: Any) -> Callable[[Frame], Any]:
        """A function that builds the term from a frame."""
        if isvar(term):
            return itemgetter(self.slots[term])
        if not unknowns(term, {}):
            return lambda frame: term
        key = freeze(term, self.slots)
        if size(key) > SHALLOW:
            return lambda frame: thaw(key, frame)
        shape, args = split(term)
        if type(term) is Cons:
            head, tail = map(self.term, args)
            return lambda frame: Cons(head(frame), tail(frame))
        made = self.terms(args)
        if type(term) is Term:
            name = term.name
            return lambda frame: Term(name, made(frame))
        return lambda frame: build(shape, made(frame))

    def terms(self, terms: Sequence[Any]) -> Callable[[Frame], tuple[Any, ...]]:
        if len(terms) > 1 and all(map(isvar, terms)):
            return itemgetter(*(self.slots[term] for term in terms))
        makers = [self.term(term) for term in terms]
        if len(makers) == 2:  # an operator's arguments, the usual case, need no loop
            left, right = makers
            return lambda frame: (left(frame), right(frame))
        return lambda frame: tuple([make(frame) for make in makers])

    def goal(self, goal: Any) -> Maker:
        predicate, args = parts(goal)
        name = predicate.name
        if predicate == (",", 2):
            goals = chain(goal, ",")
            makers = [self.goal(part) for part in goals]
            if self.late and goal is self.clause.body:
                makers = [makers[position] for position in self.backwards(goals)]
            return lambda frame, solver: And([make(frame, solver) for make in makers])
        if predicate in ((";", 2), ("->", 2)):
            return self.branches(chain(goal, ";"))
        if predicate == ("once", 1):
            return self.branches([Term("->", (args[0], "true"))])
        if predicate == ("^", 2):
            return self.goal(args[1])
        if predicate == ("true", 0):
            return lambda frame, solver: success
        if predicate in CONTROL or predicate == ("\\=", 2):
            negation = self.negation(goal) if predicate.arity < 3 else None
            return self.noted(goal, negation or self.collection(name, *args))
        made = self.terms(args)
        if predicate in FIXED:
            function = LIBRARY[predicate]
            if name == "is" or name in COMPARISONS:
                function = partial(_blamed, function, partial(self.clause.place.error, at=name))
            return self.noted(goal, lambda frame, solver: function(*made(frame)))
        if template := self.clause.python.get(predicate):
            return self.noted(goal, lambda frame, solver: _with_args(template, made(frame)))
        if not self.explaining:
            return lambda frame, solver: solver.call(predicate, made(frame), None, frame[-1])
        slot = self.premise()
        return lambda frame, solver: solver.call(predicate, made(frame), frame[slot], frame[-1])

    def backwards(self, goals: list[Any]) -> list[int]:
        """An order for working back from a known conclusion: first the goals that lead from its
        arguments towards the premises, and then the recursive calls and everything else."""
        known = set(unknowns(self.clause.head, {}))
        early = []
        for position, (predicate, args) in enumerate(map(parts, goals)):
            plain = predicate not in FIXED and predicate not in self.late
            if plain and known.intersection(unknowns(args, {})):
                early.append(position)
                known.update(unknowns(args, {}))
        return early + [position for position in range(len(goals)) if position not in early]

    def premise(self) -> int:
        self.premises.append(self.size)
        self.size += 1
        return self.size - 1

    def noted(self, goal: Any, make: Maker) -> Maker:
        """When explaining, a goal that needs no clause is a leaf of the proof."""
        if not self.explaining:
            return make
        slot, shown = self.premise(), self.term(goal)
        return lambda frame, solver: And(
            (Eq(frame[slot], Step(shown(frame), None, ())), make(frame, solver))
        )

    def unexplained(self, goal: Any) -> Maker:
        """A goal that leaves no trace in a proof, such as one that is negated."""
        explaining, self.explaining = self.explaining, False
        make = self.goal(goal)
        self.explaining = explaining
        return lambda frame, solver: make(frame, solver.plain)

    def branches(self, branches: list[Any]) -> Maker:
        """a ; b -> c ; d. The branches after a condition are tried only if it fails."""
        makers: list[Maker] = []
        for position, branch in enumerate(branches):
            if is_a(branch, "->"):
                makers.append(self.conditional(branch, branches[position + 1 :]))
                break
            makers.append(self.goal(branch))
        if len(makers) == 1:
            return makers[0]
        return lambda frame, solver: Or([make(frame, solver) for make in makers])

    def conditional(self, branch: Term, rest: list[Any]) -> Maker:
        test, then = map(self.goal, branch.args)
        failed = self.noted(Term("\\+", branch.args[:1]), lambda frame, solver: success)
        other = self.goal(join(rest, ";"))
        return lambda frame, solver: If(
            test(frame, solver),
            Do(lambda state: then(frame, solver)),
            Do(lambda state: And((failed(frame, solver), other(frame, solver)))),
        )

    def negation(self, goal: Term) -> Maker:
        """It waits for the variables that it shares with the rest of the clause."""
        inside = uses(goal)
        inputs = self.terms([v for v in inside if self.uses[v] > inside[v]])
        if goal.name == "\\=":
            pair = self.terms(goal.args)
            return lambda frame, solver: _Differs(Eq(*pair(frame)), fail, success, inputs(frame))
        denied = goal.args[0]
        if goal.name == "forall":  # there is no case in which the second goal fails
            test, check = map(self.unexplained, goal.args)
            return lambda frame, solver: If(
                And((test(frame, solver), If(check(frame, solver), fail, success))),
                fail,
                success,
                inputs(frame),
            )
        make = self.unexplained(denied)
        return lambda frame, solver: If(make(frame, solver), fail, success, inputs(frame))

    def collection(self, name: str, template: Any, goal: Any, result: Any) -> Maker:
        make, wanted = self.unexplained(goal), self.term(result)
        if name in ("bagof", "setof"):
            hidden = set(unknowns(template, {}))
            while is_a(goal, "^"):
                hidden.update(unknowns(goal.args[0], {}))
                goal = goal.args[1]
            free = self.terms([v for v in unknowns(goal, {}) if v not in hidden])
            item = self.term(template)
            return lambda frame, solver: Collect(
                (free(frame), item(frame)),
                make(frame, solver),
                lambda bag: _groups(bag, (free(frame), wanted(frame)), name == "setof"),
            )
        kind, args = "bag", (template,)
        if name == "aggregate_all":
            (kind, _), args = parts(template if isinstance(template, str | Term) else "")
            if kind not in AGGREGATES or len(args) > 1 or not (args or kind == "count"):
                raise self.clause.place.error(
                    "aggregate_all takes count, sum(X), max(X), min(X), bag(X) or set(X) first.",
                    at=name,
                )
        item, total = self.term(args[0] if args else 0), AGGREGATES[kind]

        def finish(frame: Frame, bag: list[Any]) -> Goal:
            value = total(bag)
            return fail if value is None else Eq(wanted(frame), value)

        return lambda frame, solver: Collect(
            item(frame), make(frame, solver), lambda bag: finish(frame, bag)
        )


def compiled(
    clause: Clause, explaining: bool = False, late: frozenset[Predicate] = frozenset()
) -> Compiled:
    """`late` has the predicates of a recursive Datalog clause whose calls are best made last."""
    if (explaining, late) not in clause.compiled:
        clause.compiled[explaining, late] = Compiled(clause, explaining, late)
    return clause.compiled[explaining, late]  # type: ignore[no-any-return]


def _blamed(make: Callable[..., Any], blame: Any, *args: Any) -> Goal:
    goal = make(*args)
    goal.blame = blame
    return goal  # type: ignore[no-any-return]


def _with_args(template: Any, args: tuple[Any, ...]) -> Goal:
    goal = copy(template)
    goal.args = args
    return goal  # type: ignore[no-any-return]


class _Differs(If):
    """A \\= B. It need not wait if the two can already never be equal."""

    def step(self, state: State) -> Outcome:
        mark = state.mark()
        possible = self.condition.step(state)
        state.undo(mark)
        return not possible or super().step(state)


def _groups(bag: list[Any], wanted: Any, as_set: bool) -> Goal:
    """bagof and setof give a list for each value of the goal's free variables."""
    groups: dict[Any, list[Any]] = {}
    for free, item in sorted(bag, key=lambda pair: standard_order(pair[0])):
        groups.setdefault(freeze(free), []).append(item)
    finish = distinct_sorted if as_set else tuple
    return Or([Eq(wanted, (thaw(free), finish(items))) for free, items in groups.items()])
