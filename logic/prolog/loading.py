"""Reading a program into a database: its clauses, its grammar rules and its directives."""

import warnings
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import PurePath
from typing import Any

from peaslab.common import InputError
from peaslab.common.memory import collector_paused
from peaslab.logic.prolog.budget import Budget
from peaslab.logic.prolog.builtins.database import check_clause
from peaslab.logic.prolog.cells import (
    CONS,
    Ref,
    Renaming,
    StringTerm,
    arguments,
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
from peaslab.logic.store import Row
from peaslab.logic.terms.reading import MoreFacts, Origin, read

LARGE_TEXT = 5000  # characters
_LOADING = ("consult", "ensure_loaded", "include", "use_module")


def as_clause(database: Database, term: Any, place: Origin | None = None) -> Clause:
    """The clause that a Python term states. Raises InputError if it cannot be one."""
    refs: dict[Any, Ref] = {}
    whole = to_cells(term, refs)
    names: dict[Ref, Any] = {cell: name for name, cell in refs.items()}
    try:
        if is_a(whole, "-->"):
            whole, names = _from_grammar(database, whole, names)
        head, body = check_clause(*split_rule(whole), names)
    except Thrown as thrown:
        raise (place or Origin()).error(thrown.message("A clause")) from None
    except InputError as problem:
        raise (place or Origin()).error(problem.message) from None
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
        self.held: dict[Any, list[Clause | Row]] = {}  # by name and arity
        self.last: list[tuple[Any, Origin]] = []  # the goals of `initialization`
        self.given: dict[str, tuple[str, str] | None] = {}  # by stem: the files not yet loaded
        self.homes: dict[Any, str] = {}  # the file of each predicate, if there are several

    def load(self, text: str) -> None:
        if not self._take_text(text):
            self._finish()

    def load_files(self, texts: dict[str, str]) -> None:
        """Load texts, by the names of their files. One may ask for another, and for no other."""
        self.given = {PurePath(file).stem: (text, file) for file, text in texts.items()}
        if len(self.given) < len(texts):
            raise InputError("Two of the files have the same name; rename one.")
        if not any(map(self._include, list(self.given))):
            self._finish()

    def accept(self, sentences: Iterable[tuple[Any, Origin | None]]) -> None:
        if not self._take(sentences):
            self._finish()

    def _include(self, stem: str) -> bool:
        source, self.given[stem] = self.given[stem], None
        return source is not None and self._take_text(*source)

    def _take_text(self, text: str, file: str | None = None) -> bool:
        with collector_paused(is_large := len(text) > LARGE_TEXT):
            return self._take(read(text, file, self.syntax, tables=is_large), file or "")

    def _take(self, sentences: Iterable[tuple[Any, Origin | None]], file: str = "") -> bool:
        """Hold clauses and run directives. Says whether one of those called `halt`."""
        for term, place in sentences:
            if type(term) is MoreFacts:  # which need no check, as the first of them has had it
                self._hold_rows(term.name, term.rows)
                continue
            if not is_directive(term):
                self._hold(clause := as_clause(self.database, term, place))
                if len(self.given) > 1:
                    self._check_home(functor(clause.head), file)
                continue
            self._work_on_a_copy()
            self._add_held()
            goal = to_cells(term.args[0])
            if functor(goal) in (("initialization", 1), ("initialization", 2)):
                self.last.append((goal[1], place or Origin()))
            elif stems := _files_wanted(goal):
                if missing := [stem for stem in stems if stem not in self.given]:
                    raise (place or Origin()).error(
                        f"Rules cannot open files, so name {missing[0]}.pl yourself: with --also "
                        "on the command line, or as another argument of from_file."
                    )
                if any(map(self._include, stems)):
                    return True
            elif self._run(goal, place or Origin()):
                return True
        return False

    def _check_home(self, kind: tuple[str, int], file: str) -> None:
        """Prolog would drop one file's clauses, or keep them apart in modules, and not mix them."""
        home, procedure = self.homes.setdefault(kind, file), self.database.procedure(*kind)
        if home != file and not procedure.dynamic:
            fix = "rename one, or declare it dynamic to have both"
            raise InputError(f"{procedure} is also defined in {home}; {fix}.", file=file)

    def _finish(self) -> None:
        self._add_held()
        any(self._run(*each) for each in self.last)

    def _hold(self, clause: Clause) -> None:
        """Keep a clause to be added, unless it was there before this text."""
        kind = functor(clause.head)
        procedure = self.original.procedures.get(kind)
        if procedure and procedure.python:
            raise clause.error(
                f"{procedure} is a Python function, so it cannot be given facts or rules; "
                "choose another name."
            )
        if not (procedure and procedure.clauses and procedure.find(clause)):
            held = self.held.setdefault(kind, [])
            held.append(arguments(clause.head) if clause.is_row else clause)

    def _hold_rows(self, name: str, rows: list[Row]) -> None:
        if (procedure := self.original.procedures.get((name, len(rows[0])))) and procedure.clauses:
            rows = [row for row in rows if not procedure.find(Clause((name, *row)))]
        if rows:
            self.held.setdefault((name, len(rows[0])), []).extend(rows)

    def _work_on_a_copy(self) -> None:
        if self.database is self.original:
            self.database = self.original.copy()
            self.database.syntax = self.syntax

    def _add_held(self) -> None:
        if any(map(self.is_in_use, self.held)):
            self._work_on_a_copy()
        for (name, arity), held in self.held.items():
            for kind, run in groupby(held, type):
                if kind is tuple:
                    self.database.add_rows(name, arity, list(run))  # type: ignore[arg-type]
                else:
                    for clause in run:
                        self.database.add(clause)  # type: ignore[arg-type]
        self.held = {}

    def _run(self, goal: Any, place: Origin) -> bool:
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
