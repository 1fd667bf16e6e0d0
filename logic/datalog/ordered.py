"""All the answers of a Datalog query in Prolog's order, worked out a list at a time.

Bottom-up evaluation finds answers in no useful order. Here a rule's literals are joined from left
to right over a list of partial solutions, which keeps the order that backtracking would give. Each
call's answers are remembered, and a repeat of a solution is dropped, as it can lead to nothing new.
A last call whose answers are just the query's needs no list, or a chain of n would fill n of them.

A call that meets itself would keep Prolog going for ever. The search stops there, and the answers
that are left come from the bottom-up evaluator, as do those of any call that is only a test.
"""

import operator
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import compress, repeat, starmap
from typing import Any, NamedTuple

from peaslab.logic.datalog.evaluator import Evaluator
from peaslab.logic.datalog.joins import ROW_COST
from peaslab.logic.datalog.rules import (
    Atom,
    Blank,
    DatalogRule,
    Literal,
    Test,
    binds,
    isvar,
    variables,
)
from peaslab.logic.store import Columns, Facts, Row, others, picker

Answers = dict[Row, None]  # in order; each has the values of the columns that were not given
Request = tuple[Any, Columns, Row]  # a predicate, the columns that are given, and their values
Running = Generator[Any, None, Any]  # a call; it yields a request, or a last call, to be run first
Pick = Callable[[Row], Row]

# A predicate's rules and runs of facts, as they were written. None if its order does not matter.
Definition = Callable[[Any], Sequence[DatalogRule | Facts] | None]


class JoinStage(NamedTuple):
    """One literal. `given` takes its known arguments from a partial solution, and `kept` the rest
    that is needed later. The values that it finds are put after those."""

    literal: Literal
    columns: Columns
    given: Pick
    key: Callable[[Row], Any]  # the same as a table has it: one value is bare
    kept: Pick | None  # None if all is needed
    is_filter: bool
    may_repeat: bool  # whether it drops a variable, so that two solutions may become the same


class Pipeline(NamedTuple):
    constants: Row  # the first partial solution is these, and then the call's values
    stages: list[JoinStage]
    answer: Pick | None  # None if the last solutions are the answers as they stand
    last_call: JoinStage | None  # the last stage, if its answers are the rule's own


class OrderedSearch:
    """Raises BudgetError if its lists outgrow the evaluator's budget."""

    def __init__(self, evaluator: Evaluator, definition: Definition) -> None:
        self.evaluator, self.definition = evaluator, cache(definition)
        self.parts = cache(self._parts)
        self.known: dict[Request, Answers] = {}
        self.unfinished: set[Request] = set()  # still running, or cut short by a loop
        self.ended: dict[Request, bool] = {}  # for each last call: whether it has come to its end
        self.bottom_up = False
        self.rows = 0

    def answers(self, query: DatalogRule) -> Answers:
        """The rows of a rule's head."""
        pipeline = _pipeline(query, ())
        found, looped = self._drive(self._answer([pipeline], (), (), {}))
        if looped:
            self.bottom_up, self.known = True, {}
            found |= self._drive(self._answer([pipeline], (), ()))[0]
        self.known.clear()  # or the garbage collector would have to find all those lists
        return found

    def _drive(self, first: Running) -> tuple[Answers, bool]:
        """Run a call, and the calls that it asks for, on a stack of our own."""
        stack: list[tuple[Any, Running]] = [(None, first)]
        while True:
            request, call = stack[-1]
            try:
                inner = next(call)
            except StopIteration as end:
                stack.pop()
                if not stack:
                    return end.value  # type: ignore[no-any-return]
                if request is not None:
                    self.known[request], looped = end.value
                    if not looped:
                        self.unfinished.remove(request)
            else:
                if not isinstance(inner, tuple):
                    stack.append((None, inner))
                    continue
                self.known[inner] = {}
                self.unfinished.add(inner)
                stack.append((inner, self._answer(self.parts(*inner[:2]), *inner[1:])))

    def _parts(self, predicate: Any, columns: Columns) -> list[Any]:
        """A pipeline for each rule, and a table for each run of facts."""
        parts = self.definition(predicate) or ()
        return [part if isinstance(part, Facts) else _pipeline(part, columns) for part in parts]

    def _answer(
        self, parts: list[Any], columns: Columns, values: Row, final: Answers | None = None
    ) -> Running:
        """A call's answers, and whether it looped. They go into `final` if they are the query's."""
        found = {} if final is None else final
        looped = False
        for part in parts:
            if type(part) is not Pipeline:
                rests = part.match(columns, values)
                found |= dict.fromkeys(zip(rests) if len(columns) == part.arity - 1 else rests)
                continue
            rows: Any = [part.constants + values]
            for stage in part.stages:
                if stage.is_filter:
                    rows = self._filter(stage, rows)
                else:
                    keys = list(map(stage.given, rows))
                    matches = self._look_up(stage, keys)
                    if matches is None and final is not None and stage is part.last_call:
                        looped |= yield from self._last_calls(stage, keys, final)
                        rows = ()
                        break
                    if matches is None:
                        matches, stopped = yield from self._call(stage, keys)
                        looped |= stopped
                    rows = self._extend(stage, rows, matches)
                if not rows:
                    break
            rows = _taken(part.answer, rows)
            found |= rows if type(rows) is dict else dict.fromkeys(rows)
            if looped:
                break
        return found, looped

    def _call(self, stage: JoinStage, keys: list[Row]) -> Running:
        """The answers to a call for each key, up to the first that loops."""
        matches = []
        for request in zip(repeat(stage.literal[0]), repeat(stage.columns), keys):
            if request not in self.known:
                yield request
            matches.append(self.known[request])
            if request in self.unfinished:
                return matches, True
        return matches, False

    def _last_calls(self, stage: JoinStage, keys: list[Row], final: Answers) -> Running:
        """The same, for calls whose answers go straight to the query. Says whether one looped."""

        def run(request: Request) -> Running:
            self.ended[request] = False
            _, looped = yield from self._answer(self.parts(*request[:2]), *request[1:], final)
            self.ended[request] = not looped

        for request in zip(repeat(stage.literal[0]), repeat(stage.columns), keys):
            if request not in self.ended:
                yield run(request)
            if not self.ended[request]:
                return True
        return False

    def _table(self, literal: Literal) -> Facts | None:
        """That of a predicate which has only facts."""
        parts = self.definition(literal.source) if isinstance(literal, Atom) else None
        return parts[0] if parts and len(parts) == 1 and isinstance(parts[0], Facts) else None

    def _look_up(self, stage: JoinStage, keys: list[Row]) -> list[Any] | None:
        """What the literal finds for each key, unless that takes calls."""
        literal, columns = stage.literal, stage.columns
        if isinstance(literal, Test):
            return [((value,),) for value in literal.function(keys)]
        if (table := self._table(literal)) is not None:
            return list(map(table.index(columns).get, _bare(columns, keys), repeat(())))
        if not self.bottom_up and self.definition(literal.source) is not None:
            return None
        self.evaluator.table_for(literal.source, columns, _bare(columns, keys))
        found = {key: self.evaluator.match(literal.source, columns, key) for key in set(keys)}
        return [found[key] for key in keys]

    def _extend(self, stage: JoinStage, rows: Iterable[Row], matches: list[Any]) -> Any:
        count = sum(map(len, matches))
        self.evaluator.allow(ROW_COST * (self.rows + count))
        pairs = zip(_taken(stage.kept, rows), matches, strict=False)
        table = self._table(stage.literal)
        if table is not None and len(stage.columns) == table.arity - 1:  # so a rest is a bare value
            longer: Any = [start + (rest,) for start, rests in pairs for rest in rests]  # noqa: RUF005
            longer = dict.fromkeys(longer) if stage.may_repeat else longer
        elif not stage.may_repeat:
            longer = [start + rest for start, rests in pairs for rest in rests]
        else:
            longer = {start + rest: None for start, rests in pairs for rest in rests}
        self.rows += len(longer)
        return longer

    def _filter(self, stage: JoinStage, rows: Iterable[Row]) -> Any:
        literal, columns = stage.literal, stage.columns
        passes: Iterable[Any]
        if isinstance(literal, Test):
            passes = literal.function(map(stage.given, rows))
        elif (table := self._table(literal)) is None:
            keys = list(map(stage.key, rows))
            passes = self.evaluator.table_for(literal.source, columns, keys).has(columns, keys)
        elif len(columns) == table.arity:
            passes = map(table.rows.__contains__, map(stage.given, rows))
        else:
            passes = map(table.index(columns).__contains__, map(stage.key, rows))
        if isinstance(literal, Atom) and literal.negated:
            passes = map(operator.not_, passes)
        left = _taken(stage.kept, compress(rows, passes))
        return dict.fromkeys(left) if stage.may_repeat else list(left)


def _bare(columns: Columns, keys: list[Row]) -> list[Any]:
    """As the evaluator has them."""
    return [key for (key,) in keys] if len(columns) == 1 else keys


def _taken(pick: Pick | None, rows: Iterable[Row]) -> Iterable[Row]:
    return rows if pick is None else map(pick, rows)


def _taker(places: Sequence[int]) -> Pick:
    """Like `picker`, but it always gives a tuple."""
    if len(places) == 1:
        return operator.itemgetter(slice(places[0], places[0] + 1))
    return picker(tuple(places))


def _pipeline(rule: DatalogRule, columns: Columns) -> Pipeline:
    head, literals = rule.head.args, (rule.head, *rule.body)
    constants = tuple({arg: None for each in literals for arg in _args(each) if not isvar(arg)})
    names = list(constants)  # what each place in a partial solution holds
    given, checks = _distinct([head[column] for column in columns], names)
    names += given
    wanted = [head[column] for column in others(columns, len(head))]
    body = list(_as_written([*checks, *rule.body], set(names)))
    stages = []
    for number, literal in enumerate(body):
        later = {*wanted, *(arg for each in body[number + 1 :] for arg in _args(each))}
        known = tuple(i for i, arg in enumerate(_args(literal)) if arg in names)
        new = [arg for arg in _args(literal) if arg not in names]
        is_filter = not later.intersection(new) and not (new and isinstance(literal, Test))
        kept = [name for name in names if name in later]
        dropped = set(names) - set(kept) - set(constants) - set(given)
        places = tuple(names.index(_args(literal)[i]) for i in known)
        inputs = _taker(places), picker(places)
        keep = None if kept == names else _taker([names.index(name) for name in kept])
        stages.append(JoinStage(literal, known, *inputs, keep, is_filter, bool(dropped)))
        names = kept if is_filter else kept + new
    answer = None if names == wanted else _taker([names.index(name) for name in wanted])
    hands_on = stages and answer is None and not kept
    return Pipeline(constants, stages, answer, stages[-1] if hands_on else None)


def _args(literal: Literal) -> tuple[Any, ...]:
    return literal.args if isinstance(literal, Atom) else literal.needs + literal.result


def _distinct(args: Iterable[Any], taken: Iterable[Any]) -> tuple[list[Any], list[Literal]]:
    """New variables in place of arguments that are taken or repeated, and tests to tie them."""
    names: list[Any] = []
    checks: list[Literal] = []
    for arg in args:
        if arg in names or arg in taken:
            checks.append(Test(partial(starmap, operator.eq), (arg, arg := Blank())))
        names.append(arg)
    return names, checks


def _as_written(body: list[Literal], known: set[Any]) -> Iterator[Literal]:
    """The literals in order, but that each test waits for its variables, as in our Prolog."""
    while body:
        literal = body.pop(
            next(i for i, x in enumerate(body) if known.issuperset(variables(x.needs)))
        )
        if isinstance(literal, Test):
            result, checks = _distinct(literal.result, known)
            literal = literal._replace(result=tuple(result))
        else:
            fresh, checks = _distinct([arg for arg in literal.args if arg not in known], ())
            args = tuple(arg if arg in known else fresh.pop(0) for arg in literal.args)
            literal = literal._replace(args=args)
        body[:0] = checks
        known.update(binds(literal))
        yield literal
