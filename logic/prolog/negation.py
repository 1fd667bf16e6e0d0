"""A negation that waits for a later goal of its clause to bind its variables.

In Prolog, `\\+ taken(B), bay(B)` fails if any bay is taken. In a clause that builds no terms and
has no cut, it finds the free bays instead, because the clause is compiled as if it said

    ( nonvar(B) -> \\+ taken(B) ; Owed = true ), bay(B), ( Owed == true -> \\+ taken(B) ; true )
"""

from typing import Any

from peaslab.logic.prolog.cells import (
    Ref,
    arguments,
    chain,
    deref,
    fresh,
    functor,
    is_a,
    join,
    variables,
)
from peaslab.logic.prolog.clauses import (
    ARITHMETIC,
    CONNECTIVES,
    CONTROL,
    NEGATIONS,
    ORDERINGS,
    simple_goals,
)

MAX_GOALS = 100  # in a clause whose negations may wait
_TYPES = "var nonvar atom number integer float atomic compound callable is_list string"
TYPE_TESTS = frozenset((name, 1) for name in _TYPES.split())
_BIND_NOTHING = NEGATIONS | ORDERINGS | ARITHMETIC | TYPE_TESTS
_BIND_NOTHING |= {("\\=", 2), ("dif", 2), ("forall", 2)}

# The built-in tests that the rewritten clause uses, under names that a program cannot take over.
BOUND, OWE, DUE = "$bound", "$owe", "$due"


def builds_terms(head: Any, body: Any) -> bool:
    """Whether a clause has a compound with a variable in it, outside its arithmetic."""
    goals = [goal for goal, _ in simple_goals(body) if functor(goal) not in ARITHMETIC]
    args = (deref(arg) for goal in (head, *goals) for arg in arguments(goal))
    return any(type(arg) is tuple and variables(arg) for arg in args)


def has_cut(body: Any) -> bool:
    return any(goal == "!" for goal, _ in simple_goals(body))


def with_waiting_negations(head: Any, body: Any) -> Any:
    """The body to compile in place of this one."""
    goals = [goal for goal, _ in simple_goals(body, CONNECTIVES)]
    if not any(map(_may_wait, goals[:-1])) or len(goals) > MAX_GOALS:
        return body
    if has_cut(body) or builds_terms(head, body):
        return body
    *earlier, last = chain(body, ",")
    bound = _binds(join(earlier))
    if earlier and functor(last) == functor(head) and _binds(last) & _denied(goals) <= bound:
        return ",", _rewrite(join(earlier), set(), []), last  # so that it stays a last call
    return _rewrite(body, set(), [])


def _denied(goals: list[Any]) -> set[Ref]:
    return set(variables(("negations", *filter(_may_wait, goals))))


def _may_wait(goal: Any) -> bool:
    if functor(goal) in NEGATIONS:  # \+ \+ G is how one tests G and keeps its variables free
        return functor(deref(goal[1])) not in NEGATIONS
    return is_a(goal, "\\=")


def _binds(goal: Any) -> set[Ref]:
    """The variables that a goal is expected to bind, whichever way it succeeds."""
    kind = functor(goal := deref(goal))
    if kind == (";", 2):
        return _binds(goal[1]) & _binds(goal[2])
    if kind in CONNECTIVES or kind == ("once", 1):
        return set().union(*map(_binds, goal[1:]))
    if kind == ("is", 2):
        return set(variables(goal[1]))
    if kind in _BIND_NOTHING or (kind == ("=", 2) and len(variables(goal)) > 1):
        return set()
    return set(variables(goal[-1] if kind in CONTROL else goal))


def _rewrite(body: Any, bound: set[Ref], later: list[tuple[Any, list[Any]]]) -> Any:
    """`later` has the goals that follow this body, each with the tests to put right after it."""
    goals: list[tuple[Any, list[Any]]] = [(goal, []) for goal in chain(body, ",")]
    done = []
    for position, (goal, tests) in enumerate(goals):
        following = goals[position + 1 :] + later
        if is_a(goal, ";"):
            done.append((";", *(_rewrite(side, bound, following) for side in goal[1:])))
        elif is_a(goal, "->") or is_a(goal, "*->"):  # a condition must decide by itself
            then = _rewrite(goal[2], bound | _binds(goal[1]), following)
            done.append((goal[0], _rewrite(goal[1], bound, []), then))
        elif is_a(goal, ","):
            done.append(_rewrite(goal, bound, following))
        else:
            done.append(_put_off(goal, bound, following) if _may_wait(goal) else goal)
        done += tests
        bound = bound | _binds(goal)
    return join(done)


def _put_off(negation: Any, bound: set[Ref], later: list[tuple[Any, list[Any]]]) -> Any:
    """Try a negation again after each later goal that may bind its variables."""
    free = [variable for variable in variables(negation) if variable not in bound]
    binders = [(goal, tests) for goal, tests in later if not _binds(goal).isdisjoint(free)]
    if not binders:
        return negation
    awaited = "awaited", *(each for each in free if any(each in _binds(g) for g, _ in binders))
    owed, paid = fresh(), fresh()
    for number, (_, tests) in enumerate(binders, 1):
        due = DUE, owed, paid, awaited if number < len(binders) else ("awaited", 0)
        tests.append((";", ("->", due, negation), "true"))
    return ";", ("->", (BOUND, awaited), negation), (OWE, owed)
