"""A program as text, and as plain values that can be compared, hashed and pickled."""

from collections.abc import Iterator
from typing import Any

from peaslab.common import InputError
from peaslab.logic.prolog.cells import from_key, functor, key, variables
from peaslab.logic.prolog.clauses import Clause, simple_goals, split_rule
from peaslab.logic.prolog.convert import from_cells
from peaslab.logic.prolog.procedures import Procedure
from peaslab.logic.rules.bridge import PYTHON_GOAL
from peaslab.logic.rules.program import Program
from peaslab.logic.terms.syntax import STANDARD
from peaslab.logic.terms.terms import Term
from peaslab.logic.terms.writing import atom, write

HEADER = "% peaslab rules, format 1"


def as_text(program: Program) -> str:
    return "\n".join(_lines(program)) + "\n"


def _lines(program: Program) -> Iterator[str]:
    """The clauses use only the standard syntax, so the program's own operators can come last."""
    yield HEADER
    for procedure in _own(program):
        yield ""
        indicator = write(Term("/", procedure.key), strict=True)
        if procedure.dynamic or not procedure.clauses:
            yield f":- dynamic({indicator})."
        if procedure.table is not None:
            modes = ", ".join(mode or "_" for mode in procedure.table)
            yield f":- table({f'{atom(procedure.name)}({modes})' if modes else indicator})."
        for clause in procedure.clauses:
            if any(PYTHON_GOAL in str(functor(goal)[0]) for goal, _ in simple_goals(clause.body)):
                raise InputError(f"A rule for {procedure} has Python goals in it; use pickle.")
            text = clause.text(strict=True)
            yield text + ("." if text[-1].isalnum() or text[-1] in ")]'\"_" else " .")
    for name, value in program.globals.items():
        yield f":- nb_setval({atom(name)}, {write(from_cells(value), 999, strict=True)})."
    ours, standard = set(program.syntax.operators()), set(STANDARD.operators())
    changes = [(0, kind, name) for _, kind, name in sorted(standard - ours)] + sorted(
        ours - standard
    )
    if changes:
        yield (
            ":- " + ", ".join(f"op({p}, {kind}, ({atom(name)}))" for p, kind, name in changes) + "."
        )
    if program.syntax.double_quotes != STANDARD.double_quotes:
        yield f":- set_prolog_flag(double_quotes, {program.syntax.double_quotes})."


def _own(program: Program) -> list[Procedure]:
    return [procedure for procedure in program.defined() if not procedure.python]


def contents(program: Program) -> Any:
    """Equal for programs with the same clauses in the same order."""
    clauses = {p.key: (p.table, [clause.key() for clause in p.clauses]) for p in _own(program)}
    return clauses, program.syntax, {name: key(value) for name, value in program.globals.items()}


def pickled(program: Program) -> Any:
    procedures = [
        (p.key, p.dynamic, p.table, p.unruly, p.python, list(p.clauses)) for p in program.defined()
    ]
    values = {name: key(value) for name, value in program.globals.items()}
    return procedures, program.syntax, values, program.seed


def unpickled(state: Any) -> Program:
    program = Program()
    procedures, program.syntax, values, program.seed = state
    program.globals = {name: from_key(value) for name, value in values.items()}
    for (name, arity), dynamic, table, unruly, python, clauses in procedures:
        procedure = program.define(name, arity)
        if python:
            program.define_python(name, arity, python)
        procedure.dynamic, procedure.table, procedure.unruly = dynamic, table, unruly
        for clause in clauses:
            program.add(clause)
    return program


def changeable(program: Program) -> Any:
    """All that a running query can change, as one value that can be hashed."""
    dynamic = sorted((p for p in program.defined() if p.dynamic and p.clauses), key=lambda p: p.key)
    clauses = tuple((p.key, tuple(clause.key() for clause in p.clauses)) for p in dynamic)
    values = tuple((name, key(program.globals[name])) for name in sorted(program.globals))
    return clauses, values, program.seed


def restore(program: Program, state: Any) -> None:
    """Put back what `changeable` gave."""
    clauses, values, program.seed = state
    program.globals = {name: from_key(value) for name, value in values}
    then = dict(clauses)
    for kind in [*then, *(p.key for p in program.defined() if p.dynamic and p.key not in then)]:
        procedure, wanted = program.define(*kind), then.get(kind, ())
        procedure.dynamic = True
        held = {clause.key(): clause for clause in procedure.clauses}
        if tuple(clause.key() for clause in procedure.clauses) != wanted:
            for clause in list(procedure.clauses):
                program.remove(procedure, clause)
            for each in wanted:
                old, whole = held.get(each), from_key(each)
                new = Clause(*split_rule(whole), None, dict.fromkeys(variables(whole)))
                program.add(Clause(old.head, old.body, old.place, old.variables) if old else new)
