"""Clauses: a head that holds if a body does. This checks them, and finds what they depend on."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from peaslab.common import InputError, brief
from peaslab.logic.relations.arithmetic import COMPARISONS
from peaslab.logic.terms.keys import freeze
from peaslab.logic.terms.reading import Place
from peaslab.logic.terms.terms import Term, Var, isvar
from peaslab.logic.terms.writing import atom, write

MAX_NESTING = 100  # of brackets around goals; terms may nest to any depth


class Predicate(NamedTuple):
    name: str
    arity: int

    def __str__(self) -> str:
        return f"{atom(self.name)}/{self.arity}"


# Goals made of goals, and which of their arguments those are.
CONTROL: dict[tuple[str, int], tuple[int, ...]] = {
    (",", 2): (0, 1),
    (";", 2): (0, 1),
    ("->", 2): (0, 1),
    ("\\+", 1): (0,),
    ("not", 1): (0,),
    ("once", 1): (0,),
    ("forall", 2): (0, 1),
    ("^", 2): (1,),
    **{(name, 3): (1,) for name in ("findall", "aggregate_all", "bagof", "setof")},
}
_OPERATORS = [
    *COMPARISONS,
    *[r"=", r"\=", r"==", r"\==", r"@<", r"@>", r"@=<", r"@>=", r"is", r"dif", r":-"],
]
FIXED = {*CONTROL, *((name, 2) for name in _OPERATORS), ("true", 0), ("fail", 0), ("false", 0)}

_PRINTING = "write writeln print writeq write_canonical format nl tab put_char listing halt"
REFUSED = {
    "!": "The cut (!) is not supported; write ( Condition -> Then ; Else ), \\+ or once/1.",
    **{
        name: f"{name} is not supported, as rules do no input or output; pass the value as an "
        "argument and ask for it."
        for name in f"{_PRINTING} read read_term get_char consult".split()
    },
    **{
        name: f"{name} is not supported inside a rule; call tell or retract on the knowledge base."
        for name in ("assert", "asserta", "assertz", "retract", "retractall", "abolish")
    },
    **{
        name: f"{name} is not supported, as a goal must be written out; write a rule for each case."
        for name in ("call", "maplist", "foldl")
    },
}


def parts(goal: Any) -> tuple[Predicate, tuple[Any, ...]]:
    """The predicate and the arguments of a goal."""
    if isinstance(goal, str):
        return Predicate(goal, 0), ()
    return Predicate(goal.name, len(goal.args)), goal.args


def is_a(term: Any, name: str, arity: int = 2) -> bool:
    return type(term) is Term and term.name == name and len(term.args) == arity


def uses(term: Any) -> Counter[Any]:
    """How often each variable is written in a term."""
    numbers: dict[Any, int] = {}
    counts = Counter(symbol for symbol in freeze((term,), numbers) if type(symbol) is tuple)
    return Counter({variable: counts[Var, number] for variable, number in numbers.items()})


def chain(term: Any, operator: str) -> list[Any]:
    """The parts of a, b, c or of a ; b ; c."""
    found = []
    while is_a(term, operator):
        first, term = term.args
        found.append(first)
    return [*found, term]


def join(terms: list[Any], operator: str = ",") -> Any:
    """The reverse of `chain`."""
    whole = terms[-1] if terms else {",": "true", ";": "fail"}[operator]
    for term in reversed(terms[:-1]):
        whole = Term(operator, (term, whole))
    return whole


class Clause:
    """A rule, a fact with variables, or a query. It never changes once made."""

    __shared__ = True  # so copies of an agent share it, and what has been compiled from it

    def __init__(
        self,
        head: Any,
        body: Any = "true",
        place: Place | None = None,
        python: Mapping[Predicate, Any] | None = None,
    ) -> None:
        self.python = (
            python or {}
        )  # goals that have no form as text, by the name that they go under
        self.head, self.body, self.place = head, body, place or Place()
        self.predicate, self.args = parts(check_head(head, self.place))
        self.compiled: dict[Any, Any] = {}  # for the top-down search
        self.translated: dict[bool, Any] = {}  # into Datalog
        # What it calls, and whether it needs all of a callee's answers, as a negation does.
        self.calls: dict[Predicate, bool] = {}
        for goal, negative in self.goals():
            callee = parts(goal)[0]
            if callee not in FIXED and callee not in self.python:
                self.calls[callee] = self.calls.get(callee, False) or negative

    def goals(self) -> Iterator[tuple[Any, bool]]:
        """The simple goals of the body from left to right, each with whether it is negated."""
        stack = [(self.body, False, 0)]
        while stack:
            goal, negative, depth = stack.pop()
            if depth > MAX_NESTING:
                raise self.place.error(f"Goals may nest {MAX_NESTING} deep; split this rule up.")
            if not isinstance(goal, str | Term):
                what = "A variable" if isvar(goal) else brief(write(goal))[1:-1]
                raise self.place.error(f"{what} cannot be a goal; write a name, such as p(X).")
            predicate, args = parts(goal)
            if predicate not in CONTROL:
                yield goal, negative
            elif predicate.name in (",", ";"):
                branches = reversed(chain(goal, predicate.name))
                tests = predicate.name == ";"
                for number, branch in enumerate(branches):
                    nested = number if tests and is_a(branch, "->") else 0
                    stack.append((branch, negative, depth + 1 + nested // 2))
            else:
                for position in reversed(CONTROL[predicate]):
                    plain = predicate.name in ("->", "^") and position == 1
                    stack.append((args[position], negative or not plain, depth + 1))

    @cached_property
    def key(self) -> Any:
        """Equal for clauses that differ only in the names of their variables."""
        return freeze((self.head, self.body)), *self.python.values()

    def __reduce__(self) -> tuple[Any, ...]:
        return Clause, (self.head, self.body, self.place, self.python)

    def text(self, strict: bool = False) -> str:
        if strict and self.python:
            raise InputError(f"A rule for {self.predicate} has Python goals in it; use pickle.")
        whole = self.head if self.body == "true" else Term(":-", (self.head, self.body))
        lone = [v for v, count in uses(whole).items() if count == 1 and type(v) is not Var]
        return write(whole, strict=strict, names=dict.fromkeys(lone, "_")) + "."

    __str__ = __repr__ = text

    @cached_property
    def label(self) -> str:
        """How a proof names it."""
        text = self.text().removesuffix(".")
        return text if len(text) <= 200 else text[:199] + "…"


def check_head(head: Any, place: Place | None = None) -> Any:
    place = place or Place()
    if not isinstance(head, str | Term):
        what = f"{write(head)}, a variable," if isvar(head) else brief(write(head))[1:-1]
        raise place.error(f"{what} cannot be a fact; start with a name in lower case, as in p(a).")
    predicate = parts(head)[0]
    if predicate in FIXED or predicate in (("?-", 1), (":-", 1)):
        mend = "end each fact with a full stop" if predicate.name == "," else "choose another name"
        raise place.error(f"{predicate} is built in, so it cannot be defined; {mend}.")
    return head
