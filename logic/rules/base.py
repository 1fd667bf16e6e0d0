"""The knowledge base: facts and rules that can be told, retracted, asked and explained."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import groupby
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any

from peaslab.common import InputError
from peaslab.logic.datalog.clauses import REFUSED, Clause, Predicate, check_head
from peaslab.logic.datalog.evaluator import MAX_FACTS
from peaslab.logic.goals.goals import Goal, GoalLike
from peaslab.logic.goals.query import MAX_STEPS, Query
from peaslab.logic.goals.store import Facts, Row
from peaslab.logic.rules import asking, explaining, library
from peaslab.logic.rules.bridge import Ask, as_clause, as_term, rows_of
from peaslab.logic.rules.compiling import compiled
from peaslab.logic.rules.program import Part, Program, stratify
from peaslab.logic.rules.proofs import Proof
from peaslab.logic.rules.solving import Solver
from peaslab.logic.rules.statements import Declaration, Fact, Statement, statement, statements
from peaslab.logic.terms.keys import thaw
from peaslab.logic.terms.terms import Term
from peaslab.logic.terms.writing import write

Sentence = str | Term | Goal  # text in Prolog syntax, a term, or a goal from `relation`
HEADER = "% peaslab rules, format 1"


class KnowledgeBase:
    """Facts and rules. A query raises BudgetError after `max_steps` of search or `max_facts` rows.

    >>> kb = KnowledgeBase.from_text('''
    ...     parent(ann, bob).  parent(bob, cy).
    ...     ancestor(X, Y) :- parent(X, Y).
    ...     ancestor(X, Z) :- ancestor(X, Y), parent(Y, Z).
    ... ''')
    >>> list(kb.ask("ancestor(ann, Who)"))
    [{'Who': 'bob'}, {'Who': 'cy'}]
    """

    def __init__(self, *, max_steps: int = MAX_STEPS, max_facts: int = MAX_FACTS) -> None:
        self.max_steps, self.max_facts = max_steps, max_facts
        self._parts: dict[Predicate, list[Part]] = {}
        self._functions: dict[Predicate, Callable[..., Goal]] = {}
        self._tabled: set[Predicate] = set()
        self._rules: dict[Any, Clause] = {}  # by key, so that each is told once
        self._cached: Solver | None = None

    @classmethod
    def from_text(cls, text: str, **budgets: int) -> "KnowledgeBase":
        kb = cls(**budgets)
        kb.tell(text)
        return kb

    @classmethod
    def from_file(cls, path: str | PathLike[str], **budgets: int) -> "KnowledgeBase":
        kb = cls(**budgets)
        kb._accept(list(statements(Path(path).read_text(encoding="utf-8-sig"), str(path))))
        return kb

    def tell(self, sentence: Sentence, *body: GoalLike | Term) -> None:
        """Add the clauses of a text, or a fact, or a rule given as a head and goals.

        After an InputError, nothing has been added.
        """
        self._accept(self._statements(sentence, body))

    def tell_rows(self, name: str, rows: Any) -> None:
        """Add a fact for each row of an iterable or a DataFrame, or each edge of a graph."""
        arity, frozen = rows_of(name, rows)
        if arity is not None:
            predicate = Predicate(name, arity)
            check_head(Term(name, [0] * arity))
            self._check_not_python(predicate)
            self._add_rows(predicate, frozen)

    def declare(self, name: str, arity: int) -> None:
        """Say that a predicate exists though it may have no facts, as `:- dynamic` does."""
        self._accept([Declaration(Predicate(name, arity), tabled=False)])

    def define(
        self, name: str, function: Callable[..., Any], *, outputs: int = 0, relation: bool = False
    ) -> None:
        """Make a Python function a predicate: a test, one with `outputs`, or a goal's maker."""
        predicate = Predicate(name, library.count_inputs(function) + outputs)
        check_head(Term(name, [0] * predicate.arity))
        if any(self._parts.get(predicate, ())):
            raise InputError(f"{predicate} already has facts or rules; choose another name.")
        self._parts.pop(predicate, None)
        self._functions[predicate] = (
            partial(library.relational, function)
            if relation
            else partial(library.Function, name, function, outputs)
        )
        self._rules_changed()

    def retract(self, sentence: Sentence, *body: GoalLike | Term) -> int:
        """Remove a rule, or every fact that matches. Returns how many went."""
        told = self._statements(sentence, body)
        for each in told:
            predicate = each.predicate
            known = predicate in self._parts
            if not known and not any(predicate in rule.calls for rule in self._rules.values()):
                raise self._solver().program.unknown(predicate, Clause("retract"))
        return sum(map(self._remove, told))

    def ask(self, query: Sentence) -> Iterator[dict[str, Any]]:
        """The answers, lazily and each once, as values for the query's variables by name."""
        return asking.ask(*self._prepare(query))

    def holds(self, query: Sentence) -> bool:
        """Whether the query has an answer."""
        return next(self.ask(query), None) is not None

    def why(self, query: Sentence, answer: dict[str, Any] | None = None) -> Proof | None:
        """A proof of an answer from `ask`, by default the first. None if there is no answer."""
        solver, budget, clause = self._prepare(query)
        with closing(budget.snapshot):
            return explaining.why(solver, budget, clause, answer)

    def why_not(self, query: Sentence) -> Proof | None:
        """The goals at which the query fails, as a tree, or None if it does not fail."""
        solver, budget, clause = self._prepare(query)
        with closing(budget.snapshot):
            return explaining.why_not(solver, budget, clause)

    def relation(self, name: str) -> Callable[..., Goal]:
        """A function that makes goals of this predicate, for `run` and for `tell`."""
        return partial(Ask, self, name)

    @property
    def uses_python(self) -> bool:
        """Whether an answer may depend on Python code as well as on the facts and rules."""
        return bool(self._functions) or any(rule.python for rule in self._rules.values())

    def to_text(self) -> str:
        """Text that reads back as an equal knowledge base, apart from Python functions."""
        lines = [HEADER]
        for predicate, definition in self._parts.items():
            lines.append("")
            if not any(definition):
                lines.append(f":- dynamic {predicate}.")
            if predicate in self._tabled:
                lines.append(f":- table {predicate}.")
            for part in definition:
                if isinstance(part, Clause):
                    lines.append(part.text(strict=True))
                else:
                    facts = (Term(predicate.name, map(thaw, row)) for row in part)
                    lines += (write(fact, strict=True) + "." for fact in facts)
        return "\n".join(lines) + "\n"

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_text(self.to_text(), encoding="utf-8")

    def __len__(self) -> int:
        tables = (part for each in self._parts.values() for part in each if isinstance(part, Facts))
        return len(self._rules) + sum(map(len, tables))

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, KnowledgeBase) and self._contents() == other._contents()

    def __repr__(self) -> str:
        return (
            f"<KnowledgeBase of {len(self) - len(self._rules)} facts and {len(self._rules)} rules>"
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_cached": None, "_rules": None, "_tabled": sorted(self._tabled)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _tabled=set(state["_tabled"]))
        rules = (part for each in self._parts.values() for part in each)
        self._rules = {rule.key: rule for rule in rules if isinstance(rule, Clause)}

    def copy(self) -> "KnowledgeBase":
        """Another knowledge base, which starts with the same facts and rules."""
        twin = KnowledgeBase(max_steps=self.max_steps, max_facts=self.max_facts)
        twin._functions, twin._tabled = dict(self._functions), set(self._tabled)
        twin._rules = dict(self._rules)
        for predicate, each in self._parts.items():
            twin._parts[predicate] = [Facts(p.arity, p) if type(p) is Facts else p for p in each]
        return twin

    __copy__ = copy

    def _contents(self) -> tuple[Any, ...]:
        clauses = {
            predicate: [x for p in each for x in (p if isinstance(p, Facts) else [[p.key]])]
            for predicate, each in self._parts.items()
        }
        return clauses, self._tabled

    def _statements(self, sentence: Sentence, body: Iterable[Any]) -> list[Statement]:
        if body:
            return [as_clause(self, sentence, body)]
        if isinstance(sentence, str):
            return list(statements(sentence))
        return list(statement(as_term(self, sentence)))

    def _accept(self, told: list[Statement]) -> None:
        rules = [each for each in told if isinstance(each, Clause)]
        if self._functions:
            for each in told:
                if not isinstance(each, Declaration):
                    self._check_not_python(each.predicate)
        if rules:
            self._check_rules(rules, {each.predicate for each in told})
        for predicate, run in groupby(told, attrgetter("predicate")):
            rows: list[Row] = []
            for each in run:
                if isinstance(each, Fact):
                    rows.append(each.row)
                    continue
                if rows:
                    self._add_rows(predicate, rows)
                rows = []
                self._add(each)
            if rows:
                self._add_rows(predicate, rows)

    def _check_rules(self, rules: list[Clause], new: set[Predicate]) -> None:
        for rule in rules:
            for callee in rule.calls:
                defined = callee in new or callee in self._parts or callee in self._functions
                if callee.name in REFUSED and not defined:
                    raise rule.place.error(REFUSED[callee.name], at=callee.name)
            compiled(rule)
        everything = [*rules, *self._rules.values()]
        if any(any(rule.calls.values()) for rule in everything):
            stratify(everything)

    def _check_not_python(self, predicate: Predicate) -> None:
        if predicate in self._functions:
            raise InputError(f"{predicate} is a Python function, so it cannot be told anything.")

    def _add(self, told: Clause | Declaration) -> None:
        if told.predicate in self._functions:
            return
        definition = self._parts.setdefault(told.predicate, [])
        if isinstance(told, Clause):
            if self._rules.setdefault(told.key, told) is told and told not in definition:
                definition.append(told)
        elif told.tabled:
            self._tabled.add(told.predicate)
        elif not definition:
            definition.append(Facts(told.predicate.arity))
        self._rules_changed()

    def _add_rows(self, predicate: Predicate, rows: list[Row]) -> None:
        definition = self._parts.setdefault(predicate, [])
        for earlier in definition:
            if isinstance(earlier, Facts) and earlier is not definition[-1]:
                rows = [row for row in rows if row not in earlier.rows]
        if definition and isinstance(definition[-1], Facts):
            for row in rows:
                definition[-1].add(row)
            self._facts_changed()
        elif rows or not definition:
            definition.append(Facts(predicate.arity, rows))
            self._rules_changed()

    def _remove(self, told: Statement) -> int:
        definition, count = self._parts.get(told.predicate, []), 0
        if isinstance(told, Clause) and told.key in self._rules:
            definition.remove(self._rules.pop(told.key))
            self._rules_changed()
            count += 1
        for table in definition:
            if isinstance(table, Facts):
                for row in asking.matching(table, told):
                    table.remove(row)
                    count += 1
        self._facts_changed()
        return count

    def _facts_changed(self) -> None:
        if self._cached:
            self._cached.program.evaluator.version += 1

    def _rules_changed(self) -> None:
        if self._cached:
            self._cached.program.retired = True
            self._cached.program.evaluator.forget()
            self._cached = None

    def _solver(self) -> Solver:
        if self._cached is None:
            self._cached = Solver(Program(self._parts, self._functions, self._tabled))
        self._cached.program.evaluator.max_facts = self.max_facts
        return self._cached

    def _prepare(self, query: Sentence) -> tuple[Solver, Query, Clause]:
        solver = self._solver()
        if isinstance(query, str):
            clause = asking.question_in(query)
        else:
            clause = asking.question(as_clause(self, "query", [query]))
        solver.program.check(clause)
        mend = "declare `:- table name/arity.` for a rule that recurses for ever"
        return solver, Query(self.max_steps, fair=False, mend=mend), clause
