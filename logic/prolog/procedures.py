"""A procedure is a predicate as the machine knows it: its clauses, and the code that runs them."""

from collections.abc import Callable
from typing import Any, TypeVar

from peaslab.logic.prolog.cells import arguments
from peaslab.logic.prolog.clauses import Clause
from peaslab.logic.prolog.machine import Code, Frame, Machine
from peaslab.logic.prolog.store import Store
from peaslab.logic.terms.writing import atom

Function = TypeVar("Function", bound=Callable[..., Any])


class Procedure:
    """Callers jump to `code`, or to `watched` if the machine has an observer.

    Both are made by the database when they are first called, and again after `reset`.
    """

    def __init__(self, name: str, arity: int, database: Any = None) -> None:
        self.name, self.arity, self.database = name, arity, database
        self.clauses = Store()
        self.rules: dict[Clause, None] = {}  # all its clauses but the facts without variables
        self.defined = self.dynamic = False
        self.system = database is None or database.system  # built in, or from the library
        self.restless = False  # its clauses have changed since it was first called
        self.unruly = False  # a running query has changed its rules, so they may be anything
        self.table: tuple[Any, ...] | None = None  # if it is tabled: the mode of each argument
        self.python: Code | None = None  # what runs it, if it is not made of clauses
        self.test: Callable[..., bool] | None = None  # the same, if it has one answer at most
        self.effects = False  # for a built-in: whether it does more than its arguments determine
        self.reset()

    def reset(self) -> None:
        self.code: Code = self.python or self._link
        self.watched: Code = self.python or self._link_watched
        self.compiled: dict[tuple[Clause, bool], Any] = {}
        self.linked = False

    def _link(self, m: Machine, frame: Frame) -> Frame:
        if self.code == self._link:  # a frame that was made earlier may come here again
            self.code = self.database.link(self, watched=False)
        return self.code, *frame[1:]

    def _link_watched(self, m: Machine, frame: Frame) -> Frame:
        self.watched = self.database.link(self, watched=True)
        return self.watched, *frame[1:]

    def run_by(self, code: Code) -> None:
        self.python, self.defined = code, True
        self.reset()

    def find(self, clause: Clause) -> list[Clause]:
        """Its clauses that are the same as this one, but for the names of their variables."""
        rivals = list(self.clauses.matching(arguments(clause.head)))
        wanted = clause.key() if rivals else None
        return [each for each in rivals if each.key() == wanted]

    @property
    def key(self) -> tuple[str, int]:
        return self.name, self.arity

    @property
    def indicator(self) -> Any:
        return "/", self.name, self.arity

    def __repr__(self) -> str:
        return f"{atom(self.name)}/{self.arity}"


BUILTINS: dict[tuple[str, int], Procedure] = {}


def builtin(*names: str, effects: bool = False) -> Callable[[Function], Function]:
    """Make `function(machine, *arguments)` a predicate that succeeds once if it returns True."""

    def register(function: Function) -> Function:
        def code(m: Machine, frame: Frame) -> Frame | None:
            return frame[-1] if function(m, *frame[1:-1]) else None

        for name in names:
            add_builtin(name, function.__code__.co_argcount - 1, code, effects).test = function
        return function

    return register


def control(*names: str, effects: bool = False) -> Callable[[Function], Function]:
    """Make `function(machine, *arguments, k)` a predicate. It returns the next frame, or None."""

    def register(function: Function) -> Function:
        def code(m: Machine, frame: Frame) -> Any:
            return function(m, *frame[1:])

        for name in names:
            add_builtin(name, function.__code__.co_argcount - 2, code, effects)
        return function

    return register


def add_builtin(name: str, arity: int, code: Code, effects: bool) -> Procedure:
    procedure = BUILTINS[name, arity] = Procedure(name, arity)
    procedure.run_by(code)
    procedure.effects = effects
    return procedure
