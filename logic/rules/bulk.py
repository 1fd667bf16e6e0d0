"""Finishing a long Datalog query a list at a time, with the same answers in the same order."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any

from peaslab.common import BudgetError, InputError
from peaslab.common.memory import collector_paused
from peaslab.logic.datalog import DatalogRule
from peaslab.logic.datalog.ordered import OrderedSearch
from peaslab.logic.datalog.rules import Atom
from peaslab.logic.prolog.cells import variables
from peaslab.logic.prolog.clauses import Clause
from peaslab.logic.rules.program import Program, as_table
from peaslab.logic.rules.translating import rules_of
from peaslab.logic.store import Facts, Row

PATIENCE = 1500  # the steps that the machine has first, so that early answers come at once
FACTS_PER_STEP = 8  # and more for a large base, since all its facts may have to be indexed


class _NoOrder(Exception):
    """A clause with `;` is several rules, whose answers Prolog would give interleaved."""


def is_due(program: Program, steps: int) -> bool:
    if steps < PATIENCE:
        return False
    facts = sum(len(procedure.clauses) for procedure in program.procedures.values())
    return steps >= PATIENCE + facts // FACTS_PER_STEP


def all_rows(program: Program, head: Any, body: Any) -> Iterable[Row] | None:
    """The values of a head in each answer to a body. None if the machine has to find them."""
    rules = rules_of(program, Clause(head, body, None, dict.fromkeys(variables(body))), False)
    if not rules or len(rules) > 1:
        return None
    for atom in rules[0].body:
        if isinstance(atom, Atom):
            group = program.analysis.group(program.procedures[atom.source])
            if not program.is_datalog(group):
                return None
            program.hand_over(group)
    program.evaluator.max_facts = program.max_facts
    try:
        with collector_paused():
            return OrderedSearch(program.evaluator, partial(_definition, program)).answers(rules[0])
    except (InputError, BudgetError, _NoOrder):  # the machine may never come to what went wrong
        return None


def _definition(program: Program, predicate: Any) -> list[DatalogRule | Facts] | None:
    procedure = program.procedures[predicate]
    if procedure.table is not None:
        return None
    if not procedure.rules:
        return [program.facts_in_order(procedure)]
    parts: list[DatalogRule | Facts] = []
    for are_facts, clauses in groupby(procedure.clauses, attrgetter("is_row")):
        if are_facts:
            parts.append(as_table(procedure, clauses))
            continue
        for clause in clauses:
            if len(rules := program.translated(clause)) > 1:
                raise _NoOrder
            parts += rules
    return parts
