"""First-order terms as plain tuples: Mother(John) is ("Mother", ("John",)).

A term is a variable, or a name followed by its arguments, and a constant has no arguments. An atom
such as Loves(x, Jane) has the same form. A substitution is a dict from variable to term.
"""

from collections.abc import Container, Iterable, Mapping
from functools import cache, cached_property
from itertools import count
from typing import Any

from peaslab.logic.terms import terms

Term = Any  # a Variable, or a tuple of a name and terms
Substitution = Mapping["TermVariable", Term]

EQUALS = "="  # the atom s = t is ("=", s, t)
LIST = "[]"  # the term [1, 2] is ("[]", ("1",), ("2",))
ANSWER = "$answer"  # the predicate that carries a question's variables through a proof


class TermVariable(terms.Variable):
    """A variable with a name. Get one from `variable`, so that one name is one variable."""

    @cached_property
    def twin(self) -> "TermVariable":
        """A variable that is in no clause, for keeping two clauses' variables apart."""
        return TermVariable(self.token)

    def __reduce__(self) -> tuple[Any, ...]:
        return variable, (self.token,)


@cache
def variable(name: str) -> TermVariable:
    return TermVariable(name)


def unused_variable(like: TermVariable, taken: Container[TermVariable]) -> TermVariable:
    """The variable with this name if it is not taken, or else x1, x2 and so on."""
    if (same := variable(like.token)) not in taken:
        return same
    stem = like.token.rstrip("0123456789")
    return next(each for number in count(1) if (each := variable(f"{stem}{number}")) not in taken)


def subterms(roots: Iterable[Term]) -> list[Term]:
    """These terms and all that are inside them, the outer ones first."""
    found = list(roots)
    for term in found:
        if type(term) is tuple:
            found += term[1:]
    return found


def variables_in(roots: Iterable[Term]) -> list[TermVariable]:
    """The variables of some terms, each once."""
    return list(dict.fromkeys(term for term in subterms(roots) if type(term) is TermVariable))


def substitute(term: Term, substitution: Substitution) -> Term:
    if type(term) is TermVariable:
        return substitution.get(term, term)
    if len(term) == 1:
        return term
    return (term[0], *[substitute(argument, substitution) for argument in term[1:]])


def replace(term: Term, old: Term, new: Term) -> Term:
    """The term with `new` wherever it had `old`."""
    if term == old:
        return new
    if type(term) is TermVariable or len(term) == 1:
        return term
    return (term[0], *[replace(argument, old, new) for argument in term[1:]])


def match(pattern: Term, term: Term, known: Substitution) -> dict[TermVariable, Term] | None:
    """Extend a substitution so that it turns the pattern into the term, or give None.

    This is one-way unification: the term's own variables are never bound.
    """
    found, pairs = dict(known), [(pattern, term)]
    for general, special in pairs:
        if type(general) is TermVariable:
            if found.setdefault(general, special) != special:
                return None
        elif (
            type(special) is TermVariable
            or general[0] != special[0]
            or len(general) != len(special)
        ):
            return None
        elif len(general) > 1:
            pairs += zip(general[1:], special[1:], strict=True)
    return found


def write(term: Term) -> str:
    """A term or an atom as text."""
    if type(term) is TermVariable:
        return str(term.token)
    name, arguments = term[0], list(map(write, term[1:]))
    if name == EQUALS:
        return " = ".join(arguments)
    if name == LIST:
        return f"[{', '.join(arguments)}]"
    name = "Answer" if name == ANSWER else name
    return f"{name}({', '.join(arguments)})" if arguments else name


def write_substitution(substitution: Substitution) -> str:
    """As the textbook writes it: {x/John, y/Mother(John)}."""
    return "{" + ", ".join(f"{write(x)}/{write(term)}" for x, term in substitution.items()) + "}"
