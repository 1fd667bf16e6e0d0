"""A student's formula or Prolog program against a reference that means the same."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from peaslab.common import BudgetError, InputError, suggest
from peaslab.common.files import read_text
from peaslab.experiments.grading.checks.answers import fail
from peaslab.logic.propositional import Formula, PropositionalKB, parse
from peaslab.logic.propositional.formulas import negation, symbol
from peaslab.logic.rules.base import KnowledgeBase
from peaslab.logic.terms.writing import write

MAX_ANSWERS = 10_000
MAX_STEPS = 200_000  # of a student's query, which is run many times if it fails


def check_formula(formula: Any, reference: Any) -> None:
    """Check that two propositional formulas are true in the same models.

    `formula` is the student's answer, and `reference` is the correct one.

    Each is text, a sympy expression, or a list of them that must all hold.

    >>> check_formula("Wet => Rain", "Rain => Wet")
    Traceback (most recent call last):
    AssertionError: Your formula is true, but should be false, when Rain is true and Wet is false.
    """
    right = _conjunction(reference)
    try:
        given = _conjunction(formula)
    except InputError as error:
        fail(f"Your formula cannot be read: {error}")
    symbols = right.symbols()
    for is_true, clash in ((True, (given, negation(right))), (False, (negation(given), right))):
        base = PropositionalKB(list(clash))
        if base.satisfiable():
            for name in (name for name in given.symbols() if name not in symbols):
                fail(f"Your formula has the unknown symbol {name}{suggest(name, symbols)}.")
            values = []
            for name in symbols:  # with few true symbols, a model is easier to read
                value = base.entails(atom := symbol(name))
                base.tell(atom if value else negation(atom))
                values.append(f"{name} is {str(value).lower()}")
            model = " and ".join(filter(None, [", ".join(values[:-1]), *values[-1:]]))
            said = "true, but should be false" if is_true else "false, but should be true"
            fail(f"Your formula is {said}, when {model or 'nothing is given'}.")


def check_prolog(
    program: Path | str,
    reference: Path | str,
    *queries: str,
    facts: Sequence[str] = (),
    shrink: bool = True,
) -> None:
    """Check that two Prolog programs give the same set of answers to each of the `queries`.

    A program is a `Path` or text. `facts`, such as "parent(ann, bob)", are added to both. A failure
    shows only as many of them as it needs. If the reference merely lists the answers for all these
    facts, give `shrink=False`.
    """
    if not queries:
        raise InputError("check_prolog has no queries to ask; give at least one.")
    given, right = (read_text(p) if isinstance(p, Path) else p for p in (program, reference))
    try:
        KnowledgeBase.from_text(given, max_steps=MAX_STEPS)
    except (InputError, BudgetError) as error:
        fail(f"Your program cannot be loaded: {error}")
    facts = [facts] if isinstance(facts, str) else facts
    every = [fact.strip().rstrip(".") + "." for fact in facts]
    # A predicate must still exist when all its facts have been left out.
    heads = [next(KnowledgeBase().ask(f"functor({fact[:-1]}, N, A)")) for fact in every]
    declared = {(head["N"], head["A"]) for head in heads}

    def answers(text: str, query: str, kept: list[str], **budget: int) -> list[str]:
        base = KnowledgeBase.from_text(text, **budget)
        for name, arity in sorted(declared):
            base.declare(name, arity)
        for fact in kept:
            base.tell(fact)
        found = list(islice(base.ask(query), MAX_ANSWERS))
        return [", ".join(f"{n} = {write(v)}" for n, v in each.items()) for each in found]

    def fault(query: str, kept: list[str]) -> str:
        wanted = answers(right, query, kept)
        try:
            found = answers(given, query, kept, max_steps=MAX_STEPS)
        except BudgetError:
            return f"The query {query} does not end; look for a rule that calls itself for ever."
        except InputError as error:
            return f"The query {query} stopped with an error: {error}"
        for each in sorted(set(found) - set(wanted), key=lambda text: (len(text), text)):
            return f"The query {query} " + (f"wrongly gives {each}." if each else "should fail.")
        for each in sorted(set(wanted) - set(found), key=lambda text: (len(text), text)):
            return f"The query {query} should " + (f"give {each}." if each else "succeed.")
        return ""

    for query in queries:
        if fault(query, needed := every):
            for fact in every if shrink else ():
                if fault(query, fewer := [other for other in needed if other != fact]):
                    needed = fewer
            fail(fault(query, needed), "\n".join(needed))


def _conjunction(source: Any) -> Formula:
    parts = source if isinstance(source, list | tuple) else [source]
    return Formula("and", tuple(map(parse, parts)))
