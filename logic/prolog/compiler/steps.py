"""A clause's body as a list of steps, in which every cut says how far it goes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from peaslab.common import InputError
from peaslab.logic.prolog.cells import Ref, chain, fresh, functor, is_a, variables
from peaslab.logic.prolog.clauses import NEGATIONS

MAX_NESTING = 100  # of brackets around goals; terms may nest to any depth


class BodyStep:
    needs: list[Ref]  # the variables that it mentions


class Call(BodyStep):
    def __init__(self, goal: Any) -> None:
        self.goal, self.needs = goal, variables(goal)


class Otherwise(BodyStep):
    """Tells an observer that a condition has failed."""

    def __init__(self, condition: Any) -> None:
        self.condition, self.needs = condition, variables(condition)


class Cut(BodyStep):
    """Removes the choices above a height. That is kept in a variable, like any other value."""

    def __init__(self, height: Ref, kind: str) -> None:
        self.height, self.kind, self.needs = height, kind, [height]


@dataclass
class Branch:
    """One side of a `;`. If it has a condition, `arrow` is "->" or "*->"."""

    then: list[BodyStep]
    condition: list[BodyStep] = field(default_factory=list)
    arrow: str = ""
    inner: Ref = field(default_factory=fresh)  # the height for a cut inside the condition
    failed: list[BodyStep] = field(default_factory=list)  # what to do before the next branch

    @cached_property
    def needs(self) -> list[Ref]:
        return needs_of(self.condition + self.then)


class Choice(BodyStep):
    def __init__(self, branches: list[Branch]) -> None:
        self.branches = branches
        self.needs = list(dict.fromkeys(each for branch in branches for each in branch.needs))


def needs_of(steps: list[BodyStep]) -> list[Ref]:
    return list(dict.fromkeys(variable for step in steps for variable in step.needs))


@dataclass
class Splitter:
    """`is_ours` says whether a predicate is the built-in one, and not the program's own."""

    is_ours: Callable[[str, int], bool]
    observed: bool

    def steps(self, body: Any, height: Ref, depth: int = 0) -> list[BodyStep]:
        if depth > MAX_NESTING:
            raise InputError(f"Goals may nest {MAX_NESTING} deep; split this rule up.")
        steps: list[BodyStep] = []
        goals = [body]
        while goals:
            goal = self._spelled_out(goals.pop())
            if is_a(goal, ","):
                goals += goal[2], goal[1]
            elif functor(goal) in ((";", 2), ("->", 2), ("*->", 2)):
                steps.append(self._choice(goal, height, depth + 1))
            elif goal == "!":
                steps.append(Cut(height, "!"))
            elif goal != "true":
                steps.append(Call(goal))
        return steps

    def _spelled_out(self, goal: Any) -> Any:
        """A goal such as once(G) as the if-then-else that it stands for."""
        kind = functor(goal)
        if type(goal) not in (str, tuple) or kind == (":", 2):
            return "call", goal
        if kind == ("|", 2):
            return ";", *goal[1:]
        if kind == ("once", 1) and self.is_ours(*kind):
            return "->", goal[1], "true"
        if self.observed:  # an observer is shown a negation as one goal
            return goal
        if kind in NEGATIONS and self.is_ours(*kind):
            return ";", ("->", goal[1], "fail"), "true"
        if kind == ("forall", 2) and self.is_ours(*kind):
            return ";", ("->", (",", goal[1], ("\\+", goal[2])), "fail"), "true"
        return goal

    def _choice(self, goal: Any, height: Ref, depth: int) -> Choice:
        branches = []
        for side in chain(goal, ";"):
            if is_a(side, "->") or is_a(side, "*->"):
                branch = Branch(self.steps(side[2], height, depth), arrow=side[0])
                branch.condition = self.steps(side[1], branch.inner, depth)
                branch.failed = [Otherwise(side[1])] if self.observed else []
            else:
                branch = Branch(self.steps(side, height, depth))
            branches.append(branch)
        if branches[-1].arrow:
            branches[-1].failed = []
            branches.append(Branch([Call("fail")]))
        return Choice(branches)
