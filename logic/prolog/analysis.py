"""What a predicate is like as a whole: what it calls, and whether that is safe to rearrange."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from peaslab.logic.prolog.arithmetic import UNSTEADY
from peaslab.logic.prolog.cells import functor, symbols
from peaslab.logic.prolog.clauses import ARITHMETIC, CONTROL, ORDERINGS, Clause, simple_goals
from peaslab.logic.prolog.negation import TYPE_TESTS, builds_terms, has_cut
from peaslab.logic.prolog.procedures import Procedure

# The built-in predicates that give no term or number that they were not given.
_MAKE_NOTHING = (ARITHMETIC - {("is", 2)}) | ORDERINGS | TYPE_TESTS
_MAKE_NOTHING |= {(name, 2) for name in ("=", "\\=", "dif", "member", "memberchk")}
_MAKE_NOTHING |= {(name, 0) for name in ("true", "fail", "false", "!")}


@dataclass(eq=False)
class Group:
    """Predicates that are defined through each other, or one that is not recursive."""

    members: list[Procedure]
    below: list["Group"]  # the groups that its rules call
    recursive: bool = False
    recurses: bool = False  # it, or anything of the program's that it calls, is recursive
    stratified: bool = True  # no member is called inside a test, such as a negation
    cuts: bool = False  # a member has a cut
    builds: bool = False  # a member builds terms or numbers
    grows: bool = False  # it, or anything that it calls, does
    effects: bool = False  # it may print, assert, draw at random or call an unknown goal


class Analysis:
    """The groups of a database's predicates. Each is worked out when it is first needed."""

    def __init__(self, database: Any) -> None:
        self.database = database
        self.groups: dict[Procedure, Group] = {}

    def calls(self, body: Any) -> Iterator[tuple[Procedure, Any, bool]]:
        """The procedure of each goal in a body, the goal, and whether it is inside a test."""
        database = self.database
        through = {kind for kind in CONTROL if not database.defines(*kind)}
        for goal, tested in simple_goals(body, through):
            kind = functor(goal) if type(goal) in (str, tuple) else ("call", 1)
            yield database.procedure(*kind), goal, tested

    def has_effects(self, body: Any) -> bool:
        return any(_is_unsteady(goal) or self.group(p).effects for p, goal, _ in self.calls(body))

    def reaches(self, body: Any, procedure: Procedure) -> bool:
        """Whether running a body may come to call a procedure."""
        groups = list({self.group(callee) for callee, _, _ in self.calls(body)})
        seen = set(groups)
        for group in groups:  # which grows as it goes
            groups += (new := set(group.below) - seen)
            seen |= new
        return self.groups.get(procedure) in seen

    def group(self, procedure: Procedure) -> Group:
        if procedure not in self.groups:
            for members in self._components(procedure):
                self.groups |= dict.fromkeys(members, self._describe(members))
        return self.groups[procedure]

    def _rules(self, procedure: Procedure) -> Iterable[Clause]:
        return () if procedure.unruly else procedure.rules

    def _callees(self, procedure: Procedure) -> Iterator[Procedure]:
        analysis = procedure.database.analysis if procedure.rules else self
        return (p for rule in self._rules(procedure) for p, _, _ in analysis.calls(rule.body))

    def _components(self, start: Procedure) -> Iterator[list[Procedure]]:
        """The new groups that a procedure reaches, lowest first (Gabow's method)."""
        path, number, starts = [start], {start: 0}, [0]
        stack = [(start, self._callees(start))]
        while stack:
            procedure, callees = stack[-1]
            callee = next(callees, None)
            if callee is None:
                stack.pop()
                if starts[-1] == number[procedure]:
                    yield path[starts[-1] :]
                    del path[starts.pop() :]
            elif callee in self.groups:
                continue
            elif callee in number:  # a way back, so all that lies between is one group
                while starts[-1] > number[callee]:
                    starts.pop()
            else:
                number[callee] = len(path)
                starts.append(len(path))
                path.append(callee)
                stack.append((callee, self._callees(callee)))

    def _describe(self, members: list[Procedure]) -> Group:
        group, inside = Group(members, []), set(members)
        below: dict[Group, None] = {}
        for member in members:
            group.effects |= member.effects or member.unruly
            for rule in self._rules(member):
                group.cuts |= has_cut(rule.body)
                group.builds |= builds_terms(rule.head, rule.body)
                for callee, goal, tested in member.database.analysis.calls(rule.body):
                    group.effects |= _is_unsteady(goal)
                    group.builds |= callee.system and callee.key not in _MAKE_NOTHING
                    if callee in inside:
                        group.recursive = True
                        group.stratified &= not tested
                    else:
                        below[self.groups[callee]] = None
        group.below = list(below)
        group.effects |= any(each.effects for each in below)
        if not members[0].system:
            group.grows = group.builds or any(each.grows for each in below)
            group.recurses = group.recursive or any(each.recurses for each in below)
        return group


def _is_unsteady(goal: Any) -> bool:
    if functor(goal) not in ARITHMETIC:
        return False
    return any(functor(part)[0] in UNSTEADY for part in symbols(goal))
