"""Code for whole predicates: choosing among their clauses.

A predicate of a few clauses becomes one function, which tries them in order. One argument is
looked at first, to skip the clauses that cannot match. A choice is pushed only after a clause's
head and first tests have passed, and only if a later clause could match as well, so most calls
push none. A predicate that is large or that changes is compiled a clause at a time.
"""

from collections.abc import Sequence
from functools import cached_property
from types import FunctionType
from typing import Any

from peaslab.logic.prolog.cells import NIL, Ref, arguments, fresh, functor, key
from peaslab.logic.prolog.clauses import Clause
from peaslab.logic.prolog.compiler.bodies import BodyCoder
from peaslab.logic.prolog.compiler.inline import COMPARE
from peaslab.logic.prolog.compiler.source import Source
from peaslab.logic.prolog.compiler.steps import Cut, Splitter, needs_of
from peaslab.logic.prolog.negation import with_waiting_negations
from peaslab.logic.prolog.procedures import Procedure


def compile_predicate(procedure: Procedure, watched: bool, loops: bool) -> Any:
    """The code of a predicate. If it `loops`, it calls itself with no trip through the machine.

    `procedure` holds the predicate's clauses. With `watched`, the code reports its steps to the
    machine's observer.
    """
    clauses = list(procedure.clauses)
    namespace = _load(procedure, _predicate(procedure, clauses, watched, loops))
    enter = namespace["enter"]
    for start in range(1, len(clauses)):  # the same function, set to start at a later clause
        namespace[f"retry{start}"] = FunctionType(enter.__code__, namespace, "retry", (start,))
    return enter


def compile_clause(procedure: Procedure, clause: Clause, watched: bool) -> Any:
    """A function of a machine, a frame, and the height to which the clause's cuts go.

    It runs one `clause` of the predicate `procedure`. With `watched`, the code reports its steps to
    the machine's observer.
    """
    source = Source()
    coder = _ClauseCoder(source, procedure, clause, watched)
    with source.block("def enter(m, frame, height)"):
        source.line(f"_, {_parameters(procedure)} = frame")
        coder.write(column=None, on_cut="del m.choices[height:]")
    coder.write_continuations()
    return _load(procedure, source)["enter"]


def source_of(procedure: Procedure) -> str:
    """The Python that a predicate becomes.

    `procedure` holds the predicate's clauses. The code is returned as text, and is not run.
    """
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
    compared = {name for coder in coders if coder.comparison for name in coder.comparison[1:]}
    with source.block("def enter(m, frame, start=0)"):
        source.line(f"_, {parameters} = frame")
        with source.block("while True"):
            for name in sorted(compared):
                coders[0].follow(name, into=name)
            if column is not None:
                _look_at(source, f"a{column}")
            for number, coder in enumerate(coders):
                coder.loops = loops and not watched
                push = f"m.choices.append((mark, (retry{number + 1}, {parameters})))"
                if rivals := coder.rivals(coders[number + 1 :], column):
                    push = f"if {rivals}: {push}"
                is_last = number == len(coders) - 1  # which every start comes to, and none follows
                turn = "" if is_last else f" and start <= {number}"
                with source.block(f"if {coder.may_match(column)}{turn}"):
                    if not is_last:
                        source.line("mark = len(m.trail)")
                    if coder.height in needs_of(coder.steps):
                        source.line("height = len(m.choices)")
                    coder.write(column, otherwise=push if rivals else "")
                    if not is_last:
                        source.line("while len(m.trail) > mark: m.trail.pop().ref = None")
            source.line("return None")
    for coder in coders:
        coder.write_continuations()
    return source


def _look_at(source: Source, value: str) -> None:
    """Note whether an argument is `free` and, if not, its name (`top`) and its `size`."""
    with source.block(f"while type({value}) is not tuple"):
        source.line(f"free = type({value}) is Ref")
        source.line(f"if not free or {value}.ref is None: top = {value}; size = 0; break")
        source.line(f"{value} = {value}.ref")
    source.line(f"else: top = {value}[0]; size = len({value}); free = False")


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

    @cached_property
    def comparison(self) -> tuple[str, ...]:
        """If the body starts by comparing two arguments: Python's operator, and their names."""
        head, first = arguments(self.clause.head), next(iter(self.guards), None)
        names = {arg: f"a{n}" for n, arg in enumerate(head) if type(arg) is Ref}
        match first:
            case (str(name), Ref() as left, Ref() as right) if name in COMPARE:
                if left in names and right in names:
                    return COMPARE[name], names[left], names[right]
        return ()

    def pattern(self, column: int | None) -> Any:
        return fresh() if column is None else self.clause.head[column + 1]

    def may_match(self, column: int | None) -> str:
        """A quick test that is false only if this clause would fail."""
        tests = []
        if type(pattern := self.pattern(column)) is not Ref:
            name = self.source.constant(functor(pattern)[0])
            tests.append(f"(top {'is' if pattern is NIL else '=='} {name} or free)")
        if self.comparison:
            sign, a, b = self.comparison
            tests.append(f"(type({a}) is not int or type({b}) is not int or {a} {sign} {b})")
        return " and ".join(tests) or "True"

    def rivals(self, later: list["_ClauseCoder"], column: int | None) -> str:
        """A test of whether a later clause could match, once this one has. "" if none could."""
        own, tests = _look(self.pattern(column)), []
        for other in later:
            clashes = own is not None and _look(other.pattern(column)) not in (None, own)
            tests.append("free" if clashes else other.may_match(column))
        return " or ".join(dict.fromkeys(tests))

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
        first = self.guards[0] if self.guards else None
        for position, arg in args:
            if type(arg) is not Ref or self.names[arg] != f"a{position}":
                if type(arg) is tuple and position != column and self.fail_early(first):
                    first = None
                with source.if_ok():
                    self.match(arg, f"a{position}", indexed=position == column)
        self.tests(self.guards, may_wait=not self.commits)
        with source.if_ok():
            if statement := on_cut if self.commits else otherwise:
                source.line(statement)
            if self.observed and self.owner.defined:
                source.line(f"m.observer.clause(m, {source.constant(self.clause)})")
            self.body(self.steps)
