"""Clauses, and the goals that their bodies are made of."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from peaslab.common import InputError
from peaslab.logic.prolog.cells import Ref, Renaming, deref, functor, is_a, key, rebuild, symbols
from peaslab.logic.prolog.convert import from_cells, to_cells
from peaslab.logic.prolog.functions import COMPARISONS
from peaslab.logic.terms.reading import Origin
from peaslab.logic.terms.syntax import STANDARD, Syntax
from peaslab.logic.terms.terms import Var
from peaslab.logic.terms.writing import write

NECK = ":-"
CONNECTIVES = frozenset({(",", 2), (";", 2), ("|", 2), ("->", 2), ("*->", 2)})
NEGATIONS = frozenset({("\\+", 1), ("not", 1)})
ORDERINGS = frozenset((name, 2) for name in ("==", "\\==", "@<", "@>", "@=<", "@>="))
ARITHMETIC = frozenset((name, 2) for name in ("is", *COMPARISONS))

# Goals made of goals, and the positions of those.
CONTROL: dict[tuple[str, int], tuple[int, ...]] = {
    **dict.fromkeys(CONNECTIVES, (1, 2)),
    **dict.fromkeys([*NEGATIONS, ("once", 1), ("ignore", 1), ("call", 1)], (1,)),
    **{(name, 3): (2,) for name in ("findall", "aggregate_all", "bagof", "setof")},
    ("forall", 2): (1, 2),
    ("^", 2): (2,),
}
# A program may define any predicate but these, and its own then takes the place of ours.
FIXED = frozenset(
    {*CONNECTIVES, *ORDERINGS, *ARITHMETIC, ("\\+", 1), ("=", 2), ("\\=", 2), (NECK, 1), (NECK, 2)}
    | {("!", 0), ("true", 0), ("fail", 0), ("false", 0), ("call", 1), ("?-", 1), ("[|]", 2)}
)


class Clause:
    """A fact or a rule. It never changes, and its variables are never bound: it is copied first.

    `variables` has each cell of the clause, with the variable that it was written as, if any.
    """

    __slots__ = ("__weakref__", "body", "head", "place", "variables")
    __shared__ = True  # so copies of an agent share it

    def __init__(
        self,
        head: Any,
        body: Any = "true",
        place: Origin | None = None,
        variables: dict[Ref, Any] | None = None,
    ) -> None:
        self.head, self.body, self.place, self.variables = head, body, place, variables or None

    @property
    def is_row(self) -> bool:
        """Whether it is a fact without variables."""
        return self.variables is None and self.body == "true"

    @property
    def term(self) -> Any:
        return self.head if self.body == "true" else (NECK, self.head, self.body)

    def key(self) -> Any:
        """Equal for clauses that differ only in the names of their variables."""
        return key(self.term)

    def renamed(self) -> tuple[Any, Any]:
        """The head and the body, with new variables."""
        if self.variables is None:
            return self.head, self.body
        return rebuild((NECK, self.head, self.body), Renaming().__getitem__)[1:]  # type: ignore[no-any-return]

    def names(self) -> dict[Ref, Any]:
        return {cell: name for cell, name in (self.variables or {}).items() if name is not None}

    def text(self, syntax: Syntax = STANDARD, strict: bool = False) -> str:
        """As it would be written in a file, without its full stop."""
        names = self.names()
        whole = from_cells(self.term, names)
        uses = Counter(names[part] for part in symbols(self.term) if type(part) is Ref)
        lone = [name for name, count in uses.items() if count == 1 and type(name) is not Var]
        return write(whole, strict=strict, names=dict.fromkeys(lone, "_"), syntax=syntax)

    def error(self, message: str, at: str = "") -> InputError:
        return (self.place or Origin()).error(message, at=at)

    def __reduce__(self) -> tuple[Any, ...]:
        # A Term pickles at any depth, and a tuple does not.
        return _restored, (from_cells((NECK, self.head, self.body), self.names()), self.place)


def _restored(whole: Any, place: Origin | None) -> Clause:
    refs: dict[Any, Ref] = {}
    _, head, body = to_cells(whole, refs)
    return Clause(head, body, place, {cell: name for name, cell in refs.items()})


def split_rule(term: Any) -> tuple[Any, Any]:
    """The head and the body. That of a fact is `true`."""
    term = deref(term)
    return (deref(term[1]), deref(term[2])) if is_a(term, NECK) else (term, "true")


def simple_goals(body: Any, through: Any = CONTROL) -> Iterator[tuple[Any, bool]]:
    """The goals inside a body, from left to right, each with whether it is in a test.

    A test is a negation, a condition or a findall: it needs to know when there are no more answers.
    """
    stack = [(body, False)]
    while stack:
        goal, tested = stack.pop()
        if (kind := functor(goal := deref(goal))) not in through:
            yield goal, tested
            continue
        for position in reversed(CONTROL[kind]):
            plain = kind[0] in (",", ";", "|", "call") or (kind[0][-1] in ">^" and position == 2)
            stack.append((goal[position], tested or not plain))
