"""Calling goals, catching errors, and goals that wait."""

from functools import partial
from itertools import count
from typing import Any

from peaslab.logic.prolog.cells import (
    CONS,
    Hooks,
    Ref,
    Renaming,
    arguments,
    chain,
    deref,
    functor,
    is_a,
    key,
    rebuild,
    variables,
)
from peaslab.logic.prolog.cleanups import Cleanup, clean_up
from peaslab.logic.prolog.errors import (
    Halted,
    Thrown,
    need_callable,
    need_integer,
    need_natural,
    unbound,
)
from peaslab.logic.prolog.machine import FAIL, Frame, Machine, Undo, call, leave_catch
from peaslab.logic.prolog.negation import BOUND, DUE, OWE
from peaslab.logic.prolog.procedures import add_builtin, builtin, control
from peaslab.logic.prolog.waiting import Wait

MAX_EXTRA = 8  # arguments that call/N adds

builtin("true", "!", "otherwise")(lambda m: True)
builtin("fail", "false")(lambda m: False)
builtin(OWE)(lambda m, owed: m.unify(owed, "true"))


@builtin(BOUND)
def _all_bound(m: Machine, awaited: Any) -> bool:
    return all(type(deref(each)) is not Ref for each in arguments(awaited))


@builtin(DUE)
def _is_due(m: Machine, owed: Any, paid: Any, awaited: Any) -> bool:
    """Whether a negation that has been put off is to run now. See negation.py."""
    is_open = deref(owed) == "true" and type(deref(paid)) is Ref
    return is_open and _all_bound(m, awaited) and m.unify(paid, "true")


def _extended(goal: Any, extra: Frame) -> Any:
    goal = need_callable(goal)
    return (functor(goal)[0], *arguments(goal), *extra) if extra else goal


def _call(m: Machine, frame: Frame) -> Any:
    return m.database.frame_for(m, _extended(frame[1], frame[2:-1]), frame[-1])


def _lambda(m: Machine, frame: Frame) -> Any:
    """[X, Y]>>Goal is copied for each call, but for the variables in Free of Free/[X, Y]>>Goal."""
    _, parameters, goal, *args, k = frame
    shared = Renaming()
    if is_a(parameters := deref(parameters), "/"):
        shared.update((each, each) for each in variables(parameters[1]))
        parameters = parameters[2]
    _, parameters, goal = rebuild((">>", parameters, goal), shared.__getitem__, m.spend)
    names = chain(parameters, CONS)[:-1]
    if not all(map(m.unify, names, args)):
        return None
    return m.database.frame_for(m, _extended(goal, tuple(args[len(names) :])), k)


for _extra in range(MAX_EXTRA + 1):
    add_builtin("call", 1 + _extra, _call, effects=True)
    add_builtin(">>", 2 + _extra, _lambda, effects=True)


@control(":", effects=True)
def _in_module(m: Machine, module: Any, goal: Any, k: Frame) -> Frame:
    return call, goal, k


@control("catch", "catch_with_backtrace", effects=True)
def _catch(m: Machine, goal: Any, catcher: Any, recovery: Any, k: Frame) -> Frame:
    leave = leave_catch, catcher, recovery, m.push(FAIL), m.catching, k
    m.assign(m, "catching", True)
    m.spend(10)
    return call, goal, leave


@control("call_cleanup", effects=True)
def _call_cleanup(m: Machine, goal: Any, cleanup: Any, k: Frame) -> Frame:
    opened = Cleanup(need_callable(cleanup), len(m.choices), m.cleanups)
    m.assign(m, "cleanups", opened)
    m.push((_cleanup_at_failure, opened, k))
    return call, goal, (_cleanup_at_exit, opened, k)


def _cleanup_at_failure(m: Machine, frame: Frame) -> Any:
    _, opened, k = frame
    return clean_up(m, opened.height, (FAIL[0], k))  # which keeps any catch/3 along k in force


def _cleanup_at_exit(m: Machine, frame: Frame) -> Any:
    _, opened, k = frame
    if any(choice is not FAIL for _, choice in reversed(m.choices[opened.height + 1 :])):
        return k
    if len(m.choices) == opened.height + 1:
        m.choices.pop()
    return clean_up(m, opened.height, k) or k


@builtin("throw")
def _throw(m: Machine, ball: Any) -> bool:
    raise unbound() if type(deref(ball)) is Ref else Thrown(ball)


@builtin("halt", effects=True)
def _halt(m: Machine) -> bool:
    raise Halted


builtin("halt", effects=True)(lambda m, status: need_integer(status) is not None and _halt(m))


@control("repeat")
def _repeat(m: Machine, k: Frame) -> Frame:
    return _again, k


def _again(m: Machine, frame: Frame) -> Any:
    m.push(frame)
    return frame[1]


@control("call_nth", effects=True)
def _call_nth(m: Machine, goal: Any, nth: Any, k: Frame) -> Frame | None:
    if type(deref(nth)) is not Ref and need_natural(nth) == 0:
        return None
    after = _count_answer, count(1), nth, len(m.choices), m.counting, k
    m.assign(m, "counting", True)
    return call, goal, after


def _count_answer(m: Machine, frame: Frame) -> Any:
    _, numbers, nth, height, counting, k = frame
    is_last = type(deref(nth)) is int
    if not m.unify(nth, next(numbers)):
        return None
    m.assign(m, "counting", counting)
    return (_cut_to, height, k) if is_last else k


def _cut_to(m: Machine, frame: Frame) -> Any:
    _, height, k = frame
    if due := clean_up(m, height, frame):
        return due
    del m.choices[height:]
    return k


@control("distinct", effects=True)
def _distinct(m: Machine, witness: Any, goal: Any, k: Frame) -> Frame:
    return call, goal, (_unless_seen, witness, set(), k)


def _unless_seen(m: Machine, frame: Frame) -> Any:
    _, witness, seen, k = frame
    if (form := key(witness)) in seen:
        return None
    seen.add(form)
    m.spend(len(form) if type(form) is tuple else 1)
    return k


class _Excluded:
    """The hook for a run of `dif` goals between one variable and names or whole numbers."""

    def __init__(self, variable: Ref) -> None:
        self.variable, self.values = variable, Hooks()  # whose size can be taken back

    def wake(self, m: Machine, variable: Ref) -> bool:
        if type(value := deref(variable)) is Ref:
            return all(_dif(m, value, each) for each in list(self.values))
        return not (isinstance(value, int | str) and value in self.values)

    def goals(self) -> list[Any]:
        return [("dif", self.variable, each) for each in self.values]


@builtin("dif")
def _dif(m: Machine, left: Any, right: Any) -> bool:
    if type(x := deref(left)) is Ref and type(value := deref(right)) in (int, str):
        hook = next(reversed(x.hooks)) if x.hooks else None
        if type(hook) is not _Excluded:
            m.watch(x, hook := _Excluded(x))
        m.trail.append(Undo(hook.values, "size"))
        m.spend(5)
        hook.values[value] = None
        return True

    def attempt() -> bool | list[Ref]:
        bindings = m.unifier(left, right)
        if not bindings:
            return bindings is None
        # They cannot become equal unless the first of these bindings comes about.
        return [each for each in bindings[0] if type(each) is Ref]

    return Wait(("dif", left, right), attempt).wake(m)


@builtin("?=")
def _decided(m: Machine, left: Any, right: Any) -> bool:
    return not m.unifier(left, right)


def _woken(goal: Any, m: Machine, frame: Frame) -> Frame:
    return call, goal, frame[1]


@control("freeze", effects=True)
def _freeze(m: Machine, variable: Any, goal: Any, k: Frame) -> Frame:
    def attempt() -> bool | list[Ref]:
        if type(cell := deref(variable)) is Ref:
            return [cell]
        m.schedule(partial(_woken, goal))
        return True

    Wait(("freeze", variable, goal), attempt).wake(m)
    return k


@control("$wait_when", effects=True)
def _wait_when(m: Machine, term: Any, then: Any, k: Frame) -> Frame:
    """Try when(Term, Then) again once any variable of the term is bound."""
    goal = "when", term, then

    def attempt() -> bool:
        m.schedule(partial(_woken, goal))
        return True

    wait = Wait(goal, attempt)
    for variable in variables(term):
        m.watch(variable, wait)
    return k
