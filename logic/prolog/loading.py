"""Reading a program into a database: its clauses, its grammar rules and its directives."""

import warnings
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import PurePath
from typing import Any

from peaslab.common import InputError
from peaslab.logic.prolog.budget import Budget
from peaslab.logic.prolog.builtins.database import check_clause
from peaslab.logic.prolog.cells import (
    CONS,
    Ref,
    Renaming,
    StringTerm,
    chain,
    fresh,
    functor,
    is_a,
    rebuild,
)
from peaslab.logic.prolog.clauses import NECK, Clause, split_rule
from peaslab.logic.prolog.convert import show, to_cells
from peaslab.logic.prolog.database import Database
from peaslab.logic.prolog.errors import PrologError, Thrown
from peaslab.logic.prolog.queries import Query
from peaslab.logic.prolog.store import Store
from peaslab.logic.terms.reading import Place, read
from peaslab.logic.terms.terms import PLAIN, Term

_LOADING = ("consult", "ensure_loaded", "include", "use_module")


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


def _files_wanted(goal: Any) -> list[str]:
    """The stems of the files that a directive such as [a, b] or ensure_loaded('a.pl') names."""
    if type(goal) is tuple and goal[0] in _LOADING:
        goal = goal[1]
    elif not is_a(goal, CONS):
        return []
    parts = chain(goal, CONS)[:-1] or [goal]
    names = [each.text if type(each) is StringTerm else each for each in parts]
    return [PurePath(name).stem for name in names] if set(map(type, names)) == {str} else []


class ProgramLoader:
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
        self.given: dict[str, tuple[str, str] | None] = {}  # by stem: the files not yet loaded
        self.homes: dict[Any, str] = {}  # the file of each predicate, if there are several

    def load(self, text: str) -> None:
        self.accept(read(text, None, self.syntax))

    def load_files(self, texts: dict[str, str]) -> None:
        """Load texts, by the names of their files. One may ask for another, and for no other."""
        self.given = {PurePath(file).stem: (text, file) for file, text in texts.items()}
        if len(self.given) < len(texts):
            raise InputError("Two of the files have the same name; rename one.")
        if not any(map(self._include, list(self.given))):
            self._finish()

    def accept(self, sentences: Iterable[tuple[Any, Place | None]]) -> None:
        if not self._take(sentences):
            self._finish()

    def _include(self, stem: str) -> bool:
        source, self.given[stem] = self.given[stem], None
        return source is not None and self._take(read(*source, self.syntax), source[1])

    def _take(self, sentences: Iterable[tuple[Any, Place | None]], file: str = "") -> bool:
        """Hold clauses and run directives. Says whether one of those called `halt`."""
        new_kind: Any = None  # of the last clause, if the base had no such predicate
        for term, place in sentences:
            if new_kind and type(term) is Term and (term.name, len(term.args)) == new_kind:  # noqa: SIM102
                if PLAIN.issuperset(map(type, term.args)):  # one more row of a table
                    self.held.append(Clause((term.name, *term.args)))
                    continue
            new_kind = None
            if not is_directive(term):
                self._hold(clause := as_clause(self.database, term, place))
                if len(self.given) > 1:
                    self._check_home(functor(clause.head), file)
                if type(head := self.held[-1].head if self.held else None) is tuple:
                    new_kind = functor(head) not in self.original.procedures and functor(head)
                continue
            self._work_on_a_copy()
            self._add_held()
            goal = to_cells(term.args[0])
            if functor(goal) in (("initialization", 1), ("initialization", 2)):
                self.last.append((goal[1], place or Place()))
            elif stems := _files_wanted(goal):
                if missing := [stem for stem in stems if stem not in self.given]:
                    raise (place or Place()).error(
                        f"Rules cannot open files, so name {missing[0]}.pl yourself: with --also "
                        "on the command line, or as another argument of from_file."
                    )
                if any(map(self._include, stems)):
                    return True
            elif self._run(goal, place or Place()):
                return True
        return False

    def _check_home(self, kind: tuple[str, int], file: str) -> None:
        """Prolog would drop one file's clauses, or keep them apart in modules, and not mix them."""
        home, procedure = self.homes.setdefault(kind, file), self.database.procedure(*kind)
        if home != file and not procedure.dynamic:
            mend = "rename one, or declare it dynamic to have both"
            raise InputError(f"{procedure} is also defined in {home}; {mend}.", file=file)

    def _finish(self) -> None:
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
