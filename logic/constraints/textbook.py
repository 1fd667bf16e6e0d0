"""The textbook's strategies, written to be read: backtracking and min-conflicts.

Backtracking can add forward checking or arc consistency, the minimum-remaining-values and
least-constraining-value rules, and conflict-directed backjumping.
"""

import math
import random
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from unification import Var

from peaslab.logic.constraints.effort import Effort
from peaslab.logic.constraints.expressions import AllOf, Constraint, Expression, as_sum
from peaslab.logic.constraints.problem import CSP
from peaslab.logic.constraints.vocabulary import AllDifferent, Clue

Domains = dict[Var, Sequence[Any]]
Rule = tuple[Constraint, Constraint]  # a constraint, and what a trace should call it

MAX_COMBINATIONS = 2000  # an arc of a wider constraint waits until its other ends have narrowed
NOISE = 0.03  # how often min-conflicts moves at random, which frees it from a local minimum


class Backtracking:
    """Depth-first search. `inference` is "backtracking" (none), "forward" or "arc"."""

    def __init__(
        self, problem: CSP, inference: str, effort: Effort, mrv: bool, lcv: bool, backjump: bool
    ) -> None:
        self.problem, self.inference, self.effort = problem, inference, effort
        self.mrv, self.lcv, self.backjump = mrv, lcv, backjump
        # For backjumping: the assigned variables to blame for what each domain has lost, and those
        # to blame for the latest dead end.
        self.blame: dict[Var, frozenset[Var]] = dict.fromkeys(problem.domains, frozenset())
        self.culprits: frozenset[Var] = frozenset()
        self.assignment: dict[Var, Any] = {}
        self.rules: dict[Var, list[Rule]] = {x: [] for x in problem.domains}
        rules = [
            (part, source if isinstance(source, Clue) else part)
            for rule, source in problem.constraints
            for part in _simplest(rule)
        ]
        for rule, name in _merged(rules) if inference == "arc" else rules:
            for x in rule.variables or list(self.rules)[:1]:
                self.rules[x].append((rule, name))

    def solutions(self) -> Iterator[dict[Var, Any]]:
        domains = dict(self.problem.domains)
        if self.inference == "arc" and not self.ac3(domains, list(domains)):
            return
        # One generator for each level of the search, so that depth is not limited by recursion.
        levels = [iter([domains])]
        while levels:
            narrowed = next(levels[-1], None)
            if narrowed is None:
                levels.pop()
            elif len(self.assignment) < len(domains):
                levels.append(self.branches(self.select(narrowed), narrowed))
            else:
                self.effort.note("solution")
                self.culprits = frozenset(domains)  # any other choice may lead to another one
                yield {x: self.assignment[x] for x in domains}

    def select(self, domains: Domains) -> Var:
        free = (x for x in domains if x not in self.assignment)
        if not self.mrv:
            return next(free)
        if self.inference == "backtracking":  # nothing has pruned the domains, so count afresh
            return min(free, key=lambda x: sum(self.clash(x, v) is None for v in domains[x]))
        return min(free, key=lambda x: len(domains[x]))

    def order(self, x: Var, domains: Domains) -> Sequence[Any]:
        """The values of x. With `lcv`, those that rule out the fewest of others' values lead."""
        if not self.lcv:
            return domains[x]

        def ruled_out(value: Any) -> int:
            trial, lost = {**self.assignment, x: value}, set()
            for rule, _ in self.rules[x]:
                free = [y for y in rule.variables if y not in trial]
                if len(free) == 1:
                    y = free[0]
                    self.effort.counts.checks += len(domains[y])
                    lost |= {(y, v) for v in domains[y] if not rule.holds({**trial, y: v})}
            self.effort.check_budget()
            return len(lost)

        return sorted(domains[x], key=ruled_out)

    def branches(self, x: Var, domains: Domains) -> Iterator[Domains]:
        """Give x each of its values in turn, and yield the domains that follow if none fails."""
        effort, blame = self.effort, self.blame
        conflict_set = blame[x]
        for value in self.order(x, domains):
            effort.counts.assignments += 1
            effort.check_budget()
            effort.note("assign", x, [value])
            broken = self.clash(x, value)
            self.assignment[x] = value
            narrowed = {**domains, x: [value]}
            if self.backjump:
                self.blame = {**blame, x: frozenset([x])}
            if broken is not None:
                effort.note("fail", x, why=broken[1])
                self.culprits = frozenset(broken[0].variables)
            if broken is None and self.infer(x, narrowed):
                yield narrowed
            else:
                effort.counts.backtracks += 1
            del self.assignment[x]
            effort.note("undo", x, [value])
            if self.backjump and x not in self.culprits:
                effort.note("jump", x, why="it had no part in the dead end")
                return
            if self.backjump:
                conflict_set |= self.culprits
        self.culprits = conflict_set - {x}

    def clash(self, x: Var, value: Any) -> Rule | None:
        """A constraint that x = value would break, among those with no other variable free."""
        trial = {**self.assignment, x: value}
        for rule, name in self.rules[x]:
            if all(y in trial for y in rule.variables):
                self.effort.counts.checks += 1
                if not rule.holds(trial):
                    return rule, name
        return None

    def infer(self, x: Var, domains: Domains) -> bool:
        if self.inference == "forward":
            return self.forward_check(domains, x)
        return self.inference != "arc" or self.ac3(domains, [x])

    def forward_check(self, domains: Domains, x: Var) -> bool:
        """Prune each variable that is now the last one free in a constraint on x."""
        for rule, name in self.rules[x]:
            free = [y for y in rule.variables if y not in self.assignment]
            if (
                len(free) == 1
                and self.revise(domains, free[0], rule, name)
                and not domains[free[0]]
            ):
                return False
        return True

    def ac3(self, domains: Domains, changed: list[Var]) -> bool:
        """Prune until every value has support in every constraint. False if a domain empties."""
        queue, queued = deque(changed), set(changed)
        while queue:
            queued.remove(x := queue.popleft())
            for rule, name in self.rules[x]:
                for y in rule.variables:
                    if y is x or y in self.assignment or not self.revise(domains, y, rule, name):
                        continue
                    if not domains[y]:
                        return False
                    if y not in queued:
                        queue.append(y)
                        queued.add(y)
        return True

    def revise(self, domains: Domains, x: Var, rule: Constraint, name: Constraint) -> bool:
        """Drop the values of x that no values of the others support. True if there were any."""
        others = [y for y in rule.variables if y not in {x}]
        choices = [domains[y] for y in others]
        if math.prod(map(len, choices)) > MAX_COMBINATIONS:
            return False

        def supported(value: Any) -> bool:
            for values in product(*choices):
                self.effort.counts.checks += 1
                if rule.holds({x: value, **dict(zip(others, values, strict=True))}):
                    return True
            self.effort.check_budget()
            return False

        lost = {value: None for value in domains[x] if not supported(value)}
        if lost:
            domains[x] = [value for value in domains[x] if value not in lost]
            self.effort.note("prune", x, lost, name)
            if self.backjump:
                self.blame[x] = self.blame[x].union(*(self.blame[y] for y in others))
            if not domains[x]:
                self.culprits = self.blame[x]
                self.effort.note("fail", x, why=f"no value is left for {x}")
        return bool(lost)


class MinConflicts:
    """Local search: give every variable a value, then keep moving one that breaks a constraint."""

    def __init__(self, problem: CSP, effort: Effort, seed: int) -> None:
        self.domains, self.effort, self.random = problem.domains, effort, random.Random(seed)
        self.assignment: dict[Var, Any] = {}
        self.rules: dict[Var, list[Constraint]] = {x: [] for x in self.domains}
        # An all-different keeps a tally of the values in use, in place of its n² pairs.
        self.tallies: dict[Var, list[tuple[Expression, Counter[Any]]]] = {
            x: [] for x in self.domains
        }
        for rule, _ in problem.constraints:
            if isinstance(rule, AllDifferent) and _has_one_variable_each(rule):
                tally: Counter[Any] = Counter()
                for part in rule.parts:
                    self.tallies[part.variables[0]].append((part, tally))
                continue
            for part in _simplest(rule):
                for x in part.variables or list(self.rules)[:1]:
                    self.rules[x].append(part)

    def solution(self) -> dict[Var, Any]:
        for x in self.domains:
            self.move(x)
        while troubled := [x for x in self.domains if self.conflicts(x) > len(self.tallies[x])]:
            x = self.random.choice(troubled)
            self.tally(x, -1)
            self.move(x, at_random=self.random.random() < NOISE)
        self.effort.note("solution")
        return self.assignment

    def move(self, x: Var, at_random: bool = False) -> None:
        scores = {}
        for value in [self.random.choice(self.domains[x])] if at_random else self.domains[x]:
            self.assignment[x] = value
            scores[value] = self.conflicts(x)
        fewest = min(scores.values())
        best = self.random.choice([value for value in scores if scores[value] == fewest])
        self.assignment[x] = best
        self.tally(x, +1)
        self.effort.counts.assignments += 1
        self.effort.check_budget()
        self.effort.note("move", x, [best], f"{fewest} conflict{'s' * (fewest != 1)}")

    def conflicts(self, x: Var) -> int:
        """The constraints on x that are broken, plus one for each tally that x is already in."""
        assignment, count = self.assignment, 0
        self.effort.counts.checks += 1 + len(self.rules[x])
        for part, tally in self.tallies[x]:
            count += tally.get(part.value(assignment), 0)
        for rule in self.rules[x]:
            count += all(y in assignment for y in rule.variables) and not rule.holds(assignment)
        return count

    def tally(self, x: Var, change: int) -> None:
        for part, tally in self.tallies[x]:
            tally[part.value(self.assignment)] += change


def _simplest(rule: Constraint) -> Iterator[Constraint]:
    """A global constraint broken down as far as it goes, such as all_different into pairs."""
    for piece in rule.pieces():
        yield from [piece] if piece is rule else _simplest(piece)


def _merged(rules: list[Rule]) -> Iterator[Rule]:
    """The constraints on one set of variables make one arc, which prunes more than each alone."""
    arcs: dict[frozenset[Var], list[Rule]] = {}
    for rule in rules:
        arcs.setdefault(frozenset(rule[0].variables), []).append(rule)
    for arc in arcs.values():
        if len(arc) == 1:
            yield arc[0]
        else:
            together = AllOf(rule for rule, _ in arc)
            yield together, Clue("; ".join(dict.fromkeys(str(name) for _, name in arc)), together)


def _has_one_variable_each(rule: AllDifferent) -> bool:
    """Whether each term is like x or x + 3, with a variable of its own."""
    simple = all(
        len(part.variables) == 1 and not any(inner.parts for inner in as_sum(part).parts)
        for part in rule.parts
    )
    return simple and len(rule.variables) == len(rule.parts)
