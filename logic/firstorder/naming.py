"""Clauses for the prover. Where multiplying out would make too many, a part is given a name.

The part is replaced by a new atom such as Def1(x), and a sentence is added that defines it. The
clauses then grow only as the formula does.
"""

import sys
from math import prod
from typing import NamedTuple

from peaslab.logic.firstorder.formulas import AtomicSentence, free_variables, quantified, with_parts
from peaslab.logic.firstorder.normal_form import Literals, Names, distribute, stages, without_xor
from peaslab.logic.propositional.formulas import Formula

FEW = 8  # multiplying out may add this many clauses before a name is worth its cost

Signs = tuple[bool, ...]  # whether a part is asserted, denied, or both, as under <=>
BOTH = (True, False)


class Subformula(NamedTuple):
    formula: Formula
    sizes: dict[bool, int]  # how many clauses it takes to assert it, and to deny it


def clauses_of(sentence: Formula, names: Names) -> list[Literals]:
    definitions: list[Formula] = []
    shortened = _shorten(sentence, (True,), names, definitions).formula
    clauses = []
    for formula in (shortened, *definitions):
        *_, (_, last_stage) = stages(formula, names)
        clauses += distribute(last_stage, sys.maxsize)
    return clauses


def _shorten(
    formula: Formula, signs: Signs, names: Names, definitions: list[Formula]
) -> Subformula:
    if not formula.args:  # an atom, true or false
        return Subformula(formula, {True: 1, False: 1})
    formula = without_xor(formula)
    inner = [_signs_of_part(formula.op, place, signs) for place in range(len(formula.args))]
    parts = [_shorten(*each, names, definitions) for each in zip(formula.args, inner, strict=True)]
    apart = [sum(part.sizes[s] for s in own) for part, own in zip(parts, inner, strict=True)]
    sizes = _sizes(formula.op, parts)
    if sum(sizes[sign] for sign in signs) > sum(apart) + FEW:
        for place, part in enumerate(parts):
            if apart[place] > len(inner[place]):
                parts[place] = _name(part.formula, inner[place], names, definitions)
        sizes = _sizes(formula.op, parts)
    return Subformula(with_parts(formula, [part.formula for part in parts]), sizes)


def _signs_of_part(op: str, place: int, signs: Signs) -> Signs:
    if op == "iff":
        return BOTH
    denied = op == "not" or (op == "implies" and place == 0)
    return tuple(sign != denied for sign in signs)


def _sizes(op: str, parts: list[Subformula]) -> dict[bool, int]:
    true, false = ([part.sizes[sign] for part in parts] for sign in BOTH)
    if op == "iff":
        return {True: false[0] * true[1] + true[0] * false[1], False: prod(true) + prod(false)}
    if op == "implies":
        return {True: false[0] * true[1], False: true[0] + false[1]}
    if op == "not":
        return {True: false[0], False: true[0]}
    if op == "or":
        return {True: prod(true), False: sum(false)}
    return {True: sum(true), False: prod(false)}  # "and", or a quantifier


def _name(formula: Formula, signs: Signs, names: Names, definitions: list[Formula]) -> Subformula:
    variables = free_variables(formula)
    name = AtomicSentence(term=(names.invent("Def"), *variables))
    for sign in signs:
        arrow = Formula("implies", (name, formula) if sign else (formula, name))
        definitions.append(quantified("forall", variables, arrow))
    return Subformula(name, {True: 1, False: 1})
