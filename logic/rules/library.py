"""The predicates that every knowledge base starts with. A program may define its own instead."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from peaslab.common import InputError, brief
from peaslab.logic.goals.control import Do, If, Neq
from peaslab.logic.goals.goals import And, Eq, Goal, Outcome, as_goal, fail, success
from peaslab.logic.goals.state import State
from peaslab.logic.relations import lists, primes
from peaslab.logic.relations.arithmetic import COMPARISONS, Between, Compare, Is, addo, evaluate
from peaslab.logic.terms.keys import freeze
from peaslab.logic.terms.terms import ATOM, KINDS, Cons, Term, is_number, isvar, show, split, var


class Function(Goal):
    """A Python function as a predicate. It waits until its inputs, the first arguments, are known.

    With no outputs, its result is a truth value or a goal. Otherwise it is the outputs, or an
    iterator over them.
    """

    def __init__(self, name: str, function: Callable[..., Any], outputs: int, *args: Any) -> None:
        self.name, self.function, self.outputs, self.args = name, function, outputs, args

    def step(self, state: State) -> Outcome:
        first = len(self.args) - self.outputs
        if unknown := state.unknowns(self.args[:first]):
            return state.wait(self, unknown[:1])
        result = self.function(*state.resolve(self.args[:first]))
        if not self.outputs:
            return result if isinstance(result, Goal) else bool(result)
        wanted = self.args[first] if self.outputs == 1 else self.args[first:]
        if isinstance(result, Iterator):
            return (Eq(wanted, each) for each in result)
        return result is not None and state.unify(wanted, result)

    def terms(self) -> Sequence[Any]:
        return self.args


def relational(function: Callable[..., Any], *args: Any) -> Goal:
    return as_goal(function(*args))


def count_inputs(function: Callable[..., Any]) -> int:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise InputError(
            f"{brief(function)} does not say what it takes; wrap it in a def."
        ) from None
    return sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)


def standard_order(term: Any) -> list[tuple[Any, ...]]:
    """A key that sorts as Prolog does: variables, numbers, atoms, then compounds."""
    key: list[tuple[Any, ...]] = []
    stack = [term]
    while stack:
        term = stack.pop()
        if term is _NEXT:
            key.append((4, 2, "[|]"))
        elif isvar(term):
            key.append((0, str(term.token)))
        elif is_number(term):
            key.append((1, term))
        elif KINDS[type(term)] == ATOM:
            key.append((3, str(term)))
        elif isinstance(term, tuple | list):
            stack.append(_END)
            for item in reversed(term):
                stack += item, _NEXT
        else:
            args = split(term)[1]
            key.append((4, len(args), getattr(term, "name", "[|]")))
            stack.extend(reversed(args))
    return key


_NEXT, _END = object(), ""  # a list sorts as its chain of cells would


def distinct_sorted(items: Iterable[Any]) -> tuple[Any, ...]:
    variables: dict[Any, int] = {}
    return tuple(sorted({freeze(x, variables): x for x in items}.values(), key=standard_order))


def _numbers(items: Iterable[Any]) -> list[Any]:
    numbers = [evaluate(item, {}) for item in items]
    if None in numbers:
        raise InputError("A sum, a minimum or a maximum met a variable with no value.")
    return numbers


# What aggregate_all can do with the answers. None means that there is no result.
AGGREGATES: dict[str, Callable[[Any], Any]] = {
    "count": len,
    "sum": lambda items: sum(_numbers(items)),
    "max": lambda items: max(_numbers(items), default=None),
    "min": lambda items: min(_numbers(items), default=None),
    "bag": tuple,
    "set": distinct_sorted,
}


class _OfList(lists.ListGoal):
    """The second argument is a function of the first, a list."""

    lists = (0,)
    rank = Goal.rank
    force = Goal.force

    def __init__(self, name: str, function: Callable[[Any], Any], *args: Any) -> None:
        self.name, self.function, self.args = name, function, args

    def solve(self, state: State, position: int, items: Any, empty: Any) -> Outcome:
        state.spend(len(items))
        result = self.function(state.resolve(tuple(items)))
        return result is not None and state.unify(self.args[1], result)


class _AtOnce(lists.ListGoal):
    """In rules, a list relation does not wait for an open list but tries each length at once, as
    in Prolog, where `length(Plan, _), solve(Plan)` is how one writes iterative deepening."""

    def when_open(self, state: State, variables: Iterable[Any]) -> Outcome:
        return self.force(state)


@cache
def _at_once(goal: type[lists.ListGoal]) -> Callable[..., Goal]:
    return type(goal.__name__, (goal, _AtOnce), {})


def _now(test: Callable[..., Any]) -> Callable[..., Goal]:
    """A predicate that looks at its arguments as they are, bound or not."""
    return lambda *args: Do(lambda state: bool(test(*state.resolve(args))))


def _is(test: Callable[[Any], Any]) -> Callable[..., Goal]:
    return lambda term: Do(lambda state: bool(test(state.walk(term))))


def identical(a: Any, b: Any) -> bool:
    variables: dict[Any, int] = {}
    return bool(freeze(a, variables) == freeze(b, variables))


def _ordered(comparison: str) -> Callable[..., Goal]:
    return _now(lambda a, b: COMPARISONS[comparison](standard_order(a), standard_order(b)))


def _nth1(index: Any, items: Any, item: Any) -> Goal:
    from_zero = var()
    return And((addo(from_zero, 1, index), _at_once(lists.Nth)(from_zero, items, item)))


def _numlist(low: Any, high: Any, items: Any) -> Goal:
    def make(state: State) -> Outcome:
        first, last = state.resolve((low, high))
        if type(first) is not int or type(last) is not int:
            raise InputError(f"numlist needs whole numbers, not {show((first, last))}.")
        state.spend(max(last - first, 0))
        return first <= last + 1 and state.unify(items, tuple(range(first, last + 1)))

    return Do(make)


LIBRARY: dict[tuple[str, int], Callable[..., Goal]] = {
    ("true", 0): lambda: success,
    ("fail", 0): lambda: fail,
    ("false", 0): lambda: fail,
    ("=", 2): Eq,
    ("dif", 2): Neq,
    ("==", 2): _now(identical),
    ("\\==", 2): _now(lambda a, b: not identical(a, b)),
    **{("@" + name, 2): _ordered(name) for name in ("<", ">", "=<", ">=")},
    ("is", 2): partial(Is, "is"),
    **{(name, 2): partial(Compare, name) for name in COMPARISONS},
    ("between", 3): partial(Between, "between"),
    ("plus", 3): addo,
    ("succ", 2): lambda a, b: And((addo(a, 1, b), Compare(">=", a, 0))),
    ("prime", 1): primes.primeo,
    ("next_prime", 2): primes.next_primeo,
    ("factors", 2): primes.factorso,
    ("member", 2): _at_once(lists.ListMember),
    ("memberchk", 2): lambda item, items: If(
        _at_once(lists.ListMember)(item, items), success, fail
    ),
    ("append", 3): _at_once(lists.Append),
    ("length", 2): _at_once(lists.Length),
    ("select", 3): _at_once(lists.Select),
    ("permutation", 2): _at_once(lists.Permutation),
    ("reverse", 2): _at_once(lists.Reverse),
    ("nth0", 3): _at_once(lists.Nth),
    ("nth1", 3): _nth1,
    ("last", 2): lambda items, item: _at_once(lists.Append)(var(), (item,), items),
    ("nextto", 3): lambda a, b, items: _at_once(lists.Append)(
        var(), Cons(a, Cons(b, var())), items
    ),
    ("numlist", 3): _numlist,
    **{
        (name, 2): partial(_OfList, name, function)
        for name, function in {
            "sort": distinct_sorted,
            "msort": lambda items: tuple(sorted(items, key=standard_order)),
            "sum_list": AGGREGATES["sum"],
            "sumlist": AGGREGATES["sum"],
            "max_list": AGGREGATES["max"],
            "min_list": AGGREGATES["min"],
        }.items()
    },
    ("var", 1): _is(isvar),
    ("nonvar", 1): _is(lambda term: not isvar(term)),
    ("atom", 1): _is(lambda term: isinstance(term, str)),
    ("number", 1): _is(is_number),
    ("integer", 1): _is(lambda term: is_number(term) and hasattr(term, "__index__")),
    ("float", 1): _is(lambda term: isinstance(term, float)),
    ("atomic", 1): _is(lambda term: KINDS[type(term)] == ATOM or term == ()),
    ("compound", 1): _is(lambda term: isinstance(term, Term | Cons | tuple) and term != ()),
    ("is_list", 1): _now(lambda term: isinstance(term, tuple | list)),
}
