"""A problem as a file gives it: premises and perhaps a conclusion, in our syntax or in TPTP's."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

from peaslab.common import InputError
from peaslab.common.files import FileName, read_text
from peaslab.logic.firstorder.formulas import AtomicSentence, atoms_in
from peaslab.logic.firstorder.parsing import FirstOrderParser, parse_conclusion, parse_premises
from peaslab.logic.firstorder.terms import EQUALS, subterms
from peaslab.logic.firstorder.tptp import GOALS, TptpReader, is_distinct, is_tptp
from peaslab.logic.propositional.formulas import Formula, joined, negation

MAX_BYTES = 10_000_000
MAX_DISTINCT = 300  # each pair of them takes a premise


@dataclass(frozen=True)
class ProofProblem:
    """What to give to `prove`. With no conclusion, the question is whether the premises clash.

    >>> problem = ProofProblem.from_text("fof(a, axiom, ! [X] : p(X)). fof(c, conjecture, p(a)).")
    >>> problem.premises, problem.conclusion
    ((forall X p(X),), p(a))
    """

    premises: tuple[Formula, ...]
    conclusion: Formula | None

    @classmethod
    def from_file(cls, path: FileName) -> Self:
        """Read the file at `path`, in either syntax."""
        text = read_text(path, MAX_BYTES)
        try:
            return cls.from_text(text, file=path)
        except InputError:
            if is_tptp(text) or ":-" not in text or not str(path).lower().endswith(".pl"):
                raise
        raise InputError("this is Prolog; use `peaslab ask` or a KnowledgeBase.", file=path)

    @classmethod
    def from_text(cls, text: str, *, file: FileName | None = None) -> Self:
        """Read `text`, in either syntax. `file` is for messages, and for finding included files."""
        premises, conclusion = (
            _from_tptp(text, file) if is_tptp(text) else FirstOrderParser(text, file).problem()
        )
        if not premises and conclusion is None:
            raise InputError("there are no sentences; write one to a line.", file=file)
        return cls(tuple(parse_premises(premises)), conclusion and parse_conclusion(conclusion))


def _from_tptp(text: str, file: FileName | None) -> tuple[list[Formula], Formula | None]:
    entries = list(TptpReader(text, file, []).entries())
    premises = [entry.formula for entry in entries if entry.role not in GOALS]
    goals = [entry.formula for entry in entries if entry.role in GOALS]
    atoms = [atom for entry in entries for atom in atoms_in(entry.formula)]
    if any(atom[0] == EQUALS for atom in atoms):  # without =, nothing can tell things apart
        distinct = list(dict.fromkeys(filter(is_distinct, subterms(atoms))))
        if len(distinct) > MAX_DISTINCT:
            message = f"over {MAX_DISTINCT} numbers and quoted objects are used with =; use fewer."
            raise InputError(message, file=file)
        premises += [
            negation(AtomicSentence(term=(EQUALS, *pair))) for pair in combinations(distinct, 2)
        ]
    return premises, joined("and", goals) if goals else None
