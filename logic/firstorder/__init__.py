"""First-order logic: quantifiers, normal form, unification, chaining and proof by resolution."""

from peaslab.logic.firstorder.chaining import backward_chain, forward_chain
from peaslab.logic.firstorder.knowledge import FirstOrderKB
from peaslab.logic.firstorder.normal_form import to_cnf
from peaslab.logic.firstorder.parsing import parse
from peaslab.logic.firstorder.problems import ProofProblem
from peaslab.logic.firstorder.proving import prove
from peaslab.logic.firstorder.results import ProofResult
from peaslab.logic.firstorder.unification import unify

__all__ = [
    "FirstOrderKB",
    "ProofProblem",
    "ProofResult",
    "backward_chain",
    "forward_chain",
    "parse",
    "prove",
    "to_cnf",
    "unify",
]
