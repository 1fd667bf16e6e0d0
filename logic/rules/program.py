"""What a set of rules is like as a whole: what calls what, and how each is best answered.

Datalog, whose rules build no new terms, goes to the bottom-up evaluator if it is recursive or
rests on many facts. Everything else is searched top-down in the order written, as in Prolog, with
a table wherever recursion could go round in a circle.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from enum import Enum
from typing import Any

from peaslab.common import InputError, suggest
from peaslab.logic.datalog import Evaluator, Rule, is_transitive, rules_of
from peaslab.logic.datalog.clauses import FIXED, REFUSED, Clause, Predicate, chain, is_a, parts
from peaslab.logic.goals.goals import Goal
from peaslab.logic.goals.store import Facts
from peaslab.logic.rules.library import LIBRARY
from peaslab.logic.terms.terms import Cons, isvar, unknowns

Part = Facts | Clause  # a predicate is a list of these: runs of plain facts, and rules
FEW_FACTS = 500  # below this, searching afresh costs less than keeping results up to date
MAX_LAYERS = 40  # of Datalog on Datalog; each takes some of Python's stack


class Method(Enum):
    SEARCH = "top-down"
    DISTINCT = "top-down, each answer once"
    TABLE = "top-down, with a table"


def stratify(clauses: Iterable[Clause]) -> list[set[Predicate]]:
    """Groups of predicates that are defined through each other, each after those that it calls.

    Raises InputError if a predicate depends on its own negation.
    """
    clauses = [clause for clause in clauses if clause.calls]
    if not clauses:
        return []
    import networkx as nx

    graph = nx.DiGraph((clause.predicate, callee) for clause in clauses for callee in clause.calls)
    groups = nx.condensation(graph)
    group = groups.graph["mapping"]
    for clause in clauses:
        for callee, negative in clause.calls.items():
            if negative and group[callee] == group[clause.predicate]:
                back = " -> ".join(map(str, nx.shortest_path(graph, callee, clause.predicate)))
                raise clause.place.error(
                    f"The rules are not stratified, since {clause.predicate} -> not {back} makes "
                    "a predicate depend on its own negation (a condition or a findall counts as "
                    "one); negate only predicates that are defined without it."
                )
    return [groups.nodes[n]["members"] for n in nx.topological_sort(groups)][::-1]


class Program:
    """The rules of a knowledge base at one moment. Its tables of facts go on changing."""

    def __init__(
        self,
        definitions: Mapping[Predicate, Sequence[Part]],
        functions: Mapping[Predicate, Callable[..., Goal]],
        tabled: Set[Predicate],
    ) -> None:
        self.parts = {predicate: tuple(parts) for predicate, parts in definitions.items()}
        self.clauses = {
            predicate: [part for part in parts if isinstance(part, Clause)]
            for predicate, parts in definitions.items()
        }
        self.functions, self.tabled = dict(functions), tabled
        self.methods: dict[Predicate, Method] = {}
        self.evaluator = Evaluator()
        self.layers: dict[Predicate, int] = {}  # of the Datalog predicates
        self.under: dict[Predicate, set[Facts]] = {}  # the facts that each of those rests on
        self.recursive: dict[Predicate, frozenset[Predicate]] = {}  # each with its group
        self.transitive: set[Clause] = set()  # each is the only recursion of its predicate
        self.checked: set[Predicate] = set()
        self.retired = False  # once the rules have changed, and the evaluator is not kept up
        groups = stratify(clause for clauses in self.clauses.values() for clause in clauses)
        alone = self.parts.keys() - {predicate for group in groups for predicate in group}
        for group in [{predicate} for predicate in alone] + groups:
            if group <= self.parts.keys():
                self._classify(sorted(group))

    def _classify(self, group: list[Predicate]) -> None:
        clauses = [clause for predicate in group for clause in self.clauses[predicate]]
        callees = {callee for clause in clauses for callee in clause.calls}
        recursive, below = not callees.isdisjoint(group), callees.difference(group)
        layer = 1 + max((self.layers.get(callee, MAX_LAYERS) for callee in below), default=0)
        translated = {clause: rules_of(clause, recursive) for clause in clauses}
        flat = None not in translated.values()
        if flat and layer <= MAX_LAYERS:
            facts = {part for p in group for part in self.parts[p] if isinstance(part, Facts)}
            facts.update(*(self.under[callee] for callee in below))
            rules: dict[Predicate, list[Facts | list[Rule]]] = {
                p: [x if isinstance(x, Facts) else translated[x] or [] for x in self.parts[p]]
                for p in group
            }
            self.evaluator.define(rules, recursive)
            self.layers |= dict.fromkeys(group, layer)
            self.under |= dict.fromkeys(group, facts)
        if recursive:
            self.recursive |= dict.fromkeys(group, frozenset(group))
            loops = [clause for clause in clauses if not clause.calls.keys().isdisjoint(group)]
            only = translated[loops[0]] if len(loops) == 1 else None
            if only and len(only) == 1 and is_transitive(only[0]):
                self.transitive.update(loops)
            method = Method.TABLE if flat or _may_circle(clauses, set(group)) else Method.SEARCH
        else:
            plain = not clauses or any(map(_has_lists, clauses))  # which could be long to compare
            method = Method.SEARCH if plain else Method.DISTINCT
        for predicate in group:
            declared = predicate in self.tabled and clauses
            self.methods[predicate] = Method.TABLE if declared else method

    def prefers_bottom_up(self, predicate: Predicate) -> bool:
        if self.retired or predicate not in self.under or not self.clauses[predicate]:
            return False
        return predicate in self.recursive or sum(map(len, self.under[predicate])) > FEW_FACTS

    def check(self, query: Clause) -> None:
        """Raise InputError if the query could come to a predicate that is not defined."""
        stack, seen = [query], set()
        while stack:
            clause = stack.pop()
            for callee in clause.calls:
                if callee in self.checked or callee in seen:
                    continue
                if callee in self.parts:
                    stack += self.clauses[callee]
                elif callee not in self.functions and callee not in LIBRARY:
                    raise self.unknown(callee, clause)
                seen.add(callee)
        self.checked |= seen

    def unknown(self, predicate: Predicate, clause: Clause) -> InputError:
        name = predicate.name
        known = [*self.parts, *self.functions, *(Predicate(*p) for p in [*LIBRARY, *sorted(FIXED)])]
        if name in REFUSED:
            message = REFUSED[name]
        elif namesakes := [str(p) for p in dict.fromkeys(known) if p.name == name]:
            message = (
                f"There is no predicate {predicate}, only {' and '.join(namesakes)}; "
                "check the number of arguments."
            )
        else:
            near = suggest(name, {p.name: 0 for p in reversed(known)})
            message = (
                f"There is no predicate {predicate}{near}; define it, or declare it with "
                f"`:- dynamic {predicate}.` if it may have no facts."
            )
        return clause.place.error(message, at=name)


def _may_circle(clauses: list[Clause], group: set[Predicate]) -> bool:
    """Whether recursion could come back to the same call, so that it needs a table.

    A table costs a copy of the arguments at each call, which would make recursion down a list
    quadratic. So there is none if every recursive call takes one argument apart, or if the rules
    build lists or count down a single line of calls, and do some work before they recurse.
    """
    shrinking = set(range(min(predicate.arity for predicate in group)))
    builds = left_recursive = False
    for clause in clauses:
        goals = [goal for goal, _ in clause.goals()]
        calls = [parts(goal)[1] for goal in goals if parts(goal)[0] in group]
        for args in calls:
            shrinking = {i for i in shrinking if _is_inside(args[i], clause.args[i])}
        if calls:
            firsts = [chain(branch, ",")[0] for branch in chain(clause.body, ";")]
            left_recursive |= any(parts(first)[0] in group for first in firsts)
            counts = len(calls) == 1 and any(is_a(goal, "is") for goal in goals)
            builds |= counts or _has_lists(clause)
    return not shrinking and (left_recursive or not builds)


def _has_lists(clause: Clause) -> bool:
    terms = [*clause.args, *(arg for goal, _ in clause.goals() for arg in parts(goal)[1])]
    return any(isinstance(term, Cons) for term in terms)


def _is_inside(part: Any, whole: Any) -> bool:
    if isinstance(part, Cons) and isinstance(whole, Cons):  # as [Y | T] is inside [X, Y | T]
        return bool(isinstance(whole.tail, Cons) and part == whole.tail)
    return isvar(part) and not isvar(whole) and part in set(unknowns(whole, {}))
