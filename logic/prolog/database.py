"""A database: a program's procedures, which it compiles when they are first called."""

import random
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from peaslab.common import suggest
from peaslab.logic.prolog import builtins  # which fills BUILTINS
from peaslab.logic.prolog.analysis import Analysis
from peaslab.logic.prolog.cells import (
    Ref,
    arguments,
    compound,
    deref,
    from_key,
    functor,
    symbols,
    variables,
)
from peaslab.logic.prolog.clauses import CONNECTIVES, NECK, Clause, split_rule
from peaslab.logic.prolog.compiler import compile_clause, compile_predicate
from peaslab.logic.prolog.convert import from_cells, to_cells
from peaslab.logic.prolog.errors import PrologError, Thrown, error, need_callable, wrong_type
from peaslab.logic.prolog.machine import Code, Frame, Machine
from peaslab.logic.prolog.observers import observe
from peaslab.logic.prolog.procedures import BUILTINS, Procedure
from peaslab.logic.prolog.store import RowStore, Store, are_plain
from peaslab.logic.store import Row
from peaslab.logic.terms.reading import read
from peaslab.logic.terms.syntax import STANDARD

FEW_CLAUSES = 16  # up to this many are compiled into one function
PYTHON = "$python"  # among the names that a database mentions, if it has Python functions
OUT_OF_REACH = re.compile("open|close|see|seen|tell|told|consult|shell|getenv|.*_files?|process_.*")


class Database:
    system = False

    def __init__(self) -> None:
        self.procedures: dict[tuple[str, int], Procedure] = {}
        self.syntax = STANDARD.copy()
        self.globals: dict[Any, Any] = {}  # of nb_setval
        self.seed = 0
        self.column, self.typed = 0, ""  # where its output has got to, and input not yet used
        self.mentioned: set[Any] = set()  # the names in its rules
        self.version = 0  # goes up when a clause that the analysis has looked at changes
        self.analysis = Analysis(self)
        self._borrowed: dict[tuple[str, int], Procedure] = {}  # the built-in ones that are in use
        self._control = lru_cache(maxsize=512)(self._compile_control)

    def draw(self) -> random.Random:
        """A generator for one random value. All its state is `seed`, which is cheap to keep."""
        generator = random.Random(self.seed)
        self.seed = generator.getrandbits(64)
        return generator

    # ---- finding procedures

    def procedure(self, name: str, arity: int) -> Procedure:
        """What a goal calls: the program's predicate, or else ours, or else an undefined one."""
        key = name, arity
        if found := self.procedures.get(key) or self._borrowed.get(key):
            return found
        if found := BUILTINS.get(key) or LIBRARY.find(name, arity):
            self._borrowed[key] = found
            return found
        return self.procedures.setdefault(key, Procedure(str(name), arity, self))

    def defines(self, name: str, arity: int) -> bool:
        """Whether the program has a predicate of its own by this name."""
        found = self.procedures.get((name, arity))
        return found is not None and found.defined and not self.system

    def is_system(self, name: str, arity: int) -> bool:
        return not self.defines(name, arity)

    def is_recursive(self, procedure: Procedure) -> bool:
        return self.analysis.group(procedure).recursive

    def defined(self) -> Iterator[Procedure]:
        return (procedure for procedure in list(self.procedures.values()) if procedure.defined)

    # ---- changing them

    def define(self, name: str, arity: int) -> Procedure:
        """The program's own predicate by this name, which exists from now on."""
        key = name, arity
        if key not in self.procedures or not self.procedures[key].defined:
            procedure = self.procedures.pop(key, None) or Procedure(str(name), arity, self)
            self.procedures[key], procedure.defined = procedure, True
            if self._borrowed.pop(key, None):  # calls of ours have been compiled in
                self.start_afresh()
            self.redefined(procedure)
        return self.procedures[key]

    def define_python(self, name: str, arity: int, code: Code) -> Procedure:
        procedure = self.define(name, arity)
        procedure.dynamic = False
        procedure.run_by(code)
        self.mentioned.add(PYTHON)
        self.redefined(procedure)
        return procedure

    def count_python(self) -> int:
        return sum(bool(each.python) for each in self.defined()) if PYTHON in self.mentioned else 0

    def add(self, clause: Clause, first: bool = False) -> None:
        procedure = self.define(*functor(clause.head))
        procedure.clauses.add(clause, first)
        if not clause.is_row:
            procedure.rules[clause] = None
            if not self.system:
                self.mentioned.update(functor(part)[0] for part in symbols(clause.body))
        self.changed(procedure, clause, added=True)

    def add_rows(self, name: str, arity: int, rows: list[Row]) -> None:
        """Add facts without variables, given by their arguments. The list may be kept."""
        procedure = self.define(name, arity)
        if len(rows) <= FEW_CLAUSES or not arity or procedure.clauses or procedure.linked:
            for row in rows:
                self.add(Clause(compound(name, row)))
            return
        clauses = (Clause((name, *row)) for row in rows)
        procedure.clauses = RowStore(name, rows) if are_plain(rows) else Store(clauses)
        self.redefined(procedure)

    def remove(self, procedure: Procedure, clause: Clause) -> None:
        procedure.clauses.remove(clause)
        procedure.rules.pop(clause, None)
        for watched in (False, True):
            procedure.compiled.pop((clause, watched), None)
        self.changed(procedure, clause, added=False)

    def changed(self, procedure: Procedure, clause: Clause, added: bool) -> None:
        if procedure in self.analysis.groups:
            self.version += 1
            if not clause.is_row and not procedure.unruly:
                self.start_afresh()
        if procedure.linked and not procedure.restless:
            procedure.restless = True
            procedure.reset()

    def redefined(self, procedure: Procedure) -> None:
        """Note that something about a procedure other than its clauses has changed."""
        procedure.reset()
        if procedure in self.analysis.groups:
            self.start_afresh()

    def start_afresh(self) -> None:
        """Forget all that was worked out from the rules."""
        self.analysis = Analysis(self)
        self.version += 1
        self._control.cache_clear()
        for procedure in self.procedures.values():
            procedure.reset()

    def copy(self) -> Any:
        twin = type(self)()
        twin.syntax, twin.globals = self.syntax.copy(), dict(self.globals)
        twin.mentioned, twin.seed = set(self.mentioned), self.seed
        for old in self.defined():
            new = twin.define(old.name, old.arity)
            new.clauses, new.rules = old.clauses.copy(), dict(old.rules)
            new.dynamic, new.table, new.unruly = old.dynamic, old.table, old.unruly
            if old.python:
                new.run_by(old.python)
        return twin

    # ---- running them

    def link(self, procedure: Procedure, watched: bool) -> Code:
        """The code that answers calls of a procedure. A subclass may choose other methods."""
        return self.search(procedure, watched, loops=True)

    def search(self, procedure: Procedure, watched: bool, loops: bool = False) -> Code:
        """Code that tries a procedure's clauses in order, as Prolog does."""
        if not procedure.defined:
            raise self.unknown(procedure)
        procedure.linked = True
        procedure.restless |= procedure.dynamic or len(procedure.clauses) > FEW_CLAUSES
        if not procedure.restless:
            return compile_predicate(procedure, watched, loops)  # type: ignore[no-any-return]

        def enter(m: Machine, frame: Frame) -> Frame | None:
            store = procedure.clauses
            clauses = store.matching(frame[1:-1]) if watched else store.to_call(frame[1:-1])
            return _try(m, (_try, procedure, next(clauses, None), clauses, frame, frame[-1]))

        return enter

    def frame_for(self, m: Machine, goal: Any, k: Frame) -> Frame | None:
        """The frame that calls a term as a goal. A cut inside it goes no further."""
        kind = functor(goal := need_callable(goal))
        m.spend(20 if kind in CONNECTIVES else 3)
        if kind in CONNECTIVES:
            shape, args = _shape(goal)
            return self._control(shape, m.observer is not None)(m, (None, *args, k), len(m.choices))  # type: ignore[no-any-return]
        procedure = self.procedure(*kind)
        if m.observer:
            return observe, procedure, *arguments(goal), k
        return procedure.code, *arguments(goal), k

    def _compile_control(self, shape: Any, watched: bool) -> Any:
        head, body = split_rule(from_key(shape))
        clause = Clause(head, body, None, dict.fromkeys(variables(head)))
        return compile_clause(Procedure(*functor(head), self), clause, watched)

    def unknown(self, procedure: Procedure) -> Thrown:
        formal = "existence_error", "procedure", procedure.indicator
        return error(formal, lambda: self.no_such_predicate(*procedure.key).message)

    def no_such_predicate(self, name: str, arity: int) -> PrologError:
        missing = Procedure(name, arity)
        known = [*(each.key for each in self.defined()), *BUILTINS, *LIBRARY.namesakes(name)]
        namesakes = [str(Procedure(*kind)) for kind in dict.fromkeys(known) if kind[0] == name]
        if name == "consult":
            advice = (
                ", as rules cannot reach files; remove the call, and name the file yourself, with "
                "--also or in from_file"
            )
        elif OUT_OF_REACH.fullmatch(name):
            advice = ", as rules cannot reach files or other programs"
        elif namesakes:
            advice = f", only {' and '.join(namesakes)}; check the number of arguments"
        else:
            advice = suggest(name, [*_library_files(), *(kind[0] for kind in reversed(known))])
            advice += (
                f"; define it, or declare it with `:- dynamic {missing}.` if it may have no facts"
            )
        problem = PrologError(f"There is no predicate {missing}{advice}.")
        problem.term = from_cells(error(("existence_error", "procedure", missing.indicator)).ball)
        return problem


def _try(m: Machine, frame: Frame) -> Frame | None:
    """Try the clauses of a large or changing predicate one by one. Facts need no compiling."""
    _, procedure, clause, rest, call, k = frame
    height, mark, goal = len(m.choices), len(m.trail), (procedure.name, *call[1:-1])
    while clause is not None:
        following = next(rest, None)
        is_rule = clause.body != "true"
        if is_rule or not procedure.arity or m.unify(goal, clause.renamed()[0]):
            if following is not None:
                m.choices.append((mark, (_try, procedure, following, rest, call, k)))
            if is_rule:
                version = clause, m.observer is not None
                if version not in procedure.compiled:
                    procedure.compiled[version] = compile_clause(procedure, *version)
                return procedure.compiled[version](m, call, height)  # type: ignore[no-any-return]
            if m.observer and not procedure.system:
                m.observer.clause(m, clause)
            return k  # type: ignore[no-any-return]
        m.undo(mark)
        m.spend(1)
        clause = following
    return None


def _shape(whole: Any) -> tuple[Any, list[Any]]:
    """The key of a clause that does what a goal such as (p(1), q(X)) does, and its arguments.

    For that goal it is `call(A, B) :- p(A), q(B)`, which serves any other of the same shape too.
    """
    flat: list[Any] = []
    args: list[Any] = []
    stack = [whole]
    while stack:
        if functor(goal := deref(stack.pop())) in CONNECTIVES:
            flat.append(functor(goal))
            stack += goal[2], goal[1]
            continue
        goal = ("call", goal) if type(goal) is Ref else goal
        if type(goal) not in (str, tuple):
            raise wrong_type("callable", whole)
        flat.append(functor(goal) if type(goal) is tuple else goal)
        for arg in arguments(goal):
            flat.append((Ref, len(args)))
            args.append(arg)
    head = [("call", len(args)), *((Ref, n) for n in range(len(args)))] if args else ["call"]
    return ((NECK, 2), *head, *flat), args


@cache
def _library_files() -> dict[str, Path]:
    """The file of the library in which each name is defined."""
    paths = sorted(Path(__file__).with_name("library").glob("*.pl"))
    head = re.compile(r"^(?:'(.+?)'|([a-z]\w*))", re.MULTILINE)
    return {
        quoted.replace("\\\\", "\\") or plain: path
        for path in paths
        for quoted, plain in head.findall(path.read_text("utf-8"))
    }


class _Library(Database):
    """The predicates that are written in Prolog. A file is read when one of them is first used."""

    system = True

    def __init__(self) -> None:
        super().__init__()
        self.load = cache(self._load)

    def find(self, name: str, arity: int) -> Procedure | None:
        if path := _library_files().get(name):
            self.load(path)
        return self.procedures.get((name, arity))

    def namesakes(self, name: str) -> list[tuple[str, int]]:
        self.find(name, 0)
        return [key for key in self.procedures if key[0] == name]

    def _load(self, path: Path) -> None:
        self.syntax.declare_all(builtins.database.LIBRARIES.get(path.stem, ""))
        for term, _ in read(path.read_text("utf-8"), syntax=self.syntax):
            refs: dict[Any, Ref] = {}
            head, body = split_rule(to_cells(term, refs))
            self.add(Clause(head, body, None, dict.fromkeys(refs.values())))


LIBRARY = _Library()
