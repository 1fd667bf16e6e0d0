"""Checks a proof, step by step. It shares no code with the provers, and it does not search.

Each step names its parents and the substitution to make in each, so no unification is needed.
Suppose that the step's clause is false. Each parent must then be made true by one of its other
literals, and the step's rule says why that cannot be.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from peaslab.common import PeaslabError

Literal = tuple[bool, Any]  # a sign and an atom, which is a tuple of a name and its arguments


class ProofError(PeaslabError):
    """A step of a proof does not follow."""


def check(steps: Sequence[Any], given: Collection[Any]) -> None:
    """Raise ProofError unless each of the `steps` is `given` or follows from earlier ones."""
    proved: dict[int, Any] = {}
    for step in steps:
        if not step.parents:
            sound = step.literals in given
        elif sound := all(number in proved for number in step.parents):
            uses = zip(step.parents, step.substitutions, strict=True)
            parents = [[(s, _put(atom, made)) for s, atom in proved[n]] for n, made in uses]
            sound = _follows(step.rule, parents, step.literals)
        if not sound:
            raise ProofError(f"Step {step.number} of the proof does not follow: {step.clause}.")
        proved[step.number] = step.literals


def _follows(rule: str, parents: list[list[Literal]], clause: Sequence[Literal]) -> bool:
    first, *others = (_not_false(parent, clause) for parent in parents)
    if not first or not all(others):  # a parent is false, as in factoring and reflexivity
        return True
    true = [other[0] for other in others if not _not_false(other, other[:1])]
    if rule in ("resolve", "modus ponens"):
        return not _not_false(first, [(not sign, atom) for sign, atom in true])
    if rule in ("paramodulate", "rewrite"):
        equal = [atom[1:] for sign, atom in true if sign and atom[0] == "="]
    else:  # factoring equations: if t != u is false, then t can be replaced by u
        equal = [atom[1:] for sign, atom in clause if not sign and atom[0] == "="]
    return any(
        all(
            any(not _not_false([(sign, new)], clause) for new in _swaps(atom, old, value))
            for sign, atom in first
        )
        for pair in equal
        for old, value in (pair, pair[::-1])
    )


def _not_false(literals: Iterable[Literal], false: Sequence[Literal]) -> list[Literal]:
    """The literals that are not among the false ones. s = t is t = s, and t != t is false."""
    known = {*false, *((sign, ("=", *atom[:0:-1])) for sign, atom in false if atom[0] == "=")}
    return [
        (sign, atom)
        for sign, atom in literals
        if (sign, atom) not in known and (sign or atom[0] != "=" or atom[1] != atom[2])
    ]


def _swaps(atom: Any, old: Any, new: Any) -> list[Any]:
    """The atom with `new` for `old` throughout its arguments, or as just one of them."""
    everywhere = (atom[0], *(_put(argument, {old: new}) for argument in atom[1:]))
    places = [place for place in range(1, len(atom)) if atom[place] == old]
    return [everywhere, *((*atom[:place], new, *atom[place + 1 :]) for place in places)]


def _put(term: Any, values: Mapping[Any, Any]) -> Any:
    if term in values or not isinstance(term, tuple):
        return values.get(term, term)
    return (term[0], *(_put(argument, values) for argument in term[1:]))
