"""Recursion that builds no terms ends, and still gives Prolog's answers in Prolog's order.

Such rules can go on for ever only by coming back to a call that is already running. So they run
just as in Prolog, while each call is compared with those around it. An inner call that repeats an
outer one would give the same answers in the same order, so it reads the outer one's list. Once it
has read them all, Prolog would never find anything new again. Only then does another method take
over, to find the answers that are left.

That gives each answer of a call once, which is right as long as repeats cannot be noticed. Where
they can, as inside findall, the call is first tried on the side. If it ends, it runs as plain
Prolog. If it does not, each answer is given once, unless `limit` or `call_nth` is counting them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from peaslab.logic.prolog.analysis import Group
from peaslab.logic.prolog.builtins.collecting import collect
from peaslab.logic.prolog.cells import Ref, copy, row_key
from peaslab.logic.prolog.errors import PrologError
from peaslab.logic.prolog.machine import FAIL, Code, Frame, Machine
from peaslab.logic.prolog.observers import Observer
from peaslab.logic.prolog.procedures import Procedure
from peaslab.logic.prolog.tabling import Answer, Row, TableSpace, answer_row, replay
from peaslab.logic.prolog.waiting import ANSWER, settle

# Gives all the answers to a call at once, if it can: for each, the keys of its variables' values.
Shortcut = Callable[[Machine, Procedure, Frame], list[Row] | None]


@dataclass(eq=False)
class RecursiveCall:
    """A call of a recursive predicate, and its answers so far."""

    key: Any
    free: list[Ref]
    height: int
    answers: dict[Row, Any] = field(default_factory=dict)  # each with what an observer kept
    order: list[Answer] = field(default_factory=list)
    last_calls: dict[Any, Ref] = field(default_factory=dict)
    running: bool = False  # rather than finished, or waiting for a redo


@dataclass
class GroupMemory:
    """What a query has learnt about a group, while no clause changes."""

    version: int
    finished: dict[Any, RecursiveCall] = field(default_factory=dict)
    tables: TableSpace = field(default_factory=TableSpace)


@dataclass(eq=False)
class Recursion:
    """One call of a group from outside it, and how the calls inside it are being answered."""

    group: Group
    memory: GroupMemory
    method: str  # "checked", "plain" or "tabled"
    trial: bool = False  # it is run only to see whether it ends
    hasty: bool = False  # all its answers are wanted, so Prolog would not end after any repeat
    repeats: bool = False  # an answer is given as often as Prolog would give it
    height: int = 0
    looped: bool = False
    calls: dict[Any, RecursiveCall] = field(default_factory=dict)


class LoopCheck:
    """The code of a recursive predicate that builds no terms."""

    def __init__(
        self, procedure: Procedure, group: Group, code: Code, tabled_code: Code, shortcut: Shortcut
    ) -> None:
        self.procedure, self.group, self.code, self.shortcut = procedure, group, code, shortcut
        self.tabled_code = tabled_code

    def enter(self, m: Machine, frame: Frame) -> Frame | None:
        recursion = m.recursion
        inside = recursion is not None and recursion.group is self.group
        if inside and recursion.method == "plain":
            return self.code(m, frame)
        if inside and recursion.method == "tabled":
            return recursion.memory.tables.call(m, self.procedure, self.tabled_code, frame)  # type: ignore[no-any-return]
        free: dict[Ref, int] = {}
        key = self.procedure, row_key(frame[1:-1], free)
        m.spend(2 + sum(len(each) for each in key[1] if type(each) is tuple))
        if m.hooked and any(variable.hooks for variable in free):
            # Its answers are kept for other calls, so they must not be sifted by these hooks.
            plain = copy(args := ("args", *frame[1:-1]))
            return self.enter, *plain[1:], (_unify, args, plain, frame[-1])
        if inside:
            return self._checked(m, recursion, key, list(free), frame)
        return self._from_outside(m, key, list(free), frame)

    def _from_outside(self, m: Machine, key: Any, free: list[Ref], frame: Frame) -> Frame | None:
        k, memory = frame[-1], self._memory(m.tables)
        if not m.distinct and self._ends(m, frame):
            return self.code, *frame[1:-1], _within(m, Recursion(self.group, memory, "plain"), k)
        if m.counting:
            recursion = Recursion(self.group, GroupMemory(memory.version), "checked", repeats=True)
        elif not free and (rows := self.shortcut(m, self.procedure, frame)) is not None:
            return k if rows else None  # there is no order to keep
        else:
            hasty = k is ANSWER or k[0] is collect
            recursion = Recursion(self.group, memory, "checked", hasty=hasty)
        recursion.height = m.push((self._rest, recursion, key, free, frame, k))
        return self._checked(m, recursion, key, free, (*frame[:-1], _within(m, recursion, k)))

    def _memory(self, tables: dict[Any, Any]) -> GroupMemory:
        version = self.procedure.database.version
        if self.group not in tables or tables[self.group].version != version:
            tables[self.group] = GroupMemory(version)
        return tables[self.group]  # type: ignore[no-any-return]

    def _ends(self, m: Machine, frame: Frame) -> bool:
        """Whether Prolog would come to the end of a call's answers, or to an error."""
        trial = Machine(m.database, m.budget, m.observer and Observer())
        trial.tables, trial.distinct = m.tables.setdefault("trials", {}), True
        memory = self._memory(trial.tables)
        trial.recursion = recursion = Recursion(self.group, memory, "checked", True, True)
        trial.push(FAIL)
        try:
            any(trial.run((self.enter, *copy(("args", *frame[1:-1]))[1:], FAIL)))
        except PrologError:
            return True
        return not recursion.looped

    def _checked(
        self, m: Machine, recursion: Recursion, key: Any, free: list[Ref], frame: Frame
    ) -> Frame | None:
        k, wanted = frame[-1], ("answer", *free)
        if finished := recursion.memory.finished.get(key):
            return replay(m, wanted, iter(finished.order), k)
        if (outer := recursion.calls.get(key)) and outer.running:
            return replay(m, wanted, _so_far(m, recursion, outer), k)
        if k[0] is _record and k[1].free == free and not recursion.repeats:
            # A last call whose answers are its caller's needs no list, or a chain of n calls would
            # pass each answer through n of them. Its token lasts while it is running.
            if token := k[1].last_calls.get(key):
                return _give_up(m, recursion) if token.ref else None
            k[1].last_calls[key] = m.token()
            return self.code(m, frame)
        call = recursion.calls[key] = RecursiveCall(key, free, len(m.choices))
        m.push((_finish, call, recursion, k))
        m.assign(call, "running", True)
        return self.code, *frame[1:-1], (_record, call, recursion, k)

    def _rest(self, m: Machine, rest: Frame) -> Frame | None:
        """After a loop: the answers that Prolog would never have come to."""
        _, recursion, key, free, frame, k = rest
        if not recursion.looped:
            return None
        given = recursion.calls[key].answers
        if (rows := self.shortcut(m, self.procedure, frame)) is not None:
            return replay(m, ("answer", *free), ((r, None) for r in rows if r not in given), k)
        tabled = Recursion(self.group, recursion.memory, "tabled")
        return self.enter, *frame[1:-1], _within(m, tabled, (_unless_given, given, free, k))


def _within(m: Machine, recursion: Recursion, k: Frame) -> Frame:
    """Make this the current recursion, until the frame that is returned is reached."""
    leave = _leave, m.recursion, k
    m.assign(m, "recursion", recursion)
    return leave


def _leave(m: Machine, frame: Frame) -> Any:
    m.assign(m, "recursion", frame[1])
    return frame[2]


def _unify(m: Machine, frame: Frame) -> Any:
    return frame[3] if m.unify(frame[1], frame[2]) else None


def _unless_given(m: Machine, frame: Frame) -> Any:
    _, given, free, k = frame
    return None if row_key(free, {}) in given else k


def _record(m: Machine, frame: Frame) -> Any:
    _, call, recursion, k = frame
    if m.waits and (owed := settle(m, call.height, frame)):
        return owed
    if (row := answer_row(m, call.free)) in call.answers and not recursion.repeats:
        return None
    call.answers[row] = kept = m.observer and m.observer.remember(m)
    call.order.append((row, kept))
    m.assign(call, "running", False)
    if not (call.free or recursion.trial or recursion.repeats):  # it can have no other answer
        del m.choices[call.height :]
        recursion.memory.finished[call.key] = call
    return k


def _finish(m: Machine, frame: Frame) -> None:
    _, call, recursion, _ = frame
    recursion.memory.finished[call.key] = call
    call.last_calls.clear()


def _so_far(m: Machine, recursion: Recursion, outer: RecursiveCall) -> Iterator[Answer]:
    if not recursion.hasty:
        yield from outer.order  # which grows meanwhile
    _give_up(m, recursion)


def _give_up(m: Machine, recursion: Recursion) -> Any:
    """Drop all the choices of a recursion, so that failing leads to `LoopCheck._rest`."""
    recursion.looped = True
    del m.choices[recursion.height + 1 :]
