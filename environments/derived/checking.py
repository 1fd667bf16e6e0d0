"""`check(world)`: finds the mistakes that people make when they write a world."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import islice, product
from numbers import Real
from typing import Any

from peaslab.common import WorldError, brief
from peaslab.common.checks import is_formula, require_counts
from peaslab.common.contents import change_test
from peaslab.common.plain import hashable
from peaslab.common.text import listing
from peaslab.environments.core.contract import defines, require_rules, require_state
from peaslab.environments.core.games import Game, WinLoseGame
from peaslab.environments.core.many_agents import ManyAgentWorld, require_many_rules
from peaslab.environments.core.mistakes import require_well_written
from peaslab.environments.core.pictures import picture_of
from peaslab.environments.core.players import acting_in, in_order
from peaslab.environments.core.worlds import name_of
from peaslab.environments.derived.audit import Audit, complaint
from peaslab.environments.derived.backwards import listed_goals, require_listed, require_way_back
from peaslab.environments.derived.noting import Notes
from peaslab.environments.derived.probing import values
from peaslab.environments.derived.walks import reachable
from peaslab.probability.distributions import Distribution, is_listed
from peaslab.probability.streams import Stream

MOST_CHOICES = 30  # that are tried in one state, where several players choose at once


@dataclass(frozen=True)
class Checked:
    world: str
    states: int
    complete: bool  # whether those were all the reachable states

    def __str__(self) -> str:
        which = "all" if self.complete else "a sample of"
        return f"{self.world} keeps the contract in {which} {self.states:,} reachable states."


def check(world: Any, max_states: int = 500) -> Checked:
    """Try a world's rules on its reachable states, and raise `WorldError` at the first mistake.

    It visits at most `max_states` states.
    """
    require_counts(0, max_states=max_states)
    checker: _Checker
    if isinstance(world, ManyAgentWorld):
        checker = _ManyAgentChecker(require_many_rules(world, "check"))
    else:
        checker = _Checker(require_rules(world, "check"))
    # One state more than is visited shows whether there are any more.
    walk = reachable(checker.begin(), checker.visit, both_ends=True)
    states = list(islice(walk, max_states + 1))
    visited = states[:max_states]
    for state in visited[:20]:
        picture_of(world, state)
    if not isinstance(world, ManyAgentWorld):
        _check_backwards(world, visited)
    checker.audit.ask_again(2000)
    checker.audit.require_no_draws()
    Notes(world, always=True).probe(10 * max_states)
    return Checked(name_of(world), len(visited), len(states) <= max_states and checker.listed)


def _check_backwards(world: Any, states: list[Any]) -> None:
    """Check what bidirectional search relies on. It takes each action's likeliest outcome."""
    if defines(world, "all_goals"):
        goals = listed_goals(world)
        for state in states:
            require_listed(world, state, goals)
    for state in states if defines(world, "predecessors") else ():
        for action in () if world.terminal(state) else world.legal(state):
            after = world.transition(state, action)
            after = after.likeliest() if isinstance(after, Distribution) else after
            require_way_back(world, state, action, after)


class _Checker:
    def __init__(self, world: Any) -> None:
        self.world, self.name, self.listed = world, name_of(world), True
        self.legal_at: dict[Any, tuple[Any, Sequence[Any]]] = {}
        self.audit, self.by_action = Audit(world), world.single_agent and world.percept_takes_action
        self.named: dict[Any, Any] = {}  # the named tuples and members of enums met so far
        require_well_written(world, thorough=True)
        require_state(tuple(world.actions), f"{self.name}.actions")
        self.actions = set(world.actions)
        if len(self.actions) < len(world.actions):
            raise WorldError(f"{self.name}.actions has an action twice; list each once.")

    def begin(self) -> list[Any]:
        """The first states."""
        starts = self.states("start")
        for state in starts if self.by_action else ():
            self.perceive(state, None)
        return starts

    def visit(self, state: Any) -> Iterator[Any]:
        """Check every rule at one state, and yield the states that can follow."""
        self.number("heuristic", state, least=0, most=math.inf)
        ended = self.truth("terminal", state)
        self.truth("goal", state)
        if not self.by_action:
            self.perceive(state)
        for action in () if ended else self.legal(state):
            for after in self.states("transition", state, action)[:20]:
                self.number("reward", state, action, after)
                self.number("cost", state, action, after, least=0)
                if self.by_action:
                    self.perceive(after, action)
                yield after
        self.audit.require_no_draws()

    def legal(self, *arguments: Any, method: str = "legal") -> Sequence[Any]:
        legal = self.ask(method, *arguments)
        if not isinstance(legal, Sequence) or not legal or not self.actions.issuperset(legal):
            fix = "return a tuple or list of one or more of its actions"
            self.fail(method, arguments, legal, fix)
        return legal  # type: ignore[no-any-return]

    def perceive(self, state: Any, *action: Any) -> None:
        """Check a state's percepts: what looks the same must allow the same actions."""
        percepts = self.states("percept", state, *action)
        if not self.truth("terminal", state):
            self.require_alike(percepts, state)

    def require_alike(self, percepts: list[Any], state: Any, *player: Any) -> None:
        legal = self.legal(state, *player)
        for percept in percepts:
            other, allowed = self.legal_at.setdefault((hashable(percept), *player), (state, legal))
            if set(allowed) != set(legal):
                fix = f"{brief(other)} gives the same percept, so it must allow the same actions"
                self.fail("legal", (state, *player), legal, fix)

    def ask(self, method: str, *arguments: Any) -> Any:
        """Call a rule twice: it must leave the state alone, and give the same answer."""
        rule, has_changed = getattr(self.world, method), change_test(arguments[:1])
        answer = rule(*arguments)
        if has_changed():
            raise WorldError(
                f"{self.name}.{method} changed the state that it was given, to "
                f"{brief(arguments[0])}; build a new state instead."
            )
        if method in ("start", "transition", "result"):
            for value in values(answer):
                require_state(value, f"{self.name}.{method}")
        if not isinstance(answer, Iterator):  # which can be read only once, and is refused later
            self.audit.record(method, arguments, answer)
            self.audit.require_same(method, arguments, answer)
        return answer

    def states(self, method: str, *arguments: Any) -> list[Any]:
        answer = self.ask(method, *arguments)
        self.listed = self.listed and is_listed(answer)
        found = values(answer)
        for value in (v for v in found if hasattr(v, "_fields") or isinstance(v, Enum)):
            if type(twin := self.named.setdefault(hashable(value), value)) is not type(value):
                fix = f"that is equal to {brief(twin)}, so use frozen dataclasses or a plain Enum"
                self.fail(method, arguments, value, fix)
        return found

    def truth(self, method: str, state: Any) -> bool:
        answer = self.ask(method, state)
        if isinstance(answer, Distribution):
            self.fail(
                method, (state,), answer, "it must be certain, so put the chance in the state"
            )
        return bool(answer)

    def number(
        self, method: str, *arguments: Any, least: float = -1e308, most: float = 1e308
    ) -> None:
        answer = self.ask(method, *arguments)
        if not is_formula(answer) and not (
            isinstance(answer, Real) and least <= float(answer) <= most
        ):
            kind = "a number that is not negative" if least == 0 else "a finite number"
            self.fail(method, arguments, answer, f"it must return {kind}")

    def fail(self, method: str, arguments: tuple[Any, ...], answer: Any, fix: str) -> None:
        raise WorldError(complaint(self.world, method, arguments, answer, fix))


class _ManyAgentChecker(_Checker):
    def visit(self, state: Any) -> Iterator[Any]:
        world, ended = self.world, self.truth("terminal", state)
        present = self.players("present", state, world.players)
        if isinstance(world, Game):  # first in its own words, so that a message names its method
            self.visit_game(state, ended)
        acting = () if ended else self.players("acting", state, present)
        acting_in(world, state)  # which requires somebody
        for player in present:
            percepts = self.states("percept", state, player)
            if player in acting:
                self.require_alike(percepts, state, player)
        legal = {player: self.legal(state, player) for player in acting}
        self.listed = self.listed and not _too_many(legal)
        for joint in _some_choices(legal):
            for after in self.states("transition", state, joint)[:20]:
                self.rewards(state, joint, after)
                yield after
        self.audit.require_no_draws()

    def visit_game(self, state: Any, ended: bool) -> None:
        players = self.world.players
        if not ended:
            self.one_of("to_move", state, players)
            for move in self.legal(state, method="moves"):
                self.states("result", state, move)
        elif isinstance(self.world, WinLoseGame):
            self.one_of("winner", state, [*players, None])
        for player in players:
            self.number("utility" if ended else "estimate", state, player)

    def one_of(self, method: str, state: Any, allowed: Sequence[Any]) -> None:
        if (answer := self.ask(method, state)) not in allowed:
            self.fail(method, (state,), answer, f"it must return one of {listing(allowed)}")

    def players(self, method: str, state: Any, allowed: Sequence[Any]) -> Sequence[Any]:
        answer = self.ask(method, state)
        is_group = isinstance(answer, Collection) and not isinstance(answer, str)
        if not is_group or sum(player in answer for player in allowed) != len(answer):
            fix = f"return a tuple of different players from {listing(allowed)}"
            self.fail(method, (state,), answer, fix)
        return in_order(answer)

    def rewards(self, *arguments: Any) -> None:
        answer = self.ask("rewards", *arguments)
        if not isinstance(answer, Mapping) or not all(
            player in self.world.players
            and (is_formula(reward) or (isinstance(reward, Real) and math.isfinite(reward)))
            for player, reward in answer.items()
        ):
            fix = f"return a dict with finite numbers for any of {listing(self.world.players)}"
            self.fail("rewards", arguments, answer, fix)


def _some_choices(legal: dict[Any, Sequence[Any]]) -> Iterator[dict[Any, Any]]:
    """Every way in which the acting players can choose together or, if those are many, a sample."""
    ways: Iterable[Any] = product(*legal.values()) if legal else ()
    if _too_many(legal):
        rng = Stream()
        ways = (map(rng.choice, legal.values()) for _ in range(MOST_CHOICES))
    return (dict(zip(legal, way, strict=True)) for way in ways)


def _too_many(legal: dict[Any, Sequence[Any]]) -> bool:
    return len(legal) > 1 and math.prod(map(len, legal.values())) > MOST_CHOICES
