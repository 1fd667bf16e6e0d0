"""A planning problem without variables, and what its actions do.

A fact is a string, such as "(on a b)". A state is the set of the facts that are true. It leaves out
the *static* facts, which no action can change.
"""

from collections.abc import Iterator, Set
from itertools import repeat
from typing import NamedTuple

from peaslab.common import WorldError

MAX_OUTCOMES = 100_000  # of one action

Signed = tuple[str, bool]  # a fact, and whether it is true


def signed(true: Set[str], false: Set[str]) -> list[Signed]:
    return [*zip(sorted(true), repeat(True)), *zip(sorted(false), repeat(False))]


class FactSet(frozenset[str]):
    """A frozenset of facts, which prints in the same order every time."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, sorted(self)))}}}"

    def __str__(self) -> str:
        return ", ".join(sorted(self)) or "no facts"


class Condition(NamedTuple):
    """All of `true` are true, none of `false` is, and one option of each choice holds."""

    true: frozenset[str] = frozenset()
    false: frozenset[str] = frozenset()
    choices: tuple[tuple["Condition", ...], ...] = ()

    def holds(self, state: Set[str]) -> bool:
        if not (self.true <= state and self.false.isdisjoint(state)):
            return False
        choices = self.choices
        return not choices or all(any(each.holds(state) for each in choice) for choice in choices)

    def literals(self, state: Set[str] | None = None) -> Iterator[Signed]:
        """The facts that it mentions or, given a state in which it holds, enough to show that."""
        yield from signed(self.true, self.false)
        for choice in self.choices:
            for option in choice if state is None else [c for c in choice if c.holds(state)][:1]:
                yield from option.literals(state)


ALWAYS, NEVER = Condition(), Condition(choices=((),))


class Change(NamedTuple):
    """One way in which an action can turn out."""

    probability: float
    adds: frozenset[str]
    deletes: frozenset[str]
    amount: float

    def apply(self, state: frozenset[str]) -> FactSet:
        return FactSet(state - self.deletes | self.adds)  # so a fact in both is added


class Effect(NamedTuple):
    """What an action adds and deletes: always, under conditions, and by chance."""

    adds: frozenset[str] = frozenset()
    deletes: frozenset[str] = frozenset()
    amount: float = 0  # of whatever the problem's metric sums
    conditional: tuple[tuple[Condition, "Effect"], ...] = ()
    chances: tuple[tuple[tuple[float, "Effect"], ...], ...] = ()  # independent of each other

    def changes(self, state: Set[str]) -> list[Change]:
        """Each way that it can turn out. All conditions are tested before anything changes."""
        changes = [Change(1.0, self.adds, self.deletes, self.amount)]
        for condition, effect in self.conditional:
            if condition.holds(state):
                changes = _together(changes, effect.changes(state))
        for chance in self.chances:
            ways = [
                change._replace(probability=p * change.probability)
                for p, effect in chance
                for change in effect.changes(state)
            ]
            changes = _together(changes, ways)
        return changes

    def parts(self, when: tuple[Condition, ...] = ()) -> Iterator["EffectPart"]:
        """Itself and each effect inside it, with all the conditions that this needs."""
        yield when, self
        for condition, effect in self.conditional:
            yield from effect.parts((*when, condition))
        for chance in self.chances:
            for _, effect in chance:
                yield from effect.parts(when)

    def literals(self) -> list[Signed]:
        """What it makes true and false, apart from the effects inside it."""
        return signed(self.adds, self.deletes - self.adds)

    def tested(self) -> set[str]:
        """The facts on which its conditional effects depend."""
        return {fact for when, _ in self.parts() if when for fact, _ in when[-1].literals()}


EffectPart = tuple[tuple[Condition, ...], Effect]


def _together(these: list[Change], those: list[Change]) -> list[Change]:
    if len(these) * len(those) > MAX_OUTCOMES:
        raise WorldError(
            f"An action has over {MAX_OUTCOMES:,} outcomes, which is the limit; "
            "give it fewer independent probabilistic effects."
        )
    return [
        Change(p * q, adds | more, deletes | fewer, amount + extra)
        for p, adds, deletes, amount in these
        for q, more, fewer, extra in those
    ]


class GroundAction(NamedTuple):
    name: str
    precondition: Condition
    effect: Effect
    cost: float  # the least that a search pays for it


class PlanningTask(NamedTuple):
    facts: tuple[str, ...]  # those that can change, and may ever be true
    actions: tuple[GroundAction, ...]
    initial: Effect  # on the empty state
    goal: Condition
