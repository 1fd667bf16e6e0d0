"""Questions to a knowledge base, and their answers."""

from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse, islice, repeat
from typing import Any, NamedTuple

from peaslab.common import InputError
from peaslab.logic.goals.constrained import Constrained
from peaslab.logic.prolog.cells import Ref, copy, from_key, functor, is_a, row_key, variables
from peaslab.logic.prolog.clauses import CONNECTIVES, NECK, NEGATIONS, simple_goals
from peaslab.logic.prolog.convert import from_cells, to_cells
from peaslab.logic.prolog.negation import with_waiting_negations
from peaslab.logic.prolog.queries import Query
from peaslab.logic.prolog.store import are_plain
from peaslab.logic.prolog.waiting import conditions as waiting_goals
from peaslab.logic.rules import bulk
from peaslab.logic.rules.program import DIRECT, Program, RestIsInTable
from peaslab.logic.store import Row, in_order
from peaslab.logic.terms.reading import read
from peaslab.logic.terms.syntax import Syntax
from peaslab.logic.terms.terms import Term, Var, unknowns

Answer = dict[str, Any]
ANSWER_COST = 20  # in steps, so that a flood of answers runs out of budget in good time
_PARSED: dict[str, tuple[Syntax, Any]] = {}  # an agent asks the same few questions again and again


class Question(NamedTuple):
    """A query in the machine's form. It serves one run, which binds its variables."""

    written: Any
    goal: Any  # the same, with its negations set to wait
    shown: dict[str, Ref]  # the variables that an answer gives values to
    names: dict[Ref, Any]


def parse_query(text: str, syntax: Syntax) -> Any:
    parsed = _PARSED.get(text)
    if parsed is None or parsed[0] != syntax:
        if len(_PARSED) > 1000:
            _PARSED.clear()
        parsed = _PARSED[text] = syntax.copy(), _parse(text, syntax)
    return parsed[1]


def _parse(text: str, syntax: Syntax) -> Any:
    found = list(islice(read(text, syntax=syntax), 2))
    if len(found) != 1:
        raise InputError("Ask one query, such as parent(ann, Who); join goals with commas.")
    term, _ = found[0]
    name = term.name if isinstance(term, Term) else None
    if name == NECK and len(term.args) == 2:
        raise InputError("That is a rule, not a query; add it with tell() instead.")
    return term.args[0] if name in ("?-", NECK) else term


def question(term: Any, from_text: bool) -> Question:
    refs: dict[Any, Ref] = {}
    goal = to_cells(term, refs)
    names = {cell: name for name, cell in refs.items()}
    shown = {
        str(names[cell].token): cell
        for cell in _outer_variables(goal)
        if not from_text or (type(names[cell]) is Var and names[cell].token[0] != "_")
    }
    return Question(goal, with_waiting_negations("query", goal), shown, names)


def _outer_variables(body: Any) -> list[Ref]:
    """All but those that live only inside a negation or a findall."""
    found: list[Any] = []
    for goal, _ in simple_goals(body, CONNECTIVES | {("once", 1)}):
        kind = functor(goal)
        if kind in (("findall", 3), ("aggregate_all", 3)):
            found.append(goal[3])
        elif kind in (("bagof", 3), ("setof", 3)):
            hidden, inner = variables(goal[1]), goal[2]
            while is_a(inner, "^"):
                hidden, inner = hidden + variables(inner[1]), inner[2]
            found += *(each for each in variables(inner) if each not in hidden), goal[3]
        elif kind not in NEGATIONS and kind != ("forall", 2):
            found.append(goal)
    return variables(("found", *found))


class LazyAnswers(chain[Any]):
    """An iterator is always true, so `if kb.ask(query):` would say yes to every query."""

    def __bool__(self) -> bool:
        raise InputError(
            "The answers to a query are neither true nor false; use holds(query) for yes or no, "
            "or list(...) to get them all."
        )

    def __repr__(self) -> str:
        return "<answers that are found one at a time; list(...) shows them all>"


def answers(query: Query, asked: Question) -> Iterator[Answer]:
    """Each different answer. While one is being looked at, the machine still stands at it."""
    return LazyAnswers.from_iterable(_batches(query, asked))


def _batches(query: Query, asked: Question) -> Iterator[Iterable[Answer]]:
    m, cells = query.machine, list(asked.shown.values())
    m.names = asked.names
    if cells and type(asked.goal) is tuple:
        m.tables[DIRECT] = m.database.procedures.get(functor(asked.goal)), cells
    seen: set[Row] = set()
    whole = copy((NECK, ("answer", *cells), asked.written)) if cells and not m.observer else None
    try:
        for answered in query.answers(pause=bool(whole)):
            if whole and bulk.is_due(m.database, m.budget.steps):
                rows, whole = bulk.all_rows(m.database, *whole[1:]), None
                if rows is not None:
                    m.choices.clear()
                    yield _from_rows(list(asked.shown), rows, seen)
                    break
            if not answered:
                continue
            left = waiting_goals(m, ("shown", *cells))
            row = row_key([*cells, *left], {})
            m.spend(sum(len(each) for each in row if type(each) is tuple) * 2)
            if row not in seen:
                seen.add(row)
                m.spend(ANSWER_COST)
                yield [_answer(asked.shown, left)]
            if not cells:  # there can be no other answer
                break
    except RestIsInTable as rest:
        yield _from_table(m.database, rest, list(asked.shown), seen)
    finally:
        m.choices.clear()


class WaitingVariable(Constrained):
    """A variable in an answer that goals such as `dif` are still waiting for."""

    goals: tuple[Any, ...] = ()


def _answer(shown: dict[str, Ref], left: list[Any]) -> Answer:
    names = {cell: object.__new__(WaitingVariable) for cell in variables(("left", *left))}
    for goal in left:
        first, term = names[variables(goal)[0]], from_cells(goal, names)
        first.goals += (term,)
        first.differs += (term.args,) if term.name == "dif" else ()
    return {name: from_cells(cell, names) for name, cell in shown.items()}


def conditions(answer: Answer) -> list[Any]:
    """The goals that must still hold for an answer to be right."""
    found: dict[Any, None] = {}
    linked = unknowns(tuple(answer.values()), {})
    for variable in linked:  # which grows as it goes
        for goal in getattr(variable, "goals", ()):
            if goal not in found:
                found[goal] = None
                linked += unknowns(goal, {})
    return list(found)


def _from_table(
    program: Program, rest: RestIsInTable, names: list[str], seen: set[Row]
) -> Iterable[Answer]:
    """Answers straight from the evaluator's rows. The usual shapes skip making those."""
    if len(names) == 2 and not rest.columns:
        table = program.evaluator.table(rest.predicate, (), ())
        groups = dict(table.groups)
        for row in seen:
            first, other = row if table.column else row[::-1]
            groups[first] = groups[first] - {other}
        pairs = [(_values([k])[0], _values(in_order(groups[k]))) for k in in_order(groups)]
        x, y = names
        if table.column:
            return ({x: first, y: other} for first, others in pairs for other in others)
        return ({x: other, y: first} for first, others in pairs for other in others)
    found = program.evaluator.match(rest.predicate, rest.columns, rest.values)
    return _from_rows(names, found, seen)


def _from_rows(names: list[str], found: Iterable[Row], seen: set[Row]) -> Iterable[Answer]:
    rows: Any = filterfalse(seen.__contains__, found)
    if not are_plain(found):
        rows = map(_values, rows)
    match names:
        case [x]:
            return ({x: a} for (a,) in rows)
        case [x, y]:
            return ({x: a, y: b} for a, b in rows)
        case [x, y, z]:
            return ({x: a, y: b, z: c} for a, b, c in rows)
    return map(dict, map(zip, repeat(names), rows))


def _values(keys: Any) -> Any:
    if {int, str}.issuperset(map(type, keys)):
        return keys
    return [from_cells(from_key(each)) for each in keys]
