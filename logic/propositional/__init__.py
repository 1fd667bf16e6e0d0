"""Propositional logic: truth tables, normal form, entailment, DPLL, resolution and DIMACS."""

from peaslab.logic.propositional.clauses import to_cnf
from peaslab.logic.propositional.dimacs import Cnf
from peaslab.logic.propositional.entailment import Entailment, PropositionalKB, Vocabulary, entails
from peaslab.logic.propositional.formulas import Formula
from peaslab.logic.propositional.parsing import parse
from peaslab.logic.propositional.refutation import Resolution, resolution
from peaslab.logic.propositional.tables import TruthTable, truth_table
from peaslab.logic.propositional.textbook import dpll, forward_chain, walksat

__all__ = [
    "Cnf",
    "Entailment",
    "Formula",
    "PropositionalKB",
    "Resolution",
    "TruthTable",
    "Vocabulary",
    "dpll",
    "entails",
    "forward_chain",
    "parse",
    "resolution",
    "to_cnf",
    "truth_table",
    "walksat",
]
