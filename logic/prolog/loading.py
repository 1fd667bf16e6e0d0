"""Reading a program into a database: its clauses, its grammar rules and its directives."""

import warnings
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any

from peaslab.common import InputError
from peaslab.logic.prolog.budget import Budget
from peaslab.logic.prolog.builtins.database import check_clause
from peaslab.logic.prolog.cells import Ref, Renaming, fresh, functor, is_a, rebuild
from peaslab.logic.prolog.clauses import NECK, Clause, split_rule
from peaslab.logic.prolog.convert import show, to_cells
from peaslab.logic.prolog.database import Database
from peaslab.logic.prolog.errors import PrologError, Thrown
from peaslab.logic.prolog.queries import Query
from peaslab.logic.prolog.store import Store
from peaslab.logic.terms.reading import Place, read
from peaslab.logic.terms.terms import PLAIN, Term


def as_clause(database: Database, term: Any, place: Place | None = None) -> Clause:
    """The clause that a Python term states. Raises InputError if it cannot be one."""
    refs: dict[Any, Ref] = {}
    whole = to_cells(term, refs)
    names: dict[Ref, Any] = {cell: name for name, cell in refs.items()}
    try:
        if is_a(whole, "-->"):
            whole, names = _from_grammar(database, whole, names)
        head, body = check_clause(*split_rule(whole), names)
    except Thrown as thrown:
        raise (place or Place()).error(thrown.message("A clause")) from None
    except InputError as problem:
        raise (place or Place()).error(problem.message) from None
    return Clause(head, body, place if names or body != "true" else None, names)


def _from_grammar(database: Database, rule: Any, names: dict[Ref, Any]) -> tuple[Any, Any]:
    query = Query(database, ("dcg_translate_rule", rule, clause := fresh()), Budget())
    if not any(query.answers()):
        raise InputError("This is not a grammar rule; write one as in s --> np, [likes], np.")
    renaming = Renaming()
    whole = rebuild(clause, renaming.__getitem__)
    return whole, {new: names.get(old) for old, new in renaming.items()}


def is_directive(term: Any) -> bool:
    return getattr(term, "name", None) in (NECK, "?-") and len(term.args) == 1


class Loader:
    """Adds a text to a database, all or nothing.

    Clauses are held back until the end. A directive needs them in place and may change anything,
    so from the first directive on the work is done on a copy. So it is too if an open query is
    using one of the predicates. `database` is the one to keep.
    """

    def __init__(
        self, database: Database, max_steps: int, is_in_use: Callable[[Any], bool]
    ) -> None:
        self.original = self.database = database
        self.max_steps, self.is_in_use = max_steps, is_in_use
        self.syntax = database.syntax.copy()
        self.held: list[Clause] = []
        self.last: list[tuple[Any, Place]] = []  # the goals of `initialization`

    def load(self, text: str, file: str | None = None) -> None:
        self.accept(read(text, file, self.syntax))

    def accept(self, sentences: Iterable[tuple[Any, Place | None]]) -> None:
        new_kind: Any = None  # of the last clause, if the base had no such predicate
        for term, place in sentences:
            if new_kind and type(term) is Term and (term.name, len(term.args)) == new_kind:  # noqa: SIM102
                if PLAIN.issuperset(map(type, term.args)):  # one more row of a table
                    self.held.append(Clause((term.name, *term.args)))
                    continue
            new_kind = None
            if not is_directive(term):
                self._hold(as_clause(self.database, term, place))
                if type(head := self.held[-1].head if self.held else None) is tuple:
                    new_kind = functor(head) not in self.original.procedures and functor(head)
                continue
            self._work_on_a_copy()
            self._add_held()
            goal = to_cells(term.args[0])
            if functor(goal) in (("initialization", 1), ("initialization", 2)):
                self.last.append((goal[1], place or Place()))
            elif self._run(goal, place or Place()):
                return
        self._add_held()
        any(self._run(*each) for each in self.last)

    def _hold(self, clause: Clause) -> None:
        """Keep a clause to be added, unless it was there before this text."""
        if (procedure := self.original.procedures.get(functor(clause.head))) is not None:
            if procedure.python:
                raise clause.error(
                    f"{procedure} is a Python function, so it cannot be told anything."
                )
            if procedure.find(clause):
                return
        self.held.append(clause)

    def _work_on_a_copy(self) -> None:
        if self.database is self.original:
            self.database = self.original.copy()
            self.database.syntax = self.syntax

    def _add_held(self) -> None:
        runs = [(kind, list(run)) for kind, run in groupby(self.held, lambda c: functor(c.head))]
        if any(map(self.is_in_use, dict(runs))):
            self._work_on_a_copy()
        for kind, run in runs:
            if kind not in self.database.procedures and all(clause.is_row for clause in run):
                self.database.define(*kind).clauses = Store(run)  # as nothing has called it yet
            else:
                for clause in run:
                    self.database.add(clause)
        self.held = []

    def _run(self, goal: Any, place: Place) -> bool:
        """Run a directive, and say whether it called `halt`."""
        query = Query(self.database, goal, Budget(self.max_steps))
        try:
            succeeded = any(query.answers())
        except PrologError as problem:
            if problem.line is not None:
                raise
            located = PrologError(problem.message, file=place.file, line=place.line)
            located.term = problem.term
            raise located from None
        if not succeeded and not query.machine.halted:
            warnings.warn(str(place.error(f"The directive {show(goal)} failed.")), stacklevel=2)
        return query.machine.halted
