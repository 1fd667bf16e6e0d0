"""Code for whole predicates: choosing among their clauses.

A predicate of a few clauses becomes one function, which tries them in order. One argument is
looked at first, to skip the clauses that cannot match. A choice is pushed only after a clause's
head and first tests have passed, and only if a later clause could match as well, so most calls
push none. A predicate that is large or that changes is compiled a clause at a time.
"""

from collections.abc import Sequence
from types import FunctionType
from typing import Any

from peaslab.logic.prolog.cells import Ref, arguments, fresh, key
from peaslab.logic.prolog.clauses import Clause
from peaslab.logic.prolog.compiler.bodies import BodyCoder
from peaslab.logic.prolog.compiler.source import Source
from peaslab.logic.prolog.compiler.steps import Cut, Splitter, needs_of
from peaslab.logic.prolog.negation import with_waiting_negations
from peaslab.logic.prolog.procedures import Procedure


def compile_predicate(procedure: Procedure, watched: bool, loops: bool) -> Any:
    """The code of a predicate. If it `loops`, it calls itself with no trip through the machine."""
    clauses = list(procedure.clauses)
    namespace = _load(procedure, _predicate(procedure, clauses, watched, loops))
    enter = namespace["enter"]
    for start in range(1, len(clauses)):  # the same function, set to start at a later clause
        namespace[f"retry{start}"] = FunctionType(enter.__code__, namespace, "retry", (start,))
    return enter


def compile_clause(procedure: Procedure, clause: Clause, watched: bool) -> Any:
    """A function of a machine, a frame, and the height to which the clause's cuts go."""
    source = Source()
    coder = _ClauseCoder(source, procedure, clause, watched)
    with source.block("def enter(m, frame, height)"):
        source.line(f"_, {_parameters(procedure)} = frame")
        coder.write(column=None, on_cut="del m.choices[height:]")
    coder.write_continuations()
    return _load(procedure, source)["enter"]


def source_of(procedure: Procedure) -> str:
    """The Python that a predicate becomes."""
    return _predicate(procedure, list(procedure.clauses), watched=False, loops=True).text()


def _load(procedure: Procedure, source: Source) -> dict[str, Any]:
    return source.load(OWNER=procedure if procedure.defined and not procedure.system else None)


def _parameters(procedure: Procedure) -> str:
    return ", ".join([*(f"a{n}" for n in range(procedure.arity)), "k"])


def _look(term: Any) -> Any:
    """What a term is at its top, or None for a variable."""
    if type(term) is tuple:
        return term[0], len(term)
    return None if type(term) is Ref else key(term)


def _best_column(clauses: Sequence[Clause]) -> int | None:
    """The first argument for which some clause has more than a variable."""
    columns = zip(*(arguments(clause.head) for clause in clauses), strict=True)
    return next((n for n, terms in enumerate(columns) if set(map(type, terms)) != {Ref}), None)


def _predicate(procedure: Procedure, clauses: list[Clause], watched: bool, loops: bool) -> Source:
    source, parameters = Source(), _parameters(procedure)
    coders = [_ClauseCoder(source, procedure, clause, watched) for clause in clauses]
    column = _best_column(clauses)
    value = f"a{column}"
    patterns = [fresh() if column is None else clause.head[column + 1] for clause in clauses]
    with source.block("def enter(m, frame, start=0)"):
        source.line(f"_, {parameters} = frame")
        with source.block("while True"):
            if column is not None:
                coders[0].follow(value, into=value)
            source.line("mark = len(m.trail)")
            for number, coder in enumerate(coders):
                coder.loops = loops and not watched
                push = f"m.choices.append((mark, (retry{number + 1}, {parameters})))"
                if rivals := coder.rivals(patterns[number], patterns[number + 1 :], value):
                    push = f"if {rivals}: {push}"
                with source.block(f"if start <= {number}"):
                    if coder.height in needs_of(coder.steps):
                        source.line("height = len(m.choices)")
                    coder.write(column, otherwise=push if rivals else "")
                    source.line("if len(m.trail) > mark: m.undo(mark)")
            source.line("return None")
    for coder in coders:
        coder.write_continuations()
    return source


class _ClauseCoder(BodyCoder):
    def __init__(self, source: Source, owner: Procedure, clause: Clause, watched: bool) -> None:
        super().__init__(source, owner, clause, watched)
        self.height = fresh()
        self.names[self.height] = "height"
        body = clause.body
        if owner.defined and not owner.system:
            body = with_waiting_negations(clause.head, body)
        self.steps = Splitter(owner.database.is_system, self.observed).steps(body, self.height)
        self.guards = self.leading_tests(self.steps)
        del self.steps[: len(self.guards)]
        # With a cut right after its first tests, a clause never needs to push a choice.
        self.commits = not watched and bool(self.steps) and isinstance(self.steps[0], Cut)
        del self.steps[: self.commits]

    def rivals(self, own: Any, later: list[Any], value: str) -> str:
        """A test of whether a later clause could match, once this one has. "" if none could."""
        if not later:
            return ""
        looks = set(map(_look, later))
        if None in looks or _look(own) in looks:
            return "True"
        tests = [self.looks_like(each, value) for each in later] if _look(own) is None else []
        return " or ".join([f"type({value}) is Ref", *dict.fromkeys(tests)])

    def write(self, column: int | None, on_cut: str = "", otherwise: str = "") -> None:
        """The code returns if the head and the first tests pass, and falls through if not.

        In between comes the statement `on_cut` if a cut follows at once, and `otherwise` if not.
        """
        source = self.source
        args = sorted(enumerate(arguments(self.clause.head)), key=lambda arg: arg[0] != column)
        source.line("ok = True")
        for position, arg in args:
            if self.is_new(arg):
                self.names[arg] = f"a{position}"
        for position, arg in args:
            if type(arg) is not Ref or self.names[arg] != f"a{position}":
                with source.block("if ok"):
                    self.match(arg, f"a{position}", followed=position == column)
        self.tests(self.guards, may_wait=not self.commits)
        with source.block("if ok"):
            if statement := on_cut if self.commits else otherwise:
                source.line(statement)
            if self.observed and self.owner.defined:
                source.line(f"m.observer.clause(m, {source.constant(self.clause)})")
            self.body(self.steps)
