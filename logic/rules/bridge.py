"""Between a knowledge base and Python: its predicates as goals, goals as rules, data as facts."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from peaslab.common import InputError, brief
from peaslab.logic.datalog.clauses import MAX_NESTING, Clause, Predicate, join
from peaslab.logic.goals.control import If, Neq
from peaslab.logic.goals.goals import And, Eq, Goal, Or, Outcome, as_goal, fail, success
from peaslab.logic.goals.state import State
from peaslab.logic.goals.store import Row, in_order
from peaslab.logic.rules.compiling import compiled
from peaslab.logic.terms.keys import freeze
from peaslab.logic.terms.reading import read
from peaslab.logic.terms.terms import PLAIN, Term, vars

if TYPE_CHECKING:
    from peaslab.logic.rules.base import KnowledgeBase


class Ask(Goal):
    """A predicate of a knowledge base, as a goal."""

    __slots__ = ("args", "kb", "name")

    def __init__(self, kb: "KnowledgeBase", name: str, *args: Any) -> None:
        self.kb, self.name, self.args = kb, name, args

    def step(self, state: State) -> Outcome:
        # A query keeps to the rules that it first met, as it keeps to the facts.
        kept, key = state.search.query.tables, (id(self.kb), self.name, len(self.args))
        if key not in kept:
            solver = kept.setdefault(id(self.kb), self.kb._solver())
            names = vars(len(self.args))
            clause = Clause(Term("query", names), Term(self.name, names))
            solver.program.check(clause)
            kept[key] = solver, compiled(clause), self.kb
        solver, call, _ = kept[key]
        return call.use(self.args, None, solver, state)  # type: ignore[no-any-return]

    def terms(self) -> Sequence[Any]:
        return self.args


def as_term(kb: "KnowledgeBase", sentence: Any) -> Any:
    """A fact, or the head of a rule."""
    if isinstance(sentence, Ask):
        return Term(sentence.name, sentence.args)
    if isinstance(sentence, str):
        return join([term for term, _ in read(sentence)])
    if not isinstance(sentence, Term):
        raise InputError(
            f"A knowledge base takes text, a Term or a goal from its relation(), not "
            f"{brief(sentence)}."
        )
    return sentence


def as_clause(kb: "KnowledgeBase", head: Any, body: Iterable[Any]) -> Clause:
    """A rule from goals. Those with no form as text are kept as they are, under a name."""
    python: dict[Predicate, Goal] = {}

    def term(goal: Any, depth: int = 0) -> Any:
        if depth > MAX_NESTING:
            raise InputError(f"Goals may nest {MAX_NESTING} deep; split this rule up.")
        if isinstance(goal, str | Term) or (isinstance(goal, Ask) and goal.kb is kb):
            return as_term(kb, goal)
        goal = as_goal(goal)
        if isinstance(goal, And | Or):
            inner = [term(part, depth + 1) for part in goal.goals]
            return join(inner, "," if isinstance(goal, And) else ";")
        if isinstance(goal, Eq | Neq):
            return Term("=" if isinstance(goal, Eq) else "dif", goal.terms())
        if isinstance(goal, If) and (goal.then, goal.other) == (fail, success):
            return Term("\\+", [term(goal.condition, depth + 1)])
        if not hasattr(goal, "args"):
            raise InputError(
                "A goal in a rule must show its arguments, so that each use can have new "
                "variables; write it as a tuple, (function, x, y), or make it a @relation."
            )
        name = getattr(goal, "name", type(goal).__name__.lower())
        predicate = Predicate(f"{name} (Python goal {len(python) + 1})", len(goal.args))
        python[predicate] = goal
        return Term(predicate.name, goal.args)

    return Clause(as_term(kb, head), join([term(goal) for goal in body]), None, python)


def rows_of(name: str, data: Any) -> tuple[int | None, list[Row]]:
    """The length of the rows in some data, if it shows, and the rows, frozen."""
    arity = None
    if hasattr(data, "itertuples"):  # a DataFrame, whose missing values become None
        arity = len(data.columns)
        data = data.astype(object).where(data.notna(), None).itertuples(index=False, name=None)
    elif hasattr(data, "is_directed"):  # a graph; an undirected edge goes both ways
        arity, data = 2, [(a, b) for a, neighbours in data.adjacency() for b in neighbours]
    elif isinstance(data, Mapping):
        arity, data = 2, data.items()
    elif isinstance(data, set | frozenset):
        data = in_order(data)
    elif hasattr(data, "tolist"):
        data = data.tolist()
    if isinstance(data, str) or not isinstance(data, Iterable):
        raise InputError(f"tell_rows takes rows, a DataFrame or a graph, not {brief(data)}.")
    rows = [row if type(row) is tuple else _row(row) for row in data]
    if len(set(map(len, rows))) > 1:
        number = next(n for n, row in enumerate(rows) if len(row) != len(rows[0]))
        raise InputError(
            f"Row {number + 1} of {name} has {len(rows[number])} values but the first has "
            f"{len(rows[0])}; give each the same number."
        )
    if not {str, int}.issuperset(map(type, chain.from_iterable(rows))):
        rows = [tuple(map(_cell, row)) for row in rows]
    return len(rows[0]) if rows else arity, rows


def _row(row: Any) -> Row:
    if isinstance(row, Mapping):
        return tuple(row.values())
    return tuple(row) if isinstance(row, Iterable) and not isinstance(row, str) else (row,)


def _cell(value: Any) -> Any:
    if type(value) not in PLAIN and getattr(value, "ndim", None) == 0:  # a NumPy number
        value = value.item()
    variables: dict[Any, int] = {}
    frozen = freeze(None if isinstance(value, float) and value != value else value, variables)
    if variables:
        raise InputError("A row cannot hold a variable; add that fact with tell.")
    return frozen
